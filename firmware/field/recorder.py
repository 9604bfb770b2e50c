"""Keeps the blackbox's ring and the flight's messages in flash, and serves them from there."""

from os import rename
from struct import pack

from firmware.link import mavlink as mav
from firmware.link import wire

TYPE_CHECKING = False
if TYPE_CHECKING:
    from firmware.blackbox import Blackbox
    from firmware.field.link import FieldLink

_MOST_BYTES = 32_000  # of the ring: its newest
_PIECE = 512


class Recorder:
    """It stands for the blackbox in a download. The ring itself is given until it is stored."""

    def __init__(self, folder: str, blackbox: "Blackbox", link: "FieldLink") -> None:
        self._path = folder + "/" + wire.BLACKBOX_FILE
        self._blackbox = blackbox
        self._link = link
        self.is_due = False  # the ring holds a flight that the file does not
        self._gives_ring = True

    def store(self) -> None:
        """Under another name first, so that a power cut leaves the flight before."""
        blackbox, texts = self._blackbox, self._link.texts()
        size = blackbox.open()
        try:
            with open(self._path + ".new", "wb") as file:
                file.write(wire.STORED_MAGIC + pack("<I", len(texts)))
                file.write(texts)
                for at in range(max(len(wire.BLACKBOX_MAGIC), size - _MOST_BYTES), size, _PIECE):
                    file.write(blackbox.read(at, _PIECE))
            rename(self._path + ".new", self._path)
            self._link.say(mav.SEVERITY_INFO, "Blackbox stored")
        except OSError as error:
            self._link.say(mav.SEVERITY_ERROR, "Blackbox not stored: error %s" % error.args[0])
        finally:
            blackbox.close()
        self.is_due = False

    def open(self) -> int:
        size = self._blackbox.open()
        self._gives_ring = True
        if not self.is_due:
            try:
                with open(self._path, "rb") as file:
                    size, self._gives_ring = file.seek(0, 2), False
                self._blackbox.close()
            except OSError:
                pass
        return size

    def read(self, offset: int, size: int) -> bytes:
        if self._gives_ring:
            return self._blackbox.read(offset, size)
        with open(self._path, "rb") as file:
            file.seek(offset)
            data: bytes = file.read(size)
        return data

    def close(self) -> None:
        self._blackbox.close()
