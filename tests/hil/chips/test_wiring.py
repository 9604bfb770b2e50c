"""A wiring that cannot work is refused on the host, by its line."""

import re

import pytest
from click.testing import CliRunner

from boards.wiring import Wiring
from groundstation.errors import InputError
from hil.wiring.load import load_wiring
from hilpilot.cli import main
from tests.hil.chips.workbench import ON_I2C, Workbench, wiring_file

OWN_PITOT = """
def run(chip, readings):
    while True:
        high, low = chip.read(None, 2)
        readings.dynamic_pressure_hpa = (8191.5 - ((high & 63) << 8 | low)) * 0.010521
        yield True
"""


@pytest.mark.parametrize(
    ("changes", "line", "reason"),
    [
        ({"imu": {"sck": "GP3"}}, "sck", "GP3 cannot be SPI sck; these can: GP2, GP6"),
        ({"imu": {"mosi": "GP27"}}, "mosi", "GP27 cannot be SPI0 mosi"),
        ({"imu": {"cs": "GP25"}}, "cs", "no free pin 'GP25'"),
        ({"imu": {"cs": None}}, r"\[imu", "it needs the pin 'cs'"),
        ({"imu": {"scl": "GP21"}}, "scl", "not on both"),
        ({"imu": {"chip": "mpu6050"}}, "sck", "only on I2C"),
        ({"imu": {"chip": "icm4268"}}, "chip", "did you mean 'icm42688'"),
        ({"imu": {"up": "-x"}}, r"\[imu", "along the same axis"),
        ({"barometer": {"chip": "qmc5883l"}}, "chip", "unknown barometer"),
        ({"barometer": {"address": 0x10}}, "address", "only at 0x77, 0x76"),
        ({"compass": {"scl": "GP9", "sda": "GP8"}}, "scl", "I2C0, which is already used by barom"),
        ({"compass": {"sda": "GP8"}}, "scl", "GP21 is already used by barometer.scl"),
        ({"telemetry": {"tx": "GP12", "rx": "GP13"}}, "tx", "UART0, which is already used by gps"),
        ({"receiver": {"rx": "GP17"}}, "rx", "GP17 is already used by imu.cs"),
        ({"battery": {"voltage": "GP2"}}, "voltage", "cannot be an analogue input"),
        ({"servos": {"flaps": "GP10"}}, "flaps", "GP10 is already used by servos.aileron"),
        ({"servos": {"flaps": "GP27"}}, "flaps", "PWM channel 5B, which is already used by servos"),
        ({"servos": {"motor": "GP2"}}, "motor", "unknown output"),
        ({"board": "uno"}, "board", "choose from pico"),
        ({"base": "nucleo-h743", "imu": {"cs": "D1"}}, "rx", "drives D1 too, which is already"),
        ({"base": "nucleo-h743", "servos": {"flaps": "D8"}}, "flaps", "cannot be a PWM output"),
        ({"pitot": {"driver": "nowhere.py"}}, "driver", "nowhere.py"),
    ],
)
def test_a_mistake_is_refused_by_its_line(changes, line, reason, tmp_path):
    path = wiring_file(tmp_path, **changes)
    with pytest.raises(InputError, match=re.escape(reason)) as refusal:
        load_wiring(path)
    number = int(re.search(r"mine.toml, line (\d+)", str(refusal.value))[1])
    assert re.match(line, path.read_text().splitlines()[number - 1])


def test_two_chips_cannot_have_one_address(tmp_path):
    (tmp_path / "own.py").write_text(OWN_PITOT)
    pitot = {"chip": "sdp33", "driver": "own.py", "address": 0x68}
    with pytest.raises(InputError, match=r"0x68 on this bus is already used by imu"):
        load_wiring(wiring_file(tmp_path, imu=ON_I2C, pitot=pitot))


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("\ndef run(:", "own.py, line 2"),
        ("def run(chip, readings): pass", "that yields"),
        (OWN_PITOT + "import firmware.loop", "line 7: a driver cannot import the firmware"),
    ],
)
def test_a_user_s_driver_is_checked(text, reason, tmp_path):
    (tmp_path / "own.py").write_text(text)
    with pytest.raises(InputError, match=reason):
        load_wiring(wiring_file(tmp_path, pitot={"driver": "own.py"}))


def test_a_user_s_driver_reads_a_model_and_its_fault_is_only_a_failed_sensor(tmp_path):
    path = wiring_file(tmp_path, pitot={"driver": "own.py"})
    (tmp_path / "own.py").write_text(OWN_PITOT)
    assert Workbench(path).run(1).readings.dynamic_pressure_hpa == pytest.approx(2.5, abs=0.01)
    (tmp_path / "own.py").write_text(OWN_PITOT.replace("* 0.010521", "/ 0"))
    assert "by zero" in Workbench(path).run(3).troubles.pop("pitot")


def test_the_wiring_that_a_board_holds_reads_back():
    wiring = load_wiring("pico")[1]
    assert Wiring.from_json(wiring.to_json()) == wiring


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        ("fly quad-hover --wiring pico", "--wiring is for planes, not the quad"),
        ("fly --wiring pic", "did you mean 'pico'"),
        ("fly --wiring pico --sensors ideal", "does not go with --sensors ideal"),
        ("fly --wiring pico --target /dev/ttyACM0", "hilpilot flash --wiring"),
        ("fly --wiring nucleo-h743 --target pico-emu", "not for a Pico"),
        ("fly --wiring pico --fail rangefinder@3", "not fitted"),
    ],
)
def test_what_cannot_go_with_a_wiring_is_refused(arguments, reason):
    result = CliRunner().invoke(main, arguments.split())
    assert result.exit_code == 2 and reason in " ".join(result.output.split())
