"""u-blox's M8, M9 and M10, GPS receivers. Nothing is stored in them."""

from struct import pack, unpack_from

from firmware.speed import fixed_point, ptr8

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from firmware.io.board import Board
    from firmware.records import Readings

_BAUD = 115_200
# Falling, since bytes that come too slowly make many framing errors, and those deafen it.
_BAUDS = (921_600, 460_800, 230_400, 57_600, 38_400, 19_200, 9600, 4800)
_ONLY_UBX = b"$PUBX,41,1,0003,0001,115200,0*1E\r\n"  # at `_BAUD`
_SYNC = b"\xb5\x62"
_NAV_PVT, _ACK = 0x0701, 0x0105  # the id, then the class
_PVT_SIZE = 92
# Each message's id, and its payload: 5 Hz, airborne at up to 4 g, and send NAV-PVT.
_SETTINGS = (
    (0x08, b"\xc8\x00\x01\x00\x01\x00"),  # CFG-RATE, CFG-NAV5 and CFG-MSG, for an M8
    (0x24, b"\x01\x00\x08" + bytes(33)),
    (0x01, b"\x01\x07\x01"),
    (0x8A, b"\0\x01\0\0\x01\x00\x21\x30\xc8\x00\x21\x00\x11\x20\x08\x07\x00\x91\x20\x01"),  # VALSET
)
_ALL_OF_AN_M8, _VALSET = 0b0111, 0b1000
_FIRST_PATIENCE, _PATIENCE, _ASK_EVERY = 20, 100, 25  # turns
_CORRECTED_MM = 1000  # a satellite service's corrections often leave more than this


class Decoder:
    """Takes the receiver's bytes, whatever lies between its messages."""

    def __init__(self, readings: "Readings") -> None:
        self._readings = readings
        self._rest = b""
        self.acknowledged = 0  # a bit for each of `_SETTINGS`

    def feed(self, data: bytes) -> bool:
        """True if they ended a solution, with or without a fix."""
        data, start, has_solution = self._rest + data, 0, False
        while True:
            found = data.find(_SYNC, start)
            if found < 0 or found + 6 > len(data):
                start = max(start, len(data) - 1) if found < 0 else found
                break
            kind, size = unpack_from("<HH", data, found + 2)
            start, end = found + 2, found + 6 + size
            if size == (_PVT_SIZE if kind == _NAV_PVT else 2 if kind == _ACK else -1):
                if end + 2 > len(data):
                    start = found
                    break
                if _checksum(data, start, end) == data[end] | data[end + 1] << 8:
                    has_solution |= self._take(kind, data, found + 6)
                    start = end + 2
        self._rest = data[start:]
        return has_solution

    def _take(self, kind: int, data: bytes, at: int) -> bool:
        if kind == _ACK:
            for bit, setting in enumerate(_SETTINGS):
                self.acknowledged |= (data[at + 1] == setting[0]) << bit
            return False
        readings, flags, grade = self._readings, data[at + 21], 1
        lon, lat, _, altitude, _, error, north, east, down = unpack_from("<4i2I3i", data, at + 24)
        if flags & 1 and 3 <= data[at + 20] <= 4:
            grade = 4 + (flags >> 6) if flags & 0xC2 else 3
            readings.fix = (lat, lon, altitude * 0.001, north * 0.001, east * 0.001, down * -0.001)
            readings.last_fix, readings.fix_us = readings.fix, readings.time_us
            readings.fix_is_corrected = grade > 3 and error < _CORRECTED_MM
        readings.gps_status = (grade, data[at + 23], data[at + 76] | data[at + 77] << 8)
        return True


def run(board: "Board", readings: "Readings") -> "Iterator[bool]":
    """It listens first, so that after a restart in flight the fixes come at once."""
    serial, decoder = board.uart("gps", _BAUD), Decoder(readings)
    for _ in range(_FIRST_PATIENCE):
        if decoder.feed(serial.read()):
            break
        yield False
    else:
        yield from _seek(serial)
    silent = turn = 0
    while silent < _PATIENCE:
        data = serial.read()
        has_solution = bool(data) and decoder.feed(data)
        silent = 0 if has_solution else silent + 1
        if not (decoder.acknowledged & _VALSET or decoder.acknowledged == _ALL_OF_AN_M8):
            _ask(serial, turn)
            turn = (turn + 1) % _ASK_EVERY
        yield has_solution
    readings.gps_status = (0, 0, 0)
    raise OSError("no answer")


def _seek(serial: "Any") -> "Iterator[bool]":
    """Tell it the rate at every other, with at most 8 ms of bytes in a turn."""
    for baud in _BAUDS:
        serial.set_baud(baud)
        for at in range(0, len(_ONLY_UBX), baud // 1200):
            serial.write(_ONLY_UBX[at : at + baud // 1200])
            yield False
    serial.set_baud(_BAUD)


def _ask(serial: "Any", turn: int) -> None:
    """One message a turn. Each generation refuses those of the other."""
    if not turn:
        serial.write(_ONLY_UBX)
    elif turn <= len(_SETTINGS):
        message, payload = _SETTINGS[turn - 1]
        frame = _SYNC + pack("<BBH", 6, message, len(payload)) + payload
        serial.write(frame + pack("<H", _checksum(frame, 2, len(frame))))


@fixed_point
def _checksum(data: bytes, start: int, end: int) -> int:
    octets = ptr8(data)
    low = high = 0
    for at in range(start, end):
        low += octets[at]
        high += low
    return low & 0xFF | (high & 0xFF) << 8
