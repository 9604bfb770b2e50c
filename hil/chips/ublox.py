"""u-blox's M8, M9 and M10, as they come from the factory: NMEA only, once a second."""

import functools
import math
import operator
import re
import struct
from typing import Any

from hil.chips.serial import Format, SerialChip
from hil.chips.surroundings import Fix, Surroundings

_CFG, _PRT, _MSG, _RATE, _NAV5, _VALSET = 0x06, 0x00, 0x01, 0x08, 0x24, 0x8A
_KEYS = {
    0x30210001: "period_ms",
    0x20110021: "platform",
    0x20910007: "sends_pvt",
    0x40520001: "baud",
    0x10740001: "sends_ubx",
    0x10740002: "sends_nmea",
}
_KEY_SIZES = {1: 1, 2: 1, 3: 2, 4: 4, 5: 8}
_MESSAGE = re.compile(
    rb"\$PUBX,41,1,\w{4},(\w{4}),(\d+),\d\*(\w\w)\r\n|\xb5\x62(.)(.)(..)", re.DOTALL
)
_LONGEST = 200  # bytes of a message that it takes
_START_US = 400_000
_MOST_ERRORS = 100  # of framing, in a second, before it stops listening for the rest of it
_SOLUTION_LASTS_US = 1_100_000
_EARLY_US = 10_000
# By MAVLink's fix type: NAV-PVT's flags, and the height's accuracy in mm.
_GRADES = {3: (0x01, 3500), 4: (0x03, 400), 5: (0x43, 300), 6: (0x83, 50)}
_PVT = struct.Struct("<IH6BIi4B4i2I5i2IH6xihH")


class Ublox(SerialChip):
    """An M8 takes only the old messages for its settings, an M10 only VALSET, and an M9 both."""

    def __init__(self, part: Any, surroundings: Surroundings) -> None:
        super().__init__(part, surroundings)
        self.generation = int(part.chip.rpartition("m")[2])
        self.stored_baud = 9600 if self.generation == 8 else 38400
        self.power_up(0)

    def power_up(self, now_us: int) -> None:
        self.baud, self.period_ms, self.platform = self.stored_baud, 1000, 0
        self.sends_nmea, self.sends_ubx, self.sends_pvt = 1, 1, 0
        self._deaf_until_us = self._solved_us = now_us + _START_US
        self._heard, self._second = b"", 0

    def advance(self, now_us: int) -> None:
        self._listen(now_us)
        fix, due_us = self.surroundings.fix, self._solved_us + self.period_ms * 1000
        if fix and fix.at_us > now_us - _SOLUTION_LASTS_US:
            if due_us - _EARLY_US <= fix.at_us <= now_us:
                self._solve(fix)
        elif now_us >= due_us:
            self._solve(Fix(now_us, 0, 0, 0, (0, 0, 0), 1, 0))

    def _solve(self, fix: Fix) -> None:
        self._solved_us = fix.at_us
        if self.sends_nmea:
            self.tx.send(_sentences(fix), fix.at_us, Format(self.baud))
        if self.sends_pvt:
            self._send(0x01, 0x07, _solution(fix), fix.at_us)

    def _send(self, kind: int, message: int, payload: bytes, at_us: int) -> None:
        if self.sends_ubx:
            self.tx.send(ubx_frame(kind, message, payload), at_us, Format(self.baud))

    def _listen(self, now_us: int) -> None:
        if now_us // 1_000_000 != self._second:
            self._second, self.rx.framing_errors = now_us // 1_000_000, 0
        data = self.rx.take(now_us, Format(self.baud))
        if self.rx.framing_errors > _MOST_ERRORS:
            self._deaf_until_us = max(self._deaf_until_us, (self._second + 1) * 1_000_000)
        if not data or now_us < self._deaf_until_us:
            return
        heard = self._heard + data
        while found := _MESSAGE.search(heard):
            end = found.end()
            if found[1]:
                if found[0] == nmea_sentence(found[0][1:-5].decode()):
                    protocols, self.baud = int(found[1], 16), int(found[2])
                    self.sends_ubx, self.sends_nmea = protocols & 1, protocols & 2
            elif (size := int.from_bytes(found[6], "little")) < _LONGEST - 8:
                if len(heard) < end + size + 2:
                    break
                kind, message, payload = found[4][0], found[5][0], heard[end : end + size]
                if heard.startswith(ubx_frame(kind, message, payload), found.start()):
                    end += size + 2
                    if kind == _CFG:
                        is_taken = self._set(message, payload)
                        self._send(0x05, is_taken, bytes((kind, message)), now_us)
            heard = heard[end:]
        self._heard = heard[-_LONGEST:]

    def _set(self, message: int, payload: bytes) -> bool:
        """Whether it takes that setting."""
        changes = None
        if message == _VALSET and self.generation >= 9 and payload[:1] == b"\0":
            changes = _values(payload[4:]) if payload[1:2] == b"\x01" else None
        elif self.generation < 10:
            changes = _old_setting(message, payload)
        if changes is None or changes.get("period_ms", 1000) < 50:
            return False
        vars(self).update(changes)
        return True


def _old_setting(message: int, payload: bytes) -> dict[str, int] | None:
    if (message, len(payload)) == (_RATE, 6):
        return {"period_ms": int.from_bytes(payload[:2], "little")}
    if (message, len(payload)) == (_NAV5, 36):
        return {"platform": payload[2]} if payload[0] & 1 else {}
    if message == _MSG and len(payload) in (3, 8):
        rate = payload[2 if len(payload) == 3 else 3]
        return {"sends_pvt": rate} if payload[:2] == b"\x01\x07" else {}
    if (message, len(payload)) == (_PRT, 20):
        baud, _, protocols = struct.unpack_from("<IHH", payload, 8)
        return {"baud": baud, "sends_ubx": protocols & 1, "sends_nmea": protocols & 2}
    return None


def _values(pairs: bytes) -> dict[str, int] | None:
    """One key that it does not know spoils them all."""
    changes = {}
    while pairs:
        key = int.from_bytes(pairs[:4], "little")
        end = 4 + _KEY_SIZES.get(key >> 28, 0)
        if key not in _KEYS or len(pairs) < end:
            return None
        changes[_KEYS[key]], pairs = int.from_bytes(pairs[4:end], "little"), pairs[end:]
    return changes


def ubx_frame(kind: int, message: int, payload: bytes) -> bytes:
    body = struct.pack("<BBH", kind, message, len(payload)) + payload
    weighted = sum(map(operator.mul, body, range(len(body), 0, -1)))
    return b"\xb5\x62" + body + bytes((sum(body) & 0xFF, weighted & 0xFF))


def nmea_sentence(body: str) -> bytes:
    return f"${body}*{functools.reduce(operator.xor, body.encode()):02X}\r\n".encode()


def _solution(fix: Fix) -> bytes:
    """NAV-PVT."""
    flags, error_mm = _GRADES.get(fix.grade, (0, 0xFFFFFFFF))
    north, east, down = (10 * speed for speed in fix.velocity_cm_s)
    minute, second = divmod(fix.at_us // 1_000_000, 60)
    time = (fix.at_us // 1000, 2025, 6, 1, minute // 60 % 24, minute % 60, second, 0x07, 30, 0)
    state = (3 if flags else 0, flags, 0, fix.satellites)
    place = (fix.lon, fix.lat, fix.altitude_mm + 47_000, fix.altitude_mm)
    course = round(math.degrees(math.atan2(east, north)) % 360 * 1e5)
    motion = (north, east, down, round(math.hypot(north, east)), course, 150, 50_000)
    return _PVT.pack(*time, *state, *place, error_mm * 6 // 10, error_mm, *motion, 130, 0, 0, 0)


def _sentences(fix: Fix) -> bytes:
    """GGA, and enough about the satellites to fill much of a second at 9600 baud."""
    place = ",,,"
    if fix.grade in _GRADES:
        lat, lon = (divmod(abs(value) * 60e-7, 60) for value in (fix.lat, fix.lon))
        place = f"{lat[0]:02.0f}{lat[1]:08.5f},{'NS'[fix.lat < 0]},"
        place += f"{lon[0]:03.0f}{lon[1]:08.5f},{'EW'[fix.lon < 0]}"
    quality = f"{int(fix.grade in _GRADES)},{fix.satellites:02d},1.30"
    gga = f"GNGGA,120000.00,{place},{quality},{fix.altitude_mm / 1000:.1f},M,47.0,M,,"
    views = [f"GPGSV,6,{n},24" + f",{n:02d},45,120,40" * 4 for n in range(1, 7)]
    return b"".join(map(nmea_sentence, [gga, *views]))
