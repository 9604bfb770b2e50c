"""The folder of an emulated board's flash, for the commands that take `--storage`."""

import contextlib
from pathlib import Path

from groundstation.client.files.folders import exclusive_folder


def holding(storage: Path | None) -> contextlib.AbstractContextManager[None]:
    """Two emulators on one folder would each overwrite the other's flash."""
    return exclusive_folder(storage) if storage else contextlib.nullcontext()
