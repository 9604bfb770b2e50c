"""What a wired board does between its ticks: the Setup page's readings, and what it stores."""

from struct import pack, unpack

from firmware.field.parameters import AllParams
from firmware.field.recorder import Recorder
from firmware.field.settings import BATT_SCALE
from firmware.geo import Place
from firmware.link import mavlink as mav
from firmware.link import wire
from firmware.link.ftp import FileProtocol
from firmware.link.parameters import ParamProtocol
from firmware.storage import Slots

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from firmware.autopilot import Autopilot
    from firmware.field.authority import Authority
    from firmware.wired import WiredLoop

_NONE = float("nan")
_SETUP_EVERY_S = 0.09
_SETTLE_S = 0.5  # a burst of changes costs one write
_REST_S = 0.25  # in which every slow task has renewed its numbers
_MOST_FAILURES = 3
_STILL_RATE = 0.15  # rad/s
_STILL_S = 0.5
_BLIND_SHARE = 0.1  # with no gyro, the sticks must rest ten times as long
_HOME_FORMAT, _HOME_LAYOUT = 1, "<iif"


class Chores:
    def __init__(
        self,
        loop: "WiredLoop",
        autopilot: "Autopilot",
        authority: "Authority",
        collect_garbage: "Callable[[], None]",
    ) -> None:
        self._collect = collect_garbage
        link, folder = loop.link, loop.folder
        self._loop, self._autopilot, self._authority = loop, autopilot, authority
        self._params = AllParams(autopilot.params, loop.direct.setup, authority)
        served: "Any" = self._params
        self._list_params = ParamProtocol(link, served).stream
        self.recorder = served = Recorder(folder, autopilot.blackbox, link)
        files = FileProtocol(link, folder, autopilot.blackbox if loop.is_in_hil else served)
        files.path += wire.PACKED
        self._home = Slots(folder + "/home", _HOME_FORMAT)
        home = autopilot.storage.load_from(self._home, "home")
        if home and not loop.is_in_hil:
            authority.last_home = Place(*unpack(_HOME_LAYOUT, home))
        self._revision = -1
        self._unsaved_s = self._unsent_s = self._still_s = 0.0
        self._rest_s, self._failures = 0.0, 0
        link.chores[0] = self._run  # in place of the list of the plane's parameters alone
        link.chores.pop()  # and of its storing, which costs an armed tick a call

    def record_when_still(self, gyro: "tuple[float, ...] | None", dt: float) -> None:
        """A write stalls the servos, and being disarmed does not prove that it is down."""
        pilot = self._loop.direct.pilot
        rate = abs(pilot.roll) + abs(pilot.pitch) + sum(map(abs, gyro or ()))
        self._still_s += dt if gyro else dt * _BLIND_SHARE
        if rate > _STILL_RATE:
            self._still_s = 0.0
        if self._still_s > _STILL_S:
            self._still_s = 0.0
            self._autopilot.storage.save_to(self._home, b"", "Home")
            self.recorder.store()

    def _run(self, dt: float) -> None:
        loop, authority, radio = self._loop, self._authority, self._loop.link.radio
        if radio:
            watched = self._autopilot.tuner.watched
            radio.watched = watched.id if watched else -1
        if not radio or radio.has_room():
            self._list_params(dt)
        if not authority.armed:
            self._run_disarmed(dt)
        elif not (self.recorder.is_due or loop.is_in_hil):
            self.recorder.is_due = True
            self._store_home()

    def _store_home(self) -> None:
        """Until the flight has ended, and in flash, since a brown-out clears all else."""
        state = self._authority.state
        home = state.home
        if home and state.on_ground:
            self._collect()
            try:
                data = pack(_HOME_LAYOUT, home.lat, home.lon, home.altitude_m)
                self._autopilot.storage.save_to(self._home, data, "Home")
            except MemoryError:
                self._loop.link.say(mav.SEVERITY_ERROR, "Home not stored: no memory")
            self._collect()

    def _run_disarmed(self, dt: float) -> None:
        loop, authority = self._loop, self._authority
        authority.is_late = loop.is_late
        if authority.setup_s > 0 and dt:
            self._serve_setup(dt)
        if self._rest_s > 0:
            self._rest_s -= dt
            if dt:
                self._collect()
            return
        try:
            self._store(dt)
            self._failures *= self.recorder.is_due
            if self._autopilot.storage.has_written:  # the collector has not counted its garbage
                self._collect()
        except MemoryError:  # collecting in every tick gathers what is live, and so opens a gap
            self._rest_s = _REST_S
            self._failures += 1
            if self._failures == _MOST_FAILURES:
                loop.link.say(mav.SEVERITY_ERROR, "Parameters not stored: no memory")

    def _store(self, dt: float) -> None:
        loop, storage = self._loop, self._autopilot.storage
        setup = loop.direct.setup
        storage.save_soon(dt)
        if self._revision != setup.revision:
            self._revision, self._unsaved_s = setup.revision, 0.0
            loop.direct.pilot.retune()
            loop.board.wiring.get("battery", {})["scale"] = setup.values[BATT_SCALE]
        self._unsaved_s += dt
        if self._unsaved_s >= _SETTLE_S:
            if self._params.has_moved_sensors:
                self._params.has_moved_sensors = False
                loop.recalibrate()
            if setup.unsaved:
                storage.save_to(loop.direct.slots, setup.dump(), "Parameters")
                setup.unsaved = False
        if self.recorder.is_due:
            self.record_when_still(loop.readings.gyro, dt)

    def _serve_setup(self, dt: float) -> None:
        loop, authority, raw = self._loop, self._authority, self._loop.calibration
        authority.setup_s -= dt
        if authority.setup_s <= 0:
            authority.setup_purpose = wire.SETUP_LOOK
        tilts = authority.setup_purpose == wire.SETUP_TILT
        authority.tilt = loop.readings.force if tilts else None
        self._unsent_s += dt
        if self._unsent_s < _SETUP_EVERY_S:
            return
        self._unsent_s, none = 0.0, (_NONE,) * 3
        battery, receiver = loop.readings.battery, loop.direct.pilot.receiver
        numbers = (raw.force or none) + (raw.gyro or none) + (raw.field or none)
        numbers += (_NONE if raw.dynamic_hpa is None else raw.dynamic_hpa * 100,)
        numbers += (battery[0] if battery else _NONE,)
        pulses_us = tuple(receiver.pulses_us) if receiver.has_signal else (0,) * 16
        data = pack(wire.SETUP_LAYOUT, *(numbers + pulses_us)) + authority.why_not_arm().encode()
        loop.link.send(mav.TUNNEL, wire.TUNNEL_SETUP, 0, 0, min(len(data), 128), data)
        raw.field = None  # so that a compass that has stopped shows
