"""The plane's mixer: layouts, saturation, and each servo's trim, direction and end points."""

import random

import pytest

from firmware.params import Params
from firmware.records import new_outputs
from firmware.vehicles.plane import mixer
from firmware.vehicles.plane.vehicle import Vehicle


def mixed(controls: list[float], **settings: float) -> list[float]:
    params = Params(Vehicle.declarations.param_table)
    for name, value in settings.items():
        params.set(params.find(name.encode()), value, False)
    outputs = new_outputs()
    for channel, value in enumerate(controls):
        outputs[channel] = value
    before = list(outputs)
    commands = list(mixer.Mixer(params.values).mix(outputs))
    assert list(outputs) == before
    return commands[: len(controls)]


@pytest.mark.parametrize(
    ("layout", "controls", "commands"),
    [
        (0, [0.2, 0.3, 0.4, 0.5], [0.2, 0.3, 0.4, 0.5]),
        (mixer.ELEVONS, [0.2, 0.3, 0.4, 0.5], [0.1, 0.5, 0.4, 0.5]),
        (mixer.V_TAIL, [0.2, 0.3, 0.4, 0.5], [0.2, 0.7, -0.1, 0.5]),
        (mixer.RUDDER_ONLY, [0.2, 0.3, 0.4, 0.5], [0.0, 0.3, 0.6, 0.5]),
        (mixer.ELEVONS, [1.0, 0.8, 0.0], [0.6, 1.0, 0.0]),
        (mixer.V_TAIL, [0.0, -0.7, -1.0], [0.0, -1.0, -0.4]),
    ],
)
def test_layouts_keep_the_whole_of_pitch(
    layout: int, controls: list[float], commands: list[float]
) -> None:
    assert mixed(controls, MIXER=layout) == pytest.approx(commands)


@pytest.mark.parametrize(("elevator", "command"), [(-1, 0.7), (0, 0.1), (0.5, -0.2), (1, -0.5)])
def test_a_reversed_servo_rests_at_its_trim_and_reaches_its_end_points(
    elevator: float, command: float
) -> None:
    servo = {"SERVO2_REVERSE": 1, "SERVO2_MIN": -0.5, "SERVO2_TRIM": 0.1, "SERVO2_MAX": 0.7}
    assert mixed([0.3, elevator], **servo) == pytest.approx([0.3, command])


@pytest.mark.parametrize(("flaps", "command"), [(0, 0.8), (1, 0.0)])
def test_reversed_flaps_run_from_end_to_end(flaps: float, command: float) -> None:
    commands = mixed([0, 0, 0, 0, flaps], SERVO4_REVERSE=1, SERVO4_MAX=0.8)
    assert commands[4] == pytest.approx(command)


def test_no_setting_drives_a_servo_past_its_end_points() -> None:
    draw = random.Random(1)
    for _ in range(100):
        settings: dict[str, float] = {"MIXER": draw.randrange(4)}
        for n in (1, 2, 3):
            settings[f"SERVO{n}_REVERSE"] = draw.randrange(2)
            settings |= {f"SERVO{n}_{key}": draw.uniform(-1, 1) for key in ("MIN", "TRIM", "MAX")}
        commands = mixed([draw.uniform(-1, 1) for _ in range(3)], **settings)
        for n, command in enumerate(commands, 1):
            low, high = sorted(settings[f"SERVO{n}_{key}"] for key in ("MIN", "MAX"))
            assert low - 1e-6 <= command <= high + 1e-6
