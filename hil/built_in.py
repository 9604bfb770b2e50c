"""Finds a scenario, aircraft, airfield or campaign: a built-in one by name, or a user's."""

from pathlib import Path

from groundstation.client.files.datafile import unknown
from groundstation.errors import InputError

DATA = Path(__file__).parent / "data"


def built_in(folder: str) -> dict[str, Path]:
    return {path.stem: path for path in sorted((DATA / folder).glob("*.toml"))}


def locate(kind: str, folder: str, name: str, beside: Path = Path()) -> Path:
    """A built-in file by name, or a user's by path."""
    known = built_in(folder)
    if name in known:
        return known[name]
    path = beside / name
    if path.suffix or len(Path(name).parts) > 1 or path.is_file():
        return path
    raise InputError(unknown(kind, name, known))
