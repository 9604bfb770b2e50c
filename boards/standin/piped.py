"""The stand-in's end of a `PipedBoard`, for MicroPython's unix port."""

import json
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any


def _tell(words: "tuple[Any, ...]") -> None:
    plain = [list(word) if isinstance(word, (bytes, bytearray)) else word for word in words]
    sys.stdout.write(json.dumps(plain) + "\n")


def _hear() -> "Any":
    line = sys.stdin.readline()
    return json.loads(line) if line else sys.exit()


class Pins:
    def __init__(self, answered: "list[str]", unanswered: "list[str]") -> None:
        for name in answered + unanswered:
            setattr(self, name, self._method(name, name in answered))

    def _method(self, name: str, is_answered: bool) -> "Callable[..., Any]":
        def call(*arguments: "Any") -> "Any":
            _tell((name,) + arguments)  # noqa: RUF005
            return _hear() if is_answered else None

        return call


def serve(board: "Any") -> None:
    while True:
        until_us, usb, resets = _hear()
        if resets:
            board.reset()
        _tell(("ran", board.run(until_us, bytes(usb))))
