"""The wiring's parts, by role, each with its driver. The bundler writes this module anew."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

parts: "dict[str, Any]" = {}
