"""The control cascade. A phase of flight enters it at whichever level it needs.

    speed ─────────────────────────▶ throttle, speed brake
    altitude ▶ climb rate ▶ pitch ─▶ elevator
    heading ▶ roll ────────────────▶ ailerons
    sideslip, or the nose's heading ▶ rudder

A loop that was idle in the last tick starts from the output as it stands, so entering it is smooth.
What a pilot left there fades away: it becomes the loop's trim only if it held steady flight.
While a heading is held, the phase and the outer loops run at RATE_OUTER, to spare a small board.
"""

from math import atan, radians, tan

from firmware.control.maths import Rate, approach, blend, clamp
from firmware.control.pid import Pid
from firmware.estimation import health
from firmware.params import Params
from firmware.records import GRAVITY, State, new_outputs
from firmware.vehicles.plane import airframe as air
from firmware.vehicles.plane import declare

# fmt: off
SPEED = declare.loop(
    "SPEED", "Airspeed to throttle; feeds the climb angle forward", (0.11, 0.012, 0.08, 4.0),
    ("m/s", ""), "throttle", step=3.0, chirp=(0.14, 0.03, 2.0, 120))
ALT = declare.loop(
    "ALT", "Altitude to climb rate; feeds the path's climb forward", (0.28, 0.0, 0.0, 1.0),
    ("m", "m/s"), "CLIMB", step=5.0, chirp=(0.8, 0.02, 2.5, 120))
CLIMB = declare.loop(
    "CLIMB", "Climb rate to pitch; feeds the climb angle forward", (0.055, 0.02, 0.008, 1.0),
    ("m/s", "rad"), "PITCH", step=1.5, chirp=(0.02, 0.08, 5.0, 100))
PITCH = declare.loop(
    "PITCH", "Pitch to elevator; feeds a turn's extra lift forward", (4.5, 1.5, 1.0, 0.3),
    ("rad", ""), "elevator", step=0.0524, chirp=(0.12, 0.15, 15.0, 40))
HEADING = declare.loop(
    "HEADING", "Heading or course to bank; feeds a curve's bank forward", (2.0, 0.0, 0.0, 1.0),
    ("rad", "rad"), "ROLL", step=0.1047, chirp=(0.08, 0.03, 1.5, 120))
ROLL = declare.loop(
    "ROLL", "Roll to ailerons; feeds the roll rate forward", (4.0, 1.0, 0.6, 0.5),
    ("rad", ""), "ailerons", step=0.1745, chirp=(0.2, 0.2, 15.0, 40))
SLIP = declare.loop(
    "SLIP", "Sideslip to left rudder; feeds the ailerons forward", (3.0, 1.5, 3.2, 0.1),
    ("rad", ""), "rudder", step=0.0524, chirp=(0.2, 0.1, 15.0, 60))
NOSE = declare.loop(
    "NOSE", "Heading to rudder in the flare; feeds the sideslip forward", (5.0, 1.5, 2.1, 3.0),
    ("rad", ""), "rudder", step=0.035, chirp=(0.15, 0.1, 15.0, 40))
# fmt: on

SPEED_SCALING = declare.param(
    "SPEED_SCALING", 45, 5, 300, "m/s", "The airspeed at which gains apply as written."
)
SPEED_TRIM_MIN = declare.param(
    "SPEED_TRIM_MIN",
    0,
    0,
    1,
    "",
    "Least throttle from the SPEED loop's integrator, to clear a dead band.",
)
RATE_ROLL = declare.param("RATE_ROLL", 20, 2, 180, "deg/s", "How fast the roll target may move.")
RATE_PITCH = declare.param("RATE_PITCH", 10, 1, 90, "deg/s", "How fast the pitch target may move.")
DIHEDRAL = declare.param(
    "DIHEDRAL",
    3.5,
    0,
    50,
    "1/s",
    "The roll rate that sideslip causes. With a rudder, ROLL_FF cancels it.",
)
RATE_OUTER = declare.param(
    "RATE_OUTER", 17, 5, 1000, "Hz", "How often guidance and the outer loops run, in the air."
)
TURN_PITCH_ERR = declare.param(
    "TURN_PITCH_ERR", 10, 1, 90, "deg", "A turn waits while the pitch error is larger."
)

_TRADE_MPS = 40.0  # g times the seconds in which height is traded for speed; less if slow
_WITHOUT_GYRO, _ROLL_WITHOUT_GYRO = 0.2, 0.7  # of the gains
_BANK_WITHOUT_GYRO = 0.42  # rad. In a steeper turn, GPS shows little of an error in the bank.
_FED_SHARE = 0.5  # of the ailerons that a roll rate needs, which a usual ROLL_FF gives
_RUDDER_HELP = 1.4  # times as much roll
_ENERGY_LAG_S = 1.0
_ROLL_LAG_S = 0.2
_STALL_LEAD_S = 0.4
_UNLOADED = 0.7  # of the lift coefficient at SPEED_MIN: a wing with less is far from the stall
_FIRST_TRIM = 0.5  # of the throttle, until steady flight has shown the true one
_THROTTLE_RATE = 1.0  # of its travel, a second
_FLAP_RATE = 0.15


class Cascade:
    def __init__(self, params: Params) -> None:
        self._params = params
        self.param = params.values
        self.outputs = new_outputs()
        self.speed = Pid(SPEED, -1.0, 1.0, 15.0)  # below zero is the speed brake
        self.altitude = Pid(ALT, -1.0, 1.0, 50.0)
        self.climb = Pid(CLIMB, -1.0, 1.0, 5.0)
        self.pitch = Pid(PITCH, -1.0, 1.0, 0.18)
        self.heading = Pid(HEADING, -1.0, 1.0, 0.8, True)
        self.roll = Pid(ROLL, -1.0, 1.0, 0.55)
        self.slip = Pid(SLIP, -1.0, 1.0, 0.1)
        self.nose = Pid(NOSE, -1.0, 1.0, 0.1, True)
        self.loops = [
            self.speed,
            self.altitude,
            self.climb,
            self.pitch,
            self.heading,
            self.roll,
            self.slip,
            self.nose,
        ]
        self.energy_climb_mps = 0.0  # the climb rate that would keep the speed as it is
        self.asked_speed_mps = self.least_speed_mps = 0.0  # by the task, and against a gale
        self.pitch_ceiling = self.bank_ceiling = 2.0  # for this tick only
        self.pitch_floor = -2.0  # likewise
        self.is_low = False  # likewise: too near the ground to dive
        self.last_pitch_rate = 0.0  # of a flare that steers by the sink
        self.may_coast = False  # a phase clears it to run again in the very next tick
        self._pitch_is_limited = self._roll_is_held = False
        self._climb_acceleration = Rate(0.2)
        self._revision = -1
        self._slowness = self.surface_scale = self._roll_scale = self._airspeed = 1.0
        self._pitch_error = self._pitch_command = self._roll_command = 0.0
        self._wanted_climb_mps = self._roll_ahead = 0.0

    def begin_tick(self, state: State, dt: float) -> None:
        if self._revision != self._params.revision:
            self.retune()
        # A surface bites with the square of the airspeed, so its gains go the other way.
        self._airspeed = max(state.airspeed_mps, self._speed_min)
        self._slowness = self._speed_scaling / self._airspeed
        self.surface_scale = self._roll_scale = self._slowness * self._slowness
        energy_mps = state.climb_mps + state.acceleration_mps2 * state.true_airspeed_mps / GRAVITY
        self.energy_climb_mps += (energy_mps - self.energy_climb_mps) * dt / _ENERGY_LAG_S
        self.pitch_ceiling = self.bank_ceiling = 2.0
        if state.gyro_gap_s:
            self._stand_in_for_gyro(state)
        self.pitch_floor = -2.0
        self.is_low = state.expects_ground = False
        self.may_coast = True
        self._climb_acceleration.update(state.climb_mps, dt)
        self.pitch.integrating = self.roll.integrating = not state.on_ground
        self.slip.integrating = True
        self.climb.integrating = not (state.on_ground or self._pitch_is_limited)

    def _stand_in_for_gyro(self, state: State) -> None:
        """The feed-forward, turned round, says how fast the ailerons roll it."""
        roll, gain = self.roll, self.param[ROLL + 3]
        ahead = (roll.output - roll.i) * _FED_SHARE / gain if gain and roll.active else 0.0
        if self.param[SLIP]:
            ahead *= _RUDDER_HELP
        state.steered_roll_rate = (ahead - state.sideslip * self.param[DIHEDRAL]) / self._slowness
        if state.gyro_gap_s > 0.1:  # the attitude then comes late, and brisk loops oscillate
            self.surface_scale *= _WITHOUT_GYRO
            self._roll_scale *= _ROLL_WITHOUT_GYRO
            self.bank_ceiling = _BANK_WITHOUT_GYRO

    def end_tick(self) -> None:
        for loop in self.loops:
            loop.active = loop.ran
            loop.ran = False
        self.may_coast &= self.heading.active and self.pitch.active and self.slip.active

    def coast(self, state: State) -> bool:
        """Fly a tick on the inner loops alone, if the outer ones can wait."""
        if not self.may_coast:
            return False
        outputs, scale = self.outputs, self.surface_scale
        outputs[air.ELEVATOR] = self.pitch.refresh(state.pitch, state.pitch_rate, scale)
        outputs[air.AILERON] = self.roll.refresh(state.roll, state.roll_rate, self._roll_scale)
        outputs[air.RUDDER] = -self.slip.refresh(state.sideslip, self._slip_rate(state), scale)
        return True

    def smooth_next(self) -> None:
        self.may_coast = False
        for loop in self.loops:
            loop.smooth_next()

    def let_go(self) -> None:
        """The outputs and targets are a pilot's or a recovery's: no loop goes on from them."""
        for loop in self.loops:
            loop.active = loop.ran = False

    def begin_flight(self, state: State) -> None:
        """The attitude is a fair first trim, but the closed throttle of arming is none."""
        if self._revision != self._params.revision:
            self.retune()
        self.note_trim(state)
        self.speed.i = self._least_trim or _FIRST_TRIM

    def note_trim(self, state: State) -> None:
        """The outputs hold steady flight, so they are the trim of each loop that is idle."""
        outputs = self.outputs
        climb_angle = state.climb_mps / max(state.airspeed_mps, self._speed_min)
        for loop, output, ahead in (
            (self.speed, outputs[air.THROTTLE], climb_angle),
            (self.climb, state.pitch, climb_angle),
            (self.pitch, outputs[air.ELEVATOR], 0.0),
            (self.roll, outputs[air.AILERON], 0.0),
        ):
            if not loop.active:
                loop.take_over(output, ahead)

    def hold_speed(self, speed_mps: float, state: State, dt: float) -> None:
        loop, outputs = self.speed, self.outputs
        self.asked_speed_mps = speed_mps
        if speed_mps < self.least_speed_mps:
            speed_mps = self.least_speed_mps
        climb_angle = self._wanted_climb_mps / self._airspeed if self.climb.active else 0.0
        if not loop.active:
            loop.resume(outputs[air.THROTTLE] - outputs[air.SPEED_BRAKE])
            if self.pitch.active:  # an automatic phase set that power
                loop.take_over(loop.output, climb_angle)
        least = 0.0 if outputs[air.FLAPS] else self._most_drag
        if least != loop.low:
            loop.limit(least, 1.0)
        # What the speed brake does is no guide to the throttle's trim.
        loop.integrating = loop.output > 0 or state.airspeed_mps < speed_mps
        if loop.i < self._least_trim:
            loop.i = self._least_trim
        power = loop.update(
            speed_mps, state.airspeed_mps, dt, rate=state.acceleration_mps2, ahead=climb_angle
        )
        outputs[air.THROTTLE] = power if power > 0 else 0.0
        outputs[air.SPEED_BRAKE] = -power if power < 0 else 0.0

    def move_throttle(self, throttle: float, dt: float) -> None:
        outputs, most = self.outputs, _THROTTLE_RATE * dt
        outputs[air.THROTTLE] = approach(outputs[air.THROTTLE], throttle, most)
        outputs[air.SPEED_BRAKE] = approach(outputs[air.SPEED_BRAKE], 0.0, most)

    def hold_altitude(
        self, altitude_m: float, climb_mps: float, state: State, dt: float, least_mps: float = -1e3
    ) -> None:
        """`climb_mps` is the rate at which the target rises; `least_mps` bounds the descent."""
        loop = self.altitude
        if not loop.active:
            loop.engage(state.climb_mps)
        climb = loop.update(altitude_m, state.altitude_m, dt, rate=state.climb_mps, ahead=climb_mps)
        self.hold_climb_rate(max(climb, least_mps), state, dt)

    def hold_flight_path(self, angle: float, state: State, dt: float) -> None:
        self.hold_climb_rate(state.ground_speed_mps * tan(angle), state, dt)

    def hold_climb_rate(self, climb_mps: float, state: State, dt: float) -> None:
        """Climb at this rate, as far as the airspeed allows."""
        lowest = self.climb_at(self._speed_max, state)
        highest = self.climb_at(self._speed_min, state)
        self.force_climb_rate(clamp(climb_mps, lowest, highest), state, dt)
        # A dive for speed must not close the throttle, nor a zoom open it.
        self._wanted_climb_mps = climb_mps

    def climb_at(self, speed_mps: float, state: State) -> float:
        """The climb rate that brings the airspeed to this, with the power as it is."""
        spare = (state.airspeed_mps - speed_mps) * state.true_airspeed_mps
        return self.energy_climb_mps + spare / self._trade_mps

    def force_climb_rate(self, climb_mps: float, state: State, dt: float) -> None:
        """Climb at this rate whatever it costs in airspeed: for use close to the ground."""
        loop = self.climb
        self._wanted_climb_mps = climb_mps
        angle = climb_mps / self._airspeed
        if self.pitch.active and not loop.active:
            loop.take_over(self._pitch_command, state.climb_mps / self._airspeed)
        elif not loop.active:
            loop.resume(state.pitch)
        pitch = loop.update(
            climb_mps,
            state.climb_mps,
            dt,
            rate=self._climb_acceleration.rate,
            ahead=angle,
            scale=self._slowness,
        )
        self.hold_pitch(pitch, state, dt)

    def hold_pitch(self, pitch: float, state: State, dt: float) -> None:
        """Every mode but manual ends here, so this is where stall and overspeed are kept away."""
        loop = self.pitch
        extra_lift = 1 / max(state.cos_roll, 0.3) - 1
        if state.airspeed_mps > self._speed_fast:
            pitch = max(pitch, blend(state.airspeed_mps / self._speed_max, 0.9, 1.08, -0.5, 0.15))
        ceiling = self.pitch_ceiling
        if not state.on_ground:
            # The nose takes a moment to come down, so look ahead when the path is falling away.
            falling = min(self._climb_acceleration.rate, 0.0) * _STALL_LEAD_S / self._airspeed
            stalling = state.climb_angle + falling + self._alpha_max * state.cos_roll
            if pitch > stalling:  # but a sink may be the air's doing, and no reason to dive
                speed = state.airspeed_mps / self._speed_min
                if -state.force[2] < _UNLOADED * GRAVITY * speed * speed and speed > 1:
                    room = self._alpha_max * (1 - _UNLOADED)
                    if state.fitted & ~state.faults & health.PITOT:  # else the speed is a guess
                        room *= speed * speed  # as the gains fall, for the same pull
                    stalling = max(stalling, state.pitch + room)
                if self.is_low:
                    stalling = max(stalling, self._alpha_max * blend(speed, 0.6, 1.1, -0.5, 0.5))
            ceiling = min(ceiling, stalling)
        self._pitch_is_limited = not self.pitch_floor <= pitch <= ceiling
        pitch = min(max(pitch, self.pitch_floor), ceiling)
        if not loop.active:
            (loop.engage if state.on_ground else loop.resume)(self.outputs[air.ELEVATOR])
            self._pitch_command = state.pitch
        self._pitch_error = pitch - state.pitch
        self._pitch_command = approach(self._pitch_command, pitch, self._pitch_rate * dt)
        self.outputs[air.ELEVATOR] = loop.update(
            self._pitch_command,
            state.pitch,
            dt,
            rate=state.pitch_rate,
            ahead=extra_lift,
            scale=self.surface_scale,
        )
        self._pitch_command = loop.target  # a test may have put its own there

    def hold_heading(self, heading: float, state: State, dt: float) -> None:
        """With no rudder the nose wags, and banking after it would make that worse."""
        present = state.heading if self.param[SLIP] else state.heading + state.sideslip
        self._turn(heading, present, state.true_airspeed_mps, 0.0, state, dt)

    def hold_course(self, course: float, bank: float, state: State, dt: float) -> None:
        """Steer the track over the ground. `bank` is what the path needs with no error."""
        self._turn(course, state.course, state.ground_speed_mps, bank, state, dt)

    def hold_roll(self, roll: float, state: State, dt: float) -> None:
        loop = self.roll
        if not loop.active:
            (loop.engage if state.on_ground else loop.resume)(self.outputs[air.AILERON])
            self._roll_command = state.roll
            self._roll_ahead = 0.0
        before = self._roll_command
        self._roll_command = approach(before, roll, self._roll_rate * dt)
        # The command's rate, smoothed so that the feed-forward does not kick.
        moved = 0.0 if self._roll_is_held else self._roll_command - before
        self._roll_ahead += (moved - self._roll_ahead * dt) / (_ROLL_LAG_S + dt)
        rate = self._roll_ahead * self._slowness
        if not state.on_ground:
            rate += state.sideslip * self._dihedral
        self.outputs[air.AILERON] = loop.update(
            self._roll_command,
            state.roll,
            dt,
            rate=state.roll_rate,
            ahead=rate,
            scale=self._roll_scale,
        )
        self._roll_is_held = loop.target != self._roll_command  # by a test
        self._roll_command = loop.target

    def hold_sideslip(self, sideslip: float, state: State, dt: float) -> None:
        loop, outputs = self.slip, self.outputs
        aileron = -outputs[air.AILERON]
        if not loop.active:
            loop.engage(-outputs[air.RUDDER])
        outputs[air.RUDDER] = -loop.update(
            sideslip,
            state.sideslip,
            dt,
            rate=self._slip_rate(state),
            ahead=aileron,
            scale=self.surface_scale,
        )
        outputs[air.STEERING] = 0.0

    def align_nose(self, heading: float, sideslip: float, state: State, dt: float) -> None:
        """Point the nose with the rudder, across the air by `sideslip`."""
        loop = self.nose
        if not loop.active:
            loop.engage(self.outputs[air.RUDDER])
        self.outputs[air.RUDDER] = loop.update(
            heading,
            state.heading,
            dt,
            rate=state.heading_rate,
            ahead=-sideslip,
            scale=self.surface_scale,
        )

    def clean_up(self, state: State, dt: float) -> None:
        """Gear up, and the flaps too as the airspeed and its target allow."""
        outputs = self.outputs
        outputs[air.GEAR] = outputs[air.WHEEL_BRAKE] = 0.0
        if state.airspeed_mps < self._speed_clean or self.speed.target < self._speed_clean:
            self.lower_flaps(self.param[air.TKOFF_FLAPS])
        elif outputs[air.FLAPS]:
            outputs[air.FLAPS] = approach(outputs[air.FLAPS], 0.0, _FLAP_RATE * dt)

    def lower_flaps(self, flaps: float) -> None:
        if flaps > self.outputs[air.FLAPS]:
            self.outputs[air.FLAPS] = flaps

    def turn_radius_m(self, speed_mps: float) -> float:
        return speed_mps * speed_mps / (GRAVITY * tan(self.heading.high))

    def bank_for(self, radius_m: float, state: State) -> float:
        """The bank that flies this radius over the ground; negative turns left."""
        return atan(state.ground_speed_mps * state.ground_speed_mps / (GRAVITY * radius_m))

    def _slip_rate(self, state: State) -> float:
        """Sideslip grows at the rate by which the yaw falls short of a balanced turn's."""
        balanced = GRAVITY * state.sin_roll / max(state.true_airspeed_mps, self._speed_min)
        return balanced - state.body_rates[2]

    def _turn(
        self, target: float, present: float, speed: float, ahead: float, state: State, dt: float
    ) -> None:
        loop = self.heading
        if not loop.active:
            loop.engage(self._roll_command if self.roll.active else state.roll)
        if abs(self._pitch_error) > self._turn_pitch_error:
            target = present
        # The faster the aircraft, the more bank the same rate of turn takes.
        scale = max(speed, self._speed_min) / self._speed_scaling
        bank = loop.update(target, present, dt, rate=state.heading_rate, ahead=ahead, scale=scale)
        if abs(bank) > self.bank_ceiling:
            bank = self.bank_ceiling if bank > 0 else -self.bank_ceiling
        self.hold_roll(bank, state, dt)

    def retune(self) -> None:
        """Copy out what every tick needs: on a board, each read of the array allocates."""
        param = self.param
        self._revision = self._params.revision
        for loop in self.loops:
            loop.tune(self._params)
        self.altitude.limit(-param[air.SINK_MAX], param[air.CLIMB_MAX])
        self.climb.limit(-radians(param[air.PITCH_MAX]), radians(param[air.PITCH_MAX]))
        self.heading.limit(-radians(param[air.BANK_MAX]), radians(param[air.BANK_MAX]))
        self._speed_min = param[air.SPEED_MIN]
        self._speed_max = max(param[air.SPEED_MAX], self._speed_min)
        self._speed_clean = param[air.SPEED_CLEAN]
        self._most_drag = -param[air.SPEED_BRAKE_MAX]
        self._least_trim = param[SPEED_TRIM_MIN]
        self._speed_fast = self._speed_max * 0.9
        self._speed_scaling = param[SPEED_SCALING]
        self._trade_mps = min(self._speed_scaling, _TRADE_MPS)
        self._dihedral = param[DIHEDRAL] if param[SLIP] else 0.0  # it keeps a wagging wing stable
        self._alpha_max = radians(param[air.ALPHA_MAX])
        self._roll_rate = radians(param[RATE_ROLL])
        self._pitch_rate = radians(param[RATE_PITCH])
        self._turn_pitch_error = radians(param[TURN_PITCH_ERR])
