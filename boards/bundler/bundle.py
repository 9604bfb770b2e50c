"""The files that make a MicroPython board an autopilot."""

import ast
import functools
import importlib
import json
import subprocess
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

import mpy_cross

from boards.bundler import wired
from boards.bundler.build_code import BUILD_MODULE, find_builders, set_apart
from boards.bundler.cache import Program, kept_program
from boards.bundler.controller_file import ControllerFile, Fitting
from boards.bundler.description import describe, files_from, vehicle_class
from boards.bundler.folding import Folded, Sources, board_name
from boards.bundler.function_places import function_places, places_by_line, places_by_name
from boards.bundler.keyword_calls import pass_by_position
from boards.bundler.lean_classes import drop_own_names, name_bases
from boards.bundler.linking import link
from boards.bundler.sentences import READER, move_sentences
from boards.bundler.shared_names import put_commonest_first, share_names
from boards.bundler.true_lines import on_true_lines
from boards.bundler.vehicles import part_module
from boards.catalog import LINK_BAUD, Board
from boards.errors import SetupError
from boards.wiring import Wiring

HOME = "hilpilot"
CODE = f"{HOME}/lib"
SIGNATURE = "# Written by `hilpilot flash`, which replaces any changes.\n"
CONTROLLER_SOURCE = "controller.json"  # among the code, so that a board can be asked what it holds

_COLLECTOR = "boards.onboard.collector"
_CRASH = "boards.onboard.crash"
_START = "boards.onboard.start"
_SERVE = "boards.onboard.serve"
_ENTRIES = "on_board, on_unix"  # what an entry script calls
_CONTROLLER_API = ["firmware.controller.api", "firmware.controller.craft", "firmware.records"]
_CONTROLLER = ["firmware.controller.fitted", "boards.onboard.controller"]
_INERTIAL = "firmware.estimation.inertial"  # a wired board is shorter still of time
_LEAST_SPED_UP = (  # by machine code, which takes 10 KB of heap
    "firmware.autopilot",
    "firmware.blackbox",
    "firmware.io.simulator",
    "firmware.link.link",
    "firmware.loop",
    "firmware.supervisor",
    "firmware.link.framing",
    "firmware.link.telemetry",
    "boards.onboard.line",
)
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
    """`code` has the .mpy and data files by name, and `modules` the order of loading."""

    vehicle: str
    code: dict[str, bytes]
    modules: tuple[str, ...]
    description: bytes
    parts: tuple[str, ...] = ()
    wiring: Wiring | None = None

    @property
    def title(self) -> str:
        drivers = [f"wiring {self.wiring.name}"] if self.wiring else []
        return " + ".join((self.vehicle, *self.parts, *drivers))

    @property
    def code_bytes(self) -> int:
        """Of what is loaded in flight. The data files stay in flash."""
        loaded = self.code.keys() - {f"{BUILD_MODULE}.mpy"}
        return sum(len(self.code[name]) for name in loaded if name.endswith(".mpy"))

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
    wiring: Wiring | None = None,
) -> Bundle:
    chosen = tuple(sorted(set(parts)))
    description = describe(vehicle, controller, bool(wiring))  # it has the controller's hash

    def make() -> Program:
        modules = folded_modules(vehicle, arch, chosen, wiring)
        if controller:
            return _with_controller(vehicle, arch, modules, controller, wiring)
        return compile_program(modules, arch, wired.callers(wiring), bool(wiring))

    program = kept_program((description, arch, chosen, wiring and wiring.to_json()), make)
    bundle = Bundle(vehicle, *program, description, chosen)
    if not wiring:
        return bundle
    own = {
        f"{name}.mpy": compile_module(*file, arch)
        for name, file in wired.own_modules(wiring).items()
    }
    own |= wired.with_description(bundle.code, description)
    return replace(
        bundle, code=bundle.code | own | {wired.SOURCE: wiring.to_json().encode()}, wiring=wiring
    )


def part_file(vehicle: str, part: str) -> str:
    """A board holds the part if its code has this file."""
    return f"{board_name(part_module(vehicle, part))}.mpy"


def _with_controller(
    vehicle: str,
    arch: str | None,
    built_in: dict[str, Folded],
    controller: ControllerFile,
    wiring: Wiring | None,
) -> Program:
    """The user's file is compiled as it is, so the bundler's rules do not bind it."""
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
    modules |= dict([serve])
    callers = [controller.text, *(sources.fold(module).text for module in _CONTROLLER_API)]
    code, order = compile_program(modules, arch, callers + wired.callers(wiring), bool(wiring))
    user = sources.fold(_CONTROLLER[1]).constants["USER_MODULE"]
    code[f"{user}.mpy"] = compile_module(controller.name, controller.text, arch)
    code[CONTROLLER_SOURCE] = json.dumps([vehicle, controller.name, controller.text]).encode()
    return code, order


@functools.cache
def folded_modules(
    vehicle: str, arch: str | None, parts: tuple[str, ...], wiring: Wiring | None = None
) -> dict[str, Folded]:
    """By their names on a board, in the order in which they load."""
    vehicle_class(vehicle)  # first, since that makes all the declarations
    sources = Sources(machine_code=arch is not None, wide_words=arch == "x64")
    last = [f"firmware.vehicles.{vehicle}.vehicle", wired.SERVE if wiring else _SERVE]
    first = [_COLLECTOR, _START, READER]
    if wiring:
        wired.write_parts(sources, wiring)
        wired.drop_viper_parser(sources)
        first.append(wired.FIRST)
    if getattr(importlib.import_module(f"firmware.vehicles.{vehicle}"), "IS_SHORT_OF_HEAP", 0):
        sources.keep_as_bytecode(_LEAST_SPED_UP if wiring else (*_LEAST_SPED_UP, _INERTIAL))
    # Loading leaves a gap in the heap for each function, which a later module's floats can fill.
    roots = [*first, *reversed(last), *(part_module(vehicle, part) for part in parts)]
    modules = [module for module in load_order(sources, roots) if module not in last] + last
    return {board_name(module): sources.fold(module) for module in modules}


def compile_program(
    modules: dict[str, Folded],
    arch: str | None,
    callers: Iterable[str] = (),
    is_wired: bool = False,
) -> Program:
    """The files for these modules, and the order in which those load.

    `callers` is more Python code, left as it is, whose names must be kept. A wired board has less
    heap to spare, so it gets no line numbers, and its code for HIL is left to be loaded later.
    """
    imported_by_name = [board_name(_COLLECTOR), board_name(_START), *list(modules)[-2:]]
    imported_by_name.append(board_name(wired.FIRST))
    last_at_start = list(modules)[-1]
    if is_wired:
        sources = Sources(machine_code=arch is not None)
        sources.keep_as_bytecode(_LEAST_SPED_UP)
        later = {board_name(m): sources.fold(m) for m in load_order(sources, [wired.LATER])}
        modules = modules | {name: later[name] for name in later if name not in modules}
    trees = {name: ast.parse(module.text) for name, module in modules.items()}
    paths = {name: module.path for name, module in modules.items()}
    others = [ast.parse(text) for text in (_ENTRIES, *callers)]
    imported_by_name += [name for name in modules if paths[name].endswith("/part.py")]

    # The start-up code keeps its own, so that it can report a missing file.
    sentences = move_sentences(trees[n] for n in modules if paths[n].startswith("firmware/"))
    linked, places = link(trees, paths, imported_by_name)
    pass_by_position(linked.values())
    name_bases(linked.values())
    order = tuple(linked)[: list(linked).index(last_at_start) + 1]
    functions = function_places(linked, places)
    builders = find_builders(linked, [f for f in functions if f.module in order], others)
    share_names(linked, others)
    build_code, moved = set_apart(builders)
    for tree in linked.values():
        put_commonest_first(tree)
        drop_own_names(tree)
    linked[BUILD_MODULE] = build_code
    try:
        code = {
            f"{name}.mpy": compile_module(name, on_true_lines(tree), arch, has_lines=not is_wired)
            for name, tree in linked.items()
        }
    except SetupError:
        for module in modules.values():  # alone, the faulty one is named with its own line
            compile_module(module.path, module.text, arch)
        raise
    code[modules[board_name(READER)].constants["FILE"]] = sentences
    places += places_by_line(moved)
    if is_wired:
        places = places_by_name(list({f.node: f for f in functions + moved}.values()))
    code[modules[board_name(_CRASH)].constants["PLACES"]] = places.encode()
    return code, order


def load_order(sources: Sources, roots: Iterable[str]) -> list[str]:
    """The roots and all that they import, each as soon as can be after its own imports."""
    order: dict[str, None] = {}

    def add(module: str) -> None:
        if module not in order:
            for imported in sources.fold(module).imports:
                add(imported)
            order[module] = None

    for root in roots:
        add(root)
    return list(order)


def compile_module(path: str, source: str, arch: str | None, has_lines: bool = True) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        text, compiled = Path(folder, "module.py"), Path(folder, "module.mpy")
        text.write_text(source, encoding="utf-8")
        options = ["-s", path, "-o", compiled, *([f"-march={arch}"] if arch else [])]
        options += [] if has_lines else ["-O3"]
        process = mpy_cross.run(*options, text, stderr=subprocess.PIPE, text=True)
        _, complaint = process.communicate()
        if process.returncode:
            complaint = complaint.replace(str(text), path).strip()
            raise SetupError(f"MicroPython cannot compile {path}:\n{complaint}")
        return compiled.read_bytes()
