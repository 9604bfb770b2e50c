"""What the `hilpilot` fixture gives a test: the Python API, with failures that fail the test."""

import contextlib
import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

import pytest

import hilpilot
from hil.flight.record import download_blackboxes, stream_blackboxes, write_files
from hil.judging.controller import controller_check
from hil.replay.result import ReplayResult
from hil.result import CheckResult, Result
from hilpilot.flight import Flight

_FILES = ("aircraft", "controller", "mission", "params")
_BOUNDS = {"min": "at least", "max": "at most", "equal": "must be"}

P = ParamSpec("P")
R = TypeVar("R")


def _told_briefly(call: Callable[P, R]) -> Callable[P, R]:
    """A mistake in a file or in the set-up points at the test's line, and not into hilpilot."""

    @functools.wraps(call)
    def brief(*arguments: P.args, **options: P.kwargs) -> R:
        __tracebackhide__ = True
        try:
            return call(*arguments, **options)
        except (hilpilot.InputError, hilpilot.SetupError) as error:
            raise error.with_traceback(None) from None

    return brief


class Bench:
    """A file is sought beside the test first. With `check=False`, the test does the judging."""

    def __init__(self, target: str, folder: Path, out: Path | None) -> None:
        self.target = target
        self._folder = folder
        self._out = out
        self._flights = 0
        self._open = contextlib.ExitStack()

    def __getattr__(self, name: str) -> Any:
        """The fixture hides the package of the same name, so it offers the rest of that."""
        return getattr(hilpilot, name)

    @_told_briefly
    def fly(self, scenario: str | Path = "circuit", check: bool = True, **options: Any) -> Result:
        """Fly a scenario to its end. It must pass all its checks."""
        __tracebackhide__ = True
        options = self._flight_options(options)
        result = hilpilot.fly(self._beside(scenario), **options)
        if check and not result.passed:
            lines = [f"{result.scenario} on {result.target}: {result.outcome} {result.detail}"]
            lines += [_told(each) for each in result.checks if not each.passed]
            lines += [f"Report: {Path(options['out'], 'report.html')}"] if options["out"] else []
            pytest.fail("\n".join(lines))
        return result

    @_told_briefly
    def start(self, scenario: str | Path = "circuit", check: bool = True, **options: Any) -> Flight:
        """A flight that is ready for orders. It must not crash, nor its controller fail."""
        options = self._flight_options(options)
        flight = hilpilot.start(self._beside(scenario), **options)
        if options["out"]:
            flight.write_files = write_files
        self._open.enter_context(flight)
        if options["out"]:
            stream_blackboxes(flight)
            self._open.callback(download_blackboxes, flight)
        if check:
            flight.after_step = _Guard(flight)
        return flight

    @_told_briefly
    def replay(self, log: str | Path, check: bool = True, **options: Any) -> ReplayResult:
        """Replay a flight's log. No output may differ."""
        __tracebackhide__ = True
        result = hilpilot.replay(self._beside(log), **self._options(options))
        if check and not result.passed:
            pytest.fail(
                "\n".join(line for each in result.aircraft for line in each.lines(result.target))
            )
        return result

    def close(self) -> None:
        """End any flight that is open."""
        self._open.close()

    def _flight_options(self, options: dict[str, Any]) -> dict[str, Any]:
        self._flights += 1
        out = self._out and (self._out / str(self._flights) if self._flights > 1 else self._out)
        return {"out": out} | self._options(options)

    def _options(self, options: dict[str, Any]) -> dict[str, Any]:
        self.close()  # a board takes one flight at a time
        files = {name: self._beside(options[name]) for name in _FILES if options.get(name)}
        return {"target": self.target} | options | files

    def _beside(self, name: str | Path) -> str | Path:
        return self._folder / name if (self._folder / name).is_file() else name


class _Guard:
    def __init__(self, flight: Flight) -> None:
        self._flight = flight
        self._messages = 0

    def __call__(self) -> None:
        __tracebackhide__ = True
        flight, messages = self._flight, self._flight.events.messages
        if flight.outcome == "crashed":
            pytest.fail(f"crashed at {flight.t_s:g} s: {flight.detail}")
        if len(messages) != self._messages:
            check = controller_check(messages[self._messages :])
            self._messages = len(messages)
            if not check.passed:
                pytest.fail(f"the controller failed at {flight.t_s:g} s: {check.value}")


def _told(check: CheckResult) -> str:
    value = f"{check.value:.4g}" if isinstance(check.value, float) else check.value
    return f"{check.name}: {value}, {_BOUNDS[check.bound]} {check.limit}"
