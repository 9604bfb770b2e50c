"""Mission files: the content tells the format when read, and the extension when written."""

import logging
from collections.abc import Sequence
from pathlib import Path

from groundstation.client.files import plan, waypoints
from groundstation.client.files.items import WAYPOINT, Note, check_count, checked, retargeted
from groundstation.client.files.rows import located
from groundstation.client.files.text import PathLike, read_text, write_text
from groundstation.client.protocol.mission_item import MissionItem
from groundstation.errors import InputError

_log = logging.getLogger(__name__)

_RENDERERS = {
    ".waypoints": waypoints.render,
    ".txt": waypoints.render,
    ".plan": plan.render_plan,
    ".mission": plan.render_mission,
}
EXTENSIONS = tuple(_RENDERERS)


def is_mission(text: str) -> bool:
    """Whether the text opens as one of the mission formats does."""
    return plan.is_json(text) or waypoints.version_of(text) is not None


def read_mission(path: PathLike, note: Note = _log.warning) -> list[MissionItem]:
    """The mission in a file, with home as row 0 and jump targets counted from there.

    A value that the file leaves unset (`null` or `nan`) is NaN, in the position too. `note`
    hears of anything left out, such as a plan's geofence.
    """
    text = read_text(path, lenient=True)
    if not is_mission(text):
        raise InputError(
            f"{path} is not a mission: it starts with neither 'QGC WPL' nor a plan's JSON"
            if text.strip()
            else f"{path} is empty"
        )
    parse = plan.parse if plan.is_json(text) else waypoints.parse
    return parse(text, path, note)


def write_mission(path: PathLike, items: Sequence[MissionItem]) -> None:
    """Save a mission atomically, unless it could not be read back."""
    write_text(path, render_mission(path, items))


def render_mission(path: PathLike, items: Sequence[MissionItem]) -> str:
    render = _RENDERERS.get(Path(path).suffix.lower())
    if render is None:
        raise InputError(f"{path}: a mission file's name ends in one of {', '.join(EXTENSIONS)}")
    if not items or items[0].command != WAYPOINT:
        raise InputError(f"{path}: row 0 of a mission must be home (command {WAYPOINT})")
    own_rows = {float(row): [row] for row in range(len(items))}
    for row, item in enumerate(items):
        with located(path, f"item {row}"):
            check_count(row + 1)
            retargeted(checked(item), own_rows)
    return render(list(items))
