"""Parameter files of Mission Planner, MAVProxy and QGroundControl."""

import logging
import math
import re
from collections.abc import Mapping
from pathlib import Path

from groundstation.client.files.items import Note
from groundstation.client.files.missions import is_mission
from groundstation.client.files.rows import (
    FLOAT32_MAX,
    check_decimal_marks,
    format_number,
    located,
    parse_number,
    parse_whole,
    quoted,
    rows,
)
from groundstation.client.files.text import PathLike, read_text, write_text
from groundstation.errors import InputError

_log = logging.getLogger(__name__)

FORMAT = 1
MAX_PARAMS = 65535  # PARAM_VALUE's count has 16 bits

_FORMAT_COMMENT = re.compile(r"# hilpilot parameters, format (\d{1,9})")
_NAME = re.compile(r"[A-Za-z_][\w.-]{0,15}", re.ASCII)
_HEADING = re.compile(r"(name|param(eter)?(.?(name|id))?) value", re.IGNORECASE)
_REAL32 = 9
_AUTOPILOT = 1  # MAV_COMP_ID_AUTOPILOT1

_LINES = {
    ".param": "{name},{value}",
    ".parm": "{name:<16} {value}",
    ".params": "1\t1\t{name}\t{value}\t{type}",  # the vehicle and the component come first
}
EXTENSIONS = tuple(_LINES)


def read_params(path: PathLike, note: Note = _log.warning) -> dict[str, float]:
    """Each parameter's value, in the file's order."""
    return {name: value for name, (value, _) in read_param_lines(path, note).items()}


def read_param_lines(path: PathLike, note: Note = _log.warning) -> dict[str, tuple[float, int]]:
    """Each parameter's value, and the number of the line that sets it."""
    text = read_text(path, lenient=True)
    _check_kind(text, path)
    check_decimal_marks(text, path)
    components: dict[int, dict[str, tuple[float, int]]] = {}
    for index, (line, cells) in enumerate(rows(text)):
        if index == 0 and _HEADING.fullmatch(" ".join(cells)):
            continue
        with located(path, f"line {line}"):
            if index >= MAX_PARAMS:
                raise InputError(f"a file holds at most {MAX_PARAMS} parameters")
            component, name, value = _parameter(cells)
            known = components.setdefault(component, {})
            earlier, earlier_line = known.setdefault(name, (value, line))
            if earlier != value:
                raise InputError(
                    f"{name} is {format_number(value)} here and {format_number(earlier)} "
                    f"on line {earlier_line}; remove one"
                )
    if len(components) > 1:
        note(f"{path}: the parameters of {len(components)} components are read as one set")
    result: dict[str, tuple[float, int]] = {}
    for component in sorted(components, key=lambda each: each != _AUTOPILOT):
        for name, (value, line) in components[component].items():
            if result.setdefault(name, (value, line))[0] != value:
                note(f"{path}, line {line}: component {component}'s own {name} is left out")
    return result


def _check_kind(text: str, path: PathLike) -> None:
    if not text.strip():
        raise InputError(f"{path} is empty")
    if is_mission(text):
        raise InputError(f"{path} is a mission or other JSON, not a parameter file")
    stated = _FORMAT_COMMENT.match(text)
    if stated and int(stated[1]) > FORMAT:
        raise InputError(f"{path} is in format {stated[1]}, newer than {FORMAT}; update hilpilot")


def _parameter(cells: list[str]) -> tuple[int, str, float]:
    if cells[-1] == "@READONLY":  # a mark in ArduPilot's files of defaults
        cells = cells[:-1]
    component = _AUTOPILOT
    if len(cells) == 5 and cells[0][:1].isdigit():
        component = parse_whole(cells[1], "the component")
        cells = cells[2:4]
    if len(cells) != 2:
        split_number = len(cells) == 3 and cells[2].strip('"').isdigit()
        raise InputError(
            f"expected a name and a value, not {quoted(' '.join(cells))}"
            + ("; write the number in one piece, with a decimal point" if split_number else "")
        )
    name, value = cells[0], parse_number(cells[1], f"the value of {quoted(cells[0])}")
    _check(name, value)
    return component, name, value


def _check(name: str, value: float) -> None:
    if not _NAME.fullmatch(name):
        raise InputError(
            f"{quoted(name)} is not a parameter's name: up to 16 letters, digits and underscores"
        )
    if math.isnan(value) or abs(value) > FLOAT32_MAX:
        raise InputError(f"{name} is {value}, not a finite 32-bit number")


def write_params(
    path: PathLike, values: Mapping[str, float], types: Mapping[str, int] | None = None
) -> None:
    """Save parameters atomically, sorted by name, in the format that the extension names.

    QGroundControl's holds each one's MAV_PARAM_TYPE: a float, unless `types` says otherwise.
    """
    write_text(path, render_params(path, values, types))


def render_params(
    path: PathLike, values: Mapping[str, float], types: Mapping[str, int] | None = None
) -> str:
    layout = _LINES.get(Path(path).suffix.lower())
    if layout is None:
        raise InputError(f"{path}: a parameter file's name ends in one of {', '.join(EXTENSIONS)}")
    lines = [f"# hilpilot parameters, format {FORMAT}"]
    for name, value in sorted(values.items()):
        with located(path, f"line {len(lines) + 1}"):
            _check(name, value)
        param_type = (types or {}).get(name, _REAL32)
        lines.append(layout.format(name=name, value=format_number(value), type=param_type))
    return "\n".join(lines) + "\n"
