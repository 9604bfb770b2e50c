"""The supervisor of a plane that has a pilot. docs/first-flight.md has the rules as a table."""

from firmware.control.maths import clamp
from firmware.estimation import health
from firmware.field import settings as setting
from firmware.link import mavlink as mav
from firmware.link import wire
from firmware.records import Refused
from firmware.supervisor import LINK_LOST, Supervisor
from firmware.vehicles.plane import airframe as air
from firmware.vehicles.plane.commanding.modes import MODE_MANUAL, MODE_RETURN, MODE_STABILISED

TYPE_CHECKING = False
if TYPE_CHECKING:
    from array import array

    from firmware.field.calibration import Calibration
    from firmware.field.direct import Direct
    from firmware.geo import Place
    from firmware.mission.item import Item
    from firmware.tuner import Tuner

_NONE = -1  # in place of a mode, or of a switch's position
_STICKS_LAST_S = 1.0
_SETUP_LASTS_S = 2.0
_MOVED = 0.2  # of a stick's travel
_CIRCLE_BANK_DEG, _CIRCLE_PITCH_DEG = 15, -2
_LEVEL_BELOW_M = 15.0  # with no GPS, the height may be out by half of that
_DOWN_AFTER_S = 1.0
_STILL_MPS = 2.0  # and once it is down, twice that: it may be carried
_FLIGHT_M = 10_000  # a stored home that is further away is another day's
_TILT_GAIN = 0.2  # of a surface's travel, for each m/s2
_CHANGE_THE_MODE = (  # beside the vehicle's `mode_commands`
    mav.CMD_DO_SET_MODE,
    mav.CMD_DO_REPOSITION,
    mav.CMD_DO_LAND_START,
    mav.CMD_DO_PAUSE_CONTINUE,
    wire.CMD_RUN_IDLE_LOOP,
)


class Authority(Supervisor):
    """While the mode switch holds manual or stabilised, nobody else chooses the mode.

    Any other position chooses its mode once, and leaves the rest to the station and the failsafes.
    """

    last_home: "Place | None" = None  # of a flight that had not ended when the board started

    def join(self, direct: "Direct", tuner: "Tuner", calibration: "Calibration | None") -> None:
        """In HIL there is no calibration, and no pilot is missed until one has been heard."""
        self._direct, self._pilot, self._tuner = direct, direct.pilot, tuner
        self._calibration = calibration
        self._has_pilot = calibration is not None
        self._held = self._position = self._lost_in = self._ordered_in = _NONE
        self._had_signal = self._is_circling = False
        self._is_alone = False  # the signal is lost, and no station has taken over
        self._is_unchecked = False  # it was armed in manual, past the checks
        self._still_s = 0.0  # too slow to be flying
        self.is_late = False
        self.setup_s, self.setup_purpose = 0.0, wire.SETUP_LOOK  # of the Setup page's last request
        self.tilt: "tuple[float, ...] | None" = None  # a force for the surfaces to answer, disarmed

    def why_not_arm(self) -> str:
        return self._why_unfit() or Supervisor.why_not_arm(self)

    def arm(self, checked: bool) -> None:
        """Not even by force does it arm without the pilot, the calibration or its deadline."""
        if self.armed:
            return
        if self._has_pilot and not (self._pilot.has_signal and self._pilot.frees_motor):
            raise Refused("Not armed: cycle the arm switch, throttle closed")
        Supervisor.arm(self, checked or self._why_unfit() != "")
        self._is_unchecked = False

    def disarm(self, checked: bool) -> None:
        Supervisor.disarm(self, checked)
        self._position = _NONE

    def take_command(self, item: "Item") -> bool:
        command, is_held = item.command, self._held != _NONE
        if command == mav.CMD_REQUEST_MESSAGE and item.params[0] == mav.TUNNEL:
            if self._calibration and not self.armed:
                self.setup_s, self.setup_purpose = _SETUP_LASTS_S, int(item.number(2))
            return True
        if command in _CHANGE_THE_MODE or command in self.vehicle.mode_commands:
            reason = "the pilot has control" if is_held else self._why_only_manual()
            if reason:
                raise Refused("Mode refused: " + reason)
            if self._is_alone:
                self._is_alone = self._is_circling = False
                self._ordered_in = self.vehicle.mode
        is_flown = is_held and self.armed and not self._is_down()
        if is_flown and command == mav.CMD_COMPONENT_ARM_DISARM and not item.params[0]:
            raise Refused("Not disarmed: the pilot has control")
        return False

    def watch(self) -> None:
        Supervisor.watch(self)
        pilot = self._pilot
        if pilot.has_signal:
            self._set_sticks(pilot.roll, pilot.pitch, pilot.yaw, pilot.throttle)
            self.sticks.buttons = wire.BUTTON_FLAPS if pilot.flaps else 0
            if self._tuner.shape or self._tuner.trying:
                self._let_sticks_end_a_test()
            self._take_mode_switch()
            self._take_arm_switch()
        elif self._has_pilot:
            self._go_without_pilot()

    def gate(self) -> "array[float]":
        """In manual the sticks pass by the whole vehicle, and so by a user's controller too."""
        controls = self.vehicle.outputs
        if not self.armed:
            controls, tilt = self._direct.controls(), self.tilt
            controls[air.THROTTLE], controls[air.WHEEL_BRAKE] = 0.0, 1.0
            if tilt:
                controls[air.AILERON] = clamp(controls[air.AILERON] + tilt[1] * _TILT_GAIN, -1, 1)
                controls[air.ELEVATOR] = clamp(controls[air.ELEVATOR] - tilt[0] * _TILT_GAIN, -1, 1)
                controls[air.RUDDER] = clamp(controls[air.RUDDER] + tilt[1] * _TILT_GAIN, -1, 1)
        elif self._held == MODE_MANUAL:
            controls = self._direct.controls()
        if not self._pilot.frees_motor and self._has_pilot and controls[air.THROTTLE]:
            controls = controls[:]
            controls[air.THROTTLE] = 0.0
        return self._direct.mixer.mix(controls)

    def _answer(self, causes: int, dt: float) -> int:
        self._note_rest(dt)
        if self._held != _NONE or self._is_circling:
            return self.vehicle.failsafe(0, dt)
        if self._is_alone and not self._why_only_manual():  # as if the station were lost too
            return self.vehicle.failsafe(causes | LINK_LOST, dt) & causes
        return self.vehicle.failsafe(causes, dt)

    def _take_home_here(self) -> None:
        """After a restart in flight, a return to here would land in mid-air."""
        state, last, self.last_home = self.state, self.last_home, None
        if state.on_ground or not last or last.approach_from(state.lat, state.lon)[1] > _FLIGHT_M:
            Supervisor._take_home_here(self)
        else:
            state.home = last

    def _note_rest(self, dt: float) -> None:
        """The estimator knows of landings. It may also lie on its back, or be held up in a wind."""
        state = self.state
        most_mps = _STILL_MPS * (1 + self._is_down())
        has_lift = state.airspeed_mps > self._param[air.SPEED_MIN] and state.down[2] > 0.5
        if state.on_ground:
            self._still_s = _DOWN_AFTER_S
        elif has_lift or state.ground_speed_mps + abs(state.climb_mps) > most_mps:
            self._still_s = 0.0
        elif not state.faults & health.GPS:
            self._still_s += dt

    def _is_down(self) -> bool:
        return self.state.on_ground or self._still_s >= _DOWN_AFTER_S

    def _why_unfit(self) -> str:
        calibration = self._calibration
        if calibration and not calibration.knows_imu:
            return "calibrate the accelerometer"
        if calibration and not calibration.knows_compass and self.state.fitted & health.MAG:
            return "calibrate the compass"
        return "the loop is too slow" if self.is_late else ""

    def _why_only_manual(self) -> str:
        """Why the autopilot may not fly now. Once it may, a manual arming counts as checked."""
        state = self.state
        if not self.armed:
            return ""
        if state.faults & health.GYRO:
            return "gyro has failed"
        if not self._is_unchecked:
            return ""
        if state.on_ground or not state.is_settled:
            reason = self.why_not_arm()
        else:
            reason = self._why_unfit()
        self._is_unchecked = reason != ""
        return reason

    def _let_sticks_end_a_test(self) -> None:
        pilot, tuner = self._pilot, self._tuner
        if max(abs(pilot.roll), abs(pilot.pitch), abs(pilot.yaw)) > _MOVED:
            tuner.stop("the pilot moved a stick")
            if tuner.trying:
                tuner.try_gains(-1, ())
                self._say(mav.SEVERITY_NOTICE, "Trial gains undone: the pilot moved a stick")

    def _set_sticks(self, roll: float, pitch: float, yaw: float, throttle: float) -> None:
        sticks = self.sticks
        sticks.roll, sticks.pitch, sticks.yaw, sticks.throttle = roll, pitch, yaw, throttle
        sticks.fresh_s = _STICKS_LAST_S

    def _take_mode_switch(self) -> None:
        vehicle, position = self.vehicle, self._pilot.position
        if position != self._position:
            self._choose(position, _NONE)
        elif not self._had_signal:  # a landing that it has begun, or a station's mode, goes on
            is_failsafe = self._is_circling or (self._is_alone and vehicle.mode == MODE_RETURN)
            self._choose(position, self._lost_in if is_failsafe else vehicle.mode)
        if not self._had_signal:
            self._had_signal = self._has_pilot = True
            self._is_alone = self._is_circling = False
            if self._lost_in != _NONE:
                self._say(mav.SEVERITY_NOTICE, "Failsafe over: receiver")
        if self.armed and self.state.faults & health.GYRO:
            self._held = MODE_MANUAL  # until the switch moves, even if the gyro comes back
        if self._held != _NONE and vehicle.mode != self._held:
            vehicle.set_mode(self._held)

    def _choose(self, position: int, resumed: int) -> None:
        """`resumed` is the mode to fly in place of an automatic one of the switch's."""
        mode = round(self._direct.setup.values[setting.RC_MODES + position])
        was_held, self._held, self._position = self._held != _NONE, _NONE, position
        reason = self._why_only_manual() if mode != MODE_MANUAL else ""
        if reason:
            self._say(mav.SEVERITY_WARNING, "Manual only: " + reason)
            self._held = MODE_MANUAL
        elif mode in (MODE_MANUAL, MODE_STABILISED):
            self._held = mode
        elif not self.armed:  # or arming would start the motor with the throttle closed
            if was_held:
                self.vehicle.set_mode(MODE_MANUAL)
        else:
            try:
                self.vehicle.set_mode(mode if resumed == _NONE else resumed)
            except Refused as refusal:
                self._say(mav.SEVERITY_WARNING, refusal.args[0])
            if resumed == _NONE:
                self._unanswered = 0

    def _take_arm_switch(self) -> None:
        """In the air it only stops the motor, so that the surfaces keep their autopilot."""
        pilot = self._pilot
        if self.setup_purpose and not self.armed:
            pilot.frees_motor = pilot.has_switched_on = False
        elif pilot.has_switched_on:
            pilot.has_switched_on = False
            self._arm_by_switch(pilot.frees_motor)
        elif not pilot.switch_is_on and (self._is_down() or self.state.faults & health.GYRO):
            self.disarm(False)

    def _arm_by_switch(self, frees_motor: bool) -> None:
        try:
            if not frees_motor:
                raise Refused("Motor off: the throttle was up at the switch")
            self.arm(True)
        except Refused as refusal:
            if frees_motor and self._held == MODE_MANUAL:
                self.vehicle.arm()
                self.armed = self._is_unchecked = True
                self._say(mav.SEVERITY_WARNING, "Armed for manual only" + refusal.args[0][9:])
            else:
                self._say(mav.SEVERITY_WARNING, refusal.args[0])

    def _go_without_pilot(self) -> None:
        if self._had_signal:
            self._had_signal, self._is_alone = False, True
            self._held, self._lost_in = _NONE, self.vehicle.mode
            self._say(mav.SEVERITY_CRITICAL, "Failsafe: receiver lost")
        self._is_alone |= self._ordered_in == self.vehicle.mode  # the order came to nothing
        self._ordered_in = _NONE
        if self._is_down():
            self.disarm(False)
        elif self._is_alone and self.armed:
            self._fly_alone()

    def _fly_alone(self) -> None:
        """`_answer` brings it home. Without GPS, or without an autopilot, it is flown here."""
        state, param = self.state, self._param
        roll = pitch = 0.0
        was_circling, self._is_circling = self._is_circling, False
        if self._why_only_manual():
            self.vehicle.set_mode(MODE_MANUAL)
        elif state.faults & health.GPS:
            self._is_circling = True
            if not was_circling:
                self._say(mav.SEVERITY_CRITICAL, "Failsafe: gliding down in a circle")
            self.vehicle.set_mode(MODE_STABILISED)
            pitch = _CIRCLE_PITCH_DEG / param[air.PITCH_MAX]
            if state.home and state.altitude_m - state.home.altitude_m > _LEVEL_BELOW_M:
                roll = min(_CIRCLE_BANK_DEG / param[air.BANK_MAX], 1.0)
        self._set_sticks(roll, pitch, 0.0, 0.0)
