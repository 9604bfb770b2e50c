"""The targets' names, and the serial port behind the name of a real or emulated board."""

import contextlib
import difflib
import re
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING

from boards.errors import SetupError

if TYPE_CHECKING:
    from boards.targets.serial_target import SerialTarget

EMULATORS = ("pico-emu", "stm32-emu")
UNTIMED = ("stm32-emu",)  # it counts no cycles, so its times mean nothing
TARGETS = ("python", "micropython", *EMULATORS, "auto")

BOARD_PATIENCE_S = 3.0
EMULATOR_PATIENCE_S = 30.0


def connect(name: str, storage: Path | None = None) -> "SerialTarget":
    """The serial port of a real or emulated board, whatever runs on it."""
    from boards.targets.ports import longest_save_s, only_board_port
    from boards.targets.serial_target import SerialTarget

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
    return cleanup.enter_context(emulated(made_folder(storage) or scratch, scratch))


def made_folder(storage: Path | None) -> Path | None:
    if storage is None:
        return None
    try:
        storage.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise SetupError(f"cannot use {storage} as a folder: {error.strerror}") from None
    return storage.resolve()
