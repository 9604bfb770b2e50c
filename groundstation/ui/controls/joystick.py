"""Joysticks and gamepads, through pygame. It is loaded only once someone wants one."""

import functools
import itertools
import os
from typing import Any

from groundstation.client.input.sticks import Reading


@functools.cache
def _pygame() -> Any:
    # SDL reports joysticks only with its video running, and must leave the screen and Ctrl+C to Qt.
    os.environ["SDL_VIDEODRIVER"] = "dummy"
    os.environ["SDL_JOYSTICK_ALLOW_BACKGROUND_EVENTS"] = "1"
    os.environ["SDL_NO_SIGNAL_HANDLERS"] = "1"
    os.environ["PYGAME_HIDE_SUPPORT_PROMPT"] = "1"
    import pygame

    pygame.display.init()
    pygame.joystick.init()
    return pygame


class Joysticks:
    def __init__(self) -> None:
        self._open: dict[str, Any] | None = None

    def names(self) -> list[str]:
        """Those that are plugged in now. The second of a pair has "(2)" after its name."""
        pygame = _pygame()
        plugging = (pygame.JOYDEVICEADDED, pygame.JOYDEVICEREMOVED)
        if any(event.type in plugging for event in pygame.event.get()) or self._open is None:
            self._open = {}
            for index in range(pygame.joystick.get_count()):
                try:
                    stick = pygame.joystick.Joystick(index)
                except pygame.error:
                    continue  # unplugged again, or not ours to read
                twins = (f"{stick.get_name()} ({count})" for count in itertools.count(2))
                names = itertools.chain([stick.get_name()], twins)
                self._open[next(name for name in names if name not in self._open)] = stick
        return list(self._open)

    def read(self, name: str) -> Reading | None:
        """None if it is not plugged in. Each hat counts as two more axes."""
        if name not in self.names():
            return None
        assert self._open
        stick = self._open[name]
        hats = [float(way) for index in range(stick.get_numhats()) for way in stick.get_hat(index)]
        return Reading(
            [stick.get_axis(index) for index in range(stick.get_numaxes())] + hats,
            [bool(stick.get_button(index)) for index in range(stick.get_numbuttons())],
        )
