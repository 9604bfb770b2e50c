"""TOML files that users write, and errors that give the line."""

import difflib
import re
import tomllib
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, Self, TypeVar

from pydantic import (
    BaseModel,
    ConfigDict,
    PrivateAttr,
    ValidationError,
    ValidationInfo,
    field_validator,
)

from groundstation.client.files.text import read_text
from groundstation.errors import InputError

Where = Sequence[str | int]
"""The keys and indices that lead to a value."""

MAX_TOML_BYTES = 1_000_000
MAX_KEY_PARTS = 16  # tomllib's time grows with the square of their number

_PART = r"""(?:(?<![\w-])[\w-]++|(?<!\\)"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')"""
_LONG_KEY = re.compile(rf"(?:{_PART}[ \t]*+\.[ \t]*+){{{MAX_KEY_PARTS}}}")
_HEADER = re.compile(r"\s*(\[\[?)\s*([\w.\- ]+?)\s*\]")
_KEY = re.compile(r"""\s*["']?([\w\-]+)["']?\s*[=.]""")


class Table(BaseModel):
    """A table in such a file. A misspelt key or a non-finite number is an error."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, frozen=True)

    @field_validator("*", mode="before")
    @classmethod
    def _true_is_no_number(cls, value: object, info: ValidationInfo) -> object:
        kind = cls.model_fields[str(info.field_name)].annotation
        if isinstance(value, bool) and kind not in (bool, bool | None):
            raise ValueError("true or false makes no sense here")
        return value


T = TypeVar("T", bound=Table)


def unknown(kind: str, name: str, known: Iterable[str]) -> str:
    """Says that a name is unknown, and which was probably meant."""
    names = {candidate.lower(): candidate for candidate in known}
    nearest = difflib.get_close_matches(name.lower(), names, 1, 0.5)
    if nearest:
        return f"unknown {kind} {name!r}; did you mean {names[nearest[0]]!r}?"
    choices = f"; choose from {', '.join(names.values())}" if 0 < len(names) <= 30 else ""
    return f"unknown {kind} {name!r}{choices}"


class DataFile:
    def __init__(self, path: Path, text: str | None = None) -> None:
        """With `text`, the file need not exist."""
        self.path = path
        self._text = read_text(path) if text is None else text
        if not self._text.strip():
            raise InputError(f"{path}: the file is empty")
        if len(self._text) > MAX_TOML_BYTES:
            raise InputError(f"{path} is over the limit of {MAX_TOML_BYTES // 10**6} MB for TOML")
        if key := _LONG_KEY.search(self._text):
            line = self._text.count("\n", 0, key.start()) + 1
            raise InputError(f"{path}, line {line}: a key has at most {MAX_KEY_PARTS} dotted parts")

    def parse(self, model: type[T]) -> T:
        return self.validate(model, self.load())

    def load(self) -> dict[str, Any]:
        try:
            table = tomllib.loads(self._text)
            self._refuse_nul(table, ())
        except InputError:
            raise
        except ValueError as error:  # tomllib's own, or Python's at a number of 4,300 digits
            end = f"at line {len(self._text.splitlines())}"
            reason = str(error).replace("at end of document", end)
            raise InputError(f"{self.path}: not valid TOML: {reason}") from None
        except RecursionError:
            raise InputError(f"{self.path}: nested too deeply") from None
        return table

    def _refuse_nul(self, value: object, where: Where) -> None:
        """No path can hold one, and it ends a name on the wire."""
        if isinstance(value, str) and "\0" in value:
            raise self.error(where, "text cannot hold the character \\u0000")
        if isinstance(value, dict | list):
            for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
                self._refuse_nul(inner, (*where, key))

    def validate(self, model: type[T], table: object, where: Where = ()) -> T:
        """The table that stands at `where` in this file."""
        try:
            return model.model_validate(table)
        except ValidationError as error:
            key, reason = complaint(model, error)
            raise self.error([*where, *key], reason) from None

    def error(self, where: Where, reason: str) -> InputError:
        """An error at that key, such as `("checks", 2, "max")`."""
        return InputError(f"{self.name_of(where)}: {reason}")

    def name_of(self, where: Where) -> str:
        field = "".join(f"[{p + 1}]" if isinstance(p, int) else f".{p}" for p in where)
        return f"{self.path}, line {self._line(tuple(where))}" + (f", {field[1:]}" if field else "")

    def _line(self, where: tuple[str | int, ...]) -> int:
        """The line of that key, or of the nearest thing around it. tomllib keeps no positions."""
        lines: dict[tuple[str | int, ...], int] = {(): 1}
        counts: dict[tuple[str | int, ...], int] = {}
        table: tuple[str | int, ...] = ()
        for number, line in enumerate(self._text.splitlines(), 1):
            if header := _HEADER.match(line):
                *outer, last = header[2].split(".")
                table = ()
                for part in outer:  # inside an array of tables, it belongs to the latest
                    table = (*table, part)
                    table += (counts[table],) if table in counts else ()
                table = (*table, last)
                lines.setdefault(table, number)
                if header[1] == "[[":
                    counts[table] = counts.get(table, -1) + 1
                    table = (*table, counts[table])
                    lines[table] = number
            elif key := _KEY.match(line):
                lines.setdefault((*table, key[1]), number)
        return next(lines[where[:n]] for n in range(len(where), -1, -1) if where[:n] in lines)


class Document(Table):
    """A whole file, which remembers where it came from."""

    _file: DataFile = PrivateAttr()

    @property
    def file(self) -> DataFile:
        return self._file

    @property
    def name(self) -> str:
        return self._file.path.stem

    @classmethod
    def read(cls, path: Path) -> Self:
        file = DataFile(path)
        document = file.parse(cls)
        document._file = file
        return document


def complaint(model: type[BaseModel], error: ValidationError) -> tuple[Where, str]:
    """The key to blame, and why. A misspelt one comes first, as it explains a missing one."""
    fault = min(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
    where = fault["loc"]
    if fault["type"] == "extra_forbidden":
        return where, unknown("key", str(where[-1]), _keys(model, where[:-1]))
    return where, fault["msg"].removeprefix("Value error, ")


def _keys(model: type[BaseModel], where: Where) -> list[str]:
    """The keys that the table at `where` may have."""
    for part in where:
        if part in model.model_fields:
            annotation = model.model_fields[str(part)].annotation
            options = (annotation, *getattr(annotation, "__args__", ()))
            model = next((o for o in options if hasattr(o, "model_fields")), model)  # type: ignore[assignment]
    return [field.alias or name for name, field in model.model_fields.items()]
