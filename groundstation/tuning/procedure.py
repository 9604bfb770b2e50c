"""The order of automatic tuning: model and tune each loop from the inside out, then check each."""

import contextlib
from collections.abc import Sequence
from dataclasses import replace

from firmware.tuner import LONGEST_S, OUTPUT_SHARE
from groundstation.client.commanding.client import Client
from groundstation.client.parameters.edits import tidy
from groundstation.client.protocol.description import LoopInfo
from groundstation.errors import InputError
from groundstation.tuning.design import Aim, Cascade, Stage, bearable_share, choose_gains
from groundstation.tuning.experiment import ChirpResult, Excitation, Experiment, Shape
from groundstation.tuning.frequency import Chirp
from groundstation.tuning.loops import gain_names, inner_loops
from groundstation.tuning.model import Gains, LoopModel, identify
from groundstation.tuning.pilot import Pilot, Steps
from groundstation.tuning.report import PASSED, LoopReport, Stability

# Lengths are in cycles of the chirp's first frequency, but for the check's, of the crossover.
_SETTLING_CYCLES, _FIRST_CYCLES, _CHECK_CYCLES = 0.1, 1.5, 12.0
_LISTENING_S = 5.0  # at least, since a quick loop also swings with the slower ones around it
_TRIES = 4  # of a check that shows nothing, and of gains that fail their check
_MOST_GAPS = (10, 26, 80, 80)  # among a model's 80 frequencies, at each try
_STIFF_DB = 18.0
_HAIR_DEG, _HAIR_DB = 2.0, 0.5
_MORE_DEG, _MORE_DB = 2.0, 0.5  # after a failed check, beyond what was missing
_MOST_DEG, _MOST_DB = 10.0, 4.0  # a wider miss was the model's, and that is fitted anew


def present_gains(loop: LoopInfo, client: Client) -> Gains:
    names = gain_names(loop)
    return Gains(*(tidy(client.params[names[term]]) for term in "PID"))


class Procedure:
    """`run` fills in the reports, and leaves the loops that passed on their new gains, on trial."""

    def __init__(self, client: Client, pilot: Pilot, loops: Sequence[LoopInfo], aim: Aim) -> None:
        self.reports = {
            loop.name: LoopReport(loop.name, present_gains(loop, client)) for loop in loops
        }
        self.loop = loops[0]
        self.activity = "Finding the loops that run"
        self._description = client.description
        self._pilot = pilot
        self._loops = list(loops)
        for loop in loops:
            self.reports[loop.name].cascade = self.relatives(loop)[0].name
        self._aim = aim
        self._gains = {name: report.old_gains for name, report in self.reports.items()}
        self._stages: dict[str, Stage] = {}
        self._idle: set[str] = set()
        self._failures = dict.fromkeys(self.reports, 0)
        self._clear_signals: dict[str, Excitation] = {}

    @property
    def progress(self) -> float:
        """Slow loops take most of the time."""
        shares = {loop.name: 1 / loop.chirp[1] for loop in self._loops}
        done = sum(
            share if self.reports[name].result else share / 2 * (name in self._stages)
            for name, share in shares.items()
        )
        return done / sum(shares.values())

    def run(self) -> Steps[None]:
        for loop in self._loops:
            if not (yield from self._pilot.is_running(loop)):
                self._idle.add(loop.name)
        # Axes meet at their actuators, so those loops come first. Then a cascade at a time, so that
        # a flight which is cut short has finished some.
        for root in self._roots():
            yield from self._timed(root, self._tune(root))
        begun: list[LoopInfo] = []
        for root in self._roots():
            begun += self.relatives(root)
            for loop in self.relatives(root)[1:]:
                yield from self._timed(loop, self._tune(loop))
            while unchecked := [loop for loop in begun if not self.reports[loop.name].result]:
                yield from self._timed(unchecked[0], self._check(unchecked[0]))

    def _timed(self, loop: LoopInfo, steps: Steps[None]) -> Steps[None]:
        self.loop, began_s = loop, self._pilot.t_s
        yield from steps
        if not self.reports[loop.name].is_left_out:
            self.reports[loop.name].flown_s += self._pilot.t_s - began_s

    def _tune(self, loop: LoopInfo) -> Steps[None]:
        report = self.reports[loop.name]
        self.activity = f"Measuring {loop.name}"
        reason = (yield from self._bring_about(loop)) if report.old_gains.p else "Its P is 0"
        if reason:
            report.result, report.is_left_out = f"left out. {reason}", True
            if "mode" in reason and self._pilot.failsafe:
                report.result, report.is_left_out = f"not tuned: {self._pilot.failsafe}", False
            yield from self._fly_on({loop.name: report.old_gains})  # it may have given way
            return
        signal = _signal(loop, _FIRST_CYCLES / loop.chirp[1])
        for most_gaps in _MOST_GAPS:
            test = yield from self._chirp(loop, signal)
            signal = _smaller(test.excitation)
            try:
                report.first_chirp = _result(test)
                signal = _clearer(test.excitation, loop)
                model = yield from self._model(test)
                # A lightly damped mode rings on through a short chirp, and hides that band.
                if _gaps(model, report.first_chirp) > most_gaps:
                    raise InputError("the answer to the chirp is unclear in part of its band")
            except InputError as trouble:
                reason = str(trouble)
                if (yield from self._calm(test)):
                    signal = test.excitation
            else:
                self._add_stage(loop, model)
                yield from self._choose(loop)
                return
        yield from self._give_up(loop, f"no model: {reason}")

    def _add_stage(self, loop: LoopInfo, model: LoopModel) -> None:
        report, inner = self.reports[loop.name], self._inner(loop)
        name = gain_names(loop)["P"]
        most = next(param.max for param in self._description.params if param.name == name)
        flown = [self._gains[each.name] for each in inner]
        sets_target = bool(inner) and (inner[-1].name, inner[-1].unit) == (
            loop.feeds,
            loop.output_unit,
        )
        stage = self._stages[loop.name] = Stage(
            model, flown, model.flown, report.old_gains, loop.step, most, sets_target
        )
        as_found = [self._stages[each.name] for each in inner] + [
            replace(stage, gains=report.old_gains)
        ]
        report.before = Stability.predicted(Cascade(as_found).predict()[-1])

    def _check(self, loop: LoopInfo) -> Steps[None]:
        report, stage = self.reports[loop.name], self._stages[loop.name]
        self.activity = f"Checking {loop.name}"
        self._failures[loop.name] += 1  # unless it passes
        is_last = self._failures[loop.name] == _TRIES
        # A pass by a hair might not be repeated, so it counts only when the tries are spent.
        least_deg = self._aim.phase_deg + _HAIR_DEG * (not is_last)
        least_db = self._aim.gain_db + _HAIR_DB * (not is_last)
        try:
            test, (short_deg, short_db) = yield from self._measure(loop, least_deg, least_db)
            # Below the band of its model, the gains were chosen on a guess. The check saw further.
            was_guess = _crosses_below(report.after, stage.model)
            if not (short_deg or short_db) and (is_last or not was_guess):
                self._failures[loop.name] -= 1
                report.result = PASSED
                return
            if is_last:
                raise InputError("its margins stay short of the aim")
        except InputError as trouble:
            yield from self._give_up(loop, f"failed: {trouble}")
            return
        with contextlib.suppress(InputError):  # then the old model serves, with more to spare
            stage.model = yield from self._model(test)
            stage.inner_flown = [self._gains[each.name] for each in self._inner(loop)]
        stage.spare_deg += short_deg and min(short_deg + _MORE_DEG, _MOST_DEG)
        stage.spare_db += short_db and min(short_db + _MORE_DB, _MOST_DB)
        yield from self._choose(self._outermost(loop))

    def _measure(
        self, loop: LoopInfo, least_deg: float, least_db: float
    ) -> Steps[tuple[Experiment, tuple[float, float]]]:
        """Chirps until both margins show. Returns the last, and by how much they fall short."""
        if reason := (yield from self._bring_about(loop)):
            raise InputError(reason)
        report = self.reports[loop.name]
        signal = self._clear_signals.get(loop.name) or self._check_signal(loop)
        for _ in range(_TRIES):
            test = yield from self._chirp(loop, signal)
            try:
                report.check = _result(test)
            except InputError as trouble:
                reason, signal = str(trouble), _smaller(test.excitation)
            else:
                report.after, found = Stability.measured(report.check), report.check.margins
                if shortfall := report.after.shortfall(least_deg, least_db):
                    self._clear_signals[loop.name] = signal
                    return test, shortfall
                reason = found.phase_deg.reason or found.gain_db.reason
                is_slower = report.check.response.gain_db.max() < 0
                signal = _lower(test.excitation) if is_slower else _clearer(test.excitation, loop)
            if (yield from self._calm(test)):
                reason, signal = "the vehicle oscillates on the new gains", test.excitation
        raise InputError(reason)

    def _check_signal(self, loop: LoopInfo) -> Excitation:
        chain = self._chain(self._outermost(loop))
        predicted = Cascade([self._stages[each.name] for each in chain]).predict()
        _, start_hz, _, usual_s = loop.chirp
        crossover_hz = max(float(predicted[chain.index(loop)].crossover_hz), start_hz)
        length_s = max(_CHECK_CYCLES / crossover_hz, _FIRST_CYCLES / start_hz)
        return _signal(loop, min(length_s, usual_s))

    def _choose(self, loop: LoopInfo) -> Steps[None]:
        """New gains for it and the loops inside it.

        Loops around it that are yet to be tuned give way. To suit one that is too quick it would
        have to be slow, which is what makes that one swing.
        """
        chain = self._chain(loop)
        stages = [self._stages[each.name] for each in chain]
        around = [e.name for e in self._loops if loop in inner_loops(e, self._loops)]
        around = [name for name in around if self._waits(name)]
        if around:
            stages[-1] = replace(stages[-1], outer_share=0.0)
        chosen = yield from self._pilot.think(lambda: choose_gains(stages, self._aim))
        if around and (share := bearable_share(stages, chosen)) < 1:
            yield from self._fly_on({name: self._gains[name].times(share) for name in around})
        yield from self._adopt({each.name: g for each, g in zip(chain, chosen, strict=True)})

    def _adopt(self, gains: dict[str, Gains]) -> Steps[None]:
        """Their cascades must then be checked anew."""
        for loop in self._loops:
            if loop.name in gains:
                stage = self._stages[loop.name]
                stage.gains = self.reports[loop.name].new_gains = gains[loop.name]
                stage.is_chosen = True
                for each in self.relatives(loop):
                    if each.name in self._stages:
                        self.reports[each.name].result = ""
        yield from self._fly_on(gains)

    def _give_up(self, loop: LoopInfo, reason: str) -> Steps[None]:
        """Gains that were chosen together stand or fall together."""
        relatives = [each for each in self.relatives(loop) if each.name in self._stages]
        if (
            loop.name not in self._stages
            and self._gains[loop.name] == self.reports[loop.name].old_gains
        ):
            relatives = []  # they were chosen for it as it is
        for each in {each.name: each for each in [*relatives, loop]}.values():
            report = self.reports[each.name]
            report.result = reason if each == loop else f"kept as it was, with {loop.name}"
            self._stages.pop(each.name, None)
            yield from self._fly_on({each.name: report.old_gains})

    def _calm(self, test: Experiment) -> Steps[bool]:
        """After a chirp that was of no use: lower the gains of each cascade that swings by itself.

        Any loop of it may be at fault, so those not yet tuned are halved, and the others go halfway
        back to the gains on which they were modelled. One cascade may shake another, as yaw does
        roll, so all are heard before any is changed. False if none swings.
        """
        loop = test.loop
        with contextlib.suppress(InputError):
            if _result(test).margins.phase_deg.value is not None:
                return False
        swinging = []
        for each in (loop, *(root for root in self._roots() if root not in self.relatives(loop))):
            if (yield from self._pilot.swings_by_itself(each, _listening_s(each))):
                swinging += [relative.name for relative in self.relatives(each)]
            if not (swinging or test.error):
                break
        if not swinging:
            return False
        activity, self.activity = self.activity, f"Calming {', '.join(swinging)}"
        stages = {name: self._stages[name] for name in swinging if name in self._stages}
        yield from self._fly_on({n: self._gains[n].times(0.5) for n in swinging if self._waits(n)})
        yield from self._adopt({n: s.gains.halfway_to(s.model.flown) for n, s in stages.items()})
        yield from self._pilot.wait(_listening_s(loop))
        self.activity = activity
        return True

    def _waits(self, name: str) -> bool:
        """Whether its turn is yet to come."""
        return not (name in self._stages or self.reports[name].result)

    def _bring_about(self, loop: LoopInfo) -> Steps[str]:
        """Returns why the loop cannot be run."""
        return (yield from self._pilot.rehearse(loop if loop.name in self._idle else None))

    def _fly_on(self, gains: dict[str, Gains]) -> Steps[None]:
        self._gains |= gains
        yield from self._pilot.try_gains(
            {e.id: gains[e.name] for e in self._loops if e.name in gains}
        )

    def _chirp(self, loop: LoopInfo, signal: Excitation) -> Steps[Experiment]:
        amplitude = min(signal.amplitude, OUTPUT_SHARE * self._pilot.spans[loop.name])
        signal = replace(signal, amplitude=amplitude, duration_s=min(signal.duration_s, LONGEST_S))
        yield from self._pilot.wait(_SETTLING_CYCLES / signal.start_hz)
        test = yield from self._pilot.chirp(loop, signal)
        report = self.reports[loop.name]
        if speeds := [*self._pilot.airspeeds_mps, *(report.airspeeds_mps or ())]:
            report.airspeeds_mps = (round(min(speeds), 1), round(max(speeds), 1))
        test.gains |= zip("PID", self._gains[loop.name], strict=True)
        return test

    def _model(self, test: Experiment) -> Steps[LoopModel]:
        loop, signal = test.loop, test.excitation
        chirp = Chirp(signal.start_hz, signal.end_hz, signal.duration_s)
        known = (self._gains[loop.name], self._pilot.spans[loop.name], loop.unit == "rad")
        return (yield from self._pilot.think(lambda: identify(test.samples, chirp, *known)))

    def _roots(self) -> list[LoopInfo]:
        """The first of each cascade."""
        return [loop for loop in self._loops if self.relatives(loop)[0] == loop]

    def _inner(self, loop: LoopInfo) -> list[LoopInfo]:
        return inner_loops(loop, [each for each in self._loops if each.name in self._stages])

    def _chain(self, loop: LoopInfo) -> list[LoopInfo]:
        return [*self._inner(loop), loop]

    def _outermost(self, loop: LoopInfo) -> LoopInfo:
        """The end of the longest tuned chain that passes through it."""
        chains = [self._chain(each) for each in self._loops if each.name in self._stages]
        return max((chain for chain in chains if loop in chain), key=len)[-1]

    def relatives(self, loop: LoopInfo) -> list[LoopInfo]:
        """The loops that lead to the same innermost one, itself among them."""

        def root(of: LoopInfo) -> LoopInfo:
            return [*inner_loops(of, self._description.loops), of][0]

        return [each for each in self._loops if root(each) == root(loop)]


def _result(test: Experiment) -> ChirpResult:
    """Raises InputError for a chirp that was cut short, or that drove the output to its limit."""
    if test.error:
        raise InputError(test.error)
    result = test.result()
    assert isinstance(result, ChirpResult)
    if result.response.caution:
        raise InputError(result.response.caution)
    return result


def _gaps(model: LoopModel, result: ChirpResult) -> int:
    """Far below a clear crossover the loop hides the chirp, and the model matters little."""
    response, is_clear = result.response, result.margins.phase_deg.value is not None
    lowest_hz = response.frequency_hz[(response.gain_db < _STIFF_DB).argmax()] if is_clear else 0.0
    return sum(gap_hz >= lowest_hz for gap_hz in model.measurement.gaps_hz)


def _crosses_below(found: Stability | None, model: LoopModel) -> bool:
    crossover_hz = found.crossover_hz if found else None
    return crossover_hz is not None and crossover_hz < model.band_hz[0]


def _listening_s(loop: LoopInfo) -> float:
    return max(1 / loop.chirp[1], _LISTENING_S)


def _signal(loop: LoopInfo, length_s: float) -> Excitation:
    return replace(Excitation.suggested(loop, Shape.CHIRP), duration_s=length_s)


def _smaller(signal: Excitation) -> Excitation:
    return replace(signal, amplitude=signal.amplitude / 2)


def _lower(signal: Excitation) -> Excitation:
    return replace(signal, start_hz=signal.start_hz / 2, duration_s=signal.duration_s * 2)


def _clearer(signal: Excitation, loop: LoopInfo) -> Excitation:
    """Longer first, since a larger one may meet a rate limit and show another loop altogether."""
    if signal.duration_s < min(1.5 * loop.chirp[3], LONGEST_S):
        return replace(signal, duration_s=signal.duration_s * 2.5)
    return replace(signal, amplitude=signal.amplitude * 1.5)
