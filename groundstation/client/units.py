"""The units that a person reads and types, and numbers as text in any locale."""

import math
import re
from typing import NamedTuple

_FEET = 1 / 0.3048
_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?", re.ASCII | re.IGNORECASE)
_THOUSANDS_OR_DECIMALS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")


class Unit(NamedTuple):
    """`per_si` of these make one of the vehicle's. `step` suits a button or a tape's ticks."""

    label: str
    per_si: float = 1.0
    decimals: int = 1
    step: float = 1.0

    def number(self, si: float) -> str:
        return f"{si * self.per_si:z.{self.decimals}f}" if math.isfinite(si) else "–"

    def text(self, si: float) -> str:
        gap = "" if self.label in ("", "°") else " "
        return f"{self.number(si)}{gap}{self.label}"


DEGREES = Unit("°")
HEADING = Unit("°", 1, 0, 5)


class Units(NamedTuple):
    name: str
    speed: Unit
    length: Unit
    climb: Unit
    far: Unit
    """For distances across a map."""

    def declared(self, name: str, unit: str) -> Unit:
        """How to show a readout or a parameter that the vehicle declares in `unit`."""
        if unit == "m/s":
            return self.climb if "CLIMB" in name or "SINK" in name else self.speed
        return {"m": self.length, "deg": DEGREES}.get(unit, Unit(unit, decimals=2, step=0.1))

    def distance(self, metres: float) -> str:
        is_far = abs(metres) * self.far.per_si >= 1
        return (self.far if is_far else self.length._replace(decimals=0)).text(metres)


_METRES, _CLIMB_MPS, _KM = Unit("m", 1, 1, 10), Unit("m/s", 1, 1, 0.5), Unit("km", 1e-3, 2)
AVIATION = Units(
    "kt, ft",
    Unit("kt", 3600 / 1852, 0, 1),
    Unit("ft", _FEET, 0, 50),
    Unit("ft/min", 60 * _FEET, 0, 100),
    Unit("NM", 1 / 1852, 2),
)
METRIC = Units("m/s, m", Unit("m/s", 1, 1, 0.5), _METRES, _CLIMB_MPS, _KM)
ROAD = Units("km/h, m", Unit("km/h", 3.6, 0, 2), _METRES, _CLIMB_MPS, _KM)
UNITS = {units.name: units for units in (AVIATION, METRIC, ROAD)}


def parse_number(text: str) -> float:
    """A point or a comma marks the decimals, and nothing groups thousands.

    Raises ValueError, with a message for the person who typed it.
    """
    text = text.strip().replace("−", "-")
    if _THOUSANDS_OR_DECIMALS.fullmatch(text):
        raise ValueError(f"Is {text} {text.replace(',', '.')} or {text.replace(',', '')}? Type one")
    if not _NUMBER.fullmatch(text):
        raise ValueError(f"{text[:40]!r} is not a number such as 12.34")
    value = float(text.replace(",", "."))
    if not math.isfinite(value):
        raise ValueError(f"{text[:40]} is too large")
    return value


def format_number(value: float, digits: int = 6) -> str:
    """With a point in any locale. Six digits hide the noise of a 32-bit float."""
    return f"{value:z.{digits}g}"


def clock(t_s: float) -> str:
    """Such as 4:05, or 1:04:05."""
    minutes, seconds = divmod(int(t_s), 60)
    hours, minutes = divmod(minutes, 60)
    return f"{hours}:{minutes:02d}:{seconds:02d}" if hours else f"{minutes}:{seconds:02d}"


def round_step(most: float) -> float:
    """The largest of 1, 2 and 5 times a power of ten that is no more than this."""
    power = 10.0 ** math.floor(math.log10(most))
    return power * max(m for m in (1, 2, 5) if m * power <= most * 1.000001)
