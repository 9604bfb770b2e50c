"""The `hilpilot` fixture. pytest loads this in every run, so it imports next to nothing."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import pytest

from hilpilot.packages import check_packages

if TYPE_CHECKING:
    from hilpilot.testing import Bench


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("hilpilot")
    group.addoption(
        "--hilpilot-target",
        action="append",
        metavar="T",
        help="run flight tests on this target, such as micropython or a port; repeatable",
    )
    group.addoption(
        "--hilpilot-out", metavar="DIR", help="keep each flight test's log and report in there"
    )


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    targets = metafunc.config.getoption("hilpilot_target")
    if targets and "_hilpilot_target" in metafunc.fixturenames:
        metafunc.parametrize("_hilpilot_target", targets)


@pytest.fixture
def _hilpilot_target() -> str:
    return "python"


@pytest.fixture
def hilpilot(request: pytest.FixtureRequest, _hilpilot_target: str) -> Iterator[Bench]:
    """`fly`, `start` and `replay`, on each --hilpilot-target. A failed flight fails the test."""
    try:
        check_packages()
    except ImportError as error:
        raise pytest.fail.Exception(str(error), pytrace=False) from None
    from hilpilot.testing import Bench

    out = request.config.getoption("hilpilot_out")
    if out:
        name = re.sub(r"[^\w.-]+", "-", request.node.nodeid).strip("-.")[-120:]
        out = Path(request.config.invocation_params.dir, out, name)
    with contextlib.closing(Bench(_hilpilot_target, request.path.parent, out or None)) as bench:
        yield bench
