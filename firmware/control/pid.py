"""The one PID controller that every loop uses."""

from array import array
from math import pi

from firmware.control.maths import clamp, wrap
from firmware.speed import native

TYPE_CHECKING = False
if TYPE_CHECKING:
    from firmware.params import Params

_FADE_S = 0.5

# The places in `Pid.terms`, after the loop's id. Up to FF it is a part of a blackbox's record.
TARGET, MEASURED, OUTPUT, P, INTEGRAL, D, FF, IS_UNRECORDED = 1, 2, 3, 4, 5, 6, 7, 8


class Injection:
    """What a test or a user's mode puts into a loop. It belongs to whoever puts it there."""

    def __init__(self, target: "float | None" = None, output: float = 0.0) -> None:
        self.target = target  # in place of the caller's
        self.output = output  # added to the loop's


class Pid:
    """Derivative on the measurement, feed-forward, output limits and anti-windup.

    It never kicks. When a gain or a mode changes, the jump that the output would make is kept as
    an offset, which fades. `loop_id` is where the loop's four gains stand among the parameters.
    """

    has_stand_in = False  # a user's law runs in its place

    def __init__(
        self, loop_id: int, low: float, high: float, largest_step: float, circular: bool = False
    ) -> None:
        self.id = loop_id
        self.name = b""
        self.low = low
        self.high = high
        self.largest_step = largest_step  # that a test may make in the target
        self._circular = circular
        self._gains: "tuple[float, ...]" = (0.0, 0.0, 0.0, 0.0)  # D is negated, ready for use
        self._own_gains: "tuple[float, ...]" = self._gains
        self.damping = 0.0  # the D gain that it flies on
        self.trial: "tuple[float, ...]" = ()  # P, I and D that stand in for the parameters'
        self.target = self.output = self.i = 0.0
        self.terms = array("f", (loop_id, 0, 0, 0, 0, 0, 0, 0, 0))  # of its last run, for the logs
        self.integrating = True
        self.active = False  # it ran in the last tick; whoever owns the loop copies `ran` to this
        self.ran = False
        self._smooth = False
        self._offset: float = 0
        self.injection: "Injection | None" = None

    def tune(self, params: "Params") -> None:
        """Take up the gains that the parameters hold now."""
        self.name = self.name or params.name(self.id).rstrip(b"\0")[:-2]
        self._own_gains = tuple(params.values[self.id : self.id + 4])
        self.try_gains(self.trial)

    def try_gains(self, trial: "tuple[float, ...]") -> None:
        """Fly on this P, I and D, or with none on the parameters' again."""
        self.trial = trial
        kp, ki, kd, kff = trial + self._own_gains[len(trial) :]
        gains = (kp, ki or 0, -kd or 0, kff or 0)  # a board tests a whole number sooner
        if gains != self._gains:
            self._gains, self.damping = gains, kd
            self.terms[D] = self.terms[FF] = 0.0
            if not ki:
                self.i = 0.0  # nothing could ever correct it
            self.smooth_next()

    def limit(self, low: float, high: float) -> None:
        if (low, high) != (self.low, self.high):
            self.low = low
            self.high = high
            self.smooth_next()

    def resume(self, output: float) -> None:
        """Start from `output`, which fades, with the trim that the integrator last held."""
        self.output = output
        self._smooth = True

    def engage(self, output: float) -> None:
        """Start from `output`, which fades, with an empty integrator."""
        self.resume(output)
        self.i = 0.0

    def take_over(self, output: float, ahead: float) -> None:
        """Start from `output`, and keep as trim what the feed-forward does not explain.

        Only for an output that is known to hold steady flight. After a pilot, `resume`.
        """
        self.engage(output)
        _, ki, _, kff = self._gains
        if ki:
            self.i = output - kff * ahead

    def smooth_next(self) -> None:
        """Carry the output over whatever changes before the next update."""
        self._smooth = self._smooth or self.active

    @native
    def update(
        self,
        target: float,
        measured: float,
        dt: float,
        *,
        rate: float = 0.0,
        ahead: float = 0.0,
        scale: "float | None" = None,
    ) -> float:
        """`rate` is the measurement's, `ahead` feeds forward, and `scale` multiplies P, I and D."""
        injection, terms, i = self.injection, self.terms, self.i
        if injection and injection.target is not None:
            target = injection.target
        self.target = terms[TARGET] = target
        terms[MEASURED], terms[IS_UNRECORDED] = measured, 1.0
        self.ran = True
        kp, ki, kd, kff = self._gains
        error = target - measured
        if self._circular and not -pi < error < pi:
            error = wrap(error)
        if scale is not None:
            error *= scale
        terms[P] = p = kp * error
        output = p + i
        if kd:
            terms[D] = d = kd * rate if scale is None else kd * rate * scale
            output += d
        if kff:
            terms[FF] = ff = kff * ahead
            output += ff
        if output > self.high:
            output = self.high
            winds_up = error > 0
        elif output < self.low:
            output = self.low
            winds_up = error < 0
        else:
            winds_up = False
        if ki and self.integrating and not winds_up:
            self.i = i = i + ki * error * dt
        if self._smooth or self._offset or injection:
            output = self._shifted(output, dt)
        terms[INTEGRAL] = i
        self.output = terms[OUTPUT] = output
        return output

    def refresh(self, measured: float, rate: float, scale: float) -> float:
        """Between two updates: answer a new measurement with P and D, and hold the rest.

        Not for a circular loop. One more variable would put its frame on a board's heap.
        """
        terms = self.terms
        terms[MEASURED], terms[IS_UNRECORDED] = measured, 1.0
        terms[P] = output = self._gains[0] * (self.target - measured) * scale
        terms[D] = rate = self._gains[2] * rate * scale
        output = output + self.i + rate + terms[FF] + self._offset
        if not self.low < output < self.high:
            output = clamp(output, self.low, self.high)
        self.output = terms[OUTPUT] = output
        return output

    def _shifted(self, output: float, dt: float) -> float:
        """By any injection, and by the offset, which fades."""
        if self.injection:
            output += self.injection.output
        if self._smooth:
            self._smooth = False
            self._offset = self.output - output
        elif -1e-4 < self._offset < 1e-4:
            self._offset = 0
        else:
            self._offset *= _FADE_S / (_FADE_S + dt)
        return clamp(output + self._offset, self.low, self.high)
