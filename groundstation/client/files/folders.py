"""One writer at a time in a folder, whichever process it is in."""

import contextlib
import os
import sys
from collections.abc import Iterator
from pathlib import Path

from groundstation.client.files.text import explaining
from groundstation.errors import InputError


@contextlib.contextmanager
def exclusive_folder(folder: Path) -> Iterator[None]:
    """Make the folder and hold it. One that was made here and is still empty goes again."""
    with contextlib.ExitStack() as cleanup:
        with explaining("write", folder):
            made = [path for path in (folder, *folder.parents) if not path.exists()]
            if not (made or folder.is_dir()):
                raise OSError("it is a file, not a folder")
            folder.mkdir(parents=True, exist_ok=True)
            try:
                cleanup.callback(os.close, _lock(folder))
            except (BlockingIOError, FileExistsError):
                raise InputError(
                    f"{folder} is in use by another hilpilot command. "
                    "Wait for that one to end, or name another folder."
                ) from None
        try:
            yield
        finally:
            with contextlib.suppress(OSError):
                for path in made:
                    path.rmdir()


def _lock(folder: Path) -> int:
    """The system frees it when its process is killed, and no lock file stays behind."""
    if sys.platform == "win32":
        return os.open(folder / ".in-use", os.O_CREAT | os.O_EXCL | os.O_TEMPORARY)
    import fcntl

    handle = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError:
        os.close(handle)
        raise
    return handle
