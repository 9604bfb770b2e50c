"""Running the firmware on any target, by name."""

import contextlib
import difflib
import re
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from boards.controller import ControllerFile
from boards.target import SetupError, Target
from boards.vehicles import check_vehicle, part_names

if TYPE_CHECKING:
    from boards.serial_target import SerialTarget

EMULATORS = ("pico-emu", "stm32-emu")
UNTIMED = ("stm32-emu",)  # it counts no cycles, so its times mean nothing
TARGETS = ("python", "micropython", *EMULATORS, "auto")

BOARD_PATIENCE_S = 3.0
EMULATOR_PATIENCE_S = 30.0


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

    `name` is one of `TARGETS`, a port's name or a pyserial URL. A software or emulated target keeps
    what it stores in the folder `storage`, or else in a fresh temporary one. A board is
    flashed with the user's `controller` file, and with none it keeps any that it holds.

    A board is flashed with the `parts` that the flight needs. With `any_part`, for a flight whose
    orders are not known beforehand, it gets all others that fit too. Software has them all.
    """
    check_vehicle(vehicle)
    file = read_controller(controller, vehicle)
    # Imported here, so that a flight loads only what its own target needs.
    if name == "python":
        from boards.python_target import PythonTarget

        return PythonTarget(vehicle, _made(storage), file)
    if name == "micropython":
        from boards.unix_port import open_unix_port

        return open_unix_port(vehicle, _made(storage), file)

    from boards.console import wake
    from boards.flash import flash

    with contextlib.ExitStack() as on_failure:
        target = connect(name, storage)
        on_failure.callback(target.close)
        if name not in EMULATORS:
            wake(target, vehicle)
        parts = [part for part in part_names(vehicle) if part in parts]
        spare = part_names(vehicle) if any_part else ()
        if name in EMULATORS or file or parts or spare:
            flash(target, vehicle, None, file, keep_controller=True, parts=parts, spare_parts=spare)
        on_failure.pop_all()
    return target


def read_controller(path: Path | None, vehicle: str) -> ControllerFile | None:
    """Checked at once, so that a mistake in it costs no wait for a board."""
    if path is None:
        return None
    from boards.description import declared

    file = ControllerFile.read(path)
    declared(vehicle, file)
    return file


def connect(name: str, storage: Path | None = None) -> "SerialTarget":
    """The serial port of a real or emulated board, whatever runs on it."""
    from boards.ports import longest_save_s, only_board_port
    from boards.serial_target import SerialTarget

    check_board_name(name)
    if name in EMULATORS:
        with contextlib.ExitStack() as cleanup:
            port = start_emulator(name, storage, cleanup)
            target = SerialTarget(port, EMULATOR_PATIENCE_S, name)
            target.cleanup.push(cleanup.pop_all())
        return target
    port = only_board_port() if name == "auto" else name
    return SerialTarget(port, BOARD_PATIENCE_S, save_s=longest_save_s(port))


def check_board_name(name: str) -> None:
    if name in (*EMULATORS, "auto") or re.search(r"[/\\]|^COM\d+$", name, re.IGNORECASE):
        return
    if name in TARGETS:
        raise SetupError(f"the {name} target is not a board: it needs no flashing or checking.")
    nearest = difflib.get_close_matches(name.lower(), TARGETS, n=1, cutoff=0.5)
    hint = f"Did you mean {nearest[0]!r}? " if nearest else ""
    raise SetupError(
        f"unknown target {name!r}. {hint}The targets are {', '.join(TARGETS)}, a serial port "
        "such as /dev/ttyACM0 or COM3, or a pyserial URL."
    )


def start_emulator(name: str, storage: Path | None, cleanup: contextlib.ExitStack) -> str:
    """Start a board that runs until `cleanup` closes, and return its port."""
    from boards.emulators.pico import emulated_pico
    from boards.emulators.stm32 import emulated_stm32

    emulated = emulated_pico if name == "pico-emu" else emulated_stm32
    scratch = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="hilpilot-")))
    return cleanup.enter_context(emulated(_made(storage) or scratch, scratch))


def _made(storage: Path | None) -> Path | None:
    if storage is None:
        return None
    try:
        storage.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise SetupError(f"cannot use {storage} as a folder: {error.strerror}") from None
    return storage.resolve()
