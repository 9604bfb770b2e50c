"""Getting MicroPython itself onto a board."""

import os
import shlex
import string
import struct
import subprocess
from dataclasses import dataclass
from pathlib import Path

from boards.catalog import Board, all_boards
from boards.errors import SetupError

OLDEST_MICROPYTHON = (1, 28)
LARGEST_IMAGE = 32 << 20

_UF2_BLOCK = 512
_MOUNT_POINTS = ("media/*", "media/*/*", "run/media/*/*", "mnt/*", "Volumes/*")
_UF2_FAMILIES = {0xE48BFF56: "RP2040", 0xE48BFF59: "RP2350", 0xE48BFF5A: "RP2350"}
_BOOT_DRIVE_IDS = {"Board-ID: RPI-RP2": "RP2040", "Board-ID: RP2350": "RP2350"}


@dataclass(frozen=True)
class BootDrive:
    """The drive that an RP2 chip shows when it has no program, or while BOOTSEL is held."""

    path: Path
    chip: str


def boot_drives(root: Path = Path("/")) -> list[BootDrive]:
    if os.name == "nt":
        mounts = [Path(f"{letter}:/") for letter in string.ascii_uppercase]
    else:
        mounts = [path for pattern in _MOUNT_POINTS for path in sorted(root.glob(pattern))]
    drives = []
    for mount in mounts:
        try:
            info = (mount / "INFO_UF2.TXT").read_text(errors="replace")
        except OSError:
            continue
        drives += [BootDrive(mount, chip) for mark, chip in _BOOT_DRIVE_IDS.items() if mark in info]
    return drives


def advice_for_image(boards: list[Board]) -> str:
    """Which image each of these boards needs, and what to do with it."""
    oldest = ".".join(map(str, OLDEST_MICROPYTHON))
    lines = [
        f"  {board.title}: the {board.image_suffix} from {board.download_page}" for board in boards
    ]
    return "\n".join(
        [f"Download MicroPython {oldest} or later, and run `hilpilot flash --image FILE`:", *lines]
    )


def advice_for_missing_board() -> str:
    if drives := boot_drives():
        boards = [board for board in all_boards() if board.chip == drives[0].chip]
        return f"the board at {drives[0].path} has no MicroPython yet. {advice_for_image(boards)}"
    return (
        "no board found. Plug one in with a cable that carries data, or name its port with "
        f"--target. A new board has no MicroPython yet. {advice_for_image(list(all_boards()))}"
    )


def read_image(image: Path) -> bytes:
    try:
        with image.open("rb") as file:
            data = file.read(LARGEST_IMAGE + 1)
    except OSError as error:
        raise SetupError(f"cannot read {image}: {error.strerror}") from None
    if len(data) > LARGEST_IMAGE:
        raise SetupError(f"{image} is over {LARGEST_IMAGE >> 20} MB, so it is no board's image.")
    return data


def uf2_chip(image: Path) -> str:
    """The chip that a whole UF2 file is for."""
    data = read_image(image)
    starts = range(0, len(data), _UF2_BLOCK)
    if not data.startswith(b"UF2\n"):
        raise SetupError(f"{image} is not a UF2 image. Download it again.")
    if len(data) % _UF2_BLOCK == 0:
        number, count, family = struct.unpack_from("<3I", data, starts[-1] + 20)
        if number + 1 == count:
            if family not in _UF2_FAMILIES:
                raise SetupError(f"{image} is not for an RP2040 or an RP2350.")
            return _UF2_FAMILIES[family]
    raise SetupError(f"{image} is cut short. Download it again.")


def copy_to_boot_drive(image: Path, drive: BootDrive) -> None:
    chip = uf2_chip(image)
    if chip != drive.chip:
        raise SetupError(
            f"{image} is for an {chip}, but the board at {drive.path} has an {drive.chip}."
        )
    try:
        (drive.path / "image.uf2").write_bytes(read_image(image))
    except OSError as error:
        # The chip restarts on the last block, and may take its drive away before the file closes.
        if (drive.path / "INFO_UF2.TXT").exists():
            raise SetupError(f"cannot write to {drive.path}: {error.strerror}") from None


def advice_for_programmer(image: Path) -> str:
    """The command that installs an image which no boot drive takes."""
    boards = [b for b in all_boards() if b.install and b.image_suffix == image.suffix.lower()]
    if not boards:
        return f"{image} is no listed board's kind of image. {advice_for_image(list(all_boards()))}"
    # Downloads are named after their board.
    boards = [board for board in boards if image.name.startswith(board.image)] or boards
    quoted = subprocess.list2cmdline([image]) if os.name == "nt" else shlex.quote(str(image))
    lines = ["an STM32 takes its image through a programmer. Run this, then `hilpilot flash`."]
    for board in boards:
        lines.append(
            f"{board.title}: {board.prepare}, then" if board.prepare else f"{board.title}:"
        )
        lines.append("  " + str(board.install).format(image=quoted))
    return "\n".join(lines)
