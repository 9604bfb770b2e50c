"""The clearances that a controller gives one aircraft. Each returns a `Request` at once."""

import math
import zlib
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from firmware.link import clearances
from groundstation.client.airfield.geometry import turn
from groundstation.client.airfield.layout import Airfield, Direction, LatLon
from groundstation.client.airfield.routes import NoRouteError, RoutePoint, find_route
from groundstation.client.commanding.client import Client
from groundstation.client.commanding.requests import Channel, Request
from groundstation.client.protocol.framing import mavlink

Step = Callable[[], Request]

_ROLL_OUT_S = 14.0  # at the approach speed: as far as a float and the braking take
_TAXI_BRAKING_MPS2 = 1.5
_LINED_UP = math.radians(20)
_SERIALS = 1 << 23  # what a 32-bit float counts exactly


class Clearance(Request):
    """Several requests, one after the other. It fails with the first that does."""

    def __init__(self, client: Client, what: str, steps: Sequence[Step], error: str = "") -> None:
        super().__init__(Channel(client.send, client.vehicle, 0))
        self.what = what
        self.route: list[RoutePoint] = []
        """The taxi route that it sends, if any."""
        self._steps = list(steps)
        if error:
            self.finish(f"{what} refused: {error}")
        else:
            self._go_on(None)

    def poll(self, now_s: float) -> None:
        """The client polls each step."""

    def _go_on(self, answered: Request | None) -> None:
        if answered and answered.error:
            self.timed_out = answered.timed_out
            self.finish(answered.error)
        elif self._steps:
            self._steps.pop(0)().then(self._go_on)
        else:
            self.finish()


class _Seen(NamedTuple):
    position: LatLon
    heading_deg: float
    speed_mps: float


class Tower:
    """It keeps no state, so make one whenever it is needed. Only taxiing needs an airfield."""

    def __init__(self, client: Client, airfield: Airfield | None = None) -> None:
        self._client = client
        self._airfield = airfield

    def fly_heading(self, heading_deg: float) -> Clearance:
        """True. One that no longer meets the localizer cancels a clearance to land."""
        return self._vector("Heading", partial(self._client.set_heading, heading_deg))

    def fly_speed(self, airspeed_mps: float) -> Clearance:
        return Clearance(self._client, "Speed", [partial(self._client.set_speed, airspeed_mps)])

    def fly_height(self, height_m: float) -> Clearance:
        """Above home."""
        return self._vector("Altitude", partial(self._client.set_height, height_m))

    def clear_to_land(self, runway: str | None = None) -> Clearance:
        """Intercept the localizer from the present heading, and land.

        With no name it is the runway with the nearest threshold, or else the mission's.
        """
        client, airfield = self._client, self._airfield
        if airfield is None and runway is None:
            return self._by_mode("Landing", "intercept")
        try:
            airfield, seen = self._situation()
            chosen = self._runway(airfield, runway, seen)
        except ValueError as error:
            return Clearance(client, "Landing", [], str(error))
        heading_deg = airfield.heading_deg(chosen.centreline.direction) or 360
        place = (*airfield.position(chosen.touchdown), airfield.elevation_m)
        land = partial(client.command_at, mavlink.MAV_CMD_NAV_LAND, [0, 0, 0, heading_deg], *place)
        return Clearance(client, "Landing", [land])

    def route_to(self, place: str | LatLon) -> list[RoutePoint]:
        """From where the aircraft is, or if it is landing from where it will have slowed down."""
        airfield, seen = self._situation()
        if not self._is_landing():
            self._insist_on_the_ground()
            room_m = self._client.params.get("TAXI_TURN", 0) + seen.speed_mps**2 / (
                2 * _TAXI_BRAKING_MPS2
            )
            return find_route(airfield, seen.position, place, seen.heading_deg, room_m)
        runway = self._runway(airfield, None, seen)
        line, here = runway.centreline, airfield.locate(*seen.position)
        start, speed_mps = runway.touchdown, self._client.params.get("LAND_SPEED", seen.speed_mps)
        if self._client.phase == "landing.touchdown":
            start, speed_mps = line.nearest(here), seen.speed_mps
        room_m = speed_mps * _ROLL_OUT_S + self._client.params.get("TAXI_TURN", 0)
        heading_deg = airfield.heading_deg(line.direction)
        return find_route(airfield, airfield.position(start), place, heading_deg, room_m)

    def taxi_to(self, place: str | LatLon) -> Clearance:
        """It arms if need be, and stops short of runways. While landing, it is for afterwards."""
        try:
            return self._taxi("Taxi", self.route_to(place))
        except ValueError as error:
            return Clearance(self._client, "Taxi", [], str(error))

    def hold(self) -> Clearance:
        """Stop, and stay until told to continue. In the air, circle; on the roll, reject."""
        if not self._client.armed:
            return Clearance(self._client, "Hold", [], "it is not armed")
        pause = partial(self._client.command, mavlink.MAV_CMD_DO_PAUSE_CONTINUE, 0)
        return Clearance(self._client, "Hold", [pause])

    def proceed(self) -> Clearance:
        """Continue: release a hold, or else override the stop for traffic."""
        client = self._client
        seen = client.latest("GLOBAL_POSITION_INT")
        if client.mode != clearances.MODE_TAXI or not seen:
            return Clearance(client, "Continue", [], "it is not taxiing")
        serial = seen.time_boot_ms % _SERIALS + 1  # so that a repeat cannot release a second stop
        go_on = partial(client.command, mavlink.MAV_CMD_DO_PAUSE_CONTINUE, 1, serial)
        return Clearance(client, "Continue", [go_on])

    def take_off(self, runway: str | None = None) -> Clearance:
        """Taxi onto the runway, line up and go. With no name, it is the nearest."""
        if self._airfield is None and runway is None:
            return self._by_mode("Takeoff", "takeoff", *self._arming())
        try:
            airfield, seen = self._situation()
            if self._is_landing():
                raise NoRouteError("it is landing")
            self._insist_on_the_ground()
            route = self._departure(airfield, self._runway(airfield, runway, seen), seen)
        except ValueError as error:
            return Clearance(self._client, "Takeoff", [], str(error))
        return self._taxi("Takeoff", route)

    def _departure(self, airfield: Airfield, runway: Direction, seen: _Seen) -> list[RoutePoint]:
        """It passes the hold at this runway's entry, and keeps those before it."""
        line = runway.centreline
        if _is_lined_up(airfield, runway, seen):
            here = line.nearest(airfield.locate(*seen.position))
            route = [RoutePoint(*airfield.position(here))] * 2
        else:
            route = self.route_to(runway.name)
        points = [airfield.locate(point.lat_deg, point.lon_deg) for point in route]
        left_m, run_m = abs(line.end - points[-1]), self._client.params.get("TKOFF_RUN_MAX", 0)
        if left_m < run_m:
            raise NoRouteError(
                f"{left_m:.0f} m of runway {runway.name} are left, and TKOFF_RUN_MAX is {run_m:g}"
            )
        holds = [index for index, point in enumerate(route) if point.kind == clearances.HOLD_SHORT]
        if holds and airfield.nearest_runway(points[holds[-1]]) is runway.strip:
            route[holds[-1]] = route[holds[-1]]._replace(kind=clearances.PASS)
        return [*route[:-1], RoutePoint(*airfield.position(line.end), clearances.TAKE_OFF)]

    def _taxi(self, what: str, route: list[RoutePoint]) -> Clearance:
        client = self._client
        send = partial(client.command_at, clearances.CMD_TAXI_POINT)
        serial = zlib.crc32(repr(route).encode()) % _SERIALS  # so that two routes cannot mix
        steps: list[Step] = [
            partial(send, [index, len(route), kind, serial], lat_deg, lon_deg, 0.0)
            for index, (lat_deg, lon_deg, kind) in enumerate(route)
        ]
        clearance = Clearance(client, what, steps + self._arming())
        clearance.route = route
        return clearance

    def _arming(self) -> list[Step]:
        return [] if self._client.armed else [self._client.arm]

    def _by_mode(self, what: str, mode: str, *more: Step) -> Clearance:
        client = self._client
        if all(known.name != mode for known in client.description.modes):
            return Clearance(client, what, [], f"this vehicle has no {mode} mode")
        return Clearance(client, what, [partial(client.set_mode, mode), *more])

    def _vector(self, what: str, order: Step) -> Clearance:
        if self._client.mode_name in ("navigate", "intercept"):
            return Clearance(self._client, what, [order])
        if not self._client.armed:
            return Clearance(self._client, what, [], "it is not flying")
        return self._by_mode(what, "navigate", order)

    def _is_landing(self) -> bool:
        return self._client.phase.startswith(("intercept.", "landing."))

    def _insist_on_the_ground(self) -> None:
        state = self._client.latest("EXTENDED_SYS_STATE")
        if state and state.landed_state == mavlink.MAV_LANDED_STATE_IN_AIR:
            raise NoRouteError("it is in the air, and not cleared to land")

    def _situation(self) -> tuple[Airfield, _Seen]:
        seen = self._client.latest("GLOBAL_POSITION_INT")
        if self._airfield is None:
            raise NoRouteError("no airfield is known")
        if seen is None or not (seen.lat or seen.lon):
            raise NoRouteError("the aircraft's position is not known")
        position = (seen.lat * 1e-7, seen.lon * 1e-7)
        return self._airfield, _Seen(position, seen.hdg / 100, math.hypot(seen.vx, seen.vy) / 100)

    @staticmethod
    def _runway(airfield: Airfield, name: str | None, seen: _Seen) -> Direction:
        if name is not None:
            return airfield.runway(name)
        here = airfield.locate(*seen.position)
        return min(
            airfield.directions,
            key=lambda r: (not _is_lined_up(airfield, r, seen), abs(r.centreline.start - here)),
        )


def _is_lined_up(airfield: Airfield, runway: Direction, seen: _Seen) -> bool:
    line = runway.centreline
    is_on_it = line.distance_m(airfield.locate(*seen.position)) < runway.strip.width_m / 2
    return is_on_it and turn(line.direction, airfield.direction(seen.heading_deg)) < _LINED_UP
