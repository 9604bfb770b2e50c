"""The clearances that a plane takes from a controller: to taxi, to go on, and to land."""

from math import radians

from firmware.control.maths import wrap
from firmware.geo import Line, Place
from firmware.mission.item import Item
from firmware.records import Refused, State
from firmware.vehicles.plane.climb_out import GO_AROUND
from firmware.vehicles.plane.landing import Landing
from firmware.vehicles.plane.localizer import Intercept
from firmware.vehicles.plane.modes import MODE_INTERCEPT, MODE_TAXI, Modes
from firmware.vehicles.plane.takeoff import Takeoff
from firmware.vehicles.plane.task import Controls
from firmware.vehicles.plane.taxi import Taxi
from firmware.vehicles.plane.taxi_route import TaxiRoute, refusal


class Clearances:
    """A command whose answer was lost comes again, so none of these may act twice."""

    def __init__(self, modes: Modes, controls: Controls, state: State) -> None:
        self._modes = modes
        self._controls = controls
        self._state = state
        self._draft: "TaxiRoute | None" = None
        self._is_in_force = False  # the draft is whole, and has been accepted
        self._released = 0.0  # the serial of the last "continue"

    def take_taxi_point(self, item: Item) -> None:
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

    def go_on(self, taxi: Taxi, serial: float) -> None:
        if not serial or serial != self._released:
            taxi.go_on(self._state)
            self._released = serial

    def clear_to_land(self, item: Item) -> None:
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
