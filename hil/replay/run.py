"""Runs a replay: brings a firmware to the state that the log began in, and feeds it."""

import contextlib
import math
from collections.abc import Callable, Sequence
from pathlib import Path

from boards.errors import TargetError
from boards.launch import open_target
from boards.targets.connect import EMULATORS
from boards.targets.target import Target
from firmware.link import wire
from groundstation.client.blackbox import output_names
from groundstation.client.commanding.client import GROUND_SYSTEM, Client, R
from groundstation.client.commanding.requests import RETRY_S, single
from groundstation.client.files.datafile import unknown
from groundstation.client.files.params import read_params
from groundstation.client.files.tlog import Log
from groundstation.client.protocol.fence import fence_from
from groundstation.client.protocol.framing import Packet, decode, mavlink, peek
from groundstation.errors import InputError
from hil.judging.controller import controller_check
from hil.replay.logged import Batch, LoggedFlight, flown_systems, outputs_in
from hil.replay.result import Comparison, Difference, ReplayResult
from hil.replay.translation import Translation
from hil.result import Message
from hil.rig.lockstep import Lockstep
from hil.scenario.options import Options

Progress = Callable[[int, int], None]
"""Takes the ticks replayed so far, and the total, of the aircraft in hand."""


_WAIT = mavlink.MAVLink_named_value_int_message(0, b"WAIT", 0)
_PROGRESS_TICKS = 50


def replay(
    path: str | Path,
    options: Options,
    system: int | None = None,
    tolerance: float = 0.0,
    progress: Progress | None = None,
) -> ReplayResult:
    """Every aircraft in turn, or that one. The options' changes are for the first of them."""
    if not 0 <= tolerance < math.inf:
        raise InputError(f"--tolerance must be a number from 0 up, not {tolerance}")
    log = Log.open(path)
    systems = list(flown_systems(log))
    if not systems:
        raise InputError(
            f"{path} does not hold a flight's sensor frames from its start. Replay takes the "
            "flight.tlog of `fly --out` or `sim --out`, and not a ground station's log"
        )
    if system is not None and system not in systems:
        raise InputError(f"--system: {path} holds {', '.join(map(str, systems))}, not {system}")
    comparisons: list[Comparison] = []
    for each in systems if system is None else [system]:
        flight = LoggedFlight(log, each)
        if not flight.description.vehicle:
            raise InputError(f"{path} ends, or is damaged, before the vehicle has said what it is")
        own = Options(target=options.target) if comparisons else options
        comparisons.append(_compare(flight, own, tolerance, progress or (lambda *_: None)))
    passed = not any(comparison.first for comparison in comparisons)
    return ReplayResult(
        target=options.target, tolerance=tolerance, passed=passed, aircraft=comparisons
    )


def _compare(
    flight: LoggedFlight, options: Options, tolerance: float, progress: Progress
) -> Comparison:
    settings = (read_params(options.params) if options.params else {}) | options.set
    vehicle = flight.description.vehicle
    is_board = options.target not in ("python", "micropython", *EMULATORS)
    result = Comparison(system=flight.system, vehicle=vehicle)
    batches = flight.batches()
    target = open_target(
        options.target, vehicle=vehicle, controller=options.controller, any_part=True
    )
    with contextlib.closing(_Firmware(target, next(batches))) as firmware:
        lacking = firmware.begin_as(flight, settings, is_board)
        present = firmware.client.description
        translation = Translation(flight, present, firmware.client.vehicle, settings, is_board)
        names = output_names(present, 32)
        _note(result, firmware.reset, firmware.first_outputs, names, tolerance)
        for batch in batches:
            if packets := translation.packets(batch):
                answer = firmware.exchange(packets)
                if batch.is_tick:
                    _note(result, batch, _outputs(answer), names, tolerance)
                    if result.ticks % _PROGRESS_TICKS == 0:
                        progress(result.ticks, flight.tick_count)
    if lacking := lacking | translation.unknown_params:
        result.notes.append(f"This firmware lacks the log's {', '.join(sorted(lacking))}.")
    if (flown := flight.description.controller) and not present.controller:
        result.notes.append(f"The log was flown with --controller {flown.name}.")
    elif flown and present.controller and flown.sha256 != present.controller.sha256:
        result.notes.append(f"The controller is not the {flown.name} that flew the log.")
    if not (check := controller_check(firmware.texts)).passed:
        result.notes.append(f"The controller failed, and the built-in took over: {check.value}")
    if flight.damaged_at_s is not None:
        result.notes.append(
            f"The log is damaged at {flight.damaged_at_s:g} s: the replay ends there."
        )
    return result


def _note(
    result: Comparison,
    batch: Batch,
    outputs: Sequence[float],
    names: list[str],
    tolerance: float,
) -> None:
    if batch.outputs is None:
        return
    tick, result.ticks = result.ticks, result.ticks + 1
    if outputs == batch.outputs:
        return
    pairs = list(zip(batch.outputs, outputs, strict=False))
    sizes = [abs(old - new) for old, new in pairs]
    sizes = [math.inf if math.isnan(size) else size for size in sizes]
    size = max(sizes)
    is_first = size > tolerance and not result.first
    is_largest = size > (result.largest.size if result.largest else 0.0)
    result.differing_ticks += size > tolerance
    if is_first or is_largest:
        channel = sizes.index(size)
        old, new = pairs[channel]
        difference = Difference(
            tick=tick, t_s=batch.t_s, output=names[channel], logged=old, replayed=new, size=size
        )
        result.first = difference if is_first else result.first
        result.largest = difference if is_largest else result.largest


def _outputs(answer: list[bytes]) -> tuple[float, ...]:
    outputs = outputs_in(peek(answer[0]))
    if outputs is None:
        raise TargetError("the firmware answered a tick with no outputs")
    return outputs


class _Firmware:
    """The target, with an operator of our own for the talk before the log's begins."""

    def __init__(self, target: Target, reset: Batch) -> None:
        self.reset = reset
        self.texts: list[Message] = []
        """Its status texts, without their times."""
        self._target = target
        self._link = Lockstep(target, lambda frame: None)
        self._orders: list[Packet] = []
        self.client = Client(self._orders.append, system=wire.SCRIPT_SYSTEM)
        self._keeper = Client(self._orders.append, system=GROUND_SYSTEM)

    def begin_as(
        self, flight: LoggedFlight, settings: dict[str, float], is_board: bool
    ) -> set[str]:
        """Give it what the log's vehicle had stored. Returns the names that it does not know."""
        client, stored = self.client, flight.stored_params()
        self._restart()
        self._insist(client.fetch_description())
        wanted = {param.name: single(param.default) for param in client.description.params}
        for name in settings.keys() - wanted.keys():
            raise InputError(unknown("parameter", name, wanted))
        lacking = stored.keys() - wanted.keys()
        stored = {name: value for name, value in stored.items() if name in wanted}
        if is_board:  # whose own stored values must neither count nor change
            self._insist(client.fetch_params())
            settings = {
                n: v for n, v in (wanted | stored).items() if v != client.params[n]
            } | settings
        elif stored:  # so that they are in force at the reset, as they were
            for name, value in stored.items():
                self._insist(self._keeper.set_param(name, value))
            self._restart()
        self._insist(client.upload_mission(flight.stored_items(mavlink.MAV_MISSION_TYPE_MISSION)))
        fence = flight.stored_items(mavlink.MAV_MISSION_TYPE_FENCE)
        if fence or client.description.max_fence_items:
            self._insist(client.upload_fence(fence_from(fence)))
        for name, value in settings.items():
            self._insist(client.set_param(name, value))
        return lacking

    def exchange(self, packets: Sequence[Packet]) -> list[bytes]:
        self._link.send(packets)
        answer = self._link.receive() or []
        self.texts += [
            Message(t_s=0, text=decode(frame).text)
            for frame in answer
            if frame[7] | frame[8] << 8 == mavlink.MAVLINK_MSG_ID_STATUSTEXT
        ]
        return answer

    def close(self) -> None:
        """A board is left disarmed."""
        with contextlib.closing(self._target), contextlib.suppress(TargetError, InputError):
            if self._link.waiting:
                self._link.receive()
            self._insist(self.client.disarm(force=True))

    def _restart(self) -> None:
        answer = self.exchange(self.reset.packets)
        self.first_outputs = _outputs(answer)
        for client in (self.client, self._keeper):
            client.readdress(peek(answer[0]).system)

    def _insist(self, request: R) -> R:
        waited_s = 0.0
        while not request.done:
            orders = self._orders[:]
            self._orders.clear()
            for frame in self.exchange(orders or [Packet.of(_WAIT, wire.SENSOR_SYSTEM, 1)]):
                self.client.receive(frame)
                self._keeper.receive(frame)
            waited_s += RETRY_S / 15
            request.poll(waited_s)
        if request.error:
            raise InputError(f"{request.what} failed: {request.error}")
        return request
