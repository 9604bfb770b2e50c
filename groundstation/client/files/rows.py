"""Rows and numbers in the line-based formats, as tools, spreadsheets and people write them."""

import csv
import math
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from decimal import Decimal

from groundstation.client.files.text import PathLike
from groundstation.errors import InputError

FLOAT32_MAX = 3.4028235e38

_DECIMAL = re.compile(r"[+-]?(\d+([.,]\d*)?|[.,]\d+)(e[+-]?\d+)?|[+-]?nan", re.I | re.ASCII)
_HEXADECIMAL = re.compile(r"0x[0-9a-f]{1,8}", re.I)
_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")
_POINTED_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}\.\d{3}")
_DECIMAL_COMMA = re.compile(r"[+-]?\d*,\d+(e[+-]?\d+)?", re.I)
_SEPARATOR_HINT = re.compile(r"sep=[,;\t]")  # a line for spreadsheets
_SEPARATOR = re.compile(r'(?:"[^"]*"|[^\s,;=]*)(?:\s*([,;=]))?')


def rows(text: str) -> Iterator[tuple[int, list[str]]]:
    """Each line's number and cells, leaving out `#` comments and empty rows."""
    for number, line in enumerate(text.split("\n"), 1):
        cells = _cells(line.partition("#")[0].strip())
        if cells and not _SEPARATOR_HINT.fullmatch(line):
            yield number, cells


def check_decimal_marks(text: str, path: PathLike) -> None:
    """Where commas mark the decimals, a spreadsheet writes twelve hundred as 1.200."""
    if "," not in text or not _POINTED_THOUSANDS.search(text):
        return
    cells = [(line, cell) for line, row in rows(text) for cell in row]
    commas = (line for line, cell in cells if _DECIMAL_COMMA.fullmatch(cell))
    points = ((line, cell) for line, cell in cells if _POINTED_THOUSANDS.fullmatch(cell))
    if (comma_line := next(commas, None)) and (found := next(points, None)):
        line, cell = found
        raise InputError(
            f"{path}, line {line}: {quoted(cell)} is ambiguous, as line {comma_line} has a decimal "
            f"comma; write {cell.replace('.', '')} or {cell.replace('.', ',')}0"
        )


def _cells(line: str) -> list[str]:
    # What follows the first cell separates them all, so any other comma is a decimal comma.
    match = _SEPARATOR.match(line)
    separator = match[1] if match else None
    pieces = line.split(separator)
    if separator and '"' in line:
        with suppress(csv.Error):
            pieces = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    cells = [piece.strip().strip('"') for piece in pieces]
    while cells and not cells[-1]:
        cells.pop()
    return cells


@contextmanager
def located(path: PathLike, place: str) -> Iterator[None]:
    """Put the file and the place in it, such as "line 3", before an InputError's message."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{path}, {place}: {error}") from None


def quoted(cell: str) -> str:
    """A piece of a user's file, short and harmless enough for a message."""
    return repr(cell if len(cell) <= 40 else cell[:40] + "...")


def parse_number(cell: str, field: str) -> float:
    """A number that fits MAVLink's 32-bit floats, or NaN."""
    if _HEXADECIMAL.fullmatch(cell):
        return float(int(cell, 16))
    spelled = cell.replace("−", "-")
    if not _DECIMAL.fullmatch(spelled):
        raise InputError(f"{field} is {quoted(cell)}, which is not a number")
    if _THOUSANDS.fullmatch(spelled):
        raise InputError(
            f"{field} is {quoted(cell)}, which is ambiguous; "
            f"write {cell.replace(',', '.')} or {cell.replace(',', '')}"
        )
    value = float(spelled.replace(",", "."))
    if abs(value) > FLOAT32_MAX:
        raise InputError(f"{field} is {quoted(cell)}, which is too large for a 32-bit float")
    return value


def parse_whole(cell: str, field: str) -> int:
    value = parse_number(cell, field)
    if not value.is_integer():
        raise InputError(f"{field} is {quoted(cell)}, which is not a whole number")
    return int(value)


def format_number(value: float) -> str:
    """The fewest digits that read back as `value`, without an exponent."""
    if math.isnan(value):
        return "NaN"
    return format(Decimal(repr(float(value))), "f").removesuffix(".0")
