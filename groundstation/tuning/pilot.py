"""The flying that automatic tuning needs: running a loop, trying gains on it, and chirping it.

Each method is a generator that yields while it waits for the vehicle, so a procedure made of them
reads from top to bottom and still does no I/O. Time is the vehicle's.
"""

from collections.abc import Callable, Generator, Mapping
from concurrent.futures import Executor
from typing import TypeVar

import numpy as np

from firmware.link import wire
from groundstation.client.commanding.client import Client
from groundstation.client.commanding.requests import Command
from groundstation.client.commanding.vehicle_view import LoopSample
from groundstation.client.protocol.description import LoopInfo
from groundstation.client.protocol.framing import Message, mavlink
from groundstation.client.tracking.situation import sensor_health
from groundstation.tuning.experiment import Excitation, Experiment
from groundstation.tuning.model import Gains

T = TypeVar("T")
Steps = Generator[None, None, T]

_IDLE_S = 0.3  # a watched loop that runs is heard on every tick
_PATIENCE_S, _REHEARSAL_PATIENCE_S = 15.0, 90.0  # with a vehicle that refuses a test for now
_RANGE = slice(9, 11)  # of a loop's array: its output's lowest and highest
_SWING_SHARE = 0.6  # of the output's power, at one frequency
_WILD_SHARE = 0.8  # of the output's range
_NOT_BY_HAZARD = ("operator", "mode", "loop", "new one", "link", "disarmed")


class Abandoned(Exception):
    """The tuning cannot go on, for this reason."""


class Pilot:
    def __init__(self, client: Client, runway_m: float, executor: Executor | None) -> None:
        self.t_s = 0.0
        self.experiment: Experiment | None = None
        self.spans: dict[str, float] = {}
        """The range of the output of each loop that has been heard."""
        self.refusal = ""
        """Why the vehicle refused or ended the last chirp, if it did."""
        self.airspeeds_mps: list[float] = []
        """Since the last chirp began. Over the ground, for a vehicle that gives no airspeed."""
        self._mode = client.mode
        self._client = client
        self._runway_m = runway_m
        self._executor = executor
        self._watched: LoopInfo | None = None
        self._samples: list[LoopSample] = []
        self._rehearsed = ""

    def hear(self, message: Message) -> None:
        if message.get_msgId() == mavlink.MAVLINK_MSG_ID_DEBUG_FLOAT_ARRAY:
            self.t_s = message.time_usec * 1e-6
            if self._watched and message.array_id == self._watched.id:
                low, high = message.data[_RANGE]
                self.spans[self._watched.name] = high - low
                self._samples.append(LoopSample.of(message))
        elif message.get_msgId() == mavlink.MAVLINK_MSG_ID_VFR_HUD:
            self.airspeeds_mps.append(message.airspeed or message.groundspeed)

    @property
    def is_taken_over(self) -> bool:
        """A rehearsal may have a mode of its own, and leaving that ends the test by itself."""
        return self._client.mode != self._mode and not self._rehearsed

    @property
    def failsafe(self) -> str:
        """In words, the one that chose the mode or is in force. Empty if there is none."""
        client = self._client
        if client.mode_failsafe:
            return f"a failsafe ({client.mode_failsafe}) changed the mode to {client.mode_name}"
        heartbeat = client.latest("HEARTBEAT")
        if not heartbeat or heartbeat.system_status != mavlink.MAV_STATE_CRITICAL:
            return ""
        # It began before this link did, so its text was missed.
        lost = [f"{name} lost" for name, healthy in sensor_health(client).items() if not healthy]
        cause = ", ".join(lost) or "fence breached or link lost"
        return f"a failsafe ({cause}) is in force, in the {client.mode_name} mode"

    def wait(self, seconds: float) -> Steps[None]:
        until_s = self.t_s + seconds
        while self.t_s < until_s:
            yield

    def think(self, work: Callable[[], T]) -> Steps[T]:
        """Fitting takes a second or so, for which a live link must not be left unserved."""
        if self._executor is None:
            return work()
        future = self._executor.submit(work)
        while not future.done():
            yield
        return future.result()

    def is_running(self, loop: LoopInfo) -> Steps[bool]:
        yield from self._watch(loop)
        until_s = self.t_s + _IDLE_S
        while self.t_s < until_s and not self._samples:
            yield
        self._watched = None
        return bool(self._samples)

    def rehearse(self, loop: LoopInfo | None) -> Steps[str]:
        """Have the vehicle run an idle loop, or with none fly as before. Returns why it won't."""
        if (loop.name if loop else "") == self._rehearsed:
            return ""
        # Noted first, so that it is ended even if the tuning stops before the answer comes.
        before, self._rehearsed = self._rehearsed, loop.name if loop else self._rehearsed
        command = self._client.command(
            wire.CMD_RUN_IDLE_LOOP, loop.id if loop else -1, self._runway_m
        )
        if refusal := (yield from self._answer(command)):
            self._rehearsed = before
            return "It is idle in this mode" if refusal.endswith("unsupported") else refusal
        self._rehearsed = loop.name if loop else ""
        yield from self.wait(_IDLE_S)
        if loop:
            if not (yield from self.is_running(loop)):
                return "It stays idle"
            yield from self.wait(1 / loop.chirp[1])  # its start would pass for the chirp's answer
        return ""

    def try_gains(self, gains: Mapping[int, Gains]) -> Steps[None]:
        """By loop id."""
        for loop_id, trial in gains.items():
            yield from self._insist(self._client.command(wire.CMD_TRY_GAINS, loop_id, *trial))

    def chirp(self, loop: LoopInfo, excitation: Excitation) -> Steps[Experiment]:
        """It has an `error` if the vehicle ended it for safety."""
        until_s = self.t_s + (_REHEARSAL_PATIENCE_S if self._rehearsed else _PATIENCE_S)
        while True:
            self.airspeeds_mps = []
            test = self.experiment = Experiment(self._client, loop, excitation)
            while not test.done:
                yield
            self.refusal = test.error
            if test.samples:
                break
            if self.t_s > until_s or not test.error.startswith("No test"):
                raise Abandoned(f"{loop.name}: {test.error}")
            yield from self.wait(1.0)
        if any(word in test.error for word in _NOT_BY_HAZARD):
            raise Abandoned(test.error)
        return test

    def swings_by_itself(self, loop: LoopInfo, seconds: float) -> Steps[bool]:
        """Whether, left alone, its output keeps up one oscillation as large as a chirp, or runs
        from stop to stop."""
        yield from self._watch(loop)
        yield from self.wait(seconds)
        self._watched = None
        output = np.array([sample.output for sample in self._samples] or [0.0])
        power = abs(np.fft.rfft((output - output.mean()) * np.hanning(len(output)))) ** 2
        peak = int(power.argmax())
        is_one_tone = peak > 1 and power[peak - 1 : peak + 2].sum() > _SWING_SHARE * power.sum()
        if np.ptp(output) > _WILD_SHARE * self.spans.get(loop.name, np.inf):
            return True
        return bool(is_one_tone and output.std() > loop.chirp[0] / 3)

    def stand_down(self) -> None:
        """End any test and rehearsal. Trial gains stay."""
        self._watched = None
        if self.experiment:
            self.experiment.stop()
        if self._rehearsed:
            self._rehearsed = ""
            self._client.command(wire.CMD_RUN_IDLE_LOOP, -1)
        self._client.watch_loop(None)

    def _watch(self, loop: LoopInfo) -> Steps[None]:
        yield from self._insist(self._client.watch_loop(loop.name))
        self._watched, self._samples = loop, []

    def _insist(self, command: Command) -> Steps[None]:
        if refusal := (yield from self._answer(command)):
            raise Abandoned(refusal)

    def _answer(self, command: Command) -> Steps[str]:
        while not command.done:
            yield
        if command.timed_out:
            raise Abandoned(command.error)
        return command.error
