"""The `QGC WPL` text format of Mission Planner and MAVProxy: one item a line."""

import re
from collections import defaultdict
from collections.abc import Sequence

from groundstation.client.files import items
from groundstation.client.files.contents import Contents
from groundstation.client.files.rows import (
    check_decimal_marks,
    format_number,
    located,
    parse_number,
    parse_whole,
    quoted,
    rows,
)
from groundstation.client.files.text import PathLike
from groundstation.client.protocol.fence import (
    FENCE_COMMANDS,
    RALLY_POINT,
    FenceBuilder,
    checked_position,
)
from groundstation.client.protocol.mission_item import SEA_LEVEL_FRAMES, MissionItem
from groundstation.errors import InputError

_HEADER = re.compile(r"QGC WPL ([^\s,;]+)[,;]*", re.IGNORECASE)
_NUMBERS = ("param1", "param2", "param3", "param4", "latitude", "longitude", "altitude")
_COLUMNS = 12
_HOME_COMMANDS = (items.WAYPOINT, 0)  # 0 is a placeholder for a home that was never set


def version_of(text: str) -> str | None:
    """The version in the file's header, or None if the text is in another format."""
    _, cells = next(rows(text), (0, []))
    header = _HEADER.fullmatch(" ".join(" ".join(cells).split()))
    return header[1] if header else None


def parse(text: str, path: PathLike, note: items.Note) -> Contents:
    """The rows are a mission's, a fence's or rally points. A home row may lead any of them."""
    version = version_of(text)
    if version not in ("110", "120"):
        raise InputError(f"{path}: QGC WPL version {quoted(str(version))} is not 110 or 120")
    check_decimal_marks(text, path)
    lines = rows(text)
    next(lines)
    mission = [(0, items.home_row())]
    rows_by_label: dict[float, list[int]] = defaultdict(list)
    builder, rally, line = FenceBuilder(), [], 0
    for index, (line, cells) in enumerate(lines):
        with located(path, f"line {line}"):
            items.check_count(index + 1)
            label, item = _item(cells)
            if item.command in FENCE_COMMANDS:
                builder.add(item)
                continue
            if item.command == RALLY_POINT:
                above_m = mission[0][1].alt_m * (item.frame in SEA_LEVEL_FRAMES)
                rally.append(checked_position(item.lat_deg, item.lon_deg, item.alt_m - above_m))
                continue
            items.checked(item)
            if version == "110" and index == label == 0 and item.command in _HOME_COMMANDS:
                mission[0] = (line, items.home_row(item.lat_deg, item.lon_deg, item.alt_m))
                if item.frame != items.FRAME_ABSOLUTE:
                    note(f"{path}, line {line}: row 0 has frame {item.frame}, yet is read as home")
            else:
                mission.append((line, item))
            rows_by_label[label].append(len(mission) - 1)
            items.check_count(len(mission))
    with located(path, f"line {line}"):
        fence = builder.fence()
    result = []
    for line, item in mission:
        with located(path, f"line {line}"):
            result.append(items.retargeted(item, rows_by_label))
    is_mission = len(result) > 1 or not (fence or rally)
    return Contents(result if is_mission else None, fence or None, tuple(rally) or None)


def _item(cells: list[str]) -> tuple[int, MissionItem]:
    if len(cells) != _COLUMNS:
        raise InputError(f"a mission item has {_COLUMNS} columns, and this line has {len(cells)}")
    label = parse_whole(cells[0], "the item's number")
    p1, p2, p3, p4, lat, lon, alt = map(parse_number, cells[4:11], _NUMBERS)
    item = MissionItem(
        command=parse_whole(cells[3], "the command"),
        frame=parse_whole(cells[2], "the frame"),
        lat_deg=lat,
        lon_deg=lon,
        alt_m=alt,
        params=(p1, p2, p3, p4),
        autocontinue=bool(parse_whole(cells[11], "autocontinue")),
    )
    return label, item


def render(contents: Contents) -> str:
    """Other tools take one list from a file: the mission, or else the fence or the rally points."""
    listed: Sequence[MissionItem] = contents.mission or (
        contents.fence.items()
        if contents.fence
        else [MissionItem(RALLY_POINT, items.FRAME_RELATIVE, *at) for at in contents.rally or ()]
    )
    if not contents.mission:  # Mission Planner takes row 0 for home, whatever it is
        listed = [items.home_row(), *listed]
    lines = ["QGC WPL 110"]
    for row, item in enumerate(listed):
        position = (item.lat_deg, item.lon_deg, item.alt_m)
        cells = (row, row == 0, item.frame, item.command, *item.params, *position)
        lines.append("\t".join(map(format_number, (*cells, item.autocontinue))))
    return "\n".join(lines) + "\n"
