"""The ways to reach vehicles: a UDP port to listen on, or a serial port. Neither ever waits."""

import contextlib
import re
import socket
import time
from typing import Protocol

import serial

from groundstation.client.protocol.framing import Splitter, decode, peek
from groundstation.client.tracking.vehicle import SILENT_S
from groundstation.errors import InputError

DEFAULT_LINK = "udp:127.0.0.1:14550"
DEFAULT_BAUD = 921600

_READ_BYTES = 32768  # at a time, so that a flood cannot hold up the window
_UDP_BUFFER = 1 << 20
_MOST_PEERS = 16
_PEER_SILENT_S = 10.0
_OVERLAP_S = 0.1
_REOPEN_S = 0.5
_WRITE_TIMEOUT_S = 0.05

_Peer = tuple[str, int]


class Link(Protocol):
    name: str

    @property
    def problem(self) -> str:
        """What is wrong with it, or empty."""

    def read(self) -> list[bytes]:
        """The whole frames that have come."""

    def write(self, frame: bytes) -> None: ...

    def close(self) -> None: ...


def open_link(text: str, baud: int = DEFAULT_BAUD) -> Link:
    """`udp:HOST:PORT`, or the name or pyserial URL of a serial port."""
    if not re.match(r"(udp\w*|tcp\w*):", text, re.IGNORECASE):
        return SerialLink(text, baud)
    address = re.fullmatch(r"udp:([^:/]+):([0-9]{1,5})", text, re.IGNORECASE)
    if not address or not 0 < int(address[2]) < 65536:
        raise InputError(f"{text}: expected udp:HOST:PORT, such as {DEFAULT_LINK}")
    return UdpLink(address[1], int(address[2]))


class UdpLink:
    """Answers everyone whom it has heard lately. Port 0 takes any free one.

    Of two peers that speak as one vehicle, the first is heard and commanded, until it falls silent.
    """

    def __init__(self, host: str, port: int) -> None:
        self._socket = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        try:
            self._socket.bind((host, port))
        except (OSError, TypeError) as error:  # TypeError: a name that cannot be encoded
            self._socket.close()
            cause = getattr(error, "strerror", None) or error
            raise InputError(f"cannot listen on udp:{host}:{port}: {cause}") from None
        self._socket.setblocking(False)
        self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, _UDP_BUFFER)
        self.address: tuple[str, int] = self._socket.getsockname()
        self.name = f"udp:{host}:{self.address[1]}"
        self._peers: dict[_Peer, float] = {}
        self._owners: dict[tuple[int, int], tuple[_Peer, float]] = {}
        """By system and component: who speaks as it, and when it last did."""
        self._rivals: dict[tuple[int, _Peer], tuple[float, float]] = {}
        """By system and peer: when it first and last spoke as one that has an owner."""

    @property
    def problem(self) -> str:
        """A vehicle that has only come back from another port is no rival."""
        for (system, _), (first_s, _) in sorted(self._rivals.items()):
            for (owned, _), ((host, port), heard_s) in self._owners.items():
                if owned == system and heard_s > first_s + _OVERLAP_S:
                    return f"Two senders are system {system}: only {host}:{port} is heard"
        return ""

    def read(self) -> list[bytes]:
        frames: list[bytes] = []
        size, now_s = 0, time.monotonic()
        with contextlib.suppress(OSError):  # nothing more, or on Windows a peer that has gone
            while size < _READ_BYTES:
                data, peer = self._socket.recvfrom(65536)
                size += len(data) + 64
                found = Splitter().feed(data)
                if found:
                    self._note(peer, now_s)
                    frames += [frame for frame in found if self._owns(peer, frame, now_s)]
        if size < _READ_BYTES:  # with frames still waiting, nobody is known to be silent
            self._owners = {k: v for k, v in self._owners.items() if now_s - v[1] < SILENT_S}
            self._rivals = {k: v for k, v in self._rivals.items() if now_s - v[1] < SILENT_S}
        return frames

    def write(self, frame: bytes) -> None:
        message = decode(frame) if self._rivals else None
        addressee = getattr(message, "target_system", getattr(message, "target", 0))
        for peer in self._peers:
            if (addressee, peer) not in self._rivals:
                with contextlib.suppress(OSError):
                    self._socket.sendto(frame, peer)

    def close(self) -> None:
        self._socket.close()

    def _owns(self, peer: _Peer, frame: bytes, now_s: float) -> bool:
        _, system, component, _ = peek(frame)
        if self._owners.get((system, component), (peer,))[0] == peer:
            if (system, component) not in self._owners:
                self._rivals.pop((system, peer), None)
            self._owners[system, component] = (peer, now_s)
            return True
        self._rivals[system, peer] = (self._rivals.get((system, peer), (now_s,))[0], now_s)
        return False

    def _note(self, peer: _Peer, now_s: float) -> None:
        if peer not in self._peers:
            recent = [item for item in self._peers.items() if now_s - item[1] < _PEER_SILENT_S]
            self._peers = dict(recent[1 - _MOST_PEERS :])
        self._peers[peer] = now_s


class SerialLink:
    """The port must open at first. If it goes away later, it is tried again twice a second."""

    def __init__(self, name: str, baud: int) -> None:
        self.name = name
        self.problem = ""
        self.baud = baud
        self._reopen_s = 0.0
        self._port: serial.SerialBase | None = None
        try:
            self._open()
        except (OSError, ValueError, TypeError, OverflowError) as error:
            raise InputError(
                f"cannot open {name} as a serial port: {_cause(error)}. "
                "A link is udp:HOST:PORT, a serial port or a .tlog file"
            ) from None

    def read(self) -> list[bytes]:
        try:
            if self._port is None and time.monotonic() >= self._reopen_s:
                self._open()
            return self._splitter.feed(self._port.read(_READ_BYTES)) if self._port else []
        except OSError:
            self._lose()
            return []

    def write(self, frame: bytes) -> None:
        try:
            if self._port:
                self._port.write(frame)
        except serial.SerialTimeoutException:
            pass  # the far end is not reading; requests are sent again
        except OSError:
            self._lose()

    def close(self) -> None:
        if self._port:
            with contextlib.suppress(OSError):
                self._port.close()
        self._port = None

    def _open(self) -> None:
        self._splitter = Splitter()
        self._port = serial.serial_for_url(
            self.name, self.baud, timeout=0, write_timeout=_WRITE_TIMEOUT_S, exclusive=True
        )
        self.problem = ""

    def _lose(self) -> None:
        self.close()
        self.problem = f"{self.name} has gone; waiting for it to return"
        self._reopen_s = time.monotonic() + _REOPEN_S


def _cause(error: BaseException) -> str:
    """pyserial wraps the system's reason in words of its own."""
    return getattr(error.__context__, "strerror", None) or str(error)
