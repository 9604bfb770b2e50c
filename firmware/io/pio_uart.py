"""A third UART for an RP2, which only receives: PIO takes the bits, and DMA keeps the bytes."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# As text, since `asm_pio` takes over its function's globals. It needs no setting for parity or
# stop bits: after the eighth data bit it just waits for the line to be idle.
_PROGRAM = """def receive():
 wait(1 - IDLE, pin, 0)
 set(x, 7)[22]
 label(0)
 in_(pins, 1)
 jmp(x_dec, 0)[14]
 wait(IDLE, pin, 0)
 in_(null, 24)
 mov(isr, isr if IDLE else invert(isr))
 push(noblock)"""
_CYCLES_A_BIT = 16
_RING_BITS = 8
_RING = 1 << _RING_BITS
_NEWEST = 192  # bytes: 50 ms of CRSF at 150 Hz. Older ones may be overwritten as they are read.
_MOST = 0x0FFFFFFF  # transfers that one start of the DMA makes
_PIO0_RX0 = 4  # the DMA's request line


class PioUart:
    def __init__(self, pin: "Any", baud: int, inverted: bool) -> None:
        rp2, scope = __import__("rp2"), {}  # type: ignore[var-annotated]
        exec(_PROGRAM.replace("IDLE", "0" if inverted else "1"), scope)
        program = rp2.asm_pio(in_shiftdir=rp2.PIO.SHIFT_RIGHT)(scope["receive"])
        pin.init(pin.IN, pin.PULL_DOWN if inverted else pin.PULL_UP)
        self._machine = rp2.StateMachine(0, program, freq=_CYCLES_A_BIT * baud, in_base=pin)
        room = bytearray(2 * _RING)
        start = -__import__("uctypes").addressof(room) % _RING  # a ring must be aligned to its size
        self._room, self._ring = room, memoryview(room)[start : start + _RING]
        self._dma, self._taken = rp2.DMA(), 0
        self._start()
        self._machine.active(1)

    def read(self) -> bytes:
        """What has come, or after a long wait the newest of it."""
        come = _MOST - self._dma.count
        start = self._taken if come - self._taken < _NEWEST else come - _NEWEST
        start, end, self._taken = start & _RING - 1, come & _RING - 1, come
        data = bytes(self._ring[start : end if start <= end else _RING])
        if start > end:
            data += bytes(self._ring[:end])
        if come == _MOST:
            self._start()
        return data

    def _start(self) -> None:
        dma, self._taken = self._dma, 0
        control = dma.pack_ctrl(
            size=0, inc_read=False, ring_sel=True, ring_size=_RING_BITS, treq_sel=_PIO0_RX0
        )
        dma.config(read=self._machine, write=self._ring, count=_MOST, ctrl=control, trigger=True)
