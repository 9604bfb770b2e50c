"""Chooses the gains of a cascade from its models: the quickest that keep their margins.

With L the open loop of each alone, a chirp on an inner loop sees
1 + L_seen = (1 + L_inner)(1 + L_outer)(1 + L_outermost). An outer loop so takes margin from the
loops inside it, and they set what it has to control. That is why all are chosen together.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import inf, radians, sin, tau

import numpy as np
from scipy.optimize import differential_evolution

from groundstation.errors import InputError
from groundstation.tuning.figures import Figures, figures
from groundstation.tuning.model import Gains, LoopModel
from groundstation.tuning.samples import Complexes, Floats

_STEP_SHARE = 0.4  # of the output's range: the most that the loop's everyday step may ask for
_NOISE_SHARE = 0.01  # likewise, for the rms of sensor noise
_SEPARATION = 0.5  # an outer loop's crossover, as a share of its inner loop's, at most
_FOLLOWED = 0.5  # the least share of its target that an inner loop follows at that crossover
_BRAKING = 2.5
_INTEGRAL_SHARE = 0.25  # I/P as a share of the crossover in rad/s, at most
_CROSSOVER_POWER, _STIFFNESS_POWER = 0.25, 0.5  # how they count beside the error after a step
_OUTWARD_WEIGHT = 0.5  # inner loops are there to serve the outer ones
_HABIT_WEIGHTS = (0.0, 0.6, 0.08)  # on a change of I/P and of D/P
_WEAKER_I_WEIGHT = 2.4  # more on a fall of I/P: a flare leans on the integrators, and no chirp does
_KEPT_I_WEIGHT = 8.0  # on a fall of I itself, if the aim is to keep it
_FIRST_REACH, _LATER_REACH = 25.0, 5.0  # by what factor a gain may move
_POINTS_A_DECADE = 45
_PENALTY = 30.0
_BEARABLE_DEG, _BEARABLE_DB = 30.0, 5.0  # margins that will do until the next loop is tuned


@dataclass(frozen=True)
class Aim:
    """The least margins that a loop may have."""

    phase_deg: float = 45.0
    gain_db: float = 6.0
    keeps_integrators: bool = False
    """Give up quickness before lowering any I."""

    def __post_init__(self) -> None:
        if not 20 <= self.phase_deg <= 70:
            raise InputError(f"the phase margin must be 20 to 70 degrees, not {self.phase_deg:g}")
        if not 3 <= self.gain_db <= 20:
            raise InputError(f"the gain margin must be 3 to 20 dB, not {self.gain_db:g}")


@dataclass
class Stage:
    """One loop of a cascade."""

    model: LoopModel
    inner_flown: Sequence[Gains]
    """The gains of the stages inside it while its model was measured, innermost first."""
    gains: Gains
    habit: Gains
    """The gains that the tuning began with."""
    step: float
    most: float
    """The largest gain that the vehicle takes."""
    sets_target: bool = True
    """Its output is the inner stage's target as it stands, and in the same unit."""
    outer_share: float = 1.0
    """Of the gains that the loops around the cascade had while it was measured."""
    spare_deg: float = 5.0
    spare_db: float = 2.0
    """Margins kept beyond the aim, for the error of the model and of the check."""
    is_chosen: bool = False

    @property
    def largest(self) -> Gains:
        most_p = _STEP_SHARE * self.model.span / abs(self.step * self.model.scale)
        return Gains(min(most_p, self.most), self.most, self.most)


class Cascade:
    """Stages from the innermost outwards, and how they would behave on other gains.

    Gains are given as one array for each stage, with a row of P, I and D for each candidate.
    """

    def __init__(self, stages: Sequence[Stage]) -> None:
        self.stages = stages
        bands = np.array([stage.model.band_hz for stage in stages])
        low, high = bands.min(), bands.max()
        self.frequency_hz = np.geomspace(low, high, round(np.log10(high / low) * _POINTS_A_DECADE))
        self._bands = [slice(*np.searchsorted(self.frequency_hz, b * (1, 1.001))) for b in bands]
        self._terms = [stage.model.own_terms(self.frequency_hz) for stage in stages]
        self._outer_terms = stages[-1].model.outer_terms(self.frequency_hz) * stages[-1].outer_share
        self._measured_through: list[Complexes] = []
        for stage in stages:
            _, following, _ = self._walk([np.array(gains) for gains in stage.inner_flown])
            self._measured_through.append(following[-1] if following else np.ones(1, complex))

    def predict(self) -> list[Figures]:
        """What a chirp on each stage would show with the stages' gains."""
        _, _, seen = self._walk([np.array(stage.gains) for stage in self.stages])
        pairs = zip(seen, self._bands, strict=True)
        return [figures(loop[band], self.frequency_hz[band]) for loop, band in pairs]

    def cost(self, gains: Sequence[Floats], aim: Aim) -> Floats:
        """For each candidate: how slow it is, and far more, by how much it breaks a limit."""
        alone, following, seen = self._walk(gains)
        slowness, breach = np.zeros((2, len(gains[0])))
        fastest_hz = np.full(len(breach), inf)
        for k, stage in enumerate(self.stages):
            band, model = self._bands[k], stage.model
            hz, own = self.frequency_hz[band], alone[k][:, band]
            for loop in (own, seen[k][:, band]):  # the outer loops are open in some modes
                found = figures(loop, hz)
                breach += _shortfall(loop, found, aim, stage)
            crossover_hz = np.maximum(found.crossover_hz, hz[0])
            breach += _circles_anew(1 + own, 1 + np.array(model.flown) @ self._terms[k][:, band])
            p, i, d = gains[k].T
            noise = np.hypot(p * model.noise[0], d * model.noise[1]) / model.span
            breach += _excess(noise / _NOISE_SHARE) + _excess(crossover_hz / fastest_hz)
            if k:  # D alone can keep the inner crossover high, but does nothing to follow a target
                breach += _excess(_FOLLOWED / self._size_at(following[k - 1], crossover_hz))
            if k and stage.sets_target:
                breach += _excess(tau * crossover_hz * model.span / self._slew(k - 1, crossover_hz))
            breach += _excess(i / p / (tau * crossover_hz * _INTEGRAL_SHARE))
            fastest_hz = crossover_hz * _SEPARATION
            own_slowness = _slowness(following[k][:, band], hz, p, crossover_hz)
            slowness += own_slowness * (1 + k * _OUTWARD_WEIGHT) + _novelty(gains[k], stage.habit)
            if aim.keeps_integrators and stage.habit.i:
                slowness += _KEPT_I_WEIGHT * _excess(stage.habit.i / i) ** 2
        return slowness + _PENALTY * breach

    def _size_at(self, responses: Complexes, frequency_hz: Floats) -> Floats:
        """Of the response in each row, at that row's frequency."""
        columns = np.searchsorted(self.frequency_hz[:-1], frequency_hz)
        return np.asarray(abs(responses[np.arange(len(columns)), columns]), float)

    def _slew(self, k: int, frequency_hz: Floats) -> Floats:
        """How fast the loop around a stage may take its own output back.

        After a large error it is at its limit, and so is the stage. To stop in time, as for a
        vehicle that brakes evenly, it may ease off about twice as fast as the stage can follow.
        """
        model, band = self.stages[k].model, self._bands[k]
        hz = self.frequency_hz[band]
        rates = abs(self._terms[k][0, band]) / model.scale * tau * hz
        # The model is least sure at the foot of its band, so the octave above has a say.
        rate = np.interp([frequency_hz, 2 * frequency_hz], hz, rates).min(axis=0)
        return np.asarray(_BRAKING * model.span * rate, float)

    def _walk(self, gains: Sequence[Floats]) -> tuple[list[Complexes], ...]:
        """For each stage: L alone, how it follows its target, and L as a chirp sees it."""
        alone: list[Complexes] = []
        following: list[Complexes] = []
        change = np.ones(1, complex)
        for k, own in enumerate(gains):
            terms, first = self._terms[k], self._bands[k].start
            if k:  # what it controls has changed with the gains inside it
                change = following[-1] / self._measured_through[k]
            alone.append(own @ terms * change)
            follows = own[..., :2] @ terms[:2] * change / (1 + alone[k])
            # Below its band, what it controls is taken for an integrator with a delay.
            s = 1j * tau * self.frequency_hz[: first + 1]
            lag = s / (own[..., :1] + own[..., 1:2] / s)
            rest = (1 / follows[..., first, None] - 1) / lag[..., -1:]
            lag *= abs(rest) * np.exp(1j * np.angle(rest) * abs(s / s[-1]))
            follows[..., : first + 1] = 1 / (1 + lag)
            following.append(follows)
        seen = alone[-1:]
        if len(gains) == len(self.stages):
            outer = gains[-1][..., :2] @ self._outer_terms[:2] + self._outer_terms[2]
            seen = [alone[-1] + outer * change]
        for loop in reversed(alone[:-1]):
            seen.insert(0, (1 + loop) * (1 + seen[0]) - 1)
        return alone, following, seen


def _shortfall(loop: Complexes, found: Figures, aim: Aim, stage: Stage) -> Floats:
    phase_deg, gain_db = aim.phase_deg + stage.spare_deg, aim.gain_db + stage.spare_db
    # Between the two crossings, L keeps nearly as far from -1 as it does at them.
    clearance = 0.9 * min(1 - 10 ** (-gain_db / 20), 2 * sin(radians(phase_deg) / 2))
    shares = (
        found.phase_deg / phase_deg,
        found.gain_db / gain_db,
        abs(1 + loop).min(1) / clearance,
    )
    return np.asarray(np.maximum(1 - np.array(shares), 0).sum(axis=0), float)


def _excess(share: Floats) -> Floats:
    return np.log(np.maximum(share, 1))


def _circles_anew(new: Complexes, flown: Complexes) -> Floats:
    """The loop was stable as flown, and stays so unless 1 + L circles the origin another time."""
    change = new / flown
    turn = np.angle(change[:, 0]) + np.angle(change[:, 1:] / change[:, :-1]).sum(axis=1)
    return np.asarray(abs(turn) > tau / 2, float)


def _slowness(following: Complexes, hz: Floats, p: Floats, crossover_hz: Floats) -> Floats:
    """Chiefly the integral of the squared error after a step, by Parseval's theorem."""
    spectrum = abs(1 - following) ** 2 / hz**2
    error = spectrum[:, 0] * hz[0] + np.trapezoid(spectrum, hz) + 1 / hz[-1]
    return np.asarray(np.log(error / crossover_hz**_CROSSOVER_POWER / p**_STIFFNESS_POWER), float)


def _novelty(gains: Floats, habit: Gains) -> Floats:
    """I and D were set beside P for disturbances that no chirp shows, so they move for a reason."""
    factors = np.divide(gains, habit, out=np.zeros_like(gains), where=np.array(habit) > 0)
    changes = np.log(np.where(factors > 0, factors / factors[:, :1], 1.0))
    weaker_i = np.minimum(changes[:, 1], 0)
    return np.asarray(changes**2 @ _HABIT_WEIGHTS + _WEAKER_I_WEIGHT * weaker_i**2, float)


def choose_gains(stages: Sequence[Stage], aim: Aim) -> list[Gains]:
    """A gain that is 0 stays 0. If no gains meet the aim, these are the nearest."""
    cascade = Cascade(stages)
    present = np.array([stage.gains for stage in stages])
    free = present > 0
    most = np.array([stage.largest for stage in stages])
    reach = np.array([[_LATER_REACH if stage.is_chosen else _FIRST_REACH] for stage in stages])
    highest = np.minimum(present * reach, most)
    lowest = np.minimum(present / reach, highest / 3)

    def gains_at(logarithms: Floats) -> list[Floats]:
        gains = np.zeros((*present.shape, logarithms.shape[1]))
        gains[free] = np.exp(logarithms)
        return [each.T for each in gains]

    best = differential_evolution(
        lambda logarithms: cascade.cost(gains_at(logarithms), aim),
        np.log(np.column_stack((lowest[free], highest[free]))),
        popsize=12,
        maxiter=30 * free.sum(),
        tol=0,
        atol=0.01,
        recombination=0.9,
        polish=False,
        vectorized=True,
        updating="deferred",
        rng=0,
    )
    return [
        Gains(*(min(float(f"{gain:.3g}"), stage.most) for gain in rows[0]))
        for rows, stage in zip(gains_at(best.x[:, None]), stages, strict=True)
    ]


def bearable_share(stages: Sequence[Stage], gains: Sequence[Gains]) -> float:
    """How much of their gains the loops around a cascade may keep, when it flies on these."""
    chosen = [replace(stage, gains=new) for stage, new in zip(stages, gains, strict=True)]
    for share in (1.0, 0.5):
        chosen[-1].outer_share = share
        found = Cascade(chosen).predict()
        if all(each.phase_deg >= _BEARABLE_DEG and each.gain_db >= _BEARABLE_DB for each in found):
            return share
    return 0.25
