import pytest

from hil.plants.jsbsim_model import STEP_S
from hil.plants.servo import Servo, follow
from hil.scenario.aircraft import Actuator


def written(output, ticks, steps):
    actuator = Actuator(channel=0, properties=["x"], gain=-2, offset=0.1, lag_s=0.05, rate=4)
    servo = Servo(actuator, lambda value: None)
    paths = (path for _ in range(ticks) for _, path in follow([servo], [output], steps))
    return [value for path in paths for value in path]


@pytest.mark.parametrize("output", [0.1, 1.0, -1.0])
def test_a_servo_moves_alike_whatever_the_length_of_a_tick(output):
    path = written(output, 30, 4)
    assert path == written(output, 120, 1) == written(output, 60, 2)
    assert path[-1] == pytest.approx(0.1 - 2 * output, abs=0.01)


def test_a_large_move_is_at_the_rate_limit():
    assert written(1.0, 1, 4) == pytest.approx([0.1 - 2 * 4 * STEP_S * n for n in (1, 2, 3, 4)])


@pytest.mark.parametrize(
    ("brake", "steering", "wanted"), [(0, 1, [0, 0.5]), (0.3, -0.2, [0.4, 0.2]), (1, 1, [0.5, 1])]
)
def test_steering_brakes_the_inner_wheel_and_frees_the_outer(brake, steering, wanted):
    found = []
    for share in (-0.5, 0.5):
        servo = Servo(Actuator(channel=7, properties=["x"], steering=share), found.append)
        servo.gate([0] * 7 + [brake, steering], on_ground=True)
    assert found == pytest.approx(wanted)
