"""A log, played or scrubbed through a read-only station."""

import math

import numpy as np

from firmware.link import wire
from groundstation.client.files.tlog import Log, Stream
from groundstation.client.logs.onboard import Onboard
from groundstation.client.protocol.framing import mavlink
from groundstation.client.tracking.history import TRACK_INTERVAL_S
from groundstation.client.tracking.station import Station
from groundstation.client.tracking.vehicle import Vehicle

_RECENT_S = 30.0  # replayed in full before the place sought, for the plots
_MISSIONS = ("MISSION_ACK", "MISSION_COUNT", "MISSION_ITEM", "MISSION_ITEM_INT")
_SETTINGS = ("PARAM_VALUE", *_MISSIONS)
_DESCRIPTION = "FILE_TRANSFER_PROTOCOL"


class Replay:
    """Making one reads through the log's settings, so it may be done off the window's thread."""

    def __init__(self, log: Log, name: str, onboard: Onboard | None = None) -> None:
        self.log = log
        self.onboard = onboard
        """What `log` was made from, if the file was no telemetry log."""
        self.name = name
        self.station = Station()
        self.playing = False
        self.speed = 1.0
        self.t_s = log.start_s
        self.span_s = onboard.busy_span_s() if onboard else (log.start_s, log.end_s)
        """What is worth showing at first."""
        self._modes = onboard.modes() if onboard else []
        self._pumped_s: float | None = None
        for stream in self._of_type("HEARTBEAT"):
            self.station.receive(next(log.frames(streams=[stream]))[1])
        self._feed(-math.inf, math.inf, self._of_type(_DESCRIPTION))
        scenery = [s for s in self._of_type("TUNNEL") if s.system == wire.RIG_SYSTEM]
        self._feed(-math.inf, log.start_s + _RECENT_S, scenery)
        self._streams = [stream for stream in log.streams if self._matters(stream)]
        self._first_settings_s = self._find_first_settings()
        self._first_mission = (self.station.selected, self.station.selected.mission)
        self.seek(log.start_s)
        if self.span_s[0] > log.start_s:
            self.seek(self.span_s[0])

    def pump(self, now_s: float) -> None:
        passed_s = 0.0 if self._pumped_s is None else now_s - self._pumped_s
        self._pumped_s = now_s
        if self.playing:
            self.seek(self.t_s + passed_s * self.speed)
            self.playing = self.t_s < self.log.end_s

    def seek(self, t_s: float) -> None:
        t_s = max(self.log.start_s, min(t_s, self.log.end_s))
        start_s = math.nextafter(self.t_s, math.inf)
        if not (self.t_s <= t_s <= self.t_s + _RECENT_S) or t_s == self.log.start_s:
            start_s = t_s - _RECENT_S
            self._restore(start_s)
        self._feed(start_s, math.nextafter(t_s, math.inf), self._streams)
        self.station.now_s = self.t_s = t_s
        if self.onboard:
            begun = [mode for began_s, mode in self._modes if began_s <= t_s]
            self.station.selected.onboard_mode = begun[-1] if begun else ""
        if t_s < self._first_settings_s:
            vehicle, mission = self._first_mission
            vehicle.set_mission(mission)

    def _matters(self, stream: Stream) -> bool:
        known = stream.system in self.station.vehicles or stream.system == wire.RIG_SYSTEM
        unused = stream.type in (_DESCRIPTION, "HIL_ACTUATOR_CONTROLS")
        return stream.type in _MISSIONS or (known and not unused)

    def _of_type(self, *types: str) -> list[Stream]:
        return [stream for stream in self.log.streams if stream.type in types]

    def _feed(self, start_s: float, end_s: float, streams: list[Stream]) -> None:
        station = self.station
        for station.now_s, frame in self.log.frames(start_s, end_s, streams):
            station.receive(frame)

    def _find_first_settings(self) -> float:
        """A recording reads the mission a moment after it begins; it held from the start."""
        for t_s, frame in self.log.frames(streams=self._of_type(*_MISSIONS)):
            self.station.receive(frame)
            if self.station.selected.mission:
                return math.nextafter(t_s, math.inf)
        return -math.inf

    def _restore(self, t_s: float) -> None:
        """Bring the station to how things stood just before that time."""
        for vehicle in self.station.everyone():
            vehicle.forget()
        self._feed(-math.inf, max(t_s, self._first_settings_s), self._of_type(*_SETTINGS))
        for vehicle in self.station.vehicles.values():
            self._restore_track(vehicle, t_s)
            self._restore_messages(vehicle, t_s)
        for stream in self._streams:
            times = self.log.times(stream)
            before = int(times.searchsorted(t_s))
            if before and stream.type not in (*_SETTINGS, "STATUSTEXT"):
                self._feed(times[before - 1], t_s, [stream])
        for vehicle in self.station.vehicles.values():
            vehicle.flight_s = self._flight_s(vehicle, t_s)

    def _flight_s(self, vehicle: Vehicle, t_s: float) -> float:
        beats = Stream(vehicle.system_id, vehicle.component, "HEARTBEAT")
        times, modes = self.log.series(beats, "base_mode")
        armed = modes[times < t_s] & mavlink.MAV_MODE_FLAG_SAFETY_ARMED
        edges = [*times[np.flatnonzero(np.diff(armed, prepend=0))].tolist(), t_s]
        last = (len(edges) - 2) // 2 * 2
        return float(edges[last + 1] - edges[last]) if last >= 0 else 0.0

    def _restore_track(self, vehicle: Vehicle, t_s: float) -> None:
        stream = Stream(vehicle.system_id, vehicle.component, "GLOBAL_POSITION_INT")
        track = vehicle.history.track
        fields = ("time_boot_ms", "lat", "lon", "alt")
        rows = np.column_stack([self.log.series(stream, name)[1] for name in fields])
        rows = rows[: self.log.times(stream).searchsorted(t_s)] * (1e-3, 1e-7, 1e-7, 1e-3)
        restarts = np.flatnonzero(np.diff(rows[:, 0]) < 0)
        rows = rows[restarts[-1] + 1 :] if len(restarts) else rows
        rows = rows[rows[:, 1:3].any(axis=1)]
        firsts = np.unique(rows[:, 0] // TRACK_INTERVAL_S, return_index=True)[1]
        for row in rows[firsts[-track.capacity // 2 :]].tolist():
            track.append(row)

    def _restore_messages(self, vehicle: Vehicle, t_s: float) -> None:
        sender = (vehicle.system_id, vehicle.component)
        clock_s, clock_ms = self.log.series(Stream(*sender, "ATTITUDE"), "time_boot_ms")
        phases = Stream(*sender, "NAMED_VALUE_INT", "PHASE")
        phase_s, phase = self.log.series(phases, "value")
        began_s = phase_s[(np.diff(phase, prepend=-1) != 0) & (phase_s < t_s)].tolist()
        kept = vehicle.messages.maxlen or 0
        texts, changes_s = Stream(*sender, "STATUSTEXT"), set(began_s[-kept:])
        said = [at for at in self.log.frames(end_s=t_s, streams=[texts]) if at[0] not in changes_s]
        for at_s in changes_s:  # with the texts of the same tick, to keep the log's order
            said += self.log.frames(at_s, math.nextafter(at_s, math.inf), [phases, texts])
        for at_s, frame in sorted(said, key=lambda timed: timed[0])[-kept:]:
            ticks = int(clock_s.searchsorted(at_s, side="right"))
            vehicle.t_s = int(clock_ms[ticks - 1]) / 1000 if ticks else 0.0
            vehicle.receive(frame)
