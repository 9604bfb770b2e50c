"""Boards without MicroPython, and the data files that say what they need."""

import struct

import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

from boards import image
from boards.bundler.bundle import Bundle
from boards.bundler.description import describe
from boards.catalog import DATA, all_boards, board_for_machine, read_board
from boards.errors import SetupError
from boards.flashing import install
from boards.targets.ports import PluggedBoard
from hilpilot.cli import main

RP2040, RP2350 = 0xE48BFF56, 0xE48BFF59


def uf2(family, blocks=3):
    headers = (struct.pack("<4s16x3I", b"UF2\n", n, blocks, family) for n in range(blocks))
    return b"".join(header.ljust(512, b"\0") for header in headers)


@pytest.fixture
def drive(tmp_path, monkeypatch):
    """A Pico's boot drive, and no serial port until an image is on it."""
    path = tmp_path / "media/user/RPI-RP2"
    path.mkdir(parents=True)
    (path / "INFO_UF2.TXT").write_text("UF2 Bootloader v3.0\nBoard-ID: RPI-RP2\n")
    drives = image.boot_drives(tmp_path)
    for module in (image, install):
        monkeypatch.setattr(module, "boot_drives", lambda: drives)
    monkeypatch.setattr("serial.tools.list_ports.comports", list)
    ports = lambda: [PluggedBoard("/no/pico", []) for _ in path.glob("*.uf2")]  # noqa: E731
    monkeypatch.setattr(install, "plugged_boards", ports)
    return path


def run(*arguments):
    result = CliRunner().invoke(main, [str(argument) for argument in arguments])
    return result.exit_code, result.output


def test_a_new_pico_is_told_which_image_to_get(drive):
    code, output = run("flash")
    assert code == 2
    assert "no MicroPython yet" in output and "download/RPI_PICO/" in output
    assert "RPI_PICO2" not in output


def test_an_image_goes_to_the_boot_drive_and_the_new_port_is_found(drive, tmp_path):
    (tmp_path / "a.uf2").write_bytes(uf2(RP2040))
    assert install.install_image(tmp_path / "a.uf2", "auto") == "/no/pico"
    assert (drive / "image.uf2").read_bytes() == uf2(RP2040)


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        (uf2(RP2350), "is for an RP2350, but the board"),
        (uf2(0x1234), "is not for an RP2040 or an RP2350"),
        (uf2(RP2040)[:-512], "is cut short"),
        (uf2(RP2040)[:-1], "is cut short"),
        (b"", "is not a UF2 image"),
    ],
    ids=["other chip", "other maker", "a block short", "a byte short", "empty"],
)
def test_a_wrong_image_never_reaches_the_board(drive, tmp_path, content, complaint):
    (tmp_path / "a.uf2").write_bytes(content)
    code, output = run("flash", "--image", tmp_path / "a.uf2")
    assert code == 2 and complaint in output
    assert not list(drive.glob("*.uf2"))


@given(size=st.integers(0, 1535), junk=st.binary(max_size=40))
def test_no_part_of_an_image_passes_for_the_whole(tmp_path_factory, size, junk):
    path = tmp_path_factory.getbasetemp() / "part.uf2"
    path.write_bytes(uf2(RP2040)[:size] + junk[: 1535 - size])
    with pytest.raises(SetupError):
        image.uf2_chip(path)


def test_an_stm32_gets_the_exact_command(tmp_path):
    path = tmp_path / "my images" / "NUCLEO_H743ZI2-20260406-v1.28.0.hex"
    path.parent.mkdir()
    path.write_text(":00000001FF\n")
    code, output = run("flash", "--image", path)
    assert code == 2
    assert f"st-flash --format ihex write '{path}'" in output


def test_every_board_is_listed_with_how_it_was_verified():
    output = CliRunner(env={"COLUMNS": "200"}).invoke(main, ["boards"]).output
    assert len(all_boards()) >= 6
    for board in all_boards():
        assert any(board.title in line and board.verified in line for line in output.splitlines())
    rows = {line.split("  ")[0].strip(): line for line in output.splitlines()}  # the last table's
    assert "Can lose all its files" in rows["ST Nucleo H743ZI2"]
    assert all(vehicle in rows["Raspberry Pi Pico"] for vehicle in ("plane", "quad", "thruster"))


def test_boards_that_share_a_usb_id_are_told_apart_by_their_own_name():
    assert board_for_machine("Raspberry Pi Pico with RP2040").name == "pico"
    assert board_for_machine("Raspberry Pi Pico W with RP2040").name == "pico-w"
    assert board_for_machine("Raspberry Pi Pico2 with RP2350").name == "pico-2"
    assert board_for_machine("Raspberry Pi Pico 2 W with RP2350") is None


def test_a_board_s_wiring_reaches_its_entry_script():
    bundle = Bundle("plane", {}, ("hp_a",), describe("plane"))
    files = bundle.files_for(board_for_machine("NUCLEO_H743ZI2 with STM32H743"))
    assert files["main.py"].endswith(b"'hilpilot/plane', 'LED1', False, 3, 921600, None)\n")
    pico = bundle.files_for(board_for_machine("Raspberry Pi Pico with RP2040"))
    assert pico["main.py"].endswith(b", 200)\n")
    assert b"pyb.usb_mode('VCP')" in files["boot.py"]


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("led =", "lamp =", "lamp: Extra inputs"),
        ("264", "= 264", "line 9"),
        ("2e8a:", "", "usb_ids"),
    ],
)
def test_a_mistake_in_a_data_file_is_named(tmp_path, old, new, complaint):
    path = tmp_path / "mine.toml"
    path.write_text((DATA / "pico.toml").read_text().replace(old, new))
    with pytest.raises(SetupError, match=f"mine.toml: .*{complaint}"):
        read_board(path)
