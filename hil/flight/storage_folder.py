"""The folder of `--storage`: each vehicle's values are its own."""

import contextlib
import json
from pathlib import Path

from firmware.link.wire import DESCRIPTION_FILE


def vehicle_storage(folder: Path, vehicle: str) -> Path:
    """The first vehicle that used the folder keeps its top. Each other has a folder in it."""
    with contextlib.suppress(OSError, ValueError, LookupError, TypeError):
        if json.loads((folder / DESCRIPTION_FILE).read_bytes())["vehicle"] != vehicle:
            return folder / vehicle
    return folder / vehicle if (folder / vehicle / DESCRIPTION_FILE).exists() else folder
