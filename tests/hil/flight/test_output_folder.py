"""An output folder holds one flight's files, whatever happens to the command that writes it."""

import errno
import json
import os
import random
import resource
import subprocess
import sys
import time
from pathlib import Path

import pytest
from click.testing import CliRunner

import hilpilot
from groundstation.client.files.tlog import Log
from hil.flight import output_folder
from hil.flight.output_folder import LAST_COMPLETE, OutputFolder, flight_files
from hil.flight.record import fly_and_record
from hilpilot.cli import main

NAMES = ["blackbox.ulg", "flight.tlog", "report.html", "result.json"]


def run(*arguments):
    return CliRunner().invoke(main, [str(a) for a in arguments], catch_exceptions=False)


def contents(folder):
    return {str(p.relative_to(folder)): p.is_file() and p.read_bytes() for p in folder.rglob("*")}


def flights(folder):
    return {file.name: file.read_text() for file in flight_files(folder)}


def write(folder, flight, names=NAMES, cut_short=False):
    output = OutputFolder(folder)
    try:
        for name in names:
            (output.path / name).write_text(f"hilpilot {flight}")
        output.keep(cut_short)
    finally:
        output.close()


def whole(flight, names=NAMES):
    return dict.fromkeys(names, f"hilpilot {flight}")


@pytest.fixture
def brief(tmp_path):
    """A scenario that is over in two seconds of flight."""
    path = tmp_path / "brief.toml"
    path.write_text(
        'format = 1\noutcome = "completed"\nstart = { height_m = 300 }\n'
        'timeline = [{ do = "end", after_s = 2 }]\n'
    )
    return path


class Killed(BaseException):
    pass


@pytest.mark.parametrize("cut_short", [False, True])
def test_a_kill_at_any_step_mixes_nothing_and_loses_nothing(tmp_path, monkeypatch, cut_short):
    old_names = [*NAMES, "blackbox-2.ulg"]
    for steps in range(99):
        folder, left = tmp_path / str(steps), [steps]
        write(folder, "old", old_names)

        def dying(step, left=left):
            def call(*arguments, **options):
                left[0] -= 1
                if left[0] < 0:
                    raise Killed
                return step(*arguments, **options)

            return call

        with monkeypatch.context() as patch:
            for name in ("rename", "replace", "unlink", "rmdir"):
                patch.setattr(os, name, dying(getattr(os, name)))
            try:
                write(folder, "new", cut_short=cut_short)
                break
            except Killed:
                pass
        found = flights(folder)
        assert len(set(found.values())) <= 1
        assert "result.json" not in found or found in (whole("old", old_names), whole("new"))
        next_command = OutputFolder(folder)
        next_command.discard()
        next_command.close()
        assert flights(folder) == (whole("new") if steps else whole("old", old_names))
        if cut_short and steps:
            assert flights(folder / LAST_COMPLETE) == whole("old", old_names)
    assert 10 < steps < 98


def test_the_last_complete_flight_outlasts_those_cut_short(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    write(tmp_path, "complete")
    write(tmp_path, "stopped", cut_short=True)
    write(tmp_path, "broken", cut_short=True)
    assert flights(tmp_path) == whole("broken")
    assert flights(tmp_path / LAST_COMPLETE) == whole("complete")
    write(tmp_path, "next")
    assert sorted(contents(tmp_path)) == sorted([*NAMES, "notes.txt"])


def test_commands_killed_at_random_moments(tmp_path, brief, request):
    """`--seeds 50` kills fifty."""
    out, rng = tmp_path / "out", random.Random(0)
    command = [sys.executable, "-m", "hilpilot", "fly", brief, "--out", out, "--json", "--seed"]
    began = time.monotonic()
    subprocess.run([*command, "0"], check=True, capture_output=True)
    lasts_s = time.monotonic() - began
    for seed in range(1, 1 + (request.config.getoption("seeds") or 1)):
        before = {file.name: file.read_bytes() for file in flight_files(out)}
        with subprocess.Popen([*command, str(seed)], stdout=subprocess.DEVNULL) as process:
            while process.poll() is None and not set(out.glob(".unf*")) - set(before):
                time.sleep(0.01)
            time.sleep(rng.uniform(0, lasts_s))
            process.kill()
        after = {file.name: file.read_bytes() for file in flight_files(out)}
        assert sorted(after) == NAMES
        if after != before:
            assert json.loads(after["result.json"])["seed"] == seed
            assert all(after[name] != before[name] for name in NAMES)


@pytest.mark.parametrize("failing", ["the log", "the report"])
def test_a_full_disk_leaves_the_earlier_flight(tmp_path, brief, monkeypatch, failing):
    out = tmp_path / "out"
    write(out, "old")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    if failing == "the log":
        resource.setrlimit(resource.RLIMIT_FSIZE, (60_000, limits[1]))
    else:

        def full(handle):
            raise OSError(errno.ENOSPC, "No space left on device")

        monkeypatch.setattr(os, "fsync", full)
    try:
        with pytest.raises(hilpilot.InputError, match=r"cannot write .*(too large|No space)"):
            hilpilot.fly(brief if failing != "the log" else "short-final", out=out)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert flights(out) == whole("old")


def test_a_stopped_flight_is_recorded_and_keeps_the_one_before(tmp_path):
    write(tmp_path, "old")

    def press_ctrl_c(flight):
        raise KeyboardInterrupt

    result = fly_and_record(hilpilot.start("short-final", out=tmp_path), press_ctrl_c)
    assert json.loads((tmp_path / "result.json").read_text()) == result.model_dump(mode="json")
    assert (result.outcome, flights(tmp_path / LAST_COMPLETE)) == ("interrupted", whole("old"))


def test_a_flight_with_only_a_log_leaves_no_older_result(tmp_path):
    write(tmp_path, "old")
    with hilpilot.start(out=tmp_path) as flight:
        flight.run(1)
    assert list(tmp_path.iterdir()) == [flight.log_path] == [tmp_path / output_folder.LOG]
    assert Log.open(flight.log_path).end_s == 1


def test_a_refused_command_touches_nothing(tmp_path):
    write(tmp_path / "out", "old")
    (tmp_path / "out" / ".unfinished-flight-killed").mkdir()
    before = contents(tmp_path)
    for out in ("out", "new/deep"):
        for storage in ([], ["--storage", tmp_path / "stored"]):
            assert run("fly", "--set", "NOPE=1", "--out", tmp_path / out, *storage).exit_code == 2
    assert contents(tmp_path) == before


@pytest.mark.parametrize(
    ("name", "data", "words"),
    [
        ("campaign.db", b"mine", "holds a campaign"),
        ("report.html", b"mine", "is not hilpilot's"),
        ("flight.tlog", (1_700_000_000 * 10**6).to_bytes(8) + b"\xfd\x09", "is not hilpilot's"),
    ],
)
def test_a_folder_that_holds_something_else_is_refused(tmp_path, name, data, words):
    (tmp_path / name).write_bytes(data)
    outcome = run("fly", "--out", tmp_path)
    assert (outcome.exit_code, contents(tmp_path)) == (2, {name: data})
    assert words in outcome.stderr


@pytest.mark.parametrize("flag", ["out", "storage"])
def test_two_commands_never_share_a_folder(tmp_path, flag):
    (tmp_path / "real").mkdir()
    (tmp_path / "link").symlink_to("real")
    with hilpilot.start(**{flag: tmp_path / "real"}):
        outcome = run("fly", f"--{flag}", tmp_path / "link")
    assert outcome.exit_code == 2
    assert "in use by another hilpilot command" in outcome.stderr
    with hilpilot.start(out=tmp_path / "real", storage=tmp_path / "link"):
        pass


def test_each_vehicle_has_its_own_values_in_a_storage(tmp_path):
    from tests.firmware.link.bench import bench_on

    with bench_on(storage=tmp_path) as bench:
        bench.set("ROLL_P", 1.25)
        bench.run(0.3)
    stored = sorted(Path(tmp_path).glob("params.*"))
    with hilpilot.start("quad-hover", storage=tmp_path) as quad:
        assert quad.vehicle.params["ROLL_P"] != 1.25
    with hilpilot.start(storage=tmp_path) as plane:
        assert stored and plane.vehicle.params["ROLL_P"] == 1.25
