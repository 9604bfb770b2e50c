"""The plane's parameters and then the board's own, as the one list that a ground station sees."""

from firmware.field.settings import BATT_SCALE
from firmware.link.framing import text_of
from firmware.records import Refused

TYPE_CHECKING = False
if TYPE_CHECKING:
    from firmware.params import Params
    from firmware.supervisor import Supervisor


class AllParams:
    """It has what the parameter protocol asks of `Params`."""

    def __init__(self, flight: "Params", setup: "Params", supervisor: "Supervisor") -> None:
        self._flight, self._setup, self._supervisor = flight, setup, supervisor
        self._first = flight.count
        self.count = flight.count + setup.count
        self.values = self
        self.has_moved_sensors = False  # since someone last cleared this

    def __getitem__(self, index: int) -> float:
        params, index = self._split(index)
        return params.values[index]

    def name(self, index: int) -> bytes:
        params, index = self._split(index)
        return params.name(index)

    def find(self, name: bytes) -> int:
        try:
            return self._flight.find(name)
        except Refused:
            return self._setup.find(name) + self._first

    def set(self, index: int, value: float, keep: bool) -> None:
        params, index = self._split(index)
        if params is self._setup and value != params.values[index]:
            if self._supervisor.armed:
                raise Refused(text_of(params.name(index)) + " is set only while disarmed")
            self.has_moved_sensors |= index < BATT_SCALE
        params.set(index, value, keep)

    def _split(self, index: int) -> "tuple[Params, int]":
        return (self._flight, index) if index < self._first else (self._setup, index - self._first)
