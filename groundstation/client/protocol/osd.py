"""The on-screen display that a vehicle composes, decoded from its TUNNEL messages."""

from typing import NamedTuple

from firmware.link import osd_format as osd

PAYLOAD_TYPE = osd.PAYLOAD_TYPE
COLUMNS, ROWS = osd.COLUMNS, osd.ROWS


class Text(NamedTuple):
    """One character to a cell, from this cell to the right. Row 0 is at the top."""

    column: int
    row: int
    text: str
    warning: bool


class Stroke(NamedTuple):
    """A straight line. Its ends are in cells, from the grid's top left corner."""

    x0: float
    y0: float
    x1: float
    y1: float


class Screen(NamedTuple):
    """A whole picture, on a grid of `COLUMNS` by `ROWS` cells that are 2 wide to 3 high."""

    texts: tuple[Text, ...]
    strokes: tuple[Stroke, ...]


def decode(payload_type: int, payload: bytes) -> Screen | None:
    """`payload` is TUNNEL's, cut to its length. None if it is no whole picture that we know."""
    if payload_type != PAYLOAD_TYPE or payload[:1] != bytes([osd.FORMAT]):
        return None
    texts, strokes = [], []
    rest = payload[1:]
    while rest:
        if len(rest) < 2 or len(rest) < 2 + rest[1]:
            return None
        kind, body, rest = rest[0], rest[2 : 2 + rest[1]], rest[2 + rest[1] :]
        if kind == osd.STROKE and len(body) == 4:
            strokes.append(Stroke(*(dots / osd.DOTS for dots in body)))
        elif kind in (osd.TEXT, osd.WARNING) and len(body) >= 2:
            text = "".join(chr(c) if 32 <= c < 127 else "?" for c in body[2:])
            texts.append(Text(body[0], body[1], text, kind == osd.WARNING))
    return Screen(tuple(texts), tuple(strokes))
