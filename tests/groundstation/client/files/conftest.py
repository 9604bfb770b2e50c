import csv
from pathlib import Path

import pytest
from click.testing import CliRunner
from pymavlink.dialects.v20 import all as mavlink

from groundstation.client.files.tlog import TlogWriter
from hilpilot.cli import main

SAMPLES = Path(__file__).parents[5] / "shared" / "samples"


@pytest.fixture
def samples():
    """Other tools' files by kind, each as its path and the row that says what it holds."""
    if not SAMPLES.is_dir():
        pytest.skip("other tools' sample files are not beside the repository")
    with open(SAMPLES / "EXPECTED.tsv", newline="") as file:
        table = list(csv.DictReader(file, delimiter="\t"))

    def of_kind(*kinds):
        found = [(SAMPLES / row["file"], row) for row in table if row["kind"].startswith(kinds)]
        assert found
        return found

    return of_kind


@pytest.fixture
def saved(tmp_path):
    """Saves text or bytes under a name that says nothing of the format."""

    def save(content):
        path = tmp_path / "file.dat"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture
def cli():
    return lambda *words: CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)


@pytest.fixture(scope="session")
def pack():
    """One frame, from a message's name and its fields."""

    def frame(kind, *fields, system=1, component=1, v1=False, signed=False):
        link = mavlink.MAVLink(None, system, component)
        link.signing.sign_outgoing = signed
        link.signing.secret_key = bytes(32)
        return getattr(link, f"{kind}_encode")(*fields).pack(link, force_mavlink1=v1)

    return frame


@pytest.fixture
def record(tmp_path):
    """Writes (microseconds, frame) pairs to a log."""

    def write(records):
        with TlogWriter(tmp_path / "flight.tlog") as writer:
            for time_us, frame in records:
                writer.write(time_us, frame)
        return writer.path

    return write
