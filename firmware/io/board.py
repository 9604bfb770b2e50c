"""A board with chips wired to it. Nothing else of the firmware imports `machine` or sleeps.

`wiring` is a wiring file as `boards/wiring.py` boils it down: a dictionary for each part.
"""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_RX_ROOM, _TX_ROOM = 384, 128  # bytes


class Board:
    """`machine` and `time` are MicroPython's modules, or stand-ins for them."""

    def __init__(self, machine: "Any", time: "Any", wiring: "dict[str, Any]") -> None:
        self.machine = machine
        self.time = time
        self.wiring = wiring

    def pins(self, part: "dict[str, Any]") -> "dict[str, Any]":
        """The keywords that put a bus on its pins. An STM32's buses have no choice of pins."""
        return {signal: self.machine.Pin(name) for signal, name in part["pins"].items()}

    def uart(
        self,
        role: str,
        baud: int,
        parity: "int | None" = None,
        stop: int = 1,
        inverted: bool = False,
    ) -> "Any":
        """A `Serial`, or a receiver on PIO, which only reads. `parity` is 0 for even."""
        part = self.wiring[role]
        if "open" in part:
            return part["open"](self.machine.Pin(part["pin"]), baud, inverted)
        options = self.pins(part)
        if options:
            options["txbuf"] = _TX_ROOM
        if inverted:
            options["invert"] = self.machine.UART.INV_RX
        uart = self.machine.UART(
            part["uart"], baud, parity=parity, stop=stop, rxbuf=_RX_ROOM, **options
        )
        return Serial(uart)


class Serial:
    """An RP2's `write` waits only once its buffer is full. An STM32's waits for every byte."""

    def __init__(self, uart: "Any") -> None:
        self._uart = uart
        self.write = uart.write

    def read(self) -> bytes:
        """What has come. Asking the UART for more than that would wait for it."""
        count = self._uart.any()
        return (self._uart.read(count) or b"") if count else b""

    def set_baud(self, baud: int) -> None:
        self._uart.init(baud, rxbuf=_RX_ROOM)
