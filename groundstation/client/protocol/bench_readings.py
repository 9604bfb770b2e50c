"""What a wired board sends to the Setup page: its raw sensors and its receiver's channels."""

import math
import struct
from typing import NamedTuple

from firmware.link import wire

Vector = tuple[float, float, float]

_LAYOUT = struct.Struct(wire.SETUP_LAYOUT)


class BenchReadings(NamedTuple):
    """In the wiring's axes and not calibrated, but for the volts. None where there is none."""

    force: Vector | None
    gyro: Vector | None
    field: Vector | None
    pitot_pa: float | None
    volts: float | None
    pulses_us: tuple[int, ...] | None
    why_not_arm: str

    @staticmethod
    def of(data: bytes) -> "BenchReadings | None":
        """From the contents of a TUNNEL_SETUP."""
        if len(data) < _LAYOUT.size:
            return None
        numbers = _LAYOUT.unpack_from(data)
        force, gyro, field = (_vector(*numbers[at : at + 3]) for at in (0, 3, 6))
        pitot_pa, volts = (value if math.isfinite(value) else None for value in numbers[9:11])
        pulses_us = numbers[11:] if numbers[11] else None
        reason = data[_LAYOUT.size :].decode(errors="replace")
        return BenchReadings(force, gyro, field, pitot_pa, volts, pulses_us, reason)


def _vector(x: float, y: float, z: float) -> Vector | None:
    return (x, y, z) if math.isfinite(x + y + z) else None
