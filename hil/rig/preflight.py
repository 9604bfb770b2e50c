"""Before a flight and after it: the talk with the firmware in which no simulated time passes."""

import math

from firmware.link import wire
from groundstation.client.commanding.client import Client, R
from groundstation.client.commanding.requests import Request, single
from groundstation.client.planning.fence_room import FenceRoom
from groundstation.client.protocol.fence import Fence, fence_from
from groundstation.client.protocol.framing import mavlink
from groundstation.client.protocol.mission_item import MissionItem
from groundstation.client.tracking.situation import is_placed
from groundstation.errors import InputError
from hil.rig.rig import Rig
from hil.scenario.mission_checks import check_mission
from hil.scenario.plan import AircraftPlan

_EXCHANGE_S = 0.02  # what one batch counts for, towards a request's timeout
_SAME_FIELD_M = 2000


class Preflight:
    def __init__(self, plan: AircraftPlan, rig: Rig, vehicle: Client, stored: set[str]) -> None:
        """`stored` names parameters that are known to be stored, even at their defaults."""
        self._stored = stored
        self._plan = plan
        self._rig = rig
        self._vehicle = vehicle
        self.notices: list[str] = []
        """What the user should know about the state that the vehicle was found in."""

    def prepare(self) -> None:
        """Reset the firmware, and give it its parameters, mission and fence. The log gets all."""
        plan, vehicle = self._plan, self._vehicle
        self._rig.open_flight()
        vehicle.readdress(self._rig.vehicle_system)
        self.insist(vehicle.fetch_description())
        plan.check_against(vehicle.description)
        warnings = check_mission(plan, vehicle.description)
        if vehicle.description.controller and plan.options.controller is None:
            self.notices.append(f"The board holds {vehicle.description.controller.name}.")
        self.insist(vehicle.fetch_params())
        for request in [vehicle.set_param(*setting) for setting in self._settings().items()]:
            self.insist(request)
        own_mission = plan.options.scripted or plan.options.mission is not None
        stored = [] if own_mission else self.insist(vehicle.download_mission()).items
        if stored and plan.options.home and self._is_elsewhere(stored):
            self.notices.append("The stored mission is for another field, so it is set aside.")
            stored = []
        if stored:
            self.notices.append("Keeping the mission that is stored on the vehicle.")
        else:
            self.insist(vehicle.upload_mission(plan.mission))
            self.notices += warnings
        self._give_fence()

    def secure(self) -> None:
        """Get the last load figures, and leave a board disarmed with its changes saved."""
        vehicle = self._vehicle
        self._rig.set_fault("link", None)
        self._rig.witness = lambda frame: None  # the flight is over
        array = (mavlink.MAVLINK_MSG_ID_DEBUG_FLOAT_ARRAY, wire.ARRAY_LOAD)
        self.converse(vehicle.command(mavlink.MAV_CMD_REQUEST_MESSAGE, *array))
        self.converse(vehicle.disarm(force=True))
        self.converse(vehicle.command(mavlink.MAV_CMD_PREFLIGHT_STORAGE, 1))

    def _give_fence(self) -> None:
        """One that an operator stored holds, unless the flight has its own."""
        plan, vehicle = self._plan, self._vehicle
        if not vehicle.description.max_fence_items:
            if plan.fence:
                self.notices.append(f"A {plan.aircraft.vehicle} obeys no fence of shapes.")
        elif plan.fence:
            self.insist(vehicle.upload_fence(plan.fence))
        elif stored := self.insist(vehicle.download_fence()).items:
            place = (plan.runway.lat_deg, plan.runway.lon_deg)
            if plan.options.home and FenceRoom(fence_from(stored)).at(place) < -_SAME_FIELD_M:
                self.notices.append("The stored fence is for another field, so it is set aside.")
                self.insist(vehicle.upload_fence(Fence()))
            else:
                self.notices.append("Keeping the fence that is stored on the vehicle.")

    def _is_elsewhere(self, mission: list[MissionItem]) -> bool:
        runway = self._plan.runway
        places = (runway.locate(item.lat_deg, item.lon_deg) for item in mission if is_placed(item))
        return min((math.hypot(*place) for place in places), default=0) > _SAME_FIELD_M

    def _settings(self) -> dict[str, float]:
        """The aircraft's file yields to what an operator stored, and both to the flight's own."""
        plan, vehicle = self._plan, self._vehicle
        defaults = {param.name: single(param.default) for param in vehicle.description.params}
        stored = [
            name
            for name, value in vehicle.params.items()
            if name in self._stored or value != defaults.get(name)
        ]
        if stored:
            self.notices.append(f"Parameters stored on the vehicle: {', '.join(stored)}.")
        settings = {name: s for name, s in plan.aircraft_params.items() if name not in stored}
        values = {
            name: value for name, value in self._rig.calibration().items() if name not in stored
        }
        return values | {name: setting.value for name, setting in (settings | plan.params).items()}

    def converse(self, request: Request) -> None:
        """Exchange batches until it is answered. The operator's clock runs on, to time out."""
        waited_s = 0.0
        while not request.done:
            self._rig.converse()
            waited_s += _EXCHANGE_S
            request.poll(waited_s)

    def insist(self, request: R) -> R:
        """Likewise, and take a refusal for bad input."""
        self.converse(request)
        if request.error:
            raise InputError(f"{request.what} failed: {request.error}")
        return request
