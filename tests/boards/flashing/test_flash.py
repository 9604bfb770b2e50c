import dataclasses
from pathlib import Path

import pytest
from click.testing import CliRunner

import hilpilot
from boards.bundler.bundle import SIGNATURE
from boards.errors import SetupError, TargetError
from boards.flashing import flash as flashing
from boards.flashing.repl import Repl
from boards.launch import open_target
from hilpilot.cli import main
from tests.boards.rack import Talk, a_module, lay_out_bundle


def files_in(folder):
    return {
        p.relative_to(folder).as_posix(): p.read_bytes() for p in folder.rglob("*") if p.is_file()
    }


def flash(rack, progress=None):
    with rack.connected() as target:
        return flashing.flash(target, "plane", progress)


def test_one_command_flashes_a_blank_board_and_keeps_its_own_main(standin, tmp_path):
    (standin.folder / "main.py").write_text("print('mine')\n")
    (standin.folder / "main_saved1.py").write_text("print('older')\n")
    standin.power_on()
    result = CliRunner().invoke(main, ["flash", "--target", standin.port])
    assert result.exit_code == 0, result.output
    assert "main.py is kept on the board as main_saved2.py" in result.output

    lay_out_bundle(tmp_path / "wanted")
    theirs = {"main_saved1.py": b"print('older')\n", "main_saved2.py": b"print('mine')\n"}
    assert files_in(standin.folder) == files_in(tmp_path / "wanted") | theirs
    with standin.connected() as target:
        assert Talk(target).param("SYSID_THISMAV") == 1


def test_only_what_changed_is_copied_and_stale_modules_go(standin):
    lay_out_bundle(standin.folder)
    (standin.folder / "hilpilot/plane/mission.1").write_bytes(b"a mission")
    wanted = files_in(standin.folder)
    (standin.folder / f"hilpilot/lib/{a_module()}.mpy").write_bytes(b"damaged")
    (standin.folder / "hilpilot/lib/hp_gone.mpy").write_bytes(b"old")
    standin.power_on()
    report = flash(standin)
    assert (report.copied, report.saved) == ([f"hilpilot/lib/{a_module()}.mpy"], {})
    assert files_in(standin.folder) == wanted
    assert flash(standin).copied == []


def test_a_flash_cut_by_a_power_loss_runs_nothing_and_the_next_repairs_it(standin):
    lay_out_bundle(standin.folder)
    wanted = files_in(standin.folder)
    for name in ("hp_onboard_start", a_module(), "hp_v_vehicle"):
        (standin.folder / f"hilpilot/lib/{name}.mpy").write_bytes(b"old")
    standin.power_on()
    with pytest.raises(TargetError, match="unplugged"):
        flash(standin, lambda done, total: done > total / 2 and standin.power_off())

    standin.power_on()
    assert not (standin.folder / "main.py").exists()
    assert "main.py" in flash(standin).copied
    assert files_in(standin.folder) == wanted


def test_a_file_damaged_on_its_way_never_takes_its_name(standin, monkeypatch):
    standin.power_on()
    monkeypatch.setattr("boards.flashing.repl.base64.b64encode", lambda chunk: b"AAAA")
    with pytest.raises(TargetError, match="damaged on its way"):
        flash(standin)
    assert list(files_in(standin.folder)) == ["hilpilot/partial"]


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        (
            {"version": (1, 24, 1), "machine": "Raspberry Pi Pico W with RP2040"},
            r"(?s)Pico W has MicroPython 1\.24\.1, which is too old.*download/RPI_PICO_W/",
        ),
        ({"heap_bytes": 98_000}, r"has 98 KB of heap, and the firmware needs \d+ KB for the plane"),
        ({}, "KB free, and the firmware needs .* Nothing was changed"),
    ],
    ids=["old MicroPython", "small heap", "full file system"],
)
def test_an_unfit_board_is_refused_and_left_as_it_was(standin, monkeypatch, change, complaint):
    (standin.folder / "main.py").write_text("pass\n")
    standin.power_on()
    ask = Repl.interpreter
    monkeypatch.setattr(Repl, "interpreter", lambda repl: dataclasses.replace(ask(repl), **change))
    monkeypatch.setattr(flashing, "_SPARE_BYTES", 10**15)
    with pytest.raises(SetupError, match=complaint):
        flash(standin)
    assert files_in(standin.folder) == {"main.py": b"pass\n"}


def test_flying_a_board_that_was_never_flashed_says_to_flash_it(standin):
    standin.power_on()
    with pytest.raises(SetupError, match=r"no hilpilot firmware.*hilpilot flash"):
        open_target(standin.port)


def test_scripts_of_earlier_releases_are_still_known_as_ours():
    assert SIGNATURE == "# Written by `hilpilot flash`, which replaces any changes.\n"


def test_a_controller_stays_on_a_board_until_a_flash_without_it(standin):
    example = Path(__file__).parents[3] / "examples/weave.py"
    lay_out_bundle(standin.folder)
    plain = files_in(standin.folder)
    standin.power_on()

    def run(*arguments):
        return CliRunner().invoke(main, [*arguments, "--target", standin.port]).output

    assert "running with weave.py" in run("flash", "--controller", str(example))
    found = run("doctor")
    assert "holds the controller weave.py" in found and "up to date" in found
    with hilpilot.start("holds", target=standin.port, scripted=False) as flight:
        flight.do("mode", "weave")
        assert flight.preflight.notices == ["The board holds weave.py."]
    run("flash")
    assert files_in(standin.folder) == plain
    with hilpilot.start("holds", target=standin.port, controller=example) as flight:
        assert flight.vehicle.params["WEAVE_BANK"] == 20
