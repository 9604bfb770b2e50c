"""What keeps the inertial solution true: GPS, the magnetometer and the barometer."""

from array import array
from math import atan2, cos, radians, sin, sqrt

from firmware.control.maths import wrap
from firmware.estimation import health
from firmware.estimation.health import Health
from firmware.estimation.inertial import Inertial
from firmware.geo import Place, on_earth
from firmware.params import declare
from firmware.records import State

TYPE_CHECKING = False
if TYPE_CHECKING:
    from firmware.records import Fix

GPS_DELAY = declare.param("GPS_DELAY", 0.1, 0, 0.5, "s", "How old a GPS fix is when it arrives.")
MAG_DECLINATION = declare.param(
    "MAG_DECLINATION", 0, -180, 180, "deg", "Magnetic north, east of true north."
)

_GPS_VELOCITY_GATE_MPS = 4.0
_GPS_POSITION_GATE_M = 6.0
_ANCHOR_REACH_M = 2000.0
_MAG_GATE = 0.35  # rad
_MAG_FIELD_GATE = 0.12  # gauss
_BARO_GATE_M = 15.0
_LONGEST_S = 0.25  # that one reading is allowed to count for

# Variances, in gauss squared
_IRON_OFFSET = 0.005**2  # what a calibration leaves
_IRON_STRENGTH = 0.02**2
_IRON_NOISE = 0.002**2
_IRON_TRAVEL = 1e-10  # the field's strength changes from place to place, by this a reading

_IRON_GATE = 16.0  # variances
_IRON_DOUBTS = 3  # runs in a row that fail the gate, before the strength is taken to have changed
_IRON_STEP = 0.04  # gauss. Between readings much nearer than this, noise would pass for a turn.
_IRON_READINGS = 100  # in a run, at most
_NO_READINGS = (0.0, 0.0, 0.0, 0.0, 0)


def turned_since(field: "tuple[float, ...]", age_s: float, state: State) -> "tuple[float, ...]":
    """What the magnetometer would read now, from a reading that has waited so long."""
    if not age_s:
        return field
    (x, y, z), (p, q, r) = field, state.body_rates
    return x - (q * z - r * y) * age_s, y - (r * x - p * z) * age_s, z - (p * y - q * x) * age_s


class Gps:
    def __init__(self, state: State, inertial: Inertial, param: "array[float]") -> None:
        self._state = state
        self._inertial = inertial
        self._param = param
        self.health = Health(health.GPS, 0.6)
        self.anchor: "Place | None" = None
        self.since_s = 0.0  # since its velocity was last used

    def drop_anchor(self) -> Place:
        """Count metres from where the vehicle is, so that single precision is enough."""
        state, inertial = self._state, self._inertial
        self.anchor = Place(state.lat, state.lon, 0.0)
        inertial.north_m = inertial.east_m = 0.0
        return self.anchor

    def start(self, fix: "Fix", age_s: float) -> None:
        state, delay = self._state, self._param[GPS_DELAY] + age_s
        state.lat, state.lon, state.altitude_m = fix[:3]
        state.north_mps, state.east_mps, state.climb_mps = fix[3:]
        self.drop_anchor()
        self._inertial.north_m = state.north_mps * delay
        self._inertial.east_m = state.east_mps * delay

    def is_usable(self, fix: "Fix") -> bool:
        return self.health.is_new(fix) and on_earth(fix[0], fix[1], fix[2])

    def correct(self, fix: "Fix", age_s: float, anchor: Place, pace: float) -> None:
        """Compare the fix with the state as it was when the fix was taken."""
        state, inertial, delay = self._state, self._inertial, self._param[GPS_DELAY] + age_s
        north = fix[3] - state.north_mps + inertial.force_north * delay
        east = fix[4] - state.east_mps + inertial.force_east * delay
        climb = fix[5] - state.climb_mps - (inertial.force_down + inertial.gravity) * delay
        # The longer without a fix, the further the reckoning may have strayed.
        if abs(north) + abs(east) + abs(climb) > _GPS_VELOCITY_GATE_MPS * (1 + self.since_s):
            return
        if self.since_s > 1.0:
            self.start(fix, age_s)
        else:
            dt = min(self.since_s, _LONGEST_S)
            inertial.correct_velocity(north, east, pace, dt)
            inertial.correct_climb(climb * dt * 1.5, 0.3)
            self._correct_position(fix, age_s, anchor, dt)
        self.since_s = 0.0

    def _correct_position(self, fix: "Fix", age_s: float, anchor: Place, dt: float) -> None:
        state, inertial, delay = self._state, self._inertial, self._param[GPS_DELAY] + age_s
        north, east = anchor.offset(fix[0], fix[1])
        north += state.north_mps * delay - inertial.north_m
        east += state.east_mps * delay - inertial.east_m
        up = fix[2] + state.climb_mps * delay - state.altitude_m
        if north * north + east * east + up * up / 4 > _GPS_POSITION_GATE_M**2:
            if self.health.doubted_s > 1.0:  # no spike lasts this long
                self.start(fix, age_s)
            return
        self.health.doubted_s = 0.0
        inertial.north_m += north * dt * 0.5
        inertial.east_m += east * dt * 0.5
        state.altitude_m += up * dt * 0.2
        if abs(inertial.north_m) + abs(inertial.east_m) > _ANCHOR_REACH_M:
            state.lat, state.lon = anchor.shifted(inertial.north_m, inertial.east_m)
            self.drop_anchor()


class Compass:
    def __init__(self, inertial: Inertial, param: "array[float]") -> None:
        self._inertial = inertial
        self._param = param
        self.health = Health(health.MAG, 1.5)
        self._level = self._down = 0.0  # the field as it has been
        self.learning = 0.001  # a reading's share in that
        self._declination_deg = param[MAG_DECLINATION]

    def heading_error(self, field: "tuple[float, ...]") -> "float | None":
        """None if the field is not the Earth's."""
        self._seen = north, east, down = self._inertial.to_earth(field)
        level = sqrt(north * north + east * east)
        if not 0.1 < level + abs(down) < 1.5:
            return None
        learning = self.learning if self._level else 1.0
        self._level += (level - self._level) * learning
        self._down += (down - self._down) * learning
        if abs(level - self._level) + abs(down - self._down) > _MAG_FIELD_GATE:
            return None
        return wrap(radians(self._declination_deg) - atan2(east, north))

    def correct(self, field: "tuple[float, ...]", pace: float, has_gps: bool) -> None:
        change_deg = self._param[MAG_DECLINATION] - self._declination_deg
        if change_deg:  # the heading came from the old value, so it moves with it
            self._declination_deg += change_deg
            self._inertial.swing(radians(change_deg))
        error = self.heading_error(field) if self.health.is_new(field) else None
        if error is not None and abs(error) < _MAG_GATE:
            dt = min(self.health.doubted_s, _LONGEST_S)
            self.health.doubted_s = 0.0
            if self.health.failed:
                return
            if has_gps:
                self._turn_about_the_force(dt * 0.3 * pace)
            else:  # nothing would soon take out a tilt that this put in
                self._inertial.correct_attitude(0.0, 0.0, error * dt * 0.3 * pace, 0.05)

    def _turn_about_the_force(self, share: float) -> None:
        """Correct only what GPS cannot see, which is a turn about the specific force.

        In a bank that axis is not the vertical, and a correction of heading alone would diverge
        wherever the field dips steeply.
        """
        inertial, declination = self._inertial, radians(self._declination_deg)
        fn, fe, fd = inertial.force_north, inertial.force_east, inertial.force_down
        mn, me, md = self._seen
        level, rd = self._level, self._down
        rn, re = level * cos(declination), level * sin(declination)
        twist = fn * (me * rd - md * re) + fe * (md * rn - mn * rd) + fd * (mn * re - me * rn)
        force2, along = fn * fn + fe * fe + fd * fd + 1.0, fn * rn + fe * re + fd * rd
        across2 = max((level * level + rd * rd) * force2 - along * along, level * level * force2)
        share *= twist / (across2 + 1e-3)
        inertial.correct_attitude(fn * share, fe * share, fd * share, 0.05)


class HardIron:
    """Learns the magnetometer's offsets in flight, by a Kalman filter of them and the strength.

    The Earth's field is as strong whichever way the aircraft points. So if it seems to grow or
    shrink in a turn, that is an offset. This uses neither attitude nor GPS, and cannot inherit
    their errors. It takes the mean of each run of like readings, and so seldom has to run.
    """

    def __init__(self) -> None:
        self._estimate = (0.0, 0.0, 0.0, 0.0)
        self._covariance = array("f", [_IRON_OFFSET, 0, 0, 0, 0] * 3 + [_IRON_STRENGTH])
        self._sums = _NO_READINGS  # of x, y, z and their size, then the count
        self._doubts = 0

    def remove(self, field: "tuple[float, ...]") -> "tuple[float, float, float]":
        """That reading without the offsets."""
        a, b, c, size, count = self._sums
        x, y, z, _ = self._estimate
        x, y, z = field[0] - x, field[1] - y, field[2] - z
        apart = abs(x * count - a) + abs(y * count - b) + abs(z * count - c)
        if apart <= _IRON_STEP * count and count < _IRON_READINGS:
            self._sums = (a + x, b + y, c + z, size + sqrt(x * x + y * y + z * z), count + 1)
        else:  # this one is left out, so a spike is too
            self._sums = _NO_READINGS
            if size > 0:
                self._learn(a / size, b / size, c / size, size / count, count)
        return x, y, z

    def _learn(self, x: float, y: float, z: float, size: float, count: int) -> None:
        """From the mean direction and size of so many readings."""
        p, (a, b, c, strength) = self._covariance, self._estimate
        p[15] += _IRON_TRAVEL * count
        spread = [p[i] * x + p[i + 1] * y + p[i + 2] * z + p[i + 3] for i in (0, 4, 8, 12)]
        variance = spread[0] * x + spread[1] * y + spread[2] * z + spread[3] + _IRON_NOISE / count
        strength = strength or size
        error = size - strength
        self._doubts += 1
        if error * error < _IRON_GATE * variance:
            self._doubts = 0
            for row in range(4):
                gain = spread[row] / variance
                for column in range(row + 1):
                    at = 4 * row + column
                    p[at] = p[4 * column + row] = p[at] - gain * spread[column]
            error /= variance
            x, y, z, size = spread
            self._estimate = (a + x * error, b + y * error, c + z * error, strength + size * error)
        elif self._doubts >= _IRON_DOUBTS:
            self._doubts = 0
            self._estimate = (a, b, c, 0.0)
            p[15] += _IRON_STRENGTH


class Barometer:
    """It is kept in step with GPS, so that its drift never counts, and stands in without it."""

    def __init__(self, state: State, inertial: Inertial) -> None:
        self._state = state
        self._inertial = inertial
        self.health = Health(health.BARO, 1.5)
        self._offset_m: "float | None" = None

    def correct(self, altitude_m: float, risen_m: float, has_gps: bool) -> None:
        """The state's altitude is of a moment when it was `risen_m` higher than at the reading."""
        state = self._state
        if not (self.health.is_new(altitude_m) and abs(altitude_m) < 1e5):
            return
        altitude_m += risen_m
        if self._offset_m is None:
            self._offset_m = altitude_m - state.altitude_m
        error_m = altitude_m - self._offset_m - state.altitude_m
        dt = min(self.health.doubted_s, _LONGEST_S)
        if abs(error_m) < _BARO_GATE_M:
            self.health.doubted_s = 0.0
            if has_gps:
                self._offset_m += error_m * dt * 0.03
            elif not self.health.failed:
                state.altitude_m += error_m * dt * 0.6
                self._inertial.correct_climb(error_m * dt * 0.12, 0.06)
