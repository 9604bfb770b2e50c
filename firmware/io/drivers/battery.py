"""A lithium polymer battery's voltage, through a divider, and its current, through the ADC."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from firmware.io.board import Board
    from firmware.records import Readings

_LEAST_VOLTS = 5.5  # below this, the board is on USB with no battery
_MOST_CELL_VOLTS = 4.3
_CELL_VOLTS = (3.4, 3.7, 3.78, 3.87, 4.02, 4.2)  # from empty to full, in fifths
_SMOOTHING = 0.02  # a turn: a burst of throttle should not look like an empty battery


def run(board: "Board", readings: "Readings") -> "Iterator[bool]":
    """The cells are counted when the battery is plugged in. The share left is by their voltage."""
    part, machine = board.wiring["battery"], board.machine
    voltage = machine.ADC(machine.Pin(part["voltage"]))
    current = part["current"] and machine.ADC(machine.Pin(part["current"]))
    cells, cell_volts = 0, 0.0
    while True:
        volts = voltage.read_u16() * part["volts_a_count"] * part.get("scale", 1.0)
        if volts < _LEAST_VOLTS:
            readings.battery, cells = None, 0
            yield False
            continue
        if volts > cells * _MOST_CELL_VOLTS:
            cells = int(volts / _MOST_CELL_VOLTS) + 1
            cell_volts = volts / cells
        cell_volts += (volts / cells - cell_volts) * _SMOOTHING
        amperes = current.read_u16() * part["amperes_a_count"] if current else 0.0
        readings.battery = (volts, amperes, _share_left(cell_volts))
        yield True


def _share_left(volts: float) -> float:
    fifth = 4
    while fifth and volts < _CELL_VOLTS[fifth]:
        fifth -= 1
    low, high = _CELL_VOLTS[fifth], _CELL_VOLTS[fifth + 1]
    return max(0.0, min((fifth + (volts - low) / (high - low)) * 0.2, 1.0))
