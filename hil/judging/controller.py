"""The check that a user's controller held up. Without it, the built-in's flying would pass."""

from collections.abc import Sequence
from itertools import takewhile

from firmware.link import wire
from hil.judging.checks import equal
from hil.result import CheckResult, Message

CONTROLLER = "controller"  # the check's name

_SOUND = "no failure"


def controller_check(messages: Sequence[Message]) -> CheckResult:
    """A failure is told as the file and line, the reason in pieces, and then the handover."""
    texts = [message.text for message in messages]
    for at, text in enumerate(texts):
        if text.startswith(wire.CONTROLLER_FAILED):
            reason = "".join(takewhile(lambda piece: piece != wire.CONTROLLER_OFF, texts[at + 1 :]))
            place = text.removeprefix(wire.CONTROLLER_FAILED)
            return equal(CONTROLLER, f"{place}: {reason}", _SOUND)
    return equal(CONTROLLER, _SOUND, _SOUND)
