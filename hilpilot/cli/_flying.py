"""What `fly` and `sim` both do: run the flight with its progress display, and show the result."""

import contextlib
import os
import signal
import sys
import threading
from typing import Any

import click
from rich.console import Console
from rich.table import Table
from rich.text import Text

from groundstation.client.files.text import printable
from hil.flight.flight import STOPPED, Flight
from hil.flight.plan import Plan
from hil.flight.record import fly_and_record
from hil.result import Result
from hil.scenario.options import Options
from hilpilot.cli import _window

_BOUNDS = {"min": "at least", "max": "at most", "equal": "must be"}


def run(
    scenario: str,
    scripted: bool,
    gui: bool,
    as_json: bool,
    until_input_ends: bool = False,
    **flags: Any,
) -> Result:
    with contextlib.ExitStack() as stack:
        if gui:
            _window.prepare(flags, stack)
        if flags["speed"] is None:
            flags["speed"] = 1.0 if flags["gcs"] else 0.0
        options = Options.of(scripted=scripted, **flags)
        flight, window = Flight(Plan(scenario, options)), None
        signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the log is kept
        if gui and options.gcs:
            origin = _window.origin_of(scenario, flags)
            window = stack.enter_context(_window.open_window(*options.gcs, origin))
        elif until_input_ends:
            threading.Thread(target=_stop_with_input, args=(flight,), daemon=True).start()
        elif options.gcs and not scripted:
            click.echo("Sending MAVLink to UDP {}:{}. Ctrl-C stops.".format(*options.gcs), err=True)
        progress = stack.enter_context(contextlib.closing(_Progress(flight, quiet=as_json)))

        def on_second(flight: Flight) -> None:
            progress.update()
            if window and window.poll() is not None:
                flight.abandon("interrupted", "the window was closed")

        result = fly_and_record(flight, on_second)
        progress.close()
        if as_json:
            click.echo(result.model_dump_json())
        else:
            _show(result, flight)
        if (
            window
            and window.poll() is None
            and (result.outcome != "interrupted" or result.detail == STOPPED)
        ):
            click.echo("Close the window to finish.", err=True)
            with contextlib.suppress(KeyboardInterrupt):
                window.wait()
    return result


def _stop_with_input(flight: Flight) -> None:
    while os.read(sys.stdin.fileno(), 4096):
        pass
    flight.stop()


class _Progress:
    """A live line on a terminal, under one line for each phase and message."""

    def __init__(self, flight: Flight, quiet: bool) -> None:
        self._flight = flight
        self._console = Console(stderr=True, quiet=quiet, highlight=False, soft_wrap=True)
        self._status = self._console.status("Starting")
        self._notices = 0
        self._shown = [(0, 0)] * len(flight.fleet)  # each aircraft's phases and messages
        self._status.start()

    def close(self) -> None:
        self._status.stop()

    def update(self) -> None:
        flight = self._flight
        for notice in flight.preflight.notices[self._notices :]:
            self._console.print(Text(printable(notice), "yellow"))
        self._notices = len(flight.preflight.notices)
        events = []
        for index, member in enumerate(flight.fleet):
            who = f"{member.plan.name}: " if len(flight.fleet) > 1 else ""
            (phases, messages), seen = self._shown[index], member.events
            events += [(phase.t_s, who + phase.name, "cyan") for phase in seen.phases[phases:]]
            events += [(said.t_s, who + said.text, "") for said in seen.messages[messages:]]
            self._shown[index] = (len(seen.phases), len(seen.messages))
        for t_s, text, style in sorted(events, key=lambda event: event[0]):
            self._console.print(Text(f"{t_s:7.1f} s  {printable(text)}", style))
        state = f"{flight.read('height_m'):.0f} m, {flight.read('ground_speed_kt'):.0f} kt"
        self._status.update(Text(f"{flight.t_s:5.0f} s  {flight.vehicle.phase}  {state}"))


def _show(result: Result, flight: Flight) -> None:
    console = Console(highlight=False)
    if flight.plan.options.scripted:
        table = Table("Check", "Value", "Limit", "", box=None, pad_edge=False)
        for check in result.checks:
            verdict = Text("pass", "green") if check.passed else Text("FAIL", "bold red")
            limit = f"{_BOUNDS[check.bound]} {_plain(check.limit)}"
            table.add_row(Text(printable(check.name)), _plain(check.value), limit, verdict)
        console.print(table)
    ending = f"{result.outcome} ({result.detail})" if result.detail else result.outcome
    times = f"{result.sim_s:.0f} s of flight in {result.wall_s:.1f} s"
    lines = [f"{result.scenario}, {result.aircraft} on {result.target}: {ending}, {times}."]
    load = result.firmware
    if load.tick_mean_ms is not None:
        lines.append(f"Tick: {load.tick_mean_ms:.2f} ms mean, {load.tick_worst_ms:.2f} ms worst.")
    if load.heap_free_min is not None:
        lines.append(f"Least free heap: {load.heap_free_min / 1000:.0f} KB.")
    if result.link.round_trip_ms:
        lines.append(f"Late ticks: {result.link.late_ticks}.")
    if flight.plan.options.out is not None:
        lines.append(f"Report: {flight.log_path.with_name('report.html')}")
    for line in lines:
        console.print(Text(printable(line)), soft_wrap=True)


def _plain(value: float | str | None) -> str:
    if isinstance(value, float):
        return f"{round(value, 2):g}"
    return value or "none"
