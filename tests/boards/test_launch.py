import contextlib
import json
import os

import pytest

from boards.errors import SetupError, TargetError
from boards.launch import open_target
from tests.boards.rack import Talk, lay_out_bundle, need_micropython, plug_in


@pytest.mark.parametrize(
    ("name", "complaint"),
    [
        ("micropyton", "Did you mean 'micropython'"),
        ("pico", "Did you mean 'pico-emu'"),
        ("", "unknown target ''. The targets are python"),
        ("/no/such/port", "there is no port /no/such/port"),
        ("pigeon://loft", "cannot use pigeon://loft as a serial port"),
        (__file__, "cannot use .* as a serial port"),
    ],
)
def test_a_wrong_target_is_refused_with_its_cause(name, complaint):
    with pytest.raises(SetupError, match=complaint):
        open_target(name)


def test_a_misspelt_vehicle_gets_the_nearest_name():
    with pytest.raises(SetupError, match="Did you mean 'plane'"):
        open_target("python", vehicle="plain")


def test_a_missing_interpreter_is_explained(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(SetupError, match=r"no `micropython` on PATH. Install"):
        open_target("micropython")


@pytest.mark.parametrize(
    ("target", "variable", "name", "content", "complaint"),
    [
        ("pico-emu", "HILPILOT_PICO_IMAGE", "", None, "Set HILPILOT_PICO_IMAGE to the .uf2"),
        ("pico-emu", "HILPILOT_PICO_IMAGE", "gone.uf2", None, "which is not a file"),
        ("pico-emu", "HILPILOT_PICO_IMAGE", "page.uf2", b"<html>", "is not a UF2 image"),
        ("stm32-emu", "HILPILOT_STM32_IMAGE", "a.dfu", b"DfuSe", "needs the .hex file"),
        ("stm32-emu", "HILPILOT_STM32_IMAGE", "a.hex", b":0200", "not a whole Intel HEX"),
    ],
)
def test_an_emulator_needs_its_image(
    monkeypatch, tmp_path, target, variable, name, content, complaint
):
    if content:
        (tmp_path / name).write_bytes(content)
    monkeypatch.setenv(variable, name and str(tmp_path / name))
    with pytest.raises(SetupError, match=complaint):
        open_target(target)


def test_the_unix_port_keeps_parameters_in_its_storage_folder(tmp_path):
    need_micropython()
    storage = tmp_path / "Zoë's 'folder'"
    with contextlib.closing(open_target("micropython", storage=storage)) as target:
        talk = Talk(target)
        talk.set_param("SPEED_CRUISE", 44.0)
        talk.store()
    with contextlib.closing(open_target("micropython", storage=storage)) as target:
        assert Talk(target).param("SPEED_CRUISE") == 44.0


def test_auto_takes_the_one_known_board_and_unplugging_it_is_an_error(standin, monkeypatch):
    lay_out_bundle(standin.folder)
    standin.power_on()
    plug_in(
        monkeypatch, ("/no/modem", 0x1234, 1), ("/no/uart", None, None), (standin.port, 0x2E8A, 5)
    )
    with contextlib.closing(open_target("auto")) as target:
        assert Talk(target).param("SYSID_THISMAV") == 1
        standin.power_off()
        with pytest.raises(TargetError, match="was unplugged"):
            Talk(target).expect("HEARTBEAT", lambda message: False)


def test_auto_does_not_guess_between_two_boards(monkeypatch):
    plug_in(monkeypatch, ("/no/a", 0x2E8A, 5), ("/no/b", 0xF055, 0x9800))
    with pytest.raises(SetupError, match="several boards are plugged in: /no/a, /no/b"):
        open_target("auto")


def test_a_stored_description_is_rewritten_only_when_it_differs(tmp_path):
    need_micropython()
    path = tmp_path / "hilpilot.json"
    path.write_text("older")
    open_target("micropython", storage=tmp_path).close()
    assert json.loads(path.read_text())["vehicle"] == "plane"
    os.utime(path, (0, 0))
    open_target("micropython", storage=tmp_path).close()
    assert path.stat().st_mtime == 0
