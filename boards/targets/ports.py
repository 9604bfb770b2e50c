"""Finding and opening serial ports, with the remedy when that fails."""

import errno
import os
from dataclasses import dataclass

import serial
from serial.tools import list_ports

from boards.catalog import LINK_BAUD, Board, all_boards, boards_for_usb_id
from boards.errors import SetupError
from boards.image import advice_for_missing_board


@dataclass(frozen=True)
class PluggedBoard:
    port: str
    candidates: list[Board]


def plugged_boards() -> list[PluggedBoard]:
    """The serial ports whose USB id is that of a known board. Opens none of them."""
    found = []
    for port in sorted(list_ports.comports(), key=lambda port: port.device):
        if port.vid is not None and (boards := boards_for_usb_id(f"{port.vid:04x}:{port.pid:04x}")):
            found.append(PluggedBoard(port.device, boards))
    return found


def only_board_port() -> str:
    ports = [board.port for board in plugged_boards()]
    if not ports:
        raise SetupError(advice_for_missing_board())
    if len(ports) > 1:
        raise SetupError(
            f"several boards are plugged in: {', '.join(ports)}. Name one with --target."
        )
    return ports[0]


def candidates_on(name: str) -> list[Board]:
    """The boards that may be on this port, or on the one that it links to. None, if not known."""
    names = (name, os.path.realpath(name))
    return [board for p in plugged_boards() if p.port in names for board in p.candidates]


def link_baud(name: str) -> int:
    """The firmware's rate on this port. It matters only where the port leads to a UART."""
    return next((b.baud for b in candidates_on(name) if b.uart is not None), LINK_BAUD)


def longest_save_s(name: str) -> float:
    """A port that gives no sign of its board may lead to the slowest."""
    return max(board.save_s for board in candidates_on(name) or all_boards())


def open_port(name: str, write_timeout_s: float) -> serial.Serial:
    """Open a port name or a pyserial URL for this program alone."""
    try:
        return serial.serial_for_url(
            name, baudrate=link_baud(name), exclusive=True, write_timeout=write_timeout_s
        )
    except (OSError, ValueError) as error:
        raise SetupError(explain_open_failure(name, error)) from None


def explain_open_failure(name: str, error: Exception) -> str:
    code = getattr(error, "errno", None)
    # On Windows pyserial passes on only the text, and a port in use is "access denied".
    if code in (errno.EBUSY, errno.EAGAIN) or "PermissionError" in str(error):
        return (
            f"{name} is busy: another program has it open. Close Thonny, mpremote, a serial "
            "terminal or another hilpilot, and try again."
        )
    if code == errno.EACCES:
        return (
            f"no permission to open {name}. Run `sudo usermod -aG {_group_of(name)} $USER`, "
            "then log out and in again."
        )
    if code == errno.ENOENT or "FileNotFoundError" in str(error):
        ports = ", ".join(board.port for board in plugged_boards())
        hint = f"There is a board on {ports}." if ports else "No board is plugged in."
        return f"there is no port {name}. {hint}"
    return f"cannot use {name} as a serial port: {error}"


def _group_of(name: str) -> str:
    import grp  # POSIX only, like the error that leads here

    try:
        return grp.getgrgid(os.stat(name).st_gid).gr_name
    except (OSError, KeyError):
        return "dialout"
