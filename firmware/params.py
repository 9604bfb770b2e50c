"""Parameter values, in one packed array, and the ones among them that survive a restart."""

from array import array
from struct import pack, unpack_from

from firmware.declarations import PARAM_LAYOUT, PARAM_SIZE, Declarations
from firmware.link.framing import text_of
from firmware.records import Refused

declare = Declarations()  # the core's, which each vehicle extends

SYSID = declare.param("SYSID_THISMAV", 1, 1, 199, "", "MAVLink system id, from the next flight on.")
ACT_AS_ARDUPILOT = declare.param(
    "ACT_AS_ARDUPILOT",
    0,
    0,
    1,
    "",
    "1: the heartbeat says ArduPilot, so that Mission Planner's and QGroundControl's buttons work.",
)

FORMAT = 1
_RECORD = "<16sf"  # by name, so that a stored set outlives changes to the table
_RECORD_SIZE = 20
_UNSET = float("nan")


class Params:
    """Flight code reads `values[INDEX]`. `revision` tells it when to look again."""

    def __init__(self, table: bytes) -> None:
        self._table = table
        self.count = len(table) // PARAM_SIZE
        # Filled in place: lists of them would take a small heap's last large gaps.
        self.values = array("f", range(self.count))
        self._kept = array("f", self.values)
        for index in range(self.count):
            self.values[index], self._kept[index] = self._entry(index)[1], _UNSET
        self.revision = 0
        self._foreign = b""
        self.unsaved = False

    def name(self, index: int) -> bytes:
        return self._entry(index)[0]

    def find(self, name: bytes) -> int:
        """The index of that name. Refuses an unknown one."""
        key = pack("16s", name.split(b"\0")[0])
        at = self._table.find(key)
        while at > 0 and at % PARAM_SIZE:
            at = self._table.find(key, at + 1)
        if at < 0:
            raise Refused("No parameter " + text_of(name))
        return at // PARAM_SIZE

    def set(self, index: int, value: float, keep: bool) -> None:
        """Change a value, for this flight or, with `keep`, for good."""
        name, _, low, high = self._entry(index)
        if not low <= value <= high:
            raise Refused("%s must be %g to %g" % (text_of(name), low, high))
        self.values[index] = value
        self.revision += 1
        if keep and self._kept[index] != value:
            self._kept[index] = value
            self.unsaved = True

    def forget(self) -> None:
        """Go back to the defaults, for good."""
        for index in range(self.count):
            self.set(index, self._entry(index)[1], False)
            self._kept[index] = _UNSET
        self._foreign = b""
        self.unsaved = True

    def dump(self) -> bytes:
        kept = [pack(_RECORD, self.name(i), v) for i, v in enumerate(self._kept) if v == v]
        return self._foreign + b"".join(kept)

    def restore(self, stored: bytes) -> "list[str]":
        """Take a dump, and return the names in it that this firmware cannot use.

        Those stay in later dumps, for the firmware that wrote them.
        """
        passed_over = []
        for at in range(0, len(stored) - _RECORD_SIZE + 1, _RECORD_SIZE):
            name, value = unpack_from(_RECORD, stored, at)
            try:
                self.set(self.find(name), value, True)
            except Refused:
                passed_over.append(text_of(name))
                if name not in self._table:
                    self._foreign += stored[at : at + _RECORD_SIZE]
        self.unsaved = False
        return passed_over

    def _entry(self, index: int) -> "tuple[bytes, float, float, float]":
        name, default, low, high = unpack_from(PARAM_LAYOUT, self._table, index * PARAM_SIZE)
        return name, default, low, high
