"""hilpilot's other packages have plain names, which a user's own project may have too."""

import importlib.util
from pathlib import Path

_OURS = ("boards", "firmware", "groundstation", "hil")


def check_packages() -> None:
    """Raises ImportError if Python would find someone else's in place of one."""
    root = Path(__file__).resolve().parent.parent
    for name in _OURS:
        spec = importlib.util.find_spec(name)
        found = spec and (spec.origin or next(iter(spec.submodule_search_locations or ()), None))
        if found and not Path(found).resolve().is_relative_to(root / name):
            raise ImportError(
                f"{found} hides hilpilot's own package {name!r}. Rename it, or keep flight tests "
                "in a folder from which it is not imported."
            )
