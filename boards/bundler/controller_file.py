"""A user's controller file: reading it, running it under CPython, and checking what it declares."""

import ast
import builtins
import contextlib
import difflib
import functools
import hashlib
import importlib.util
import inspect
import re
import sys
import traceback
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Any, Self

from boards.bundler.watchdog import Stalled, Watchdog
from boards.errors import SetupError
from firmware.controller.api import Controller
from firmware.controller.loop import finite
from firmware.declarations import Declarations

LARGEST_FILE = 100_000  # bytes
FIRST_MODE = 100

_MOST = {"param": 50, "mode": 20}
_MOST_READOUTS = 58  # with the vehicle's own: what one DEBUG_FLOAT_ARRAY carries
_NAMES = {
    "param": (r"[A-Z][A-Z0-9_]{0,15}", "up to 16 capitals, digits and underscores"),
    "readout": (r"[A-Z][A-Z0-9_]{0,15}", "up to 16 capitals, digits and underscores"),
    "mode": (r"[a-z][a-z0-9_-]{0,19}", "up to 20 small letters, digits, hyphens and underscores"),
}
_MICROPYTHON = SimpleNamespace(const=lambda x: x, native=lambda x: x, viper=lambda x: x)


@dataclass(frozen=True)
class ControllerFile:
    path: Path
    text: str

    @classmethod
    def read(cls, path: str | Path) -> Self:
        try:
            with open(path, "rb") as file:
                data = file.read(LARGEST_FILE + 1)
        except OSError as error:
            raise SetupError(f"cannot read {path}: {error.strerror}") from None
        if len(data) > LARGEST_FILE:
            raise SetupError(f"{path} is over the limit of {LARGEST_FILE // 1000} KB")
        try:
            text = importlib.util.decode_source(data)
        except (SyntaxError, UnicodeError, LookupError):
            text = "\0"
        if "\0" in text:
            raise SetupError(f"{path} is not UTF-8 text; save it as UTF-8")
        return cls(Path(path), text)

    @property
    def name(self) -> str:
        """In ASCII, as a status text carries it."""
        return re.sub(r'[^ -~]|"', "?", self.path.name)

    @property
    def sha256(self) -> str:
        return hashlib.sha256(self.text.encode()).hexdigest()

    def run(self, controller_class: Any = Controller) -> ModuleType:
        """A fresh module, with what MicroPython would let the file import."""
        own = {
            "hilpilot": SimpleNamespace(Controller=controller_class),
            "micropython": _MICROPYTHON,
        }
        module = ModuleType("controller")
        module.__dict__["__builtins__"] = vars(builtins) | {
            "__import__": lambda name, *rest: own.get(name) or __import__(name, *rest),
            "print": functools.partial(print, file=sys.stderr),
        }
        exec(compile(self.text, str(self.path), "exec", dont_inherit=True), module.__dict__)
        return module

    def line_of(self, error: BaseException) -> int:
        """The innermost line of this file in the error's traceback, or 0."""
        if isinstance(error, SyntaxError) and error.filename == str(self.path):
            return error.lineno or 0
        steps = traceback.walk_tb(error.__traceback__)
        lines = [line for frame, line in steps if frame.f_code.co_filename == str(self.path)]
        return lines[-1] if lines else 0

    def endless_loop(self, stall: Stalled) -> str:
        return f"{self.path}, line {self.line_of(stall)}: the controller does not return"


class Fitting:
    """A file, checked against a vehicle's declarations. Raises `SetupError`, naming its line."""

    def __init__(self, file: ControllerFile, vehicle: Declarations) -> None:
        self.declarations = Declarations(vehicle)
        """The vehicle's, and then the file's."""
        self._file = file
        self._vehicle = vehicle
        self._modes: dict[str, tuple[int, int]] = {}
        self._lines: dict[str, int] = {}
        self.declarations.param(
            "CTL_ENABLE", 1, 0, 1, "", f"1 flies with {file.name}, and 0 with the built-in alone."
        )
        self._run_and_check()

    @property
    def layout(self) -> dict[str, Any]:
        """What `firmware.controller.fitted` needs to know, in literals."""
        outputs = enumerate(self._entries("outputs").items())
        return {
            "file": self._file.name,
            "params": self.declarations.param_table[len(self._vehicle.param_table) :],
            "readouts": self.declarations.readout_count - self._vehicle.readout_count,
            "modes": self._modes,
            "outputs": {name: (n, float(o["min"]), float(o["max"])) for n, (name, o) in outputs},
            "lines": self._lines,
        }

    def _run_and_check(self) -> None:
        file, check = self._file, self._check

        class Checked(Controller):
            def _declare(self, kind: str, name: str, subject: Any, *details: Any) -> Any:
                check(kind, name, subject, *details)
                return subject

        try:
            with contextlib.closing(Watchdog()) as watchdog:
                module = watchdog.call(file.run, Checked)
        except Stalled as stall:
            raise SetupError(file.endless_loop(stall)) from None
        except (Exception, SystemExit) as error:
            line = f", line {n}" if (n := file.line_of(error)) else ""
            text = error.msg if isinstance(error, SyntaxError) else error
            reason = text if isinstance(error, SetupError) else f"{type(error).__name__}: {text}"
            raise SetupError(f"{file.path}{line}: {reason}") from None
        if len({id(v) for v in vars(module).values() if isinstance(v, Controller)}) != 1:
            raise SetupError(
                f"{file.path} must make one controller: `from hilpilot import Controller`, "
                "then `controller = Controller()`"
            )
        if not self._lines:
            raise SetupError(
                f"{file.path} flies nothing: put @controller.loop(...), @controller.mode(...) or "
                "@controller.vehicle before a function"
            )

    def _check(self, kind: str, name: Any, subject: Any, *details: Any) -> None:
        if kind in _NAMES:
            self._check_new_name(kind, name)
        if kind == "param":
            default, low, high = (finite(n, f"a number of {name}") for n in details[:3])
            if not low <= default <= high:
                raise SetupError(f"{name}: the default {default:g} is outside {low:g} to {high:g}")
            self.declarations.param(name, default, low, high, str(details[3]), str(details[4]))
        elif kind == "readout":
            if self.declarations.readout(name, *map(str, details)) >= _MOST_READOUTS:
                room = _MOST_READOUTS - self._vehicle.readout_count
                raise SetupError(f"this vehicle has room for {room} more readouts")
        else:
            if kind == "loop":
                _insist_on("loop", name, self._entries("loops"))
            elif kind == "mode":
                bases = self._entries("modes")
                _insist_on("mode", details[0], bases)
                help = inspect.getdoc(subject) or f"From {self._file.name}."
                number = self.declarations.mode(FIRST_MODE + len(self._modes), name, help)
                self._modes[name] = (number, bases[details[0]]["number"])
            self._note_function(name, subject, "loop" if kind == "loop" else "craft")

    def _check_new_name(self, kind: str, name: Any) -> None:
        pattern, rule = _NAMES[kind]
        if not (isinstance(name, str) and re.fullmatch(pattern, name)):
            raise SetupError(f"a {kind}'s name has {rule}, unlike {name!r}")
        taken = [e["name"] for e in self.declarations.entries if e["kind"] == f"{kind}s"]
        if name in taken:
            raise SetupError(f"there is a {kind} {name} already")
        own = set(taken) - set(self._entries(f"{kind}s")) - {"CTL_ENABLE"}
        if len(own) >= _MOST.get(kind, _MOST_READOUTS):
            raise SetupError(f"a controller may have {len(own)} {kind}s")

    def _note_function(self, name: str, function: Any, first: str) -> None:
        """Its line is for a bad result: that of its `return` if it has just one, else its `def`."""
        if name in self._lines:
            raise SetupError(f"{name or 'the vehicle'} has a function already")
        try:
            inspect.signature(function).bind(first, "state", "dt")
        except TypeError:
            raise SetupError(f"the function must take ({first}, state, dt)") from None
        start = getattr(getattr(function, "__code__", None), "co_firstlineno", 1)
        self._lines[name] = start
        for node in ast.walk(ast.parse(self._file.text)):
            if isinstance(node, ast.FunctionDef) and start == min(
                [node.lineno, *(decorator.lineno for decorator in node.decorator_list)]
            ):
                returns = [n.lineno for n in ast.walk(node) if isinstance(n, ast.Return)]
                self._lines[name] = returns[0] if len(returns) == 1 else node.lineno

    def _entries(self, kind: str) -> dict[str, dict[str, Any]]:
        return {entry["name"]: entry for entry in self._vehicle.entries if entry["kind"] == kind}


def _insist_on(kind: str, name: Any, names: Iterable[str]) -> None:
    names = list(names)
    if name not in names:
        nearest = [
            n
            for text in (str(name).upper(), str(name).lower())
            for n in difflib.get_close_matches(text, names, 1)
        ]
        hint = f"Did you mean {nearest[0]!r}? " if nearest else ""
        raise SetupError(f"this vehicle has no {kind} {name!r}. {hint}It has: {', '.join(names)}.")
