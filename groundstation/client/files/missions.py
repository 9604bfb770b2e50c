"""Files of missions, fences and rally points.

The content tells the format when read, and the extension when written.
"""

import logging
from collections.abc import Sequence
from pathlib import Path

from groundstation.client.files import plan, point_lists, waypoints
from groundstation.client.files.contents import Contents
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
READ_ONLY_EXTENSIONS = (*point_lists.EXTENSIONS, ".fence", ".rally")
_PARTS = {"mission": "mission is", "fence": "geofence is", "rally": "rally points are"}


def is_mission(text: str) -> bool:
    """Whether the text opens as one of the mission formats does."""
    return plan.is_json(text) or waypoints.version_of(text) is not None


def read_mission(path: PathLike, note: Note = _log.warning) -> list[MissionItem]:
    """The mission in a file, with home as row 0 and jump targets counted from there.

    A value that the file leaves unset (`null` or `nan`) is NaN, in the position too. `note`
    hears of anything left out, such as a plan's geofence.
    """
    mission, fence, rally = contents = read_contents(path, note)
    if mission is None:
        what = "rally points" if fence is None else "a geofence"
        raise InputError(f"{path} is {what}, not a mission")
    if fence or rally:
        _note_the_rest(path, contents, "mission", "not part of the mission", note)
    return list(mission)


def read_contents(path: PathLike, note: Note = _log.warning) -> Contents:
    """All that a file holds: any mission, as `read_mission` gives it, fence and rally points."""
    text = read_text(path, lenient=True)
    if is_mission(text):
        return (plan.parse if plan.is_json(text) else waypoints.parse)(text, path, note)
    if point_lists.is_point_list(text):
        return point_lists.parse(text, path, note)
    raise InputError(
        f"{path} is not a mission or a fence: it starts with neither 'QGC WPL', a plan's JSON, "
        "nor a latitude and a longitude"
        if text.strip()
        else f"{path} is empty"
    )


def write_mission(path: PathLike, items: Sequence[MissionItem]) -> None:
    """Save a mission atomically, unless it could not be read back."""
    write_contents(path, Contents(items))


def write_contents(path: PathLike, contents: Contents, note: Note = _log.warning) -> Contents:
    """Likewise. Returns what the format could hold, and `note` hears of the rest."""
    text, written = render_contents(path, contents, note)
    write_text(path, text)
    return written


def render_contents(path: PathLike, contents: Contents, note: Note) -> tuple[str, Contents]:
    render = _RENDERERS.get(Path(path).suffix.lower())
    if render is None:
        raise InputError(f"{path}: a mission file's name ends in one of {', '.join(EXTENSIONS)}")
    if contents.mission is not None:
        _check(path, contents.mission)
    elif render is plan.render_mission:
        raise InputError(f"{path}: this format holds only a mission. Use .plan or .waypoints.")
    if render is not plan.render_plan:
        kept = next((part for part in _PARTS if getattr(contents, part)), "mission")
        _note_the_rest(path, contents, kept, "kept only in a .plan", note)
        contents = Contents(**{kept: getattr(contents, kept)})
    return render(contents), contents


def _check(path: PathLike, items: Sequence[MissionItem]) -> None:
    if not items or items[0].command != WAYPOINT:
        raise InputError(f"{path}: row 0 of a mission must be home (command {WAYPOINT})")
    own_rows = {float(row): [row] for row in range(len(items))}
    for row, item in enumerate(items):
        with located(path, f"item {row}"):
            check_count(row + 1)
            retargeted(checked(item), own_rows)


def _note_the_rest(path: PathLike, contents: Contents, kept: str, why: str, note: Note) -> None:
    for part, subject in _PARTS.items():
        if part != kept and getattr(contents, part):
            note(f"{path}: the {subject} {why}, and left out")
