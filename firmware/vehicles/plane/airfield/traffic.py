"""Other aircraft on the ground, as ADS-B reports them, and how far each lets this one taxi.

Each aircraft is a circle, to be kept a gap away from. It also has a lane, the strip ahead of its
nose. To give way is to stop outside that lane, so that the other can always get past.
"""

from math import radians, sqrt

from firmware.link import mavlink as mav
from firmware.records import State
from firmware.vehicles.plane import declare
from firmware.vehicles.plane.airfield.taxi_route import CLEAR_M, TaxiRoute, direction_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from array import array

    from firmware.link.framing import Fields
    from firmware.link.link import Link

ADSB_ICAO_ID = declare.param(
    "ADSB_ICAO_ID",
    0,
    0,
    16777215,
    "",
    "ADS-B address; 0 uses the system id. The lowest has right of way.",
)
ADSB_EMIT_TYPE = declare.param(
    "ADSB_EMIT_TYPE",
    1,
    0,
    19,
    "",
    "This aircraft's ADS-B category: 1 light, 2 small, 3 large, 14 UAV.",
)
TAXI_GAP = declare.param(
    "TAXI_GAP", 15, 1, 200, "m", "The gap to keep to other aircraft while taxiing."
)
TAXI_STALE = declare.param(
    "TAXI_STALE", 3.5, 1, 60, "s", "Stop when traffic that may be near has been silent this long."
)

# The radius in metres of a circle that holds any aircraft, by ADS-B's emitter type.
_RADII = b"\x14\x08\x0e\x14\x19\x2a\x0a\x0c\x14\x0d\x14\x14\x06\x14\x02\x14\x14\x06\x06\x06"
_MOST_CONTACTS = 40
_OVERHEAD_M = 25.0
_FLYING_MPS = 20.0
_MOVING_MPS = 0.5
_UNSEEN_MPS = 15.0  # how fast silent traffic may be coming
_LANE_S = 15.0  # a moving aircraft's lane is as long as it rolls in this time, and the next
_LANE_M = 20.0
_WAIT_ASIDE_M = 8.0  # from the edge of a lane
_SLACK_M = 2.0  # for the errors in two positions
_HARD_BRAKING_MPS2 = 2.0
_NEWS_S = 2.0  # until the other has heard of a move, and acted
_SQUEEZE = 0.4  # the share of the gap that is given up to pass one that waits too near
_CONVERGING = 0.1  # the sine between two headings
_OPPOSING = -0.85  # the cosine between two headings


class Contact:
    """One report. Only what every taxiing aircraft needs is worked out on arrival."""

    def __init__(self, fields: "Fields", heard_ms: int) -> None:
        self.address: int = fields[0]
        self.lat: int = fields[1]
        self.lon: int = fields[2]
        self.heading_cdeg: int = fields[4] if fields[7] & mav.ADSB_FLAGS_VALID_HEADING else -1
        self.speed_cmps: int = fields[5] if fields[7] & mav.ADSB_FLAGS_VALID_VELOCITY else 0
        self.callsign: bytes = fields[10]
        self.radius_m = radius_m(fields[11])
        self.heard_ms: int = heard_ms - 1000 * fields[12]
        self.is_trusted = False  # the operator has said to take it as standing where it last was
        self.is_head_on = False

    def name(self) -> str:
        name = "".join([chr(code) for code in self.callsign.split(b"\0")[0] if 32 < code < 127])
        return name or "%06X" % self.address


def radius_m(emitter_type: int) -> int:
    return _RADII[emitter_type if emitter_type < len(_RADII) else 0]


class Traffic:
    def __init__(self, state: State, param: "array[float]") -> None:
        self._state = state
        self._param = param
        self.contacts: "dict[int, Contact]" = {}

    def connect(self, link: "Link") -> None:
        self._link = link
        link.handlers[mav.ADSB_VEHICLE] = self._on_report

    def own_radius_m(self) -> int:
        return radius_m(int(self._param[ADSB_EMIT_TYPE]))

    def is_lost(self, contact: Contact, route: TaxiRoute, reach_m: float) -> bool:
        """Whether it is silent, and could by now be within reach."""
        silent_s = self._silent_s(contact)
        if contact.is_trusted or silent_s < self._param[TAXI_STALE]:
            return False
        distance_m = abs(route.point(contact.lat, contact.lon) - route.here) - contact.radius_m
        return distance_m < reach_m + silent_s * max(contact.speed_cmps * 0.01, _UNSEEN_MPS)

    def trust_the_silent(self) -> None:
        for contact in self.contacts.values():
            if self._silent_s(contact) >= self._param[TAXI_STALE]:
                contact.is_trusted = True
                contact.speed_cmps = 0

    def free_m(self, contact: Contact, route: TaxiRoute, reach_m: float, was_in_way: bool) -> float:
        """How far along the route this aircraft may go because of that one."""
        place, speed_mps = route.point(contact.lat, contact.lon), contact.speed_cmps * 0.01
        apart_m = self.own_radius_m() + contact.radius_m + self._param[TAXI_GAP]
        lane_m = _LANE_M + speed_mps * _LANE_S
        if abs(place - route.here) > reach_m + 2 * apart_m + lane_m:
            return CLEAR_M
        touch_m, beside_m = _to_circle(route, reach_m, place, apart_m + _SLACK_M * was_in_way)
        if contact.heading_cdeg < 0:
            return touch_m
        heading = direction_of(radians(contact.heading_cdeg * 0.01))
        here, is_moving = (route.here - place) / heading, speed_mps > _MOVING_MPS
        edge_m = _SLACK_M if self._address() < contact.address else -_SLACK_M  # in a close call
        is_in_lane = here.real > 0 and abs(here.imag) < apart_m + _SLACK_M
        contact.is_head_on = is_in_lane and (route.nose / heading).real < _OPPOSING
        if contact.is_head_on:
            if is_moving and touch_m < CLEAR_M:
                touch_m /= 2
            # Both may be making for the same turning, which the nearer one then takes first.
            turning_m = route.to_turning_m(reach_m + apart_m)
            its_m = here.real - turning_m - speed_mps * _NEWS_S
            if is_moving and turning_m < here.real and its_m + edge_m < turning_m:
                return min(touch_m, max(turning_m - apart_m - _WAIT_ASIDE_M, 0.0))
            return touch_m
        if is_in_lane:  # each may be at the edge of the other's way: then the one further in goes
            can_pass = beside_m > apart_m - self._param[TAXI_GAP] * _SQUEEZE
            is_further_in = beside_m + edge_m > abs(here.imag)
            return CLEAR_M if can_pass and is_further_in and not is_moving else touch_m
        is_behind = ((place - route.here) / route.nose).real < 0 and speed_mps < _FLYING_MPS
        if touch_m == CLEAR_M and (is_behind or not is_moving):
            return CLEAR_M
        entry_m, its_m = _to_lane(route, reach_m, place, heading, apart_m)
        stopping_m = self._state.ground_speed_mps**2 / (2 * _HARD_BRAKING_MPS2)
        if entry_m >= touch_m or stopping_m > entry_m + _WAIT_ASIDE_M:
            return touch_m
        # It cannot know of a turn that this route has yet to make, so that forfeits the priority.
        if edge_m > 0 and entry_m < route.to_turning_m(entry_m):
            lane_m = speed_mps * (_NEWS_S + speed_mps / (2 * _HARD_BRAKING_MPS2))
        return entry_m if its_m < lane_m or touch_m < CLEAR_M else CLEAR_M

    def _address(self) -> int:
        return int(self._param[ADSB_ICAO_ID]) or self._link.system

    def _silent_s(self, contact: Contact) -> float:
        return (self._link.time_us // 1000 - contact.heard_ms) * 0.001

    def _on_report(self, fields: "Fields", sender: int) -> None:
        state, contacts, address, flags = self._state, self.contacts, fields[0], fields[7]
        if not state.on_ground:
            contacts.clear()
            return
        if not flags & mav.ADSB_FLAGS_VALID_COORDS or address == self._address():
            return
        # A pressure altitude is too far out to tell, by itself, that the other has left the ground.
        is_sure = fields[9] == mav.ADSB_ALTITUDE_TYPE_GEOMETRIC or fields[5] > _FLYING_MPS * 100
        is_above = fields[3] * 0.001 - state.altitude_m > _OVERHEAD_M
        if flags & mav.ADSB_FLAGS_VALID_ALTITUDE and is_sure and is_above and state.is_known:
            contacts.pop(address, None)
            return
        contacts[address] = Contact(fields, self._link.time_us // 1000)
        if len(contacts) > _MOST_CONTACTS:
            lat, lon = state.lat, state.lon
            furthest = max(contacts.values(), key=lambda c: abs(c.lat - lat) + abs(c.lon - lon))
            del contacts[furthest.address]


def _to_circle(
    route: TaxiRoute, reach_m: float, centre: complex, radius_m: float
) -> "tuple[float, float]":
    """How far along the route that circle begins, and how near to its centre the route passes."""
    nearer_m = min(radius_m, abs(centre - route.here) - 0.5)  # moving away is always allowed
    for leg in route.ahead(reach_m):
        seen = (centre - leg.start) / leg.direction
        abeam_m, beside_m = leg.begin_m + seen.real - route.gone_m, abs(seen.imag)
        if beside_m < nearer_m and abeam_m > 0 and seen.real > 0:
            to_m = abeam_m - sqrt(radius_m * radius_m - beside_m * beside_m)
            if to_m < min(leg.end_m - route.gone_m, reach_m):
                return max(to_m, 0.0), beside_m
    return CLEAR_M, radius_m


def _to_lane(
    route: TaxiRoute, reach_m: float, place: complex, heading: complex, apart_m: float
) -> "tuple[float, float]":
    """How far it is to the side of that lane, and how far the other has to the route's side."""
    for leg in route.ahead(reach_m):
        into_m = max(route.gone_m - leg.begin_m, 0.0)
        start = (leg.start + leg.direction * into_m - place) / heading
        direction, aside_m = leg.direction / heading, abs(start.imag)
        closing = -direction.imag if start.imag > 0 else direction.imag
        if closing > _CONVERGING:
            run_m = max(aside_m - apart_m - _WAIT_ASIDE_M, 0.0) / closing
            entry_m = leg.begin_m + into_m + run_m - route.gone_m
            is_ahead_of_it = start.real + direction.real * run_m > 0
            if into_m + run_m < leg.length_m and entry_m < reach_m and is_ahead_of_it:
                return entry_m, start.real + (direction.real * aside_m - apart_m) / closing
    return CLEAR_M, CLEAR_M
