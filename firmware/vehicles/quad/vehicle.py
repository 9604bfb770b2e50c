"""The quad: the shared rotorcraft, with its inner loops, two modes for a pilot, and a display."""

from math import radians

from firmware.estimation.health import SENSORS
from firmware.link import mavlink as mav
from firmware.mission.rows import Mission
from firmware.params import Params
from firmware.records import State, Sticks
from firmware.rotorcraft import modes as mode
from firmware.rotorcraft.vehicle import Rotorcraft
from firmware.speed import native
from firmware.vehicles.quad import declare, osd
from firmware.vehicles.quad.battery import Battery
from firmware.vehicles.quad.cascade import Cascade

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from firmware.link.link import Link
    from firmware.rotorcraft.estimator import Estimator
    from firmware.schedule import Table, Task
    from firmware.vehicles.interface import Stream

ANGLE = declare.mode(0, "angle", "The sticks set the lean, the turn rate and the thrust.")
ACRO = declare.mode(1, "acro", "The sticks set the body's rates and the thrust. Nothing levels it.")

ACRO_RATE = declare.param("ACRO_RATE", 600, 10, 1200, "deg/s", "Roll and pitch rate at full stick.")
ACRO_YAW_RATE = declare.param("ACRO_YAW_RATE", 270, 10, 720, "deg/s", "Yaw rate at full stick.")
ACRO_EXPO = declare.param(
    "ACRO_EXPO", 0.5, 0, 1, "", "Softens the sticks' centre: 0 is a straight line, 1 a cubic."
)

_CLOSED = 0.05  # the throttle
_MODE_LABELS = {
    ANGLE: "ANGLE",
    ACRO: "ACRO",
    mode.ALTITUDE_HOLD: "ALT HOLD",
    mode.MISSION: "MISSION",
    mode.GUIDED: "GUIDED",
    mode.POSITION_HOLD: "POS HOLD",
    mode.RETURN: "RETURN",
    mode.LAND: "LAND",
    mode.TAKEOFF: "TAKEOFF",
}
_PICTURE_MS = 100
_PICTURES_A_LETTERING = 5  # formatting numbers is slow on a board


def stick_rate(stick: float, full_dps: float, expo: float) -> float:
    return radians(full_dps) * stick * (1 + expo * (stick * stick - 1))


class Vehicle(Rotorcraft):
    declarations = declare
    mav_type = mav.TYPE_QUADROTOR
    hand_modes = (ANGLE, ACRO)
    blackbox_bytes = 34_000  # 2 s at 100 Hz. A Pico's collections overrun with any ring.

    def __init__(
        self,
        params: Params,
        state: State,
        sticks: Sticks,
        mission: Mission,
        say: "Callable[[int, str], None]",
    ) -> None:
        super().__init__(params, state, sticks, mission, say)
        self._cascade = Cascade(state, params.values, self.outputs)
        self._battery = Battery(state, params.values)
        self.loops += self._cascade.pids
        self._flown_s = 0.0
        self._failsafe_mode = -1  # the mode that a failsafe chose
        self._lettering, self._pictures = b"", 0
        self.retune()

    @native
    def follow(self, dt: float) -> None:
        state, demand, cascade = self.state, self.demand, self._cascade
        if state.on_ground and demand.grounded:
            cascade.rest(demand.thrust)
            return
        motion_dt, attitude_dt = (dt, dt) if self.watched else (state.motion_dt, state.attitude_dt)
        if motion_dt:
            cascade.hold_heading(demand.heading, demand.turn_rate, motion_dt)
        if attitude_dt:
            cascade.hold_tilt(demand.roll, demand.pitch, attitude_dt)
        cascade.hold_rates(demand.thrust, dt, attitude_dt)

    def fly_by_hand(self, dt: float) -> None:
        state, sticks, cascade, param = self.state, self.sticks, self._cascade, self.param
        self.demand.thrust = thrust = sticks.throttle
        if state.on_ground and thrust < _CLOSED:
            cascade.rest(thrust)
            return
        expo = param[ACRO_EXPO]
        yaw_rate = stick_rate(sticks.yaw, param[ACRO_YAW_RATE], expo)
        if self.mode == ACRO:
            roll_rate = stick_rate(sticks.roll, param[ACRO_RATE], expo)
            cascade.rates = (roll_rate, stick_rate(sticks.pitch, param[ACRO_RATE], expo), yaw_rate)
        elif state.attitude_dt or self.watched:
            cascade.turn_rate = yaw_rate
            tilt = self.guide.loops.tilt_max / max(abs(complex(sticks.roll, sticks.pitch)), 1.0)
            step_s = dt if self.watched else state.attitude_dt
            cascade.hold_tilt(sticks.roll * tilt, sticks.pitch * tilt, step_s)
        cascade.hold_rates(thrust, dt, dt)

    def begin_mode(self) -> None:
        self._failsafe_mode = -1
        self._cascade.aerobatic = self.mode == ACRO

    def retune(self) -> None:
        super().retune()
        self._cascade.retune()

    def schedule(
        self, tick_ms: float, estimator: "Estimator", supervise: "Task", collect: "Task"
    ) -> "Table":
        self._cascade.gyro.retune(tick_ms / 1000)
        return super().schedule(tick_ms, estimator, supervise, collect)

    def connect(self, link: "Link") -> "tuple[Stream, ...]":
        self._link = link
        return ((mav.TUNNEL, _PICTURE_MS, self._send_picture),)

    def why_not_arm(self) -> str:
        return "the battery is low" if self._battery.level() else super().why_not_arm()

    def arm(self) -> None:
        super().arm()
        self._battery.answered = self._battery.level()
        self._cascade.gyro.restart(self.state.body_rates)
        self._flown_s = 0.0

    def failsafe(self, causes: int, dt: float) -> int:
        self._flown_s += dt
        before = self.mode
        self._battery.watch(self.modes, self.say)
        waiting = super().failsafe(causes, dt)
        if self.mode != before:
            self._failsafe_mode = self.mode
        return waiting

    def _send_picture(self) -> None:
        state = self.state
        if not self._pictures:
            label, height_m = _MODE_LABELS[self.mode], self.guide.height_m()
            self._lettering = osd.lettering(state, label, height_m, self._flown_s, self._warning())
        self._pictures = (self._pictures + 1) % _PICTURES_A_LETTERING
        self._link.outbox.append((mav.TUNNEL, osd.tunnel(osd.horizon(state) + self._lettering)))

    def _warning(self) -> str:
        """The gravest."""
        level = self._battery.level()
        if level:
            return ("LOW BATTERY", "LAND NOW")[level - 1]
        if self.state.faults:
            for sensor, name in SENSORS:
                if self.state.faults & sensor:
                    return name.upper() + " LOST"
        if not self.modes.flying:
            return "DISARMED"
        return "FAILSAFE" if self.mode == self._failsafe_mode else ""
