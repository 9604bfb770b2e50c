"""Keeps compiled firmware in the user's cache folder, since each bundle takes seconds to make."""

import contextlib
import hashlib
import importlib.metadata
import os
import sys
import zipfile
from collections.abc import Callable
from pathlib import Path

import platformdirs

from boards.bundler.folding import ROOT

Program = tuple[dict[str, bytes], tuple[str, ...]]
"""The files by name, and the modules in the order in which they load."""

_MOST_KEPT = 60


def kept_program(choices: object, make: Callable[[], Program], root: Path = ROOT) -> Program:
    """What `make` gives, which must follow from the source and the `repr` of `choices`."""
    key = hashlib.sha256(
        repr((choices, sys.version, importlib.metadata.version("mpy-cross"))).encode()
    )
    for source in sorted(
        p for package in ("boards", "firmware") for p in (root / package).rglob("*.py")
    ):
        key.update(repr((source.relative_to(root).parts, source.read_bytes())).encode())
    path = platformdirs.user_cache_path("hilpilot") / "bundles" / f"{key.hexdigest()}.zip"
    with contextlib.suppress(OSError, zipfile.BadZipFile), zipfile.ZipFile(path) as kept:
        return {name: kept.read(name) for name in kept.namelist()}, (
            *kept.comment.decode().split(),
        )
    program = make()
    with contextlib.suppress(OSError):  # it is only slower without
        _keep(path, program)
    return program


def _keep(path: Path, program: Program) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    unfinished = path.with_suffix(f".{os.getpid()}")
    with zipfile.ZipFile(unfinished, "w") as kept:
        kept.comment = " ".join(program[1]).encode()
        for name, data in program[0].items():
            kept.writestr(name, data)
    unfinished.replace(path)
    for old in sorted(path.parent.iterdir(), key=os.path.getmtime)[:-_MOST_KEPT]:
        old.unlink()
