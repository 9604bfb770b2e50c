"""Mission Planner's and MAVProxy's files of one point a line: `.fen`, `.poly` and `.ral`."""

from pathlib import Path

from groundstation.client.files import items
from groundstation.client.files.contents import Contents
from groundstation.client.files.rows import check_decimal_marks, located, parse_number, rows
from groundstation.client.files.text import PathLike
from groundstation.client.protocol.fence import Fence, checked_place, checked_position, polygon
from groundstation.errors import InputError

EXTENSIONS = (".fen", ".poly", ".ral")
_RALLY = "RALLY"


def is_point_list(text: str) -> bool:
    _, cells = next(rows(text), (0, [""]))
    is_pair = len(cells) == 2 and all(cell.lstrip("+-−")[:1].isdigit() for cell in cells)
    return is_pair or cells[0].upper() == _RALLY


def parse(text: str, path: PathLike, note: items.Note) -> Contents:
    check_decimal_marks(text, path)
    lines = list(rows(text))
    if lines[0][1][0].upper() == _RALLY:
        return _rally(lines, path)
    points = []
    for line, cells in lines:
        with located(path, f"line {line}"):
            items.check_count(line)
            if len(cells) != 2:
                raise InputError(f"a corner is a latitude and a longitude, not {len(cells)} values")
            points.append(checked_place(*map(parse_number, cells, ("latitude", "longitude"))))
    # A fence begins with its return point. The corner that closes the ring shows where that begins.
    is_fence = Path(path).suffix.lower() == ".fen" or (len(points) > 2 and points[1] == points[-1])
    return_point = (*points.pop(0), 0.0) if is_fence and points[0] != points[-1] else None
    with located(path, f"line {lines[-1][0]}"):
        return Contents(fence=Fence((polygon(points),), return_point))


def _rally(lines: list[tuple[int, list[str]]], path: PathLike) -> Contents:
    points = []
    for line, cells in lines:
        with located(path, f"line {line}"):
            items.check_count(line)
            if cells[0].upper() != _RALLY or len(cells) < 4:
                raise InputError("a rally point is RALLY, a latitude, a longitude and a height")
            numbers = map(parse_number, cells[1:4], ("latitude", "longitude", "height"))
            points.append(checked_position(*numbers))
    return Contents(rally=tuple(points))
