"""What the report takes from a flight's log, in the units that it shows."""

from collections.abc import Container
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from firmware.link import wire
from groundstation.client.airfield.broadcast import AirfieldListener
from groundstation.client.airfield.layout import Airfield, Strip
from groundstation.client.blackbox import Topic, output_names
from groundstation.client.files.tlog import Log, Stream
from groundstation.client.geo import metres_per_degree
from groundstation.client.logs.blackbox import logged_blackbox, logged_description
from groundstation.client.protocol.description import Description, LoopInfo
from groundstation.client.protocol.framing import mavlink, peek
from groundstation.client.protocol.mission_item import SEA_LEVEL_FRAMES, MissionItem
from groundstation.client.protocol.obstacles import ObstacleListener
from groundstation.client.tracking.mission_listener import MissionListener
from hil.airfield import Runway
from hil.units import KNOT_MPS

Values = NDArray[np.float64]
Series = tuple[Values, Values]
"""Times in seconds, and values."""

_MISSION_TYPES = ("MISSION_COUNT", "MISSION_ITEM", "MISSION_ITEM_INT")
_ANNOUNCED_BY_S = 5.0
_TELEMETRY_LAG_S = 0.3  # for which it may go on telling of a loop that has stopped
_DEGREES = 180 / np.pi


class Path(NamedTuple):
    """The truth. Places are metres from the runway's threshold, and angles degrees."""

    t_s: Values
    north_m: Values
    east_m: Values
    height_m: Values
    airspeed_kt: Values
    climb_mps: Values
    roll_deg: Values
    pitch_deg: Values
    heading_deg: Values
    ground_speed_mps: Values
    roll_rate_dps: Values

    @property
    def tilt_deg(self) -> Values:
        upright = np.cos(self.roll_deg / _DEGREES) * np.cos(self.pitch_deg / _DEGREES)
        return np.asarray(np.arccos(upright) * _DEGREES)


class Loop(NamedTuple):
    name: str
    help: str
    unit: str
    output_unit: str
    feeds: str
    t_s: Values
    target: Values
    measured: Values
    output: Values


class Waypoint(NamedTuple):
    row: int
    north_m: float
    east_m: float


class Scenery(NamedTuple):
    """Outlines, each as its corners' metres north and east."""

    pavements: list[tuple[Values, Values]]
    obstacles: list[tuple[Values, Values]]


def _paving(airfield: Airfield) -> list[list[tuple[float, float]]]:
    """A rectangle for each straight piece, long enough to fill the corner to the next."""
    outlines = []
    for pavement in airfield.pavements:
        for piece in pavement.segments:
            half = piece.direction * pavement.width_m / 2
            reach = 0 if isinstance(pavement, Strip) else half
            near, far, side = piece.start - reach, piece.end + reach, half * 1j
            corners = (near - side, far - side, far + side, near + side)
            outlines.append([airfield.position(corner) for corner in corners])
    return outlines


def wrapped(degrees: Values) -> Values:
    return (degrees + 180) % 360 - 180


def _finite(values: NDArray[Any]) -> Values:
    return np.where(np.isfinite(values), values, np.nan).astype(np.float64)


class Recording:
    """Of the aircraft with that system id, or else of the first that is not among `others`."""

    def __init__(
        self, log: Log, runway: Runway, system: int = 0, others: Container[int] = ()
    ) -> None:
        self._log = log
        self.runway = runway
        answers = (s.system for s in log.streams if s.type == "HIL_ACTUATOR_CONTROLS")
        self._vehicle = system or next((each for each in answers if each not in others), 1)

    @cached_property
    def truth(self) -> Path:
        stream = Stream(wire.RIG_SYSTEM, self._vehicle, "HIL_STATE_QUATERNION")
        t_s, quaternion = self._series(stream, "attitude_quaternion")
        w, x, y, z = quaternion.T
        return Path(
            t_s,
            *self._place(stream),
            self._series(stream, "ind_airspeed")[1] / 100 / KNOT_MPS,
            self._series(stream, "vz")[1] / -100,
            np.arctan2(w * x + y * z, 0.5 - x * x - y * y) * _DEGREES,
            np.arcsin(np.clip(2 * (w * y - z * x), -1, 1)) * _DEGREES,
            np.arctan2(w * z + x * y, 0.5 - y * y - z * z) * _DEGREES,
            np.hypot(self._series(stream, "vx")[1], self._series(stream, "vy")[1]) / 100,
            self._series(stream, "rollspeed")[1] * _DEGREES,
        )

    def first_output(self) -> tuple[str, Series]:
        """Its name, and what the firmware gave in each tick."""
        name = output_names(self._description, 1)[0]
        return name, self._series(self._own("HIL_ACTUATOR_CONTROLS"), "controls[0]")

    def scenery(self) -> Scenery:
        """The rig announces it as the flight opens."""
        airfield, obstacles = AirfieldListener(), ObstacleListener()
        streams = [
            s for s in self._log.streams if (s.system, s.type) == (wire.RIG_SYSTEM, "TUNNEL")
        ]
        for _, frame in self._log.frames(end_s=_ANNOUNCED_BY_S, streams=streams):
            airfield.hear(peek(frame))
            obstacles.hear(peek(frame))
        pavements = _paving(airfield.airfield) if airfield.airfield else []
        boxes = [box.outline() for box in obstacles.boxes.values()]
        return Scenery(
            *([self._offset(*np.transpose(o)) for o in each] for each in (pavements, boxes))
        )

    def on_runway(self) -> tuple[Values, Values]:
        """The truth as metres past the threshold, and to the right of the centreline."""
        north, east, heading = self.truth.north_m, self.truth.east_m, self.runway.heading_deg
        cos, sin = np.cos(heading / _DEGREES), np.sin(heading / _DEGREES)
        return north * cos + east * sin, east * cos - north * sin

    def mission(self) -> list[Waypoint]:
        """The places of the last mission that passed whole, either way, without its home row."""
        passing = MissionListener()
        whole: list[MissionItem] = []
        streams = [stream for stream in self._log.streams if stream.type in _MISSION_TYPES]
        for _, message in self._log.messages(streams=streams):
            is_its_own = self._vehicle in (message.get_srcSystem(), message.target_system)
            is_guided = getattr(message, "current", 0) >= 2
            if is_its_own and not (message.mission_type or is_guided):
                passing.hear(message)
                if (items := passing.take()) is not None:
                    whole = items
        return [
            Waypoint(row, *map(float, self._offset(np.array(item.lat_deg), np.array(item.lon_deg))))
            for row, item in enumerate(whole)
            if item.command <= mavlink.MAV_CMD_NAV_LAST
            and 0 < abs(item.lat_deg) + abs(item.lon_deg) <= 270
            and (row or item.frame not in SEA_LEVEL_FRAMES)
        ]

    def flew_mission(self) -> bool:
        """Every vehicle is given one. Where the log does not name the modes, it may have."""
        numbers = [mode.number for mode in self._description.modes if mode.name == "mission"]
        modes = self._series(self._own("HEARTBEAT"), "custom_mode")[1]
        return not numbers or numbers[0] in modes

    def loops(self) -> list[Loop]:
        """Those that ran."""
        topics = logged_blackbox(self._log, self._vehicle).topics
        loops = (self._loop(info, topics.get(info.name)) for info in self._description.loops)
        return [loop for loop in loops if len(loop.t_s)]

    def errors(self) -> dict[str, Series]:
        """The firmware's estimate less the truth at the same time."""
        truth, errors = self.truth, {}
        attitude, position = self._own("ATTITUDE"), self._own("GLOBAL_POSITION_INT")
        angles = {"roll": truth.roll_deg, "pitch": truth.pitch_deg, "yaw": truth.heading_deg}
        for field, true in angles.items():
            estimate = self._series(attitude, field)[1] * _DEGREES
            t_s, error = self._less(attitude, estimate, np.unwrap(true, period=360))
            errors[field.replace("yaw", "heading")] = t_s, wrapped(error)
        places = {"north": truth.north_m, "east": truth.east_m, "height": truth.height_m}
        for (name, true), estimate in zip(places.items(), self._place(position), strict=True):
            errors[name] = self._less(position, estimate, true)
        return errors

    def tick_times(self) -> tuple[Values, Values, Values]:
        """Times, the mean tick since the report before, and the worst so far, in ms."""
        t_s, data = self._series(self._own("DEBUG_FLOAT_ARRAY", "load"), "data")
        ticks, mean_ms, worst_ms = data[:, :3].T
        new_ticks = np.diff(ticks, prepend=0)
        busy_ms = np.diff(ticks * mean_ms, prepend=0)
        fresh = new_ticks > 0
        return t_s[fresh], busy_ms[fresh] / new_ticks[fresh], worst_ms[fresh]

    @cached_property
    def _description(self) -> Description:
        return logged_description(self._log, self._vehicle)

    def _loop(self, info: LoopInfo, recorded: Topic | None) -> Loop:
        """From the blackbox if that spans the flight, since telemetry gives it once a second."""
        t_s, data = self._series(self._own("DEBUG_FLOAT_ARRAY", info.name[:10]), "data")
        if recorded and np.all(abs(t_s - t_s.clip(*recorded.t_s[[0, -1]])) < _TELEMETRY_LAG_S):
            t_s = recorded.t_s
            data = _finite(np.column_stack(list(recorded.columns.values())))
        target, measured, output = data[:, :3].T
        unit, output_unit = info.unit, info.output_unit
        if unit == "rad":
            # A heading passes through south without a jump, and its target stays beside it.
            error = wrapped((target - measured) * _DEGREES)
            measured = np.unwrap(measured * _DEGREES, period=360)
            target, unit = measured + error, "deg"
        if output_unit == "rad":
            output, output_unit = output * _DEGREES, "deg"
        labels = (info.name, info.help, unit, output_unit, info.feeds)
        return Loop(*labels, t_s, target, measured, output)

    def _own(self, kind: str, name: str = "") -> Stream:
        return Stream(self._vehicle, wire.AUTOPILOT_COMPONENT, kind, name)

    def _series(self, stream: Stream, field: str) -> Series:
        t_s, values = self._log.series(stream, field)
        return t_s, _finite(values)

    def _place(self, stream: Stream) -> tuple[Values, Values, Values]:
        lat, lon, alt = (self._series(stream, field)[1] for field in ("lat", "lon", "alt"))
        return *self._offset(lat / 1e7, lon / 1e7), alt / 1000 - self.runway.elevation_m

    def _offset(self, lat_deg: Values, lon_deg: Values) -> tuple[Values, Values]:
        runway = self.runway
        north, east = metres_per_degree(runway.lat_deg)
        return (lat_deg - runway.lat_deg) * north, wrapped(lon_deg - runway.lon_deg) * east

    def _less(self, stream: Stream, estimate: Values, true: Values) -> Series:
        """By the message's own time, since with a free clock it may be logged ticks later.

        At time zero the firmware has yet to be given its parameters, such as the declination.
        """
        t_s = self._series(stream, "time_boot_ms")[1] / 1000
        error = estimate - np.interp(t_s, self.truth.t_s, true, np.nan, np.nan)
        return t_s[t_s > 0], error[t_s > 0]
