"""Running the firmware on any target, by name."""

import contextlib
import tempfile
from collections.abc import Sequence
from pathlib import Path

from boards.bundler.controller_file import ControllerFile
from boards.bundler.vehicles import check_vehicle, part_names
from boards.errors import SetupError
from boards.targets.connect import EMULATORS, connect, made_folder
from boards.targets.target import Target
from boards.targets.wired import Pins, WiredBoard
from boards.wiring import WIRED_VEHICLE, Wiring

_WIRED_TARGETS = ("python", "micropython", "pico-emu")


def open_target(
    name: str,
    *,
    vehicle: str = "plane",
    storage: Path | None = None,
    controller: Path | None = None,
    parts: Sequence[str] = (),
    any_part: bool = False,
) -> Target:
    """Firmware that is running and ready for a flight.

    `name` is a target's, a port's name or a pyserial URL. A software or emulated target keeps
    what it stores in the folder `storage`, or else in a fresh temporary one. A board is
    flashed with the user's `controller` file, and with none it keeps any that it holds. It
    keeps its wiring too.

    A board is flashed with the `parts` that the flight needs. With `any_part`, for a flight whose
    orders are not known beforehand, it gets all others that fit too. Software has them all.
    """
    check_vehicle(vehicle)
    file = read_controller(controller, vehicle)
    # Imported here, so that a flight loads only what its own target needs.
    if name == "python":
        from boards.targets.python_target import PythonTarget

        return PythonTarget(vehicle, made_folder(storage), file)
    if name == "micropython":
        from boards.targets.unix_port import open_unix_port

        return open_unix_port(vehicle, made_folder(storage), file)

    from boards.flashing.flash import flash
    from boards.targets.console import wake

    with contextlib.ExitStack() as on_failure:
        target = connect(name, storage)
        on_failure.callback(target.close)
        if name not in EMULATORS:
            wake(target, vehicle)
        parts = [part for part in part_names(vehicle) if part in parts]
        spare = part_names(vehicle) if any_part else ()
        if name in EMULATORS or file or parts or spare:
            flash(target, vehicle, None, file, True, parts, spare, keep_wiring=True)
        on_failure.pop_all()
    return target


def check_wired_target(name: str, wiring: Wiring) -> None:
    if name not in _WIRED_TARGETS:
        raise SetupError(
            f"--wiring joins models of the chips to the pins of {', '.join(_WIRED_TARGETS)}, and "
            f"cannot reach those of {name}. A board takes its wiring by `hilpilot flash --wiring`."
        )
    if name == "pico-emu" and wiring.board != "pico":
        raise SetupError(f"the wiring {wiring.name} is for the {wiring.board}, not for a Pico.")


def open_wired(
    name: str,
    wiring: Wiring,
    pins: Pins,
    cleanup: contextlib.ExitStack,
    storage: Path | None = None,
    controller: Path | None = None,
    parts: Sequence[str] = (),
) -> WiredBoard:
    """A board that is about to be switched on, with `pins` wired to it, until `cleanup` closes."""
    from boards.targets.stand_ins import PythonBoard, piped_board, unix_board

    check_wired_target(name, wiring)
    file = read_controller(controller, WIRED_VEHICLE)
    scratch = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="hilpilot-")))
    storage = made_folder(storage) or scratch
    if name == "python":
        return PythonBoard(wiring, pins, storage, file)
    if name == "micropython":
        return unix_board(wiring, pins, storage, file, scratch, cleanup)

    from boards.emulators.pico import pico_command, rp2040js_folder
    from boards.flashing.flash import flash

    with contextlib.closing(connect(name, storage)) as target:
        flash(target, WIRED_VEHICLE, None, file, keep_controller=True, parts=parts, wiring=wiring)
    command = [*pico_command(storage, scratch), "--pins"]
    return piped_board(command, rp2040js_folder(), name, pins, cleanup)


def read_controller(path: Path | None, vehicle: str) -> ControllerFile | None:
    """Checked at once, so that a mistake in it costs no wait for a board."""
    if path is None:
        return None
    from boards.bundler.description import declared

    file = ControllerFile.read(path)
    declared(vehicle, file)
    return file
