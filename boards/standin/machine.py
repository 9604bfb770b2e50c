"""The stand-in `machine` and `time`. This file runs under CPython and MicroPython's unix port.

The clock is virtual: code takes no time, and only sleeps and bytes on a wire move it on.
"""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_TICKS = 1 << 30  # where a board's `ticks_us` wraps
_EIO, _ETIMEDOUT = 5, 110
_FIFO = 32  # bytes, of an RP2's UART
_CALL_US = 30


class Reset(BaseException):
    """Unwinds the firmware when the board resets."""


class Clock:
    """It is the `time` module. Soft timers and the watchdog act while it moves."""

    def __init__(self) -> None:
        self.now_us = 0
        self.timers: list[Timer] = []
        self.watchdog_us: int | None = None
        self._in_timer = False

    def ticks_us(self) -> int:
        return self.now_us % _TICKS

    def ticks_ms(self) -> int:
        return self.now_us // 1000 % _TICKS

    def ticks_add(self, ticks: int, delta: int) -> int:
        return (ticks + delta) % _TICKS

    def ticks_diff(self, later: int, earlier: int) -> int:
        return (later - earlier + _TICKS // 2) % _TICKS - _TICKS // 2

    def sleep_ms(self, ms: int) -> None:
        self.sleep_us(ms * 1000)

    def sleep_us(self, us: float) -> None:
        end_us = self.now_us + int(us)
        while self.timers and not self._in_timer:
            timer = min(self.timers, key=lambda timer: timer.due_us)
            if timer.due_us > end_us:
                break
            self._move_to(timer.due_us)
            self._in_timer = True
            try:
                timer.fire()
            finally:
                self._in_timer = False
        self._move_to(end_us)

    def _move_to(self, time_us: int) -> None:
        if self.watchdog_us is not None and time_us >= self.watchdog_us:
            self.now_us = max(self.now_us, self.watchdog_us)
            raise Reset
        self.now_us = max(self.now_us, time_us)


class _Class:
    """Stands where `machine` has a class: it has that class's constants, and makes its objects."""

    def __init__(self, machine: "Machine", made: "Any", **constants: int) -> None:
        self._machine, self._made = machine, made
        for name, value in constants.items():
            setattr(self, name, value)

    def __call__(self, *arguments: "Any", **options: "Any") -> "Any":
        return self._made(self._machine, *arguments, **options)


class Machine:
    """From one reset to the next. `fixed` has an STM32's pins, by bus, such as `"spi3"`."""

    PWRON_RESET, WDT_RESET = 1, 3

    def __init__(self, clock: Clock, pins: "Any", fixed: "dict[str, Any]", cause: int) -> None:
        self.clock, self.pins, self.fixed, self._cause = clock, pins, fixed, cause
        self.Pin = _Class(self, Pin, IN=0, OUT=1, OPEN_DRAIN=2)
        self.UART = _Class(self, Uart, INV_RX=2)
        self.Timer = _Class(self, Timer, ONE_SHOT=0, PERIODIC=1)
        self.SPI, self.I2C = _Class(self, Spi), _Class(self, I2c)
        self.PWM, self.ADC, self.WDT = _Class(self, Pwm), _Class(self, Adc), _Class(self, Watchdog)

    def reset(self) -> None:
        raise Reset

    def reset_cause(self) -> int:
        return self._cause

    def pin_of(self, bus: str, signal: str, given: "dict[str, Any]") -> "Any":
        if bus not in self.fixed:
            return given[signal].name if signal in given else None
        if signal in given:
            raise ValueError("explicit choice of pins is not implemented")
        return self.fixed[bus][signal]

    def pio_uart(self, pin: "Pin", baud: int, inverted: bool) -> "PioUart":
        return PioUart(self, pin, baud, inverted)


class Pin:
    def __init__(self, machine: Machine, name: str, mode: int = 0, value: int = -1) -> None:
        self._machine, self.name = machine, name
        if mode and value >= 0:
            self(value)

    def __call__(self, level: int) -> None:
        self._machine.pins.drive(self.name, level, self._machine.clock.now_us)


class Spi:
    def __init__(self, machine: Machine, bus: int, baudrate: int, **pins: Pin) -> None:
        self._machine, self._sck = machine, machine.pin_of(f"spi{bus}", "sck", pins)
        self.init(baudrate)

    def init(self, baudrate: int, polarity: int = 0, phase: int = 0) -> None:
        self._hz, self._mode = baudrate, polarity * 2 + phase

    def read(self, count: int, write: int = 0) -> bytes:
        return self._transfer(bytes((write,)) * count)

    def write(self, data: bytes) -> None:
        self._transfer(data)

    def _transfer(self, data: bytes) -> bytes:
        clock = self._machine.clock
        answer = self._machine.pins.spi(self._sck, self._hz, self._mode, data, clock.now_us)
        clock.sleep_us(_CALL_US + len(data) * 8e6 / self._hz)
        return bytes(answer)


class I2c:
    def __init__(self, machine: Machine, bus: int, freq: int, timeout: int, **pins: Pin) -> None:
        self._pins, self._clock = machine.pins, machine.clock
        self._scl = machine.pin_of(f"i2c{bus}", "scl", pins)
        self._byte_us, self._timeout_us = 9e6 / freq, timeout

    def writeto(self, address: int, data: bytes, stop: bool = True) -> None:
        self._start(address, False, len(data))
        self._pins.i2c_write(self._scl, data, self._clock.now_us)
        self._end(len(data), stop)

    def readfrom(self, address: int, count: int) -> bytes:
        self._start(address, True, count)
        data = self._pins.i2c_read(self._scl, count, self._clock.now_us)
        self._end(count, True)
        return bytes(data)

    def readfrom_mem(self, address: int, register: int, count: int) -> bytes:
        self.writeto(address, bytes((register,)), False)
        return self.readfrom(address, count)

    def _start(self, address: int, reads: bool, count: int) -> None:
        answer = self._pins.i2c_start(self._scl, address, reads, self._clock.now_us)
        if answer < 0 or (count + 1) * self._byte_us > self._timeout_us:
            self._clock.sleep_us(self._timeout_us)
            raise OSError(_ETIMEDOUT)
        self._clock.sleep_us(_CALL_US + self._byte_us)
        if not answer:
            raise OSError(_EIO)

    def _end(self, count: int, stop: bool) -> None:
        self._clock.sleep_us(count * self._byte_us)
        if stop:
            self._pins.i2c_stop(self._scl, self._clock.now_us)


class Uart:
    """It takes an RP2's time: a write waits only for room. An STM32's has no `txbuf`, so none."""

    def __init__(
        self,
        machine: Machine,
        bus: int,
        baudrate: int,
        parity: "int | None" = None,
        stop: int = 1,
        invert: int = 0,
        rxbuf: int = 256,
        txbuf: int = -_FIFO,
        **pins: Pin,
    ) -> None:
        self._pins, self._clock = machine.pins, machine.clock
        self._tx, self._rx = (machine.pin_of(f"uart{bus}", signal, pins) for signal in ("tx", "rx"))
        self._format = (baudrate, parity, stop, bool(invert))
        self._send_room, self._sent_us = txbuf + _FIFO, 0.0
        self.init(baudrate, rxbuf)

    def init(self, baudrate: int, rxbuf: int) -> None:
        _, parity, stop, inverted = self._format
        self._pins.receive(self._rx, self._format, self._clock.now_us)
        self._format, self._room, self._come = (baudrate, parity, stop, inverted), rxbuf, b""
        self._byte_us = (9 + stop + (parity is not None)) * 1e6 / baudrate

    def any(self) -> int:
        come = self._pins.receive(self._rx, self._format, self._clock.now_us)
        if come:
            self._come = (self._come + bytes(come))[: self._room]
        return len(self._come)

    def read(self, count: int) -> "bytes | None":
        if count > len(self._come) and 0 < self.any() < count:
            self._clock.sleep_us(1000 + self._byte_us)  # for the next byte, in vain
        data, self._come = self._come[:count], self._come[count:]
        return data or None

    def write(self, data: bytes) -> int:
        now_us = self._clock.now_us
        self._pins.send(self._tx, self._format, bytes(data), now_us)
        self._sent_us = max(self._sent_us, now_us) + len(data) * self._byte_us
        self._clock.sleep_us(max(self._sent_us - self._send_room * self._byte_us - now_us, 0))
        return len(data)


class PioUart:
    """In place of `firmware/io/pio_uart.py`, which only an RP2 or its emulator can run."""

    def __init__(self, machine: Machine, pin: Pin, baud: int, inverted: bool) -> None:
        self._machine, self._pin, self._format = machine, pin.name, (baud, None, 0, inverted)
        self.read()

    def read(self) -> bytes:
        machine = self._machine
        return bytes(machine.pins.receive(self._pin, self._format, machine.clock.now_us))[-192:]


class Pwm:
    def __init__(self, machine: Machine, pin: Pin, freq: int, duty_ns: int) -> None:
        self._machine, self._pin, self._period_us = machine, pin.name, 1e6 / freq
        self._ns = -1
        self.duty_ns(duty_ns)

    def duty_ns(self, ns: int) -> None:
        if ns != self._ns:
            self._ns, machine = ns, self._machine
            machine.pins.pulse(self._pin, self._period_us, ns / 1000, machine.clock.now_us)


class Adc:
    """Of 12 bits."""

    def __init__(self, machine: Machine, pin: Pin) -> None:
        self._pins, self._pin = machine.pins, pin.name

    def read_u16(self) -> int:
        counts = max(0, min(int(self._pins.volts(self._pin) / 3.3 * 4096), 4095))
        return counts << 4 | counts >> 8


class Watchdog:
    def __init__(self, machine: Machine, timeout: int) -> None:
        self._clock, self._timeout_us = machine.clock, timeout * 1000
        self.feed()

    def feed(self) -> None:
        self._clock.watchdog_us = self._clock.now_us + self._timeout_us


class Timer:
    def __init__(
        self,
        machine: Machine,
        number: int,
        period: int,
        callback: "Callable[[Timer], None]",
        mode: int = 1,
    ) -> None:
        self._clock, self._callback, self._repeats = machine.clock, callback, mode
        self._period_us = period * 1000
        self.due_us = self._clock.now_us + self._period_us
        self._clock.timers.append(self)

    def fire(self) -> None:
        self.due_us += self._period_us
        if not self._repeats:
            self.deinit()
        self._callback(self)

    def deinit(self) -> None:
        if self in self._clock.timers:
            self._clock.timers.remove(self)


class StandIn:
    """The board, which is also its own USB port. `boot(machine, time, usb)` gives its loop."""

    BOOT_US = 300_000  # from a reset to the firmware's first line

    def __init__(self, pins: "Any", fixed: "dict[str, Any]", boot: "Callable[..., Any]") -> None:
        self.clock = Clock()
        self.loop: Any = None
        self._pins, self._fixed, self._boot = pins, fixed, boot
        self._come = self._sent = b""
        self._until_us = 0
        self._restart(Machine.PWRON_RESET)

    def run(self, until_us: int, usb: bytes) -> bytes:
        clock, self._until_us = self.clock, until_us
        self._come += usb
        while clock.now_us < until_us:
            try:
                if not self.loop:
                    self._come = b""
                    self.loop = self._boot(self.machine, clock, self)
                self.loop.turn()
                clock.sleep_us(_CALL_US)
            except Reset:
                self._restart(Machine.WDT_RESET)
        sent, self._sent = self._sent, b""
        return sent

    def reset(self) -> None:
        self._restart(Machine.PWRON_RESET)

    def wait(self, timeout_ms: int) -> bool:
        """No further than the rig has come."""
        if not self._come:
            left_us = self._until_us - self.clock.now_us
            self.clock.sleep_us(max(min(timeout_ms * 1000, left_us), 0))
        return bool(self._come)

    def read(self, least: int) -> bytes:
        come, self._come = self._come, b""
        return come

    def write(self, data: bytes) -> None:
        self._sent += data

    def _restart(self, cause: int) -> None:
        clock = self.clock
        clock.timers, clock.watchdog_us, self.loop = [], None, None
        self._pins.release_all(clock.now_us)
        clock.now_us += self.BOOT_US
        self.machine = Machine(clock, self._pins, self._fixed, cause)
