"""QGroundControl's JSON: `.plan`, and the older `.mission`. Complex items are flattened."""

import json
import math
import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from groundstation.client.files import items
from groundstation.client.files.contents import Contents
from groundstation.client.files.plan_schema import (
    GeoFence,
    LandingPattern,
    Mission,
    RallyPoints,
    SimpleItem,
    Survey,
    validated,
)
from groundstation.client.files.rows import located, quoted
from groundstation.client.files.text import PathLike
from groundstation.client.protocol.fence import Fence, Position, Shape, checked_position, polygon
from groundstation.client.protocol.mission_item import MissionItem
from groundstation.errors import InputError

_LAND_COMMANDS = {"fwLandingPattern": 21, "vtolLandingPattern": 85}
_LOITER_TO_ALT = 31
_CHANGE_SPEED = 178
_LAND_START = 189
_CAMERA_TRIGGER_DISTANCE = 206
_STOP_PHOTOS = 2001
_STOP_VIDEO = 2501

# A string is matched first and kept, so that a URL in one is not taken for a comment.
_STRING_OR_COMMENT = re.compile(r'("(?:[^"\\\n]|\\.)*+"?)|//.*')
_OPENING = re.compile(r"(?:\s|//.*+)*+\{")

_Labelled = tuple[int | None, MissionItem]


def is_json(text: str) -> bool:
    return _OPENING.match(text) is not None


def parse(text: str, path: PathLike, note: items.Note) -> Contents:
    document = _document(text, path)
    if document.get("fileType") == "GeoFence":
        return Contents(fence=_fence(document, path))
    if document.get("fileType") == "RallyPoints":
        return Contents(rally=_rally(document, path))
    mission = _mission(document, path)
    if "mission" not in document:
        return Contents(mission)
    fence, rally = document.get("geoFence") or {}, document.get("rallyPoints") or {}
    return Contents(mission, _fence(fence, path), _rally(rally, path))


def _check_version(version: float) -> None:
    if version > 2:
        raise InputError(f"version {version:g} is newer than 2, the last that we read")


def _fence(section: object, path: PathLike) -> Fence:
    with located(path, "geoFence"):
        source = validated(GeoFence, section)
        _check_version(source.version)
        shapes = [polygon([(p[0], p[1]) for p in source.polygon])] if source.polygon else []
        return_point = source.return_point and checked_position(*source.return_point)
    for number, ring in enumerate(source.polygons, 1):
        with located(path, f"geoFence, polygon {number}"):
            shapes.append(polygon([(p[0], p[1]) for p in ring.polygon], ring.inclusion))
    for number, circle in enumerate(source.circles, 1):
        with located(path, f"geoFence, circle {number}"):
            centre = (circle.centre[0], circle.centre[1])
            shapes.append(Shape((centre,), circle.inclusion, circle.radius_m))
    return Fence(tuple(shapes), return_point)


def _rally(section: object, path: PathLike) -> tuple[Position, ...]:
    with located(path, "rallyPoints"):
        source = validated(RallyPoints, section)
        _check_version(source.version)
        return tuple(checked_position(*point) for point in source.points)


def _mission(document: dict[str, Any], path: PathLike) -> list[MissionItem]:
    with located(path, "mission"):
        source = validated(Mission, document.get("mission", document))
        _check_version(source.version)
        if source.separate_surveys:
            raise InputError(_unflattened("survey"))
    with located(path, "plannedHomePosition"):
        mission = [(0, items.home_row(*(source.home or ())))]

    # A jump names a doJumpId. Those stored inside a survey can be stale, so they count last.
    outer: dict[float, list[int]] = defaultdict(list)
    inner: dict[float, list[int]] = defaultdict(list)
    for number, entry in enumerate(source.items, 1):
        with located(path, f"item {number}"):
            is_complex = entry.get("type") == "ComplexItem"
            for label, item in _flattened(entry) if is_complex else [_simple(entry)]:
                if label is not None:
                    (inner if is_complex else outer)[label].append(len(mission))
                mission.append((number, items.checked(item)))
            items.check_count(len(mission))
    rows_by_label = {0.0: [0], **inner, **outer}
    result = []
    for number, item in mission:
        with located(path, f"item {number}"):
            result.append(items.retargeted(item, rows_by_label))
    return result


def _document(text: str, path: PathLike) -> dict[str, Any]:
    try:
        document: dict[str, Any] = json.loads(_STRING_OR_COMMENT.sub(r"\1", text))
    except json.JSONDecodeError as error:
        raise InputError(f"{path}, line {error.lineno}: not valid JSON: {error.msg}") from None
    except (RecursionError, ValueError):
        raise InputError(f"{path}: its JSON nests too deeply or has an endless number") from None
    kind = document.get("fileType", "Plan")
    if kind not in ("Plan", "Mission", "GeoFence", "RallyPoints"):
        raise InputError(f"{path} is a {quoted(str(kind))} file, not a mission")
    if "mission" in document and document.get("version", 1) not in (1, "1"):
        raise InputError(f"{path}: plan version {quoted(str(document['version']))} is not 1")
    return document


def _simple(entry: dict[str, Any]) -> _Labelled:
    source = validated(SimpleItem, entry)
    named = [source.param1, source.param2, source.param3, source.param4]
    values = named if source.params is None else source.params
    if len(values) == 4 and source.coordinate:
        values = [*values, *source.coordinate]
    if len(values) != 7:
        raise InputError("params must hold 7 values, or 4 beside a coordinate")
    p1, p2, p3, p4, lat, lon, alt = values
    return source.label, MissionItem(
        source.command, source.frame, lat, lon, alt, (p1, p2, p3, p4), source.autocontinue
    )


def _flattened(entry: dict[str, Any]) -> list[_Labelled]:
    kind = str(entry.get("complexItemType"))
    if kind in _LAND_COMMANDS:
        pattern = validated(LandingPattern, entry)
        return [(None, item) for item in _landing(pattern, _LAND_COMMANDS[kind])]
    stored = validated(Survey, entry).items
    if not stored:
        raise InputError(_unflattened(kind))
    return [_simple(each) for each in stored]


def _unflattened(kind: str) -> str:
    return (
        f"the {quoted(kind)} pattern does not store its waypoints; upload it with "
        "QGroundControl, download it again, and save that plan"
    )


def _landing(pattern: LandingPattern, land_command: int) -> list[MissionItem]:
    """The items that QGroundControl sends to a vehicle for a landing pattern."""

    def action(command: int, *params: float, rest: float = 0.0) -> MissionItem:
        p1, p2, p3, p4 = (*params, rest, rest, rest, rest)[:4]
        return MissionItem(command, items.FRAME_MISSION, rest, rest, rest, (p1, p2, p3, p4))

    def frame(relative: bool) -> int:
        return items.FRAME_RELATIVE if relative else items.FRAME_ABSOLUTE

    result = [action(_LAND_START)]
    if pattern.change_speed:
        result.append(action(_CHANGE_SPEED, 0.0, pattern.speed_mps, -1.0))
    if pattern.stop_photos:
        result += [action(_CAMERA_TRIGGER_DISTANCE), action(_STOP_PHOTOS, 0.0, rest=math.nan)]
    if pattern.stop_video:
        result.append(action(_STOP_VIDEO, 0.0, rest=math.nan))
    if pattern.loiter_down:
        # Leave the circle on its tangent, heading for the touchdown point. Negative is leftward.
        radius_m = pattern.radius_m if pattern.clockwise else -pattern.radius_m
        command, params = _LOITER_TO_ALT, (1.0, radius_m, 0.0, 1.0)
    else:
        command, params = items.WAYPOINT, (0.0, 0.0, 0.0, math.nan)
    return [
        *result,
        MissionItem(command, frame(pattern.approach_relative), *pattern.approach, params),
        MissionItem(land_command, frame(pattern.touchdown_relative), *pattern.touchdown),
    ]


def render_plan(contents: Contents) -> str:
    mission = contents.mission or [items.home_row()]
    return _dumps(
        {
            "fileType": "Plan",
            "version": 1,
            "groundStation": "hilpilot",
            "mission": _mission_object(mission, coordinate_apart=False),
            "geoFence": _fence_object(contents.fence or Fence()),
            "rallyPoints": {"version": 2, "points": contents.rally or []},
        }
    )


def render_mission(contents: Contents) -> str:
    mission = contents.mission or [items.home_row()]
    return _dumps({"groundStation": "hilpilot", **_mission_object(mission, coordinate_apart=True)})


def _fence_object(fence: Fence) -> dict[str, Any]:
    section: dict[str, Any] = {"version": 2, "circles": [], "polygons": []}
    for shape in fence.shapes:
        entry: dict[str, Any] = {"version": 1, "inclusion": shape.keeps_in}
        if shape.is_circle:
            circle = {"center": shape.points[0], "radius": shape.radius_m}
            section["circles"].append(entry | {"circle": circle})
        else:
            section["polygons"].append(entry | {"polygon": shape.points})
    return section | ({"breachReturn": fence.return_point} if fence.return_point else {})


def _mission_object(mission: Sequence[MissionItem], coordinate_apart: bool) -> dict[str, Any]:
    entries = []
    for row, item in enumerate(mission[1:], 1):
        params = _nullable(*item.params)
        position = _nullable(item.lat_deg, item.lon_deg, item.alt_m)
        entry = {
            "type": "SimpleItem",
            "doJumpId": row,
            "command": item.command,
            "frame": item.frame,
            "autoContinue": item.autocontinue,
            "params": params if coordinate_apart else params + position,
        }
        entries.append(entry | {"coordinate": position} if coordinate_apart else entry)
    home = mission[0]
    return {
        "version": 2,
        "firmwareType": 0,  # MAV_AUTOPILOT_GENERIC
        "plannedHomePosition": _nullable(home.lat_deg, home.lon_deg, home.alt_m),
        "items": entries,
    }


def _nullable(*values: float) -> list[float | None]:
    return [None if math.isnan(value) else value for value in values]


def _dumps(document: dict[str, Any]) -> str:
    return json.dumps(document, indent=2, allow_nan=False) + "\n"
