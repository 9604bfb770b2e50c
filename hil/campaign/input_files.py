"""The user's files that a campaign reads. Every run flies a copy, taken at the start."""

import functools
import hashlib
import os
from collections.abc import Iterable, Iterator
from pathlib import Path

import jsbsim
from pydantic import BaseModel

import firmware
import hil
from groundstation.client.files.text import explaining
from groundstation.errors import InputError
from hil.flight.plan import Plan

MOST_BYTES = 50_000_000

_HIL = Path(hil.__file__).parent
_NEVER_FILES = ("description", "name", "vehicle", "target", "outcome")


class InputFiles(BaseModel):
    root: str = ""
    """The folder that holds them all."""
    files: dict[str, bytes] = {}
    """By their paths from it."""

    @staticmethod
    def of(plan: Plan, named: Iterable[Path]) -> "InputFiles":
        """The `named` files, and all that the plan's files name in turn."""
        found = {Path(os.path.abspath(path)) for path in (*named, *_referred_to(plan))}
        paths = sorted(path for path in found if not path.is_relative_to(_HIL / "data"))
        if not paths:
            return InputFiles()
        root = Path(os.path.commonpath([path.parent for path in paths]))
        files, size = {}, 0
        for path in paths:
            with explaining("read", path):
                size += path.stat().st_size
                if size > MOST_BYTES:
                    limit = f"{MOST_BYTES // 10**6} MB"
                    raise InputError(f"{path} takes the campaign's files past the limit of {limit}")
                files[path.relative_to(root).as_posix()] = path.read_bytes()
        return InputFiles(root=str(root), files=files)

    def name_of(self, path: str) -> str:
        """Its key in `files`, or nothing for what is not among them."""
        if not (self.root and Path(path).is_relative_to(self.root)):
            return ""
        return Path(path).relative_to(self.root).as_posix()

    def unpack(self, folder: Path) -> None:
        for name, content in self.files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)

    def digests(self) -> dict[str, str]:
        return {name: _digest([content]) for name, content in self.files.items()}


def _referred_to(plan: Plan) -> Iterator[Path]:
    """Any text in a scenario or an aircraft file that names a file or a folder beside it."""
    for each in (plan, *plan.others):
        yield each.aircraft.file.path
        for table, folder in (
            (each.part, each.folder),
            (each.aircraft, each.aircraft.file.path.parent),
        ):
            for key, value in table:
                if isinstance(value, str) and value and key not in _NEVER_FILES:
                    path = folder / value
                    inside = path.rglob("*") if key == "model" else []
                    yield from (file for file in (path, *inside) if file.is_file())


@functools.cache
def program_digest() -> str:
    """Of the firmware, the simulator and its data: results of two that differ must not mix."""
    paths = sorted(Path(firmware.__file__).parent.rglob("*.py"), key=Path.as_posix)
    for path in sorted(_HIL.rglob("*"), key=Path.as_posix):
        only_reads_results = {"report", "campaign", "campaigns"} & {*path.relative_to(_HIL).parts}
        if path.suffix in (".py", ".toml", ".parm", ".xml") and not only_reads_results:
            paths.append(path)
    return _digest([jsbsim.__version__.encode(), *(path.read_bytes() for path in paths)])


def _digest(contents: Iterable[bytes]) -> str:
    return hashlib.sha256(b"\0".join(contents).replace(b"\r\n", b"\n")).hexdigest()[:12]
