"""Installing a MicroPython image through an RP2 chip's boot drive."""

import contextlib
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from boards.errors import SetupError
from boards.flashing.repl import Repl
from boards.image import (
    advice_for_programmer,
    boot_drives,
    copy_to_boot_drive,
    read_image,
    uf2_chip,
)
from boards.targets.connect import EMULATORS, connect
from boards.targets.ports import plugged_boards

APPEAR_S = 30.0

_T = TypeVar("_T")


def install_image(image: Path, target_name: str) -> str:
    """Returns the port on which the board came back. For other chips, raises with the command."""
    if target_name in EMULATORS:
        raise SetupError(
            "an emulator takes its image from HILPILOT_PICO_IMAGE or HILPILOT_STM32_IMAGE."
        )
    if image.suffix.lower() != ".uf2":
        read_image(image)
        raise SetupError(advice_for_programmer(image))
    chip = uf2_chip(image)
    hold_bootsel = "Hold BOOTSEL while you plug the board in, let its drive mount, and try again."
    if not boot_drives():
        if target_name == "auto" and not plugged_boards():
            raise SetupError(f"no boot drive found. {hold_bootsel}")
        _enter_bootloader(target_name, image, chip)
    drives = _wait_for(boot_drives, f"no boot drive appeared. {hold_bootsel}")
    if len(drives) > 1:
        paths = ", ".join(str(drive.path) for drive in drives)
        raise SetupError(f"there are several boot drives: {paths}. Leave only one plugged in.")
    others = {board.port for board in plugged_boards()}
    copy_to_boot_drive(image, drives[0])
    return _wait_for(
        lambda: [board.port for board in plugged_boards() if board.port not in others],
        f"{image.name} was copied, but no serial port appeared. Is it a MicroPython image?",
    )[0]


def _enter_bootloader(target_name: str, image: Path, chip: str) -> None:
    with contextlib.closing(connect(target_name)) as target:
        repl = Repl(target)
        interpreter = repl.interpreter()
        if chip not in interpreter.machine:
            raise SetupError(f"{image} is for an {chip}, and the board is a {interpreter.machine}.")
        repl.start("import machine; machine.bootloader()")


def _wait_for(found: Callable[[], list[_T]], complaint: str) -> list[_T]:
    deadline = time.monotonic() + APPEAR_S
    while not found():
        if time.monotonic() > deadline:
            raise SetupError(complaint)
        time.sleep(0.1)
    time.sleep(0.5)  # the system is still setting a new device's permissions
    return found() or _wait_for(found, complaint)
