"""The files that make a MicroPython board an autopilot."""

import functools
import graphlib
import json
import subprocess
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import mpy_cross

from boards.bundler.argument_names import number_arguments
from boards.bundler.controller_file import ControllerFile, Fitting
from boards.bundler.description import describe, files_from, vehicle_class
from boards.bundler.folding import Folded, Sources, board_name
from boards.bundler.private_names import share_private_names
from boards.bundler.vehicles import part_module
from boards.catalog import LINK_BAUD, Board
from boards.errors import SetupError

HOME = "hilpilot"
CODE = f"{HOME}/lib"
SIGNATURE = "# Written by `hilpilot flash`, which replaces any changes.\n"
CONTROLLER_SOURCE = "controller.json"  # among the code, so that a board can be asked what it holds

_START = "boards.onboard.start"
_SERVE = "boards.onboard.serve"
_ENTRIES = "on_board, on_unix"  # what an entry script calls
_CONTROLLER = ["firmware.controller.fitted", "boards.onboard.controller"]
# Stands in the place of the vehicle's module.
_FITTED = """
from {vehicle} import Vehicle as BuiltIn
from {fitted} import Fitted
from {runner} import line_of, run
Vehicle = Fitted(BuiltIn, {layout!r}, run, lambda error: line_of(error, {file!r}))
"""
# By the code in sys.implementation._mpy. The oldest Cortex-M's instructions run on them all.
_ARCHITECTURES = {1: "x86", 2: "x64", **dict.fromkeys(range(4, 9), "armv6m"), 11: "rv32imc"}


@dataclass(frozen=True)
class Bundle:
    """`code` has the .mpy files by name, and `modules` the order in which they load."""

    vehicle: str
    code: dict[str, bytes]
    modules: tuple[str, ...]
    description: bytes
    parts: tuple[str, ...] = ()

    @property
    def title(self) -> str:
        return " + ".join((self.vehicle, *self.parts))

    @property
    def folder(self) -> str:
        """Where on a board the vehicle keeps its description, parameters and mission."""
        return f"{HOME}/{self.vehicle}"

    def files_for(self, board: Board | None) -> dict[str, bytes]:
        """Every file by its path on the board. `None` is a board without a data file."""
        files = {f"{CODE}/{name}": data for name, data in self.code.items()}
        files |= {f"{self.folder}/{n}": data for n, data in files_from(self.description).items()}
        wiring: tuple[object, ...] = (None, False, None, LINK_BAUD, None)
        if board:
            wiring = (board.led, board.led_lit_when_low, board.uart, board.baud, board.clock_mhz)
        if board and board.port == "stm32":
            # Without the USB drive, so that the host does not write to a file system in use.
            files["boot.py"] = f"{SIGNATURE}import pyb\npyb.usb_mode('VCP')\n".encode()
        files["main.py"] = self.entry_script(CODE, "on_board", self.folder, *wiring).encode()
        return files

    def entry_script(self, code_folder: str, entry: str, *arguments: object) -> str:
        call = ", ".join(map(repr, (self.modules, *arguments)))
        return (
            f"{SIGNATURE}import sys\nsys.path.insert(0, {code_folder!r})\n"
            f"from {board_name(_START)} import {entry}\n{entry}({call})\n"
        )


def architecture(mpy_flags: int) -> str | None:
    """The machine code that an interpreter with this `sys.implementation._mpy` takes, if any."""
    return _ARCHITECTURES.get(mpy_flags >> 10 & 0x3F)


def build_bundle(
    vehicle: str,
    arch: str | None,
    controller: ControllerFile | None = None,
    parts: Iterable[str] = (),
) -> Bundle:
    chosen = tuple(sorted(set(parts)))
    if controller:
        return _with_controller(vehicle, arch, chosen, controller)
    return _built_in(vehicle, arch, chosen)


def part_file(vehicle: str, part: str) -> str:
    """A board holds the part if its code has this file."""
    return f"{board_name(part_module(vehicle, part))}.mpy"


@functools.cache
def _built_in(vehicle: str, arch: str | None, parts: tuple[str, ...]) -> Bundle:
    description = describe(vehicle)  # first, since that makes all the declarations
    modules = _folded(vehicle, arch, parts)
    code = _compiled(_with_fewer_names(modules, [_ENTRIES]), arch)
    return Bundle(vehicle, code, (*modules,), description, parts)


def _with_controller(
    vehicle: str, arch: str | None, parts: tuple[str, ...], controller: ControllerFile
) -> Bundle:
    """The user's file is compiled as it is, so the bundler's rules do not bind it."""
    description = describe(vehicle, controller)
    built_in = _folded(vehicle, arch, parts)
    *loaded, serve = built_in.items()
    sources = Sources(machine_code=arch is not None)
    added = {board_name(m): sources.fold(m) for m in load_order(sources, _CONTROLLER)}
    added = {name: folded for name, folded in added.items() if name not in built_in}
    fitted, runner = map(board_name, _CONTROLLER)
    layout = Fitting(controller, vehicle_class(vehicle).declarations).layout
    glue = _FITTED.format(
        vehicle=loaded[-1][0], fitted=fitted, runner=runner, layout=layout, file=controller.name
    )
    modules = dict(loaded) | added | {"hp_fitted": Folded("hp_fitted.py", glue, (), {}, set())}
    modules = _with_fewer_names(modules | dict([serve]), [_ENTRIES, controller.text])
    user = sources.fold(_CONTROLLER[1]).constants["USER_MODULE"]
    code = _compiled(
        modules | {user: Folded(controller.name, controller.text, (), {}, set())}, arch
    )
    code[CONTROLLER_SOURCE] = json.dumps([vehicle, controller.name, controller.text]).encode()
    return Bundle(vehicle, code, (*modules,), description, parts)


@functools.cache
def _folded(vehicle: str, arch: str | None, parts: tuple[str, ...]) -> dict[str, Folded]:
    """By their names on a board, in the order in which they load."""
    sources = Sources(machine_code=arch is not None, wide_words=arch == "x64")
    last = [f"firmware.vehicles.{vehicle}.vehicle", _SERVE]
    roots = [_START, *last, *(part_module(vehicle, part) for part in parts)]
    modules = [m for m in load_order(sources, roots) if m not in last] + last
    return {board_name(module): sources.fold(module) for module in modules}


def _with_fewer_names(modules: dict[str, Folded], callers: list[str]) -> dict[str, Folded]:
    return share_private_names(number_arguments(modules, callers), callers)


def _compiled(modules: dict[str, Folded], arch: str | None) -> dict[str, bytes]:
    return {f"{name}.mpy": compile_module(source, arch) for name, source in modules.items()}


def load_order(sources: Sources, roots: list[str]) -> list[str]:
    """The roots and all that they import, each after its own imports."""
    graph: dict[str, tuple[str, ...]] = {}
    pending = list(roots)
    while pending:
        if (module := pending.pop()) not in graph:
            graph[module] = sources.fold(module).imports
            pending += graph[module]
    return list(graphlib.TopologicalSorter(graph).static_order())


def compile_module(source: Folded, arch: str | None) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        text, compiled = Path(folder, "module.py"), Path(folder, "module.mpy")
        text.write_text(source.text, encoding="utf-8")
        options = ["-s", source.path, "-o", compiled, *([f"-march={arch}"] if arch else [])]
        process = mpy_cross.run(*options, text, stderr=subprocess.PIPE, text=True)
        _, complaint = process.communicate()
        if process.returncode:
            complaint = complaint.replace(str(text), source.path).strip()
            raise SetupError(f"MicroPython cannot compile {source.path}:\n{complaint}")
        return compiled.read_bytes()
