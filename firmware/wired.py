"""The loop of a board that flies on its own chips. Every target builds it here.

It adds the pilot to the plain loop, and what keeps the pilot flying when the rest fails.
"""

from firmware.field.authority import Authority
from firmware.field.calibration import Calibration
from firmware.field.chores import Chores
from firmware.field.direct import Direct
from firmware.field.io import Flying
from firmware.field.link import FieldLink
from firmware.field.pace import PacedSchedule
from firmware.field.radio import INTERVALS_MS, Radio
from firmware.field.watchdog import Watchdog
from firmware.link import mavlink as mav
from firmware.link import wire
from firmware.link.link import Link
from firmware.loop import Loop
from firmware.records import State
from firmware.speed import native

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from firmware.io.board import Board
    from firmware.io.interface import Io
    from firmware.link.port import Port
    from firmware.loop import Collector
    from firmware.vehicles.interface import Vehicle

_DIRECT_EVERY_MS = 10
_REPORT_EVERY_US = 1_000_000


class WiredLoop(Loop):
    """`new_hil_io` makes an `InTheLoop`.

    `direct` is given if it has been moving the servos while all this was loaded.
    """

    link_class = FieldLink
    supervisor_class = Authority
    link: FieldLink

    def __init__(
        self,
        vehicle_class: "type[Vehicle]",
        folder: str,
        board: "Board",
        usb: "Port",
        collector: "Collector",
        new_hil_io: "Callable[[Port, Direct], Io]",
        direct: "Direct | None" = None,
    ) -> None:
        self.folder, self.board, self._new_hil_io = folder, board, new_hil_io
        self.direct = direct = direct or Direct(board, folder)
        self.calibration = Calibration(direct.setup.values)
        self.watchdog = Watchdog(board.machine)
        self.crash: "Exception | None" = None
        self.is_in_hil = self.is_late = False
        self._flying = Flying(board, usb, direct, self.calibration)
        self.readings = self._flying.readings
        Loop.__init__(self, vehicle_class, folder, self._flying, usb, collector)
        self.link.on_reset_frame, self.link.ticks_us = self._enter_hil, board.time.ticks_us
        if "telemetry" in board.wiring:
            self.link.radio = Radio(board, direct.setup.values, self.link.hear)
        if board.machine.reset_cause() == board.machine.WDT_RESET:
            self.link.say(mav.SEVERITY_WARNING, wire.RESTARTED)

    def turn(self) -> None:
        if self.crash:
            self._pass_sticks_through()
        else:
            was_armed = self.is_armed
            self._turn_or_give_up()
            if not self.is_in_hil:
                self._flying.is_resting = self.link.is_resting = self._collector.is_pressed
                self.is_late = self._flying.is_late
                if self.is_armed and not was_armed:
                    self.load.reset()  # its figures are a flight's, as they are in HIL
        # On a bench with no transmitter it never starts, since an STM32 cannot stop it.
        is_flown = self.direct.pilot.has_signal or self.watchdog.is_running
        self.watchdog.feed(is_flown and not self.is_in_hil)

    def recalibrate(self) -> None:
        """What the estimator has learned is void. A new one made among garbage would pin that."""
        self.calibration.retune()
        if self.is_in_hil:
            return
        autopilot = self.autopilot
        state, params = autopilot.supervisor.state, autopilot.params
        autopilot.storage.begin_write()  # which stalls it no less
        self._collector.begin_building()
        home = state.home
        State.__init__(state)
        state.home = home
        autopilot.estimator = type(autopilot.estimator)(state, self.readings, params.values)
        params.revision += 1
        self._collector.end_building(self)

    @native
    def _turn_or_give_up(self) -> None:
        """As bytecode its frame would be on the heap, where it slows the whole tick by 0.6 ms."""
        try:
            Loop.turn(self)
        except Exception as crash:
            self._give_up(crash)

    def _build(self) -> None:
        self.chores: "Any" = None  # it holds the last autopilot
        Loop._build(self)
        autopilot = self.autopilot
        authority: "Any" = autopilot.supervisor
        authority.join(self.direct, autopilot.tuner, None if self.is_in_hil else self.calibration)
        autopilot.storage.before_write = self.watchdog.allow_a_stall
        if not self.is_in_hil:
            autopilot._schedule = PacedSchedule(self._flying, autopilot)
            self._flying.telemetry = autopilot.telemetry
            autopilot.telemetry.flags = mav.MODE_FLAG_CUSTOM_MODE_ENABLED
            for stream, interval_ms in INTERVALS_MS.items():  # only a radio listens in the air
                if stream != wire.TUNNEL_SETUP:
                    autopilot.telemetry.set_interval(stream, interval_ms * 1000)
        self.direct.mixer = authority.mixer
        self.chores = Chores(self, autopilot, authority, self._collector.collect)

    def _reset(self) -> None:
        self.chores = None
        Loop._reset(self)

    def _between_ticks(self, began_us: int) -> None:
        """Outside HIL its ticks never stop coming, so there is only a message to answer."""
        if self.is_in_hil:
            Loop._between_ticks(self, began_us)
            return
        self.is_armed = self.autopilot.supervisor.armed
        if self.link.has_acted and self.link.answer(0.0):
            self._collector.after_message(False)

    def _enter_hil(self) -> None:
        """Until the next start, so that no silence of the simulator's can free the motor."""
        link, supervisor = self.link, self.autopilot.supervisor
        if self.crash or supervisor.armed or not supervisor.state.on_ground:
            return
        self.is_in_hil, self.is_late = True, False
        self.watchdog.allow_a_stall()
        link.on_reset_frame = link.radio = None
        link.is_held = link.is_resting = False
        del self._flying.telemetry  # it holds the autopilot, which each flight makes anew
        self._io = self._new_hil_io(link.port, self.direct)
        self._io.connect(link)

    def _give_up(self, crash: Exception) -> None:
        if self.is_in_hil:
            raise crash
        self.crash = crash
        self.direct.pilot.frees_motor &= self.autopilot.supervisor.armed
        self.direct.step()
        self._turned_us, self._unreported_us = self.board.time.ticks_us(), _REPORT_EVERY_US
        self.link.is_resting = False
        self.link.abandon()
        self.link.say(mav.SEVERITY_CRITICAL, wire.CRASHED + repr(crash))

    def _pass_sticks_through(self) -> None:
        link, time = self.link, self.board.time
        link.port.wait(_DIRECT_EVERY_MS)
        self.direct.step()
        self.is_armed = self.direct.pilot.frees_motor
        before_us, self._turned_us = self._turned_us, time.ticks_us()
        elapsed_us = time.ticks_diff(self._turned_us, before_us)
        link.time_us += elapsed_us
        self._unreported_us += elapsed_us
        try:
            if self._unreported_us >= _REPORT_EVERY_US:
                self._unreported_us = 0
                flags = (
                    mav.MODE_FLAG_CUSTOM_MODE_ENABLED | mav.MODE_FLAG_SAFETY_ARMED * self.is_armed
                )
                kind = (mav.TYPE_FIXED_WING, mav.AUTOPILOT_GENERIC)
                link.send(mav.HEARTBEAT, 0, kind[0], kind[1], flags, mav.STATE_CRITICAL, 3)
                Link.say(link, mav.SEVERITY_CRITICAL, "The autopilot has failed: manual only")
            if self.chores.recorder.is_due and not self.is_armed:
                self.chores.record_when_still(None, elapsed_us * 1e-6)
            link.receive()
            if link.whole:
                link.act()
            link.answer(0.0)
        except Exception:  # whatever has failed may be needed for this too
            link.abandon()
