"""The code that runs on a board uses only what MicroPython has, by its stubs for each port."""

import ast
import os
import subprocess
import sys

import platformdirs
import pytest

from boards.bundler.folding import ROOT
from boards.bundler.shared_names import INTERPRETER_NAMES

RELEASE = "1.28.0"
SETTINGS = """
[mypy]
strict = True
mypy_path = {stubs}
custom_typeshed_dir = {stubs}
no_site_packages = True
follow_imports = silent
follow_imports_for_stubs = True
cache_dir = {stubs}-cache

# For CPython alone: a board gets its twin.
[mypy-firmware.link.octets]
ignore_errors = True
"""


def installed_stubs(port):
    """The ports' stubs have the same file names, so each gets a folder of its own."""
    cache = platformdirs.user_cache_path("hilpilot", ensure_exists=True)
    folder = cache / f"stubs-{port}-{RELEASE}"
    if not folder.exists():
        staging = folder.with_name(f"{folder.name}-{os.getpid()}")
        install = ["install", "--target", staging, f"micropython-{port}-stubs=={RELEASE}.*"]
        done = subprocess.run(
            [sys.executable, "-m", "pip", *install], capture_output=True, text=True
        )
        if done.returncode:
            give_up = pytest.fail if os.environ.get("CI") else pytest.skip
            give_up(f"pip could not install the stubs: {done.stderr.strip()[-200:]}")
        staging.rename(folder)
    return folder


@pytest.mark.parametrize("port", ["rp2", "stm32"])
def test_the_firmware_type_checks_against_the_port_s_stubs(port, tmp_path):
    settings = tmp_path / "mypy.ini"
    settings.write_text(SETTINGS.format(stubs=installed_stubs(port)))
    canary = tmp_path / "canary.py"
    canary.write_text("from math import hypot\n")
    command = [sys.executable, "-m", "mypy", "--config-file", settings]
    done = subprocess.run(
        [*command, "firmware", "boards/onboard", canary], cwd=ROOT, capture_output=True, text=True
    )
    errors = [line for line in done.stdout.splitlines() if ": error:" in line]
    assert [line for line in errors if "canary.py" not in line] == []
    assert len(errors) == 1, f"CPython's math.hypot went unnoticed\n{done.stdout}{done.stderr}"


@pytest.mark.parametrize("port", ["rp2", "stm32"])
def test_the_bundler_never_shortens_the_name_of_a_peripheral_s_method(port):
    stubs = installed_stubs(port)
    files = [*stubs.glob("machine.pyi"), *stubs.glob("machine/*.pyi"), *stubs.glob("select.pyi")]
    used = {"ADC", "I2C", "PWM", "Pin", "SPI", "Signal", "Timer", "UART", "WDT", "poll"}
    classes = [node for file in files for node in ast.parse(file.read_text()).body]
    bodies = [node.body for node in classes if isinstance(node, ast.ClassDef) and node.name in used]
    methods = {node.name for body in bodies for node in body if isinstance(node, ast.FunctionDef)}
    assert "write_readinto" in methods
    assert {name for name in methods - INTERPRETER_NAMES if name[0] != "_"} == set()
