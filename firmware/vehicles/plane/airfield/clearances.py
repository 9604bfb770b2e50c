"""The clearances that a plane takes from a controller: to taxi, to go on, and to land."""

from math import pi, radians

from firmware.control.maths import wrap
from firmware.geo import Line, Place
from firmware.mission.item import Item
from firmware.mission.targets import Turn
from firmware.records import Refused, State
from firmware.vehicles.plane.airfield.localizer import Intercept
from firmware.vehicles.plane.airfield.modes import AirfieldModes
from firmware.vehicles.plane.airfield.taxi import Taxi
from firmware.vehicles.plane.airfield.taxi_route import TaxiRoute, refusal
from firmware.vehicles.plane.commanding.modes import MODE_INTERCEPT, MODE_TAXI
from firmware.vehicles.plane.commanding.orders import Orders
from firmware.vehicles.plane.tasks.climb_out import GO_AROUND
from firmware.vehicles.plane.tasks.landing import Landing
from firmware.vehicles.plane.tasks.navigate import Navigate
from firmware.vehicles.plane.tasks.takeoff import Takeoff
from firmware.vehicles.plane.tasks.task import Controls


class Clearances(Orders):
    """A command whose answer was lost comes again, so none of these may act twice."""

    _modes: AirfieldModes

    def __init__(self, modes: AirfieldModes, controls: Controls, state: State) -> None:
        super().__init__(modes, controls, state)
        self._draft: "TaxiRoute | None" = None
        self._is_in_force = False  # the draft is whole, and has been accepted
        self._released = 0.0  # the serial of the last "continue"

    def _take_taxi_point(self, item: Item) -> None:
        """The old route holds until the last point of the new one has come."""
        index = int(item.number(1, -1))
        if not (item.has_position() and item.is_placeable()):
            raise refusal("Taxi", "position or frame out of range")
        if index == 0:
            self._draft, self._is_in_force = TaxiRoute(item), False
            return
        draft = self._draft
        if not draft or item.number(4) != draft.serial or not 0 < index < draft.count:
            raise refusal("Taxi", "a point of another route")
        if index == len(draft.legs) + 1:
            draft.add(item)
        elif index != len(draft.legs):
            raise refusal("Taxi", "point %d is out of turn" % index)
        if index + 1 == draft.count and not self._is_in_force:
            self._taxi(draft)
            self._is_in_force = True

    def _pause_or_continue(self, go_on: bool, serial: float) -> None:
        task = self._modes.task
        if not isinstance(task, Taxi):
            if go_on and self._modes.mode == MODE_TAXI:
                raise Refused("Continue refused: not armed")
            super()._pause_or_continue(go_on, serial)
        elif not go_on:
            task.hold("commanded")
        elif not serial or serial != self._released:
            task.go_on(self._state)
            self._released = serial

    def _turn(self, task: Navigate, heading: float, turn: "Turn | None", rate_dps: float) -> None:
        if not isinstance(task, Intercept):
            super()._turn(task, heading, turn, rate_dps)
        elif turn and (rate_dps or abs(turn.left) >= pi):
            raise Refused("An intercept turns the short way, at its own rate")
        else:
            task.assign(heading, self._state)

    def _clear_to_land(self, item: Item) -> None:
        """The position is the touchdown point, and the fourth parameter the runway's heading."""
        state = self._state
        if not (item.is_placeable() and abs(item.number(4)) <= 360):
            raise Refused("Not cleared: position or heading out of range")
        home = state.home or Place(state.lat, state.lon, state.altitude_m)
        self._intercept(Line(item.place(home, home), wrap(radians(item.number(4)))))

    def _taxi(self, route: TaxiRoute) -> None:
        """Now or, if the aircraft is disarmed or landing, as soon as it can."""
        modes, task, state = self._modes, self._modes.task, self._state
        if isinstance(task, (Intercept, Landing)):
            modes.taxi_route = route
            return
        if not (state.on_ground and state.is_known) or isinstance(task, Takeoff):
            raise refusal("Taxi", "flying, or taking off")
        taxi = task if isinstance(task, Taxi) else Taxi(self._controls, modes.traffic)
        taxi.follow(route, state)
        modes.mode = MODE_TAXI
        if task:
            modes.fly(taxi)
        else:
            modes.taxi_route = route

    def _intercept(self, runway: Line) -> None:
        modes, task = self._modes, self._modes.task
        if not task or self._state.on_ground:
            raise Refused("Not cleared: not in the air")
        modes.insist_on_power()
        if isinstance(task, (Intercept, Landing)) and task.phase != GO_AROUND:
            place, old = runway.place, task.runway.place
            if (place.lat, place.lon) == (old.lat, old.lon):
                return
        modes.hand_over(Intercept(self._controls, runway, self._state, modes.steering_task()))
        modes.mode = MODE_INTERCEPT
        modes.departure, modes.taxi_route = runway, None
