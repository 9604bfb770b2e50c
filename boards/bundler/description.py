"""A vehicle's class, and the description of it that the firmware serves to a ground station."""

import gzip
import importlib
import json
from pathlib import Path
from typing import Any

from boards.bundler.answers import answers_for
from boards.bundler.controller_file import ControllerFile, Fitting
from boards.bundler.vehicles import part_module, part_names
from boards.errors import SetupError
from firmware import VERSION
from firmware.field import settings
from firmware.link.wire import ANSWERS_FILE, DESCRIPTION_FILE, MAX_FENCE_ITEMS, PACKED
from firmware.vehicles.interface import Vehicle

FORMAT = 1
_KINDS = ("modes", "phases", "params", "loops", "readouts", "outputs")


def vehicle_class(vehicle: str) -> type[Vehicle]:
    """The class of the vehicle in that folder of `firmware/vehicles`, with all its parts."""
    found: type[Vehicle] = importlib.import_module(f"firmware.vehicles.{vehicle}.vehicle").Vehicle
    for part in part_names(vehicle):
        importlib.import_module(part_module(vehicle, part))
    return found


def declared(
    vehicle: str, controller: ControllerFile | None = None, is_wired: bool = False
) -> dict[str, Any]:
    """All that the vehicle declares. Each list is in the order of its indices."""
    description: dict[str, Any] = {"format": FORMAT, "vehicle": vehicle, "version": VERSION}
    declarations = vehicle_class(vehicle).declarations
    if controller:
        declarations = Fitting(controller, declarations).declarations
        description["controller"] = {"name": controller.name, "sha256": controller.sha256}
    entries = declarations.entries
    if is_wired:
        entries = entries + settings.declare.entries
        description["is_wired"] = True
    for kind in _KINDS:
        description[kind] = [
            {key: value for key, value in entry.items() if key != "kind"}
            for entry in entries
            if entry["kind"] == kind
        ]
    description["mission_commands"] = sorted(vehicle_class(vehicle).mission_commands)
    description["max_fence_items"] = MAX_FENCE_ITEMS if vehicle_class(vehicle).obeys_fence else 0
    return description


def describe(
    vehicle: str, controller: ControllerFile | None = None, is_wired: bool = False
) -> bytes:
    """The contents of the description file."""
    return json.dumps(declared(vehicle, controller, is_wired), separators=(",", ":")).encode()


def files_from(description: bytes) -> dict[str, bytes]:
    """What the firmware reads from its folder, by name."""
    files = {DESCRIPTION_FILE: description, ANSWERS_FILE: answers_for(description)}
    if json.loads(description).get("is_wired"):
        files[DESCRIPTION_FILE + PACKED] = gzip.compress(description, mtime=0)
    return files


def store_description(folder: Path, description: bytes) -> None:
    """It also tells whose storage the folder is, so it is never left half written."""
    try:
        for name, data in files_from(description).items():
            path = folder / name
            if not (path.exists() and path.read_bytes() == data):
                folder.mkdir(parents=True, exist_ok=True)
                draft = path.with_suffix(".partial")
                draft.write_bytes(data)
                draft.replace(path)
    except OSError as error:
        raise SetupError(f"{folder}: cannot store there: {error.strerror}") from None
