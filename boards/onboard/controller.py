"""Runs a user's controller file under MicroPython. `controller_file.py` does so under CPython."""

import io
import sys

from firmware.controller import api

USER_MODULE = "hp_user"


class _Package:
    """What the file gets for `hilpilot`."""

    Controller = api.Controller


def run() -> object:
    sys.modules["hilpilot"] = _Package  # type: ignore[assignment]
    try:
        return __import__(USER_MODULE)
    finally:
        del sys.modules["hilpilot"]
        sys.modules.pop(USER_MODULE, None)


def line_of(error: BaseException, file: str) -> int:
    """The innermost line of that file in the error's traceback, or 0."""
    text = io.StringIO()
    sys.print_exception(error, text)
    parts = text.getvalue().split('  File "%s", line ' % file)  # noqa: UP031
    return int(parts[-1].split("\n")[0].split(",")[0]) if len(parts) > 1 else 0
