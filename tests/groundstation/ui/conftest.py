import contextlib

import pytest

from groundstation.client.live.links import UdpLink
from groundstation.ui.pages import PAGES
from hilpilot.cli._window import catalog
from tests.groundstation.ui.desk import Desk
from tools.cockpit import open_cockpit, open_window


@pytest.fixture
def stack():
    with contextlib.ExitStack() as stack:
        yield stack


@pytest.fixture
def new_window(qtbot, stack, tmp_path):
    """Call it for a shown window with no link."""
    return lambda *args, **options: stack.enter_context(open_window(tmp_path, *args, **options))


@pytest.fixture
def new_cockpit(qtbot, stack, tmp_path):
    """Call it for a shown window on a real flight: on the runway, or with "holds" in the air."""
    return lambda *args, **options: stack.enter_context(open_cockpit(tmp_path, *args, **options))


@pytest.fixture
def new_desk(new_window):
    """Call it for a window that can start simulators, and listens on a port of its own."""

    def new(*pages):
        return Desk(new_window(pages or PAGES, catalog(), UdpLink("127.0.0.1", 0)))

    return new
