"""A flight's output folder, which holds one flight's files at every moment.

While an earlier flight's files are there, a new flight is written to a hidden folder beside them.
Renaming that folder is the one step that makes the new flight count. Its files are then moved into
place, by this command or, if that is killed just then, by the next.
"""

import contextlib
import re
import shutil
import tempfile
from pathlib import Path

from groundstation.client.files.folders import exclusive_folder
from groundstation.client.files.text import explaining
from groundstation.errors import InputError

LOG, RESULT, REPORT = "flight.tlog", "result.json", "report.html"
CAMPAIGN_DATABASE = "campaign.db"
LAST_COMPLETE = "last-complete-flight"
"""Keeps the flight before one that was cut short, until another is complete."""

_FLIGHT_FILE = re.compile(r"flight\.tlog|result\.json|report\.html|blackbox(-\d+)?\.ulg")
_OUR_MARK = re.compile(rb"hilpilot|trace_sha256|\"scenario\"")
_DATED_FRAME = re.compile(rb"\0[^\0].{6}[\xfd\xfe]", re.DOTALL)  # stamped after 1978
_UNFINISHED = ".unfinished-flight-"
# What a finished flight's hidden folder is called, by what is left to do.
_TO_REPLACE, _TO_SET_ASIDE, _TO_MOVE_IN = ".replacing", ".setting-aside", ".moving-in"


class OutputFolder:
    """With no folder named it is a temporary one, so that a broken flight still has a log."""

    def __init__(self, folder: Path | None) -> None:
        self._is_temporary = folder is None
        self._folder = folder or Path(tempfile.mkdtemp(prefix="hilpilot-"))
        self.path = self._folder
        """Where this flight's files are now."""
        with contextlib.ExitStack() as hold:
            hold.enter_context(exclusive_folder(self._folder))
            with explaining("write", self._folder):
                self._refuse_other_files()
                self._move_finished_flight_in()
                if flight_files(self._folder):
                    self.path = Path(tempfile.mkdtemp(prefix=_UNFINISHED, dir=self._folder))
            self._hold = hold.pop_all()

    def keep(self, cut_short: bool) -> None:
        """This flight's files take the place of the earlier flight's."""
        with explaining("write", self._folder):
            if self.path != self._folder:
                sets_aside = cut_short and not flight_files(self._folder / LAST_COMPLETE)
                self.path.rename(self._folder / (_TO_SET_ASIDE if sets_aside else _TO_REPLACE))
                self.path = self._folder
                self._move_finished_flight_in()
            if not cut_short:
                _remove_flight(self._folder / LAST_COMPLETE)
            for killed in self._folder.glob(_UNFINISHED + "*"):
                shutil.rmtree(killed)

    def discard(self) -> None:
        """Leave the folder as it was found."""
        if self._is_temporary or self.path != self._folder:
            shutil.rmtree(self.path, ignore_errors=True)
        else:
            (self.path / LOG).unlink(missing_ok=True)

    def close(self) -> None:
        """A flight that is neither kept nor discarded stays where it is, until the next is kept."""
        self._hold.close()

    def _refuse_other_files(self) -> None:
        folder = self._folder
        if (folder / CAMPAIGN_DATABASE).exists():
            raise InputError(f"{folder} holds a campaign. Name another folder with --out.")
        for file in flight_files(folder):
            if not file.is_file():
                raise InputError(f"{file} is not a file. Name another folder with --out.")
            if (file.name == LOG or not (folder / LOG).exists()) and not _is_ours(file):
                raise InputError(f"{file} is not hilpilot's. Name another folder with --out.")

    def _move_finished_flight_in(self) -> None:
        """Each step may be repeated. The result leaves first and comes last."""
        folder = self._folder
        replaced = folder / f"{_UNFINISHED}replaced"  # a rename is quick, unlike a deletion
        for state, old_flight in ((_TO_REPLACE, replaced), (_TO_SET_ASIDE, folder / LAST_COMPLETE)):
            if (folder / state).is_dir():
                old_flight.mkdir(exist_ok=True)
                for file in reversed(flight_files(folder)):
                    file.replace(old_flight / file.name)
                (folder / state).rename(folder / _TO_MOVE_IN)
        if (folder / _TO_MOVE_IN).is_dir():
            for file in flight_files(folder / _TO_MOVE_IN):
                file.replace(folder / file.name)
            shutil.rmtree(folder / _TO_MOVE_IN)


def flight_files(folder: Path) -> list[Path]:
    """The result comes last."""
    return sorted(path for path in folder.glob("*") if _FLIGHT_FILE.fullmatch(path.name))


def _is_ours(file: Path) -> bool:
    """MAVProxy has the same name for its log, but stamps it with the time of day."""
    with file.open("rb") as opened:
        head = opened.read(10_000)
    if file.name == LOG:
        return not _DATED_FRAME.match(head)
    return bool(_OUR_MARK.search(head))


def _remove_flight(folder: Path) -> None:
    for file in reversed(flight_files(folder)):
        file.unlink()
    with contextlib.suppress(OSError):
        folder.rmdir()
