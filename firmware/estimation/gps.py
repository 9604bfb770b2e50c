"""What GPS corrects, and when it is believed.

Its velocity, its position and its height are each judged alone, so that one can go on serving
while another lies. A slow lie would be followed step by step. So what each has pulled the estimate
by of late is counted against it, and is given back if it fails.
"""

from math import atan2, sqrt

from firmware.control.maths import clamp
from firmware.estimation import health
from firmware.estimation.health import Health
from firmware.estimation.inertial import Inertial
from firmware.estimation.kalman import ALL, BIAS, DELAY, HEADING, TILT, VELOCITY, YAW_BIAS, Kalman
from firmware.geo import Place
from firmware.records import State

TYPE_CHECKING = False
if TYPE_CHECKING:
    from firmware.records import Fix

_VELOCITY_NOISE = 0.1**2  # at the least
_FIRST_NOISE = 0.5  # of a plain receiver, until its own is known
_NOISE_MEMORY_S = 5.0
_LARGEST_JUMP_MPS = 2.0
_CREEP_MPS = 0.25
_JITTER_S = 0.05  # in a fix's age
_VELOCITY_GATE_MPS = 3.0
_POSITION_GATE_M = 8.0
_CLIMB_GATE_MPS = 3.0
_CLIMB_LAG_S = 0.7  # in which the climb rate follows that of a good receiver
_UNSHAKEN = 2.5  # times as long, in a last glide: with no motor, inertia is that much better
_STRAY_MPS = 0.25  # of a position that is reckoned from GPS's velocity
_SETTLING_S = 4.0  # before a flight, poor fixes only put off the arming
_ANCHOR_REACH_M = 2000.0
_TELLING_MPS = 1.2  # a change of velocity that shows the heading
_PROVING_MPS = 3.0  # one that overrules a heading which is wrong by more than this:
_WRONG = 0.7  # rad
_TILTED = 0.1  # rad
_WITHOUT_HEADING = ALL ^ 1 << YAW_BIAS  # while every push is felt the wrong way round


class Gps:
    def __init__(self, state: State, inertial: Inertial, kalman: Kalman) -> None:
        self._state = state
        self._inertial = inertial
        self._kalman = kalman
        self.health = Health(health.GPS, 2.5)
        self.anchor = Place(0, 0, 0.0)
        self.interval_s = 1.0  # between fixes
        # Since a fix last came, and since its velocity and its climb rate were last used.
        self._silent_s = self.unused_s = self.climb_unused_s = 0.0
        self.unsteady_s = 0.0  # above zero for a while after the position has jumped
        self._stray_m = 0.0  # how far the position may have gone wrong since it was last corrected
        self._noise = self._pulled_mps = self._owed_s = self._knock_mps = 0.0
        self._error = self._bent = self._pulled = self._apart = self._felt = self._seen = 0j
        self.velocity = 0j  # of the last fix
        self._left = self._errors = self._pushes = 0j
        self._doubts = self._count = 0
        self.climb_error = self._climb_error = self._climb_noise = self._heard_s = 0.0
        self.climb_lag_s = _CLIMB_LAG_S
        self.has_proved_heading = self.has_overruled_heading = self._has_swung = False
        self._seemed_wrong = False

    def start(self, fix: "Fix", age_s: float, is_corrected: bool) -> None:
        state, inertial = self._state, self._inertial
        self._noise = 0.0 if is_corrected else _FIRST_NOISE
        state.lat, state.lon, state.altitude_m = fix[:3]
        state.north_mps, state.east_mps, state.climb_mps = fix[3:]
        self.adopt_motion()
        inertial.position = inertial.velocity * (self._kalman.delay_s + age_s)

    def adopt_motion(self) -> None:
        """Go on from the place and the velocity that the state holds."""
        state, inertial = self._state, self._inertial
        self.anchor = Place(state.lat, state.lon, 0.0)
        inertial.position = 0j
        inertial.velocity = self.velocity = self._left = complex(state.north_mps, state.east_mps)

    def allow_for(self, knock_mps: float) -> None:
        """The inertial velocity may have gone wrong by so much, so GPS is not to be blamed."""
        self._kalman.doubt(VELOCITY, knock_mps * knock_mps)
        self._knock_mps += knock_mps

    def swing(self, angle: float) -> None:
        """The heading was out by this much, so begin again from the next fix's velocity."""
        self._inertial.swing(angle)
        self._kalman.forget(HEADING, 0.3)
        self._kalman.doubt(TILT, 0.001)
        self.has_overruled_heading = self._state.has_heading
        self._state.has_heading = self._has_swung = True
        self.has_proved_heading, self._owed_s = False, 0.0  # the fixes were not the wild ones

    def wait(self, dt: float) -> bool:
        """Let time pass. False once the velocity has gone uncorrected for too long."""
        self._silent_s += dt
        self.unsteady_s -= dt
        self.unused_s += dt
        self.climb_unused_s += dt
        if self.unused_s < self.health.patience_s:
            return True
        self._stray_m += (1 + 3 * sqrt(self._kalman.variance(VELOCITY))) * dt
        return False

    def correct(
        self, fix: "Fix", age_s: float, trusts_height: bool, still_s: float
    ) -> "float | None":
        """Compare the fix with the state as it was then. Gives the altitude's error, if sound."""
        state, inertial = self._state, self._inertial
        dt, self._silent_s = clamp(self._silent_s, 0.05, 1.0), 0.0
        self.interval_s += (dt - self.interval_s) * 0.3
        self.health.patience_s = 0.6 + 2 * self.interval_s
        age_s += self._kalman.delay_s
        gained, risen, acceleration = inertial.gained(age_s)
        velocity, then = complex(fix[3], fix[4]), inertial.velocity - gained
        error, climb_error = velocity - then, fix[5] + risen - state.climb_mps
        noise = self._note_noise(error, climb_error, dt)
        if still_s and abs(velocity) ** 2 < noise * 3:  # at rest, its noise is all it has
            velocity, error, climb_error = 0j, -then, climb_error - fix[5]
            noise = 0.0
            if abs(then) > _CREEP_MPS:  # its rest has just begun or ended: that is no tilt
                self._kalman.doubt(VELOCITY, abs(then) ** 2)
        self._pulled_mps *= 1 - dt * 0.5
        self._knock_mps *= 1 - dt * 0.3
        gate = _CLIMB_GATE_MPS + self._knock_mps + abs(risen) + min(self.climb_unused_s * 0.1, 2.0)
        climb_excess = 0.0 if trusts_height else abs(climb_error + self._pulled_mps) / gate
        gate = _VELOCITY_GATE_MPS + abs(acceleration) * 0.2 + self.unused_s * 0.5
        gate += self._knock_mps + 4 * sqrt(self._kalman.variance(VELOCITY))
        is_seeking = not self.has_proved_heading and self._seek_heading(velocity, then, dt)
        excess = max(0.0 if is_seeking else abs(error) / gate, climb_excess * 0.5)
        # After a run of wild fixes, it has to make sense for as long again.
        self._owed_s = clamp(self._owed_s + (dt if excess > 1 else -dt), 0.0, 2.0)
        is_sound = excess <= 1 and not self._owed_s
        if is_sound and is_seeking:
            gained = inertial.gained(age_s)[0]
            self._stray_m += abs(error) * max(self.unused_s, dt)
            inertial.velocity, self.unused_s = velocity + gained, 0.0
        elif is_sound:
            self._correct_velocity(error, acceleration, noise, dt)
        self.velocity, self._left = velocity, inertial.velocity - gained
        north, east = self.anchor.offset(fix[0], fix[1])
        apart = (
            complex(north, east) + (inertial.velocity - gained * 0.5) * age_s - inertial.position
        )
        if is_sound and self._correct_position(apart, dt):
            self.health.doubted_s = 0.0
        elif state.on_ground and not (state.is_armed or self.health.failed):
            self.health.doubted_s, self.unsteady_s = 0.0, _SETTLING_S
        elif excess < 2 and not self.health.failed:  # a small lie takes longer to prove
            self.health.doubted_s -= dt * 0.6
        if climb_excess > 1 or not is_sound:
            return None
        self.climb_error, self.climb_unused_s = climb_error, 0.0
        lag_s = self.climb_lag_s if noise and not trusts_height else _CLIMB_LAG_S
        if lag_s > _CLIMB_LAG_S and state.expects_ground and not state.throttle:
            lag_s *= _UNSHAKEN
        climb_error *= dt / (dt + lag_s)
        self._pulled_mps += climb_error
        inertial.correct_climb(climb_error, 0.14 / lag_s)
        return fix[2] + (state.climb_mps - risen * 0.5) * age_s - state.altitude_m

    def _correct_velocity(
        self, error: complex, acceleration: complex, noise: float, dt: float
    ) -> None:
        """The filter takes the mean error of the fixes since its last step."""
        kalman, unused_s, self.unused_s = self._kalman, self.unused_s, 0.0
        if unused_s > self.health.patience_s:
            kalman.doubt(VELOCITY, abs(error) ** 2)
            self._stray_m += abs(error) * unused_s
        else:  # errors that lean one way are the gyro's
            self._bent += (error - self._bent) * dt / (dt + 2)
            excess = (abs(self._bent) ** 2 - _VELOCITY_NOISE - self._noise) * dt
            if excess > 0:
                kalman.doubt(TILT, excess * 1e-3)
                kalman.doubt(HEADING, excess * 1e-3)
                kalman.doubt(BIAS, excess * 1e-4)
        self._errors += error
        self._pushes -= acceleration
        self._count = count = self._count + 1
        if kalman.has_predicted:
            push = self._pushes / count
            variance = (_VELOCITY_NOISE + noise + (abs(push) * _JITTER_S) ** 2) / count
            moving = ALL if self._state.has_heading else _WITHOUT_HEADING
            kalman.observe(VELOCITY, self._errors / count, variance, moving, DELAY, push)
            self._errors = self._pushes = 0j
            self._count, kalman.has_predicted = 0, False

    def _note_noise(self, error: complex, climb_error: float, dt: float) -> float:
        """Errors that jump about are the receiver's. A wild one counts for little."""
        self._heard_s = min(self._heard_s + dt, _NOISE_MEMORY_S)
        share, jump = dt / (dt + self._heard_s), min(abs(error - self._error), _LARGEST_JUMP_MPS)
        self._noise += (jump * jump * 2 - self._noise) * share
        jump = min(abs(climb_error - self._climb_error), _LARGEST_JUMP_MPS)
        self._climb_noise += (jump - self._climb_noise) * share
        self._error, self._climb_error = error, climb_error
        self.climb_lag_s = max(self._climb_noise * 9, _CLIMB_LAG_S)
        return self._noise

    def _seek_heading(self, velocity: complex, then: complex, dt: float) -> bool:
        """From the way in which GPS sees a push that was felt. True while they differ in that."""
        state, keep = self._state, 2 / (2 + dt)
        was_wrong, self._seemed_wrong = self._seemed_wrong, False
        self._felt = felt = self._felt * keep + then - self._left
        self._seen = seen = self._seen * keep + velocity - self.velocity
        # The push of a wrong tilt, as after a gap in the gyro, says nothing of the heading.
        is_tilted = state.has_heading and self._kalman.variance(TILT) > _TILTED**2
        if self._has_swung or is_tilted:
            self._felt = self._seen = 0j
            has_swung, self._has_swung = self._has_swung, False
            return has_swung
        size = min(abs(seen), abs(felt))
        if size < (_PROVING_MPS if state.has_heading else _TELLING_MPS):
            return size > _TELLING_MPS / 3 and not state.has_heading
        turn = seen / felt
        angle = atan2(turn.imag, turn.real)
        is_wrong = abs(angle) > _WRONG or not state.has_heading
        self._seemed_wrong = is_wrong
        if is_wrong and state.has_heading and not was_wrong:  # one wild fix proves nothing
            return False
        if 0.6 < abs(turn) < 1.6:
            if is_wrong:
                self.swing(angle)
            self.has_proved_heading = not is_wrong
        return is_wrong and (size < 4 * _PROVING_MPS or self._has_swung)

    def _correct_position(self, apart: complex, dt: float) -> bool:
        state, inertial = self._state, self._inertial
        is_steady, self._apart = abs(apart - self._apart) < 0.3 + dt, apart
        gate = _POSITION_GATE_M + abs(inertial.velocity) * 0.15 + 4 * sqrt(self._noise)
        if abs(apart + self._pulled) > gate + self._stray_m:
            self._doubts += 1
            self._stray_m += _STRAY_MPS * dt / (1 + self._stray_m * 0.1)  # as a random walk does
            if self._doubts * dt < 0.5:  # it may be a spike
                return False
            if state.is_armed or not state.on_ground or (self.health.failed and not is_steady):
                inertial.position -= self._pulled
                self._pulled = 0j
                return False
            # Before a flight nothing depends on the old place, and the first fixes are often poor.
            self._pulled, self.unsteady_s = 0j, _SETTLING_S
        elif self._stray_m > 1:
            self._pulled = 0j
        else:
            apart *= dt / (dt + min(0.3 + abs(apart) * 2 + self._noise * 5, 2.0))
            self._pulled = self._pulled * (1 - dt * 0.15) + apart
        self._doubts, self._stray_m = 0, 0.0
        inertial.position += apart
        if abs(inertial.position) > _ANCHOR_REACH_M:  # so that single precision is enough
            lat, lon = self.anchor.shifted(inertial.position.real, inertial.position.imag)
            self.anchor, inertial.position = Place(lat, lon, 0.0), 0j
        return True
