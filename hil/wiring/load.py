"""Checks a wiring file against its board's pins, and boils it down for the board."""

import ast
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from boards.bundler.description import declared
from boards.pinouts import PINOUTS
from boards.wiring import WIRED_VEHICLE, Wiring
from groundstation.client.files.datafile import Where, unknown
from groundstation.client.files.text import read_text
from groundstation.errors import InputError
from hil.built_in import locate
from hil.wiring.chips import CHIPS, KnownChip
from hil.wiring.file import Battery, BusPart, MountedPart, Part, Receiver, WiringFile

_SIGNALS = {"spi": ("sck", "mosi", "miso"), "i2c": ("scl", "sda"), "uart": ("tx", "rx")}
_VOLTS_A_COUNT = 3.3 / 65535
# Twice a slow sensor's longest transfer; and an IMU's longest, with some to spare.
_I2C_TIMEOUT_US, _IMU_I2C_TIMEOUT_US = 1500, 6000
_LARGEST_DRIVER = 50_000  # characters


def load_wiring(name: str | Path, vehicle: str = WIRED_VEHICLE) -> tuple[WiringFile, Wiring]:
    """A built-in one by name, or a user's by path. Raises `InputError` with the line at fault."""
    if vehicle != WIRED_VEHICLE:
        raise InputError(
            f"--wiring is for planes, not the {vehicle}: the drivers, the servo outputs and the "
            "pilot's safety rules are made for an aircraft that glides when its motor stops"
        )
    file = WiringFile.read(locate("wiring", "wirings", str(name)))
    return file, _Checker(file).wiring()


class _Checker:
    def __init__(self, file: WiringFile) -> None:
        self._file = file
        self._error = file.file.error
        if file.board not in PINOUTS:
            raise self._error(["board"], unknown("board for a wiring", file.board, PINOUTS))
        self._pinout = PINOUTS[file.board]
        self._users: dict[object, str] = {}
        """Of each pin, bus, address and timer channel."""
        self._i2c_pins: dict[int, dict[str, str]] = {}
        self._drivers: dict[str, str] = {}
        self._own: dict[str, tuple[str, str]] = {}

    def wiring(self) -> Wiring:
        file, parts = self._file, dict[str, Any]()
        for role in ("imu", "barometer", "compass", "pitot"):
            if table := getattr(file, role):
                parts[role] = self._on_a_bus(role, table)
        for part in parts.values():
            if "i2c" in part:
                with_imu = part["i2c"] == parts["imu"].get("i2c")
                part["timeout_us"] = _IMU_I2C_TIMEOUT_US if with_imu else _I2C_TIMEOUT_US
        self._chip("gps", file.gps)
        parts["gps"] = {"chip": file.gps.chip, **self._bus("gps", "uart", dict(file.gps))}
        if file.telemetry:
            uart = self._bus("telemetry", "uart", dict(file.telemetry))
            parts["telemetry"] = {"baud": file.telemetry.baud, **uart}
        if file.receiver:
            parts["receiver"] = self._receiver(file.receiver)
        if file.battery:
            parts["battery"] = self._battery(file.battery)
        parts["servos"] = [self._servo(output, pin) for output, pin in file.servos.items()]
        return Wiring(file.name, file.board, parts, self._drivers, self._own)

    def _chip(self, role: str, table: Part | Receiver) -> KnownChip | None:
        known = {name: chip for name, chip in CHIPS.items() if chip.role == role}
        chip = known.get(table.chip)
        if isinstance(table, Part) and table.driver is not None:
            self._own[role] = self._own_driver(role, table.driver)
        elif not chip:
            raise self._error([role, "chip"], unknown(role, table.chip, known))
        elif chip.driver:
            self._drivers[role] = f"firmware.io.drivers.{chip.driver}"
        return chip

    def _own_driver(self, role: str, name: str) -> tuple[str, str]:
        path = self._file.file.path.parent / name
        try:
            text = read_text(path)
            if len(text) > _LARGEST_DRIVER:
                raise InputError(f"{path} is over the limit of {_LARGEST_DRIVER:,} characters")
            tree = ast.parse(text)
        except InputError as error:
            raise self._error([role, "driver"], str(error)) from None
        except (SyntaxError, ValueError, RecursionError) as error:
            line, reason = getattr(error, "lineno", 1), getattr(error, "msg", error)
            raise InputError(f"{path}, line {line}: {reason}") from None
        runs = [n for n in tree.body if isinstance(n, ast.FunctionDef) and n.name == "run"]
        if not runs or not any(isinstance(n, ast.Yield | ast.YieldFrom) for n in ast.walk(runs[0])):
            raise InputError(f"{path}: a driver needs a function `run(chip, readings)` that yields")
        for node in ast.walk(tree):
            if isinstance(node, ast.Import | ast.ImportFrom) and "firmware" in ast.unparse(node):
                raise InputError(f"{path}, line {node.lineno}: a driver cannot import the firmware")
        return path.name, text

    def _on_a_bus(self, role: str, table: BusPart) -> dict[str, Any]:
        chip, given = self._chip(role, table), table.model_dump(exclude_none=True)
        kind = "spi" if given.keys() & {*_SIGNALS["spi"], "cs"} else "i2c"
        wanted = {"spi": (*_SIGNALS["spi"], "cs"), "i2c": _SIGNALS["i2c"]}[kind]
        for key in (key for key in ("scl", "sda", "address") if kind == "spi" and key in given):
            raise self._error([role, key], "a chip is on SPI or on I2C, not on both")
        for pin in (pin for pin in wanted if pin not in given):
            raise self._error([role], f"on {kind.upper()} it needs the pin {pin!r}")
        if kind == "spi" and chip and not chip.has_spi and not table.driver:
            raise self._error([role, "sck"], f"the {table.chip}'s driver works only on I2C")
        part = {"chip": table.chip, **self._bus(role, kind, given)}
        if kind == "spi":
            part["cs"] = self._claim([role, "cs"], given["cs"], "a chip select", self._pinout.pins)
        else:
            part |= {"scl": table.scl, "address": self._address(role, table, chip, part["i2c"])}
        return part | ({"axes": table.axes} if isinstance(table, MountedPart) else {})

    def _address(self, role: str, table: BusPart, chip: KnownChip | None, bus: int) -> int:
        address = table.address or (chip.addresses[0] if chip else None)
        if address is None:
            raise self._error([role], "a chip that hilpilot does not know needs its 'address'")
        if chip and address not in chip.addresses:
            offered = ", ".join(f"{each:#04x}" for each in chip.addresses)
            raise self._error([role, "address"], f"the {table.chip} answers only at {offered}")
        self._take((bus, address), [role, "address"], f"the address {address:#04x} on this bus")
        return address

    def _bus(self, role: str, kind: str, given: Mapping[str, Any]) -> dict[str, Any]:
        """The first pin decides which of the board's buses it is. Only I2C chips share one."""
        pins = {signal: given[signal] for signal in _SIGNALS[kind] if signal in given}
        buses, first = self._pinout.buses[kind], next(iter(pins))
        able = [pin for signals in buses.values() for pin in signals[first]]
        self._check([role, first], pins[first], f"{kind.upper()} {first}", able)
        number = next(n for n, signals in buses.items() if pins[first] in signals[first])
        title = f"{kind.upper()}{number}"
        if kind != "i2c" or self._i2c_pins.get(number) != pins:
            for signal, pin in pins.items():
                self._claim([role, signal], pin, f"{title} {signal}", buses[number][signal])
            self._take(title, [role, first], f"{pins[first]} belongs to {title}, which")
        if kind == "i2c":
            self._i2c_pins[number] = pins
        return {kind: number, "pins": pins if self._pinout.port == "rp2" else {}}

    def _receiver(self, table: Receiver) -> dict[str, Any]:
        """An RP2 has but two UARTs, so there it is always on PIO, which any pin can feed."""
        self._chip("receiver", table)
        if self._pinout.port == "rp2":
            pin = self._claim(["receiver", "rx"], table.rx, "an input", self._pinout.pins)
            return {"chip": table.chip, "pin": pin}
        part = self._bus("receiver", "uart", dict(table))
        (tx,) = self._pinout.buses["uart"][part["uart"]]["tx"]
        self._take(tx, ["receiver", "rx"], f"its UART drives {tx} too, which")
        return {"chip": table.chip, **part}

    def _battery(self, table: Battery) -> dict[str, Any]:
        self._drivers["battery"] = "firmware.io.drivers.battery"
        for key in ("voltage", "current"):
            if (pin := getattr(table, key)) is not None:
                self._claim(["battery", key], pin, "an analogue input", self._pinout.adc)
        return {
            "chip": "adc",
            "voltage": table.voltage,
            "current": table.current,
            "volts_a_count": table.divider * _VOLTS_A_COUNT,
            "amperes_a_count": table.amperes_per_volt * _VOLTS_A_COUNT,
        }

    def _servo(self, name: str, pin: str) -> tuple[int, int, str]:
        outputs = {
            o["name"]: (n, o["min"]) for n, o in enumerate(declared(WIRED_VEHICLE)["outputs"])
        }
        where, pwm = ["servos", name], self._pinout.pwm
        if name not in outputs:
            raise self._error(where, unknown("output", name, outputs))
        self._claim(where, pin, "a PWM output", list(pwm))
        self._take(("pwm", pwm[pin]), where, f"{pin} is on the PWM channel {pwm[pin]}, which")
        return (*outputs[name], pin)

    def _claim(self, where: Where, pin: str, job: str, able: Sequence[str]) -> str:
        self._check(where, pin, job, able)
        self._take(pin, where, pin)
        return pin

    def _check(self, where: Where, pin: str, job: str, able: Sequence[str]) -> None:
        if pin not in self._pinout.pins:
            first, last = self._pinout.pins[0], self._pinout.pins[-1]
            reason = f"the {self._file.board} has no free pin {pin!r}: they go {first} to {last}"
            raise self._error(where, reason)
        if pin not in able:
            raise self._error(where, f"{pin} cannot be {job}; these can: {', '.join(able)}")

    def _take(self, thing: object, where: Where, subject: str) -> None:
        if thing in self._users:
            raise self._error(where, f"{subject} is already used by {self._users[thing]}")
        self._users[thing] = ".".join(map(str, where))
