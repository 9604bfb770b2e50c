"""hilpilot's Python API. docs/python.md describes it.

result = hilpilot.fly("circuit", wind=(80, 15), seed=3)

with hilpilot.start(scripted=False) as flight:
    flight.do("mode", "takeoff")
    flight.do("arm")
    flight.run_until("height_m > 50")
"""

import pkgutil
from typing import TYPE_CHECKING

from hilpilot.packages import check_packages

if TYPE_CHECKING:
    from boards.errors import SetupError as SetupError
    from boards.errors import TargetError as TargetError
    from firmware.controller.api import Controller as Controller
    from groundstation.errors import InputError as InputError
    from hilpilot.api import fly as fly
    from hilpilot.api import replay as replay
    from hilpilot.api import start as start
    from hilpilot.flight import Refused as Refused

    __version__: str

# pytest imports this file in everybody's projects, so each name loads only when it is asked for.
_NAMES = {
    "Controller": "firmware.controller.api:Controller",
    "InputError": "groundstation.errors:InputError",
    "Refused": "hilpilot.flight:Refused",
    "SetupError": "boards.errors:SetupError",
    "TargetError": "boards.errors:TargetError",
    "__version__": "firmware:VERSION",
    "fly": "hilpilot.api:fly",
    "replay": "hilpilot.api:replay",
    "start": "hilpilot.api:start",
}
__all__ = list(_NAMES)


def __getattr__(name: str) -> object:
    if name not in _NAMES:
        raise AttributeError(f"module 'hilpilot' has no attribute {name!r}")
    check_packages()
    globals()[name] = found = pkgutil.resolve_name(_NAMES[name])
    return found
