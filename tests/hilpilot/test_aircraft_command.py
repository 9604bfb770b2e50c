"""`hilpilot aircraft`."""

import re
import shutil
import subprocess
import sys

import pytest

import hilpilot
from hil.built_in import DATA
from hil.design.sources import design_from
from hil.design.summary import editable_files
from tests.hil.design.support import write_build
from tests.hilpilot.test_commands import ROOT, run


def trace(aircraft):
    with hilpilot.start("circuit", aircraft=str(aircraft)) as flight:
        flight.run(10)
        assert flight.read("height_m") > 2
        return flight.rig.trace.hexdigest()


def test_the_manuals_build_prints_what_the_manual_shows(tmp_path):
    page = (ROOT / "docs/your-aircraft.md").read_text("utf-8")
    (tmp_path / "mine.toml").write_text(re.search(r"```toml\n(.*?)```", page, re.S)[1], "utf-8")
    printed = run("aircraft", tmp_path / "mine.toml").output.splitlines()
    shown = re.search(r"```text\n(.*?)```", page, re.S)[1].splitlines()
    assert [line for line in shown if line not in (*printed, "  ...")] == []


def test_another_process_writes_the_same_files_and_they_fly_the_same_flight(tmp_path):
    source, out = write_build(tmp_path), tmp_path / "hangar"
    command = [sys.executable, "-m", "hilpilot", "aircraft", source, "--out", out]
    subprocess.run(command, check=True, capture_output=True)
    design = design_from(str(source))
    written = {p.relative_to(out).as_posix(): p.read_bytes() for p in out.rglob("*.*")}
    assert written == editable_files(design, design.derived.params)
    assert trace(out / "mine.toml") == trace(source)


def test_edits_are_never_written_over(tmp_path):
    source, out = write_build(tmp_path), tmp_path / "hangar"
    assert run("aircraft", source, "--out", out).exit_code == 0
    assert run("aircraft", source, "--out", out).exit_code == 0
    (out / "mine.parm").write_text("ROLL_P 1\n")
    (out / "mine.toml").unlink()
    refused = run("aircraft", source, "--out", out)
    assert refused.exit_code == 2 and "mine.parm exists, and differs" in refused.output
    assert (out / "mine.parm").read_text() == "ROLL_P 1\n" and not (out / "mine.toml").exists()
    assert run("aircraft", source, "--out", out, "--force").exit_code == 0
    assert "MIXER" in (out / "mine.parm").read_text()
    assert (
        "is the file that was read" in run("aircraft", source, "--out", tmp_path, "--force").output
    )
    assert "[build]" in source.read_text()


def test_a_model_is_found_in_a_folder_of_another_name(tmp_path):
    folder = shutil.copytree(DATA / "aircraft/trainer", tmp_path / "Downloaded model")
    (folder / "a-set.xml").write_text("<PropertyList/>")
    (folder / "broken.xml").write_text("<")
    assert run("aircraft", folder, "--out", tmp_path).exit_code == 0
    assert trace(tmp_path / "trainer.toml")
    shutil.copy(folder / "trainer.xml", folder / "other.xml")
    assert "name one of other.xml, trainer.xml" in run("aircraft", folder).output


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("c183", "did you mean 'c182'"),
        ("quad", "only a plane"),
        ("ball", "its elevator cannot hold it level"),
        ("L17", "JSBSim cannot run it: .* fcs/flaps-pos-deg does not exist"),
        ("missing.xml", "cannot read missing.xml"),
        (DATA / "scenarios", "holds no JSBSim model"),
        (DATA / "aircraft/trainer/Engines/motor.xml", "not a JSBSim model"),
    ],
)
def test_what_is_no_plane_is_refused(source, words):
    result = run("aircraft", source)
    assert result.exit_code == 2 and re.search(words, result.output)
