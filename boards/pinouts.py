"""What each pin of a board's headers can do under stock MicroPython, by the names that it uses."""

from collections.abc import Mapping
from dataclasses import dataclass

Buses = Mapping[int, Mapping[str, tuple[str, ...]]]
"""By each bus's number, the pins that can carry each of its signals."""


@dataclass(frozen=True)
class Pinout:
    port: str
    pins: tuple[str, ...]
    buses: Mapping[str, Buses]
    """Of the kinds `spi`, `i2c` and `uart`."""
    pwm: Mapping[str, str]
    """Each pin's timer channel. Two pins on one channel give the same pulses."""
    adc: tuple[str, ...]


def _gp(*numbers: int) -> tuple[str, ...]:
    return tuple(f"GP{number}" for number in numbers)


def _fixed(**pins: str) -> dict[str, tuple[str, ...]]:
    return {signal: (pin,) for signal, pin in pins.items()}


_PICO_HEADER = (*range(23), 26, 27, 28)
_PICO = Pinout(
    port="rp2",
    pins=_gp(*_PICO_HEADER),
    buses={
        "spi": {
            0: {"sck": _gp(2, 6, 18, 22), "mosi": _gp(3, 7, 19), "miso": _gp(0, 4, 16, 20)},
            1: {"sck": _gp(10, 14, 26), "mosi": _gp(11, 15, 27), "miso": _gp(8, 12, 28)},
        },
        "i2c": {
            0: {"scl": _gp(1, 5, 9, 13, 17, 21), "sda": _gp(0, 4, 8, 12, 16, 20, 28)},
            1: {"scl": _gp(3, 7, 11, 15, 19, 27), "sda": _gp(2, 6, 10, 14, 18, 22, 26)},
        },
        "uart": {
            0: {"tx": _gp(0, 12, 16, 28), "rx": _gp(1, 13, 17)},
            1: {"tx": _gp(4, 8, 20), "rx": _gp(5, 9, 21)},
        },
    },
    pwm={f"GP{n}": f"{n // 2 % 8}{'AB'[n % 2]}" for n in _PICO_HEADER},
    adc=_gp(26, 27, 28),
)

_NUCLEO_TIMERS = {"TIM1": ("D6", "D5", "D3", "D4"), "TIM4": ("D29", "D28", "D10", "D9")}
_NUCLEO_BUSES = {
    "spi": {3: _fixed(sck="D23", mosi="D22", miso="D25")},
    "i2c": {1: _fixed(scl="D15", sda="D14"), 2: _fixed(scl="D69", sda="D68")},
    "uart": {
        1: _fixed(tx="D1", rx="D17"),
        2: _fixed(tx="D53", rx="D52"),
        6: _fixed(tx="D16", rx="D21"),
        7: _fixed(tx="D62", rx="A8"),
    },
}
# Left out: second names of one pin, and the pins of the LEDs, Ethernet and the SD card's switch.
_NUCLEO_TAKEN = {11, 13, 18, 33, 49, 56, 59, 71, 72}
_NUCLEO = Pinout(
    port="stm32",
    pins=(*(f"A{n}" for n in range(9)), *(f"D{n}" for n in range(73) if n not in _NUCLEO_TAKEN)),
    buses=_NUCLEO_BUSES,
    pwm={
        pin: f"{timer}_CH{number}"
        for timer, pins in _NUCLEO_TIMERS.items()
        for number, pin in enumerate(pins, 1)
    },
    adc=("A0", "A1", "A3"),
)

PINOUTS = {"pico": _PICO, "pico-2": _PICO, "nucleo-h743zi2": _NUCLEO}
"""By the names of the boards' data files."""
