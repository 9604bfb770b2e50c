"""Parameter values, in one packed array, and the ones among them that survive a restart."""

from array import array
from struct import pack, pack_into, unpack_from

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
STORED_RECORD = "<16sf"  # by name, so that a stored set outlives changes to the table
_RECORD_SIZE = 20
_UNSET = float("nan")


class Params:
    """Flight code reads `values[INDEX]`. `revision` tells it when to look again.

    On a board `table` lies in flash, so each row is slow to read.
    """

    def __init__(self, table: bytes) -> None:
        self._table = table
        self.count = len(table) // PARAM_SIZE
        # Filled in place: lists of them would take a small heap's last large gaps.
        self.values = array("f", range(self.count))
        self._kept = array("f", self.values)
        self._hashes = bytearray(self.count)  # of the names
        for index in range(self.count):
            name, self.values[index], _, _ = self._entry(index)
            self._kept[index], self._hashes[index] = _UNSET, sum(name) & 0xFF
        self.revision = 0
        self._foreign = b""
        self.unsaved = False

    def name(self, index: int) -> bytes:
        return self._entry(index)[0]

    def find(self, name: bytes) -> int:
        """The index of that name. Refuses an unknown one."""
        key = pack("16s", name.split(b"\0")[0])
        hashed, index = bytes((sum(key) & 0xFF,)), -1
        while (index := self._hashes.find(hashed, index + 1)) >= 0:
            if self.name(index) == key:
                return index
        raise Refused("No parameter " + text_of(name))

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

    def dump(self) -> bytearray:
        """Filled in place: records made one by one would leave a small heap no gap to join them."""
        kept = [index for index, value in enumerate(self._kept) if value == value]
        at = len(self._foreign)
        stored = bytearray(at + len(kept) * _RECORD_SIZE)
        stored[:at] = self._foreign
        for index in kept:
            pack_into(STORED_RECORD, stored, at, self.name(index), self._kept[index])
            at += _RECORD_SIZE
        return stored

    def restore(self, stored: bytes) -> "list[str]":
        """Take a dump, and return the names in it that this firmware cannot use.

        Those stay in later dumps, for the firmware that wrote them.
        """
        passed_over = []
        for at in range(0, len(stored) - _RECORD_SIZE + 1, _RECORD_SIZE):
            name, value = unpack_from(STORED_RECORD, stored, at)
            index = -1
            try:
                index = self.find(name)
                self.set(index, value, True)
            except Refused:
                passed_over.append(text_of(name))
                if index < 0:
                    self._foreign += stored[at : at + _RECORD_SIZE]
        self.unsaved = False
        return passed_over

    def _entry(self, index: int) -> "tuple[bytes, float, float, float]":
        at = index * PARAM_SIZE
        name, default, low, high = unpack_from(PARAM_LAYOUT, self._table[at : at + PARAM_SIZE])
        return name, default, low, high
