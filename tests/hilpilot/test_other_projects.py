"""Having hilpilot installed changes nothing in a project that shares a package's name."""

import subprocess
import sys

TESTS = """
import sys

import boards, firmware


def test_mine():
    assert (firmware.MINE, boards.MINE) == (1, 2)
    assert not {"groundstation", "hil"} & set(sys.modules)


def test_flight(hilpilot):
    pass
"""


def test_their_tests_run_and_the_fixture_names_the_clash(tmp_path):
    (tmp_path / "firmware").mkdir()
    (tmp_path / "firmware" / "__init__.py").write_text("MINE = 1")
    (tmp_path / "boards.py").write_text("MINE = 2")
    (tmp_path / "test_theirs.py").write_text(TESTS)
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:pytest-qt"]
    said = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout
    assert "1 passed, 1 error" in said
    assert "boards.py hides hilpilot's own package 'boards'" in said
