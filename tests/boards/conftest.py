import contextlib
import shutil

import pytest

from boards.launch import open_target
from boards.targets.console import wake
from tests.boards.rack import IMAGES, Rack, lay_out_bundle, need_image, need_micropython


@pytest.fixture
def standin(tmp_path):
    """The unix port as a blank board, not yet powered. Its flash is `standin.folder`."""
    need_micropython()
    rack = Rack("stand-in", tmp_path / "flash")
    rack.folder.mkdir()
    yield rack
    rack.power_off()


@pytest.fixture(scope="session")
def flashed_storage(tmp_path_factory):
    """Gives a folder with a flashed board of that kind, to be copied."""
    folders = {}

    def storage(kind):
        if kind not in folders:
            folder = tmp_path_factory.mktemp(kind)
            if kind in IMAGES:
                need_image(kind)
                open_target(kind, storage=folder).close()
            else:
                lay_out_bundle(folder)
            folders[kind] = folder
        return folders[kind]

    return storage


@pytest.fixture(params=["stand-in", *IMAGES])
def board(request, flashed_storage, tmp_path):
    """A board that runs the firmware: the stand-in, and each emulator whose image is named."""
    rack = Rack(request.param, tmp_path / "flash")
    shutil.copytree(flashed_storage(request.param), rack.folder)
    with contextlib.ExitStack() as cleanup:
        cleanup.callback(rack.power_off)
        rack.power_on()
        with rack.connected() as target:
            wake(target, "plane")
        yield rack
