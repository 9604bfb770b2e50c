"""The vehicles that a board can hold, and the parts that each can do without."""

import difflib
import pkgutil
from collections.abc import Iterable
from pathlib import Path

import firmware.vehicles
from boards.errors import SetupError


def vehicle_names() -> list[str]:
    return [found.name for found in pkgutil.iter_modules(firmware.vehicles.__path__) if found.ispkg]


def check_vehicle(name: str) -> None:
    names = vehicle_names()
    if name not in names:
        hint = "".join(
            f"Did you mean {near!r}? " for near in difflib.get_close_matches(name, names, 1)
        )
        raise SetupError(f"unknown vehicle {name!r}. {hint}The vehicles are: {', '.join(names)}.")


def part_names(vehicle: str) -> tuple[str, ...]:
    """A part is a folder of the vehicle's with a `part.py`, which fits the part when imported."""
    folder = Path(firmware.vehicles.__path__[0], vehicle)
    return tuple(sorted(path.parent.name for path in folder.glob("*/part.py")))


def part_module(vehicle: str, part: str) -> str:
    return f"firmware.vehicles.{vehicle}.{part}.part"


def check_parts(vehicle: str, parts: Iterable[str]) -> None:
    names = part_names(vehicle)
    for part in parts:
        if part not in names:
            known = f"Its parts are: {', '.join(names)}." if names else "It has no optional parts."
            raise SetupError(f"the {vehicle} has no part {part!r}. {known}")
