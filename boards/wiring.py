"""A wiring as a board gets it: plain values for each part, and the code that drives the part.

`hil/wiring/` reads and checks the file that it comes from.
"""

import importlib
import json
from dataclasses import dataclass, field, replace
from typing import Any

from boards.errors import SetupError

WIRED_VEHICLE = "plane"
WIRED_PARTS = ("fence",)  # which a wired board gets unasked, if it has the heap
_PIO_UART = "firmware.io.pio_uart"


@dataclass(frozen=True, eq=False)
class Wiring:
    name: str
    board: str
    parts: dict[str, Any]
    """By role. `firmware/io/` reads them."""
    drivers: dict[str, str]
    """By role, the module whose `run` drives that part."""
    own_drivers: dict[str, tuple[str, str]] = field(default_factory=dict)
    """Likewise the name and the text of a user's file."""
    on_stand_in: bool = False
    """Which has a receiver of its own in place of PIO's."""

    def __hash__(self) -> int:
        return hash(self.to_json())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Wiring) and self.to_json() == other.to_json()

    def to_json(self) -> str:
        return json.dumps({"format": 1, **vars(self)})

    @staticmethod
    def from_json(text: str) -> "Wiring":
        fields = json.loads(text)
        if fields.pop("format") != 1:
            raise SetupError("the board's wiring is from a later hilpilot. Upgrade this one.")
        own = {role: (name, code) for role, (name, code) in fields.pop("own_drivers").items()}
        return Wiring(**fields, own_drivers=own)

    @property
    def imports(self) -> list[tuple[str, str, str, str]]:
        """Each is a role, the key that its part gets, and the module and the name of the value."""
        found = [(role, "run", module, "run") for role, module in self.drivers.items()]
        protocol = self.parts["receiver"]["chip"]
        found.append(("receiver", "scan", f"firmware.field.{protocol}", f"scan_{protocol}"))
        if not self.on_stand_in and "pin" in self.parts["receiver"]:
            found.append(("receiver", "open", _PIO_UART, "PioUart"))
        return found

    def loaded(self) -> dict[str, Any]:
        """The parts with their drivers in place, for this interpreter."""
        parts: dict[str, Any] = json.loads(json.dumps(self.parts))
        for role, key, module, name in replace(self, on_stand_in=True).imports:
            parts[role][key] = getattr(importlib.import_module(module), name)
        for role, (name, text) in self.own_drivers.items():
            scope: dict[str, Any] = {"__name__": f"driver_{role}"}
            try:
                exec(compile(text, name, "exec"), scope)
            except Exception as error:
                raise SetupError(f"{name} raised {error!r} as it was loaded.") from None
            parts[role]["run"] = scope["run"]
        return parts
