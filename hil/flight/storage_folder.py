"""The folder of `--storage`: each vehicle's values are its own."""

import contextlib
import json
import struct
from pathlib import Path

from firmware import params
from firmware.link.framing import text_of
from firmware.link.wire import DESCRIPTION_FILE
from firmware.storage import Slots


def vehicle_storage(folder: Path, vehicle: str) -> Path:
    """The first vehicle that used the folder keeps its top. Each other has a folder in it."""
    with contextlib.suppress(OSError, ValueError, LookupError, TypeError):
        if json.loads((folder / DESCRIPTION_FILE).read_bytes())["vehicle"] != vehicle:
            return folder / vehicle
    return folder / vehicle if (folder / vehicle / DESCRIPTION_FILE).exists() else folder


def stored_names(storage: Path) -> set[str]:
    """Of the parameters that a target with no board has stored there, at whatever value."""
    with contextlib.suppress(ValueError, struct.error):  # the firmware reports a later format
        records = Slots(str(storage / "params"), params.FORMAT).load() or b""
        return {text_of(name) for name, _ in struct.iter_unpack(params.STORED_RECORD, records)}
    return set()
