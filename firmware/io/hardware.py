"""The inputs of an `Io` on real chips: the board's clock makes the ticks, and drivers read."""

from firmware.io import NOTHING, TICK
from firmware.io.sensors import CYCLE, Sensors
from firmware.link import mavlink as mav
from firmware.records import Readings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from firmware.io.board import Board
    from firmware.link.framing import Fields
    from firmware.link.link import Link
    from firmware.link.port import Port

CHIPS_REQUEST = b"CHIPS"  # the name of a NAMED_VALUE_INT

_PERIOD_US = 20_000
_EARLIEST_US = 500  # before its time, since a port waits in whole milliseconds
_MOST_MISSED = 10  # ticks that the schedule counts at once


class Hardware:
    """Its readings are in body axes, and not calibrated."""

    def __init__(self, board: "Board", port: "Port") -> None:
        self.readings = Readings()
        self.period_us = _PERIOD_US
        self.sensors = Sensors(board, self.readings)
        self.is_resting = False  # the tick must be short
        self._board = board
        self._port = port
        self._ticks_us, self._ticks_diff = board.time.ticks_us, board.time.ticks_diff
        self._ticks_add = board.time.ticks_add
        self._planned_us: "int | None" = None
        self._ticked_us = 0
        self._tick = 0

    def connect(self, link: "Link") -> None:
        self._link = link
        link.handlers[mav.NAMED_VALUE_INT] = self.on_request

    def wait(self) -> None:
        if self._planned_us is not None:
            left_us = self.left_us()
            if _EARLIEST_US < left_us <= _PERIOD_US + _EARLIEST_US:
                self._port.wait((left_us + _EARLIEST_US - 1) // 1000)

    def left_us(self) -> int:
        """Until the next tick. There must have been one before."""
        since_us: int = self._ticks_diff(self._ticks_us(), self._planned_us)
        return _PERIOD_US - since_us

    def read(self) -> int:
        """Ticks keep to their grid. After a stall, those that were missed are not made up."""
        now_us = self._ticks_us()
        since_us = -1
        if self._planned_us is not None:
            since_us = self._ticks_diff(now_us, self._planned_us) + _EARLIEST_US
        if since_us < 0:  # the first tick, or the first since the clock wrapped
            self._planned_us = now_us
        elif since_us < _PERIOD_US:
            return NOTHING
        else:
            periods = since_us // _PERIOD_US
            self._planned_us = self._ticks_add(self._planned_us, periods * _PERIOD_US)
            since_us = self._ticks_diff(now_us, self._ticked_us)
            self.readings.time_us += since_us
            # Counted as the schedule does, so that a sensor is read just before it is used.
            periods = (since_us + _PERIOD_US // 2) // _PERIOD_US or 1
            self._tick = (self._tick + min(periods, _MOST_MISSED)) % CYCLE
        self._ticked_us = now_us
        self.sensors.poll(self._tick, self.is_resting)
        return TICK

    def on_request(self, fields: "Fields", sender: int) -> None:
        """Name each chip, as found or missing."""
        if fields[2].startswith(CHIPS_REQUEST):
            for driver in self.sensors.drivers:
                chip = self._board.wiring[driver.role]["chip"]
                text = "%s %s: %s" % (driver.role, chip, driver.trouble or "found")
                self._link.say(mav.SEVERITY_INFO, text)
