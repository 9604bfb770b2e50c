"""A wiring's chips on their wires: all that a board's pins meet, as `boards.targets.wired.Pins`."""

from collections.abc import Sequence
from typing import Any

from boards.wiring import Wiring
from hil.chips.catalog import MODELS
from hil.chips.registers import RegisterChip
from hil.chips.serial import Format, SerialChip
from hil.chips.servos import ServoBank
from hil.chips.surroundings import Surroundings
from hil.wiring.file import WiringFile

_ROLES = ("imu", "barometer", "compass", "pitot", "gps", "receiver", "telemetry")
_CLOCKS_TO_FREE = 9
_ADC_NOISE_VOLTS = 0.002


def check_models(file: WiringFile) -> None:
    for role in _ROLES:
        if (chip := getattr(getattr(file, role), "chip", None)) and chip not in MODELS:
            reason = f"there is no model of {chip!r} to fly against, though it can be flashed"
            raise file.file.error([role, "chip"], reason)


class Harness:
    def __init__(self, file: WiringFile, wiring: Wiring, seed: int) -> None:
        check_models(file)
        self.surroundings = Surroundings(seed)
        self.servos = ServoBank(wiring.parts["servos"])
        self.chips: dict[str, Any] = {}
        """By role."""
        self.i2c_is_shorted = False
        self.i2c_clocks_owed = 0
        """A chip that is stuck in mid-byte holds its bus low until it has had so many."""
        self._battery = file.battery
        self._on_spi: dict[str, tuple[str, RegisterChip]] = {}
        self._on_i2c: dict[tuple[str, int], RegisterChip] = {}
        self._on_serial: dict[str, SerialChip] = {}
        self._open: dict[str, RegisterChip] = {}
        """The chip that is being spoken to, by its bus's clock pin."""
        for role in _ROLES:
            if table := getattr(file, role):
                self._attach(role, table, wiring.parts[role])

    def set_plugged(self, role: str, is_plugged: bool, now_us: int) -> None:
        chip = self.chips.get(role)
        if chip and chip.is_plugged != is_plugged:
            chip.is_plugged = is_plugged
            if is_plugged:
                chip.power_up(now_us)

    def jam_i2c(self) -> None:
        self.i2c_clocks_owed = _CLOCKS_TO_FREE

    def drive(self, pin: str, level: int, at_us: int) -> None:
        if pin in self._on_spi:
            clock, chip = self._on_spi[pin]
            if level:
                self._open.pop(clock, None)
            elif clock not in self._open and chip.begin(at_us):
                self._open[clock] = chip
        elif not level and self.i2c_clocks_owed and any(pin == scl for scl, _ in self._on_i2c):
            self.i2c_clocks_owed -= 1

    def release_all(self, at_us: int) -> None:
        self._open.clear()
        self.servos.release(at_us)

    def pulse(self, pin: str, period_us: float, width_us: float, at_us: int) -> None:
        self.servos.pulse(pin, period_us, width_us, at_us)

    def volts(self, pin: str) -> float:
        battery, felt = self._battery, self.surroundings
        noise = _ADC_NOISE_VOLTS * felt.noise()
        if battery and pin == battery.voltage:
            return felt.volts / battery.divider + noise
        if battery and pin == battery.current:
            return felt.amperes / battery.amperes_per_volt + noise
        return noise

    def spi(self, sck: str, hz: int, mode: int, sent: Sequence[int], at_us: int) -> bytes:
        chip = self._open.get(sck)
        return chip.exchange(sent, hz, mode) if chip else b"\xff" * len(sent)

    def i2c_start(self, scl: str, address: int, reads: bool, at_us: int) -> int:
        self._open.pop(scl, None)
        if self.i2c_is_shorted or self.i2c_clocks_owed:
            return -1
        chip = self._on_i2c.get((scl, address))
        if chip and chip.begin(at_us, reads):
            self._open[scl] = chip
        return int(scl in self._open)

    def i2c_write(self, scl: str, sent: Sequence[int], at_us: int) -> None:
        if chip := self._open.get(scl):
            chip.take(sent)

    def i2c_read(self, scl: str, count: int, at_us: int) -> bytes:
        chip = self._open.get(scl)
        return chip.give(count) if chip else b"\xff" * count

    def i2c_stop(self, scl: str, at_us: int) -> None:
        self._open.pop(scl, None)

    def send(self, pin: str, format: Sequence[Any], data: Sequence[int], at_us: int) -> None:
        chip = self._on_serial.get(pin)
        if chip and chip.is_plugged and pin != chip.part.rx:
            chip.advance(at_us)
            chip.rx.send(bytes(data), at_us, Format(*format))

    def receive(self, pin: str, format: Sequence[Any], until_us: int) -> bytes:
        chip = self._sender(pin, until_us)
        data = chip.tx.take(until_us, Format(*format)) if chip else b""
        return data if chip and chip.is_plugged else b""

    def bursts(self, pin: str, until_us: int) -> list[Any]:
        chip = self._sender(pin, until_us)
        bursts = chip.tx.take_bursts(until_us) if chip else []
        return bursts if chip and chip.is_plugged else []

    def _sender(self, pin: str, now_us: int) -> SerialChip | None:
        chip = self._on_serial.get(pin)
        if not chip or pin != chip.part.rx:
            return None
        chip.advance(now_us)
        return chip

    def _attach(self, role: str, table: Any, part: dict[str, Any]) -> None:
        self.chips[role] = chip = MODELS[getattr(table, "chip", role)](table, self.surroundings)
        if isinstance(chip, SerialChip):
            self._on_serial |= dict.fromkeys({table.rx, getattr(table, "tx", table.rx)}, chip)
        elif "spi" in part:
            self._on_spi[table.cs] = (table.sck, chip)
        else:
            self._on_i2c[table.scl, part["address"]] = chip
