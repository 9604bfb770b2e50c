"""TE's MS4525DO for 1 psi either way, type A, with the pitot on the port that lowers the counts."""

from collections.abc import Sequence

from hil.chips.registers import RegisterChip

_PSI_PA = 6894.757
_UPDATE_US = 500
_STALE = 2


class Ms4525(RegisterChip):
    """It has no registers: a read gives its four bytes, and a write is passed over."""

    START_US = 8400

    def power_up(self, now_us: int) -> None:
        super().power_up(now_us)
        self._read_us = now_us
        self._answer = b""

    def catch_up(self) -> None:
        if self._awaits_register:
            return
        status = _STALE * (self.now_us // _UPDATE_US == self._read_us // _UPDATE_US)
        self._read_us, surroundings = self.now_us, self.surroundings
        psi = -surroundings.dynamic_pa / _PSI_PA
        pressure = max(0, min(round(16383 * (0.1 + 0.8 * (psi + 1) / 2)), 16383))
        temperature = round((surroundings.temperature_c + 50) * 2047 / 200)
        self._answer = (status << 30 | pressure << 16 | temperature << 5).to_bytes(4)

    def take(self, sent: Sequence[int]) -> None:
        pass

    def give(self, count: int) -> bytes:
        data, self._answer = self._answer[:count], self._answer[count:]
        return data.ljust(count, b"\xff")
