"""The check that each surface moves the right way when the aircraft is tilted.

The board cannot see its surfaces, so the user says what they do. It is the plane's own mixer that
moves them, so a wrong MIXER or a swapped plug shows too.
"""

import math
from typing import NamedTuple

from groundstation.client.setup.inertial import accelerometer_of
from groundstation.client.setup.step import Ask, Dialogue, Step, StepFailed, Write, hear
from groundstation.client.tracking.vehicle import Vehicle

NOSE_UP, RIGHT_WING_DOWN = "Raise the nose by about 30°.", "Lower the right wing by about 30°."
NO_MOVE = "It stays"


class Surface(NamedTuple):
    """`moves` has the way that its trailing edge must go, for each tilt that moves it."""

    name: str
    servo: int
    moves: dict[str, str]
    is_optional: bool = False


_AILERONS = (
    Surface("right aileron", 1, {RIGHT_WING_DOWN: "Down"}),
    Surface("left aileron", 1, {RIGHT_WING_DOWN: "Up"}),
)
_ELEVATOR = Surface("elevator", 2, {NOSE_UP: "Down"})
_RUDDER = Surface("rudder", 3, {RIGHT_WING_DOWN: "Left"})
_ANY_RUDDER = _RUDDER._replace(is_optional=True)
_LAYOUTS = (  # by MIXER
    (*_AILERONS, _ELEVATOR, _ANY_RUDDER),
    (
        Surface("left elevon", 1, {NOSE_UP: "Down", RIGHT_WING_DOWN: "Up"}),
        Surface("right elevon", 2, {NOSE_UP: "Down", RIGHT_WING_DOWN: "Down"}),
        _ANY_RUDDER,
    ),
    (
        *_AILERONS,
        Surface("left ruddervator", 2, {NOSE_UP: "Down", RIGHT_WING_DOWN: "Down"}),
        Surface("right ruddervator", 3, {NOSE_UP: "Down", RIGHT_WING_DOWN: "Up"}),
    ),
    (_ELEVATOR, _RUDDER),
)
_TILTED_DEG = 20
_LEVEL_DEG = 12  # on the other axis
_CONTRARY_READINGS = 30


def servo_names(vehicle: Vehicle) -> dict[int, str]:
    """What each of the mixer's servos moves on this airframe, by its number."""
    names = {each.servo: each.name for each in _surfaces(vehicle)}
    names |= {1: "ailerons"} if "aileron" in names.get(1, "") else {}
    return dict(sorted(names.items())) | {4: "flaps", 5: "nose wheel"}


def _surfaces(vehicle: Vehicle) -> tuple[Surface, ...]:
    layout = vehicle.params.get("MIXER", 0)
    return _LAYOUTS[round(layout) if 0 <= layout <= len(_LAYOUTS) - 1 else 0]


def _await_tilt(vehicle: Vehicle, tilt: str) -> Dialogue[None]:
    """A board that takes it for the opposite tilt would fly so too, whatever its servos do."""
    accelerometer, contrary, progress = accelerometer_of(vehicle), 0, 0.0
    while contrary < _CONTRARY_READINGS:
        heard = yield from hear(f"Let the sticks go. {tilt}", "force", progress)
        x, y, z = accelerometer.apply(heard.force or ())
        pitch, roll = math.atan2(x, math.hypot(y, z)), math.atan2(-y, -z)
        asked, other = map(math.degrees, (pitch, roll) if tilt == NOSE_UP else (roll, pitch))
        if asked > _TILTED_DEG and abs(other) < _LEVEL_DEG:
            return
        progress = min(max(asked / _TILTED_DEG, 0.0), 0.95)
        contrary = contrary + 1 if asked < -_TILTED_DEG else 0
    raise StepFailed("The board feels the opposite tilt. Calibrate the accelerometer again.")


def _wrong_servos(vehicle: Vehicle) -> Dialogue[dict[int, str]]:
    """Those that are only reversed, each with what it moves."""
    surfaces = _surfaces(vehicle)
    verdicts: dict[int, set[bool]] = {}
    for tilt in (NOSE_UP, RIGHT_WING_DOWN):
        yield from _await_tilt(vehicle, tilt)
        for surface in (each for each in surfaces if tilt in each.moves):
            ways = ("Left", "Right") if surface.name == "rudder" else ("Up", "Down")
            text = f"Hold it so. Which way has the trailing edge of the {surface.name} moved?"
            answer = yield Ask(text, (*ways, NO_MOVE))
            if answer != NO_MOVE:
                verdicts.setdefault(surface.servo, set()).add(answer == surface.moves[tilt])
            elif not surface.is_optional:
                raise StepFailed(
                    f"The {surface.name} does not move. Check its plug, the servos' supply, the "
                    "wiring file and MIXER."
                )
    names = servo_names(vehicle)
    if mixed := [names[servo] for servo, right in verdicts.items() if len(right) > 1]:
        remedy = "Check which servo is on which pin, and MIXER."
        if mixed == ["ailerons"]:
            remedy = "They must move opposite ways: change one's linkage."
        raise StepFailed(f"No reversing will put the {' and the '.join(mixed)} right. {remedy}")
    return {servo: names[servo] for servo, right in verdicts.items() if right == {False}}


def _check(vehicle: Vehicle) -> Dialogue[str]:
    wrong = yield from _wrong_servos(vehicle)
    if not wrong:
        return "Every surface moves the right way."
    names = [f"SERVO{servo}_REVERSE" for servo in wrong]
    yield Write({name: float(vehicle.params[name] < 0.5) for name in names})
    turned = " and the ".join(wrong.values())
    yield Ask(f"The {turned} moved the wrong way. That is now reversed: check again.")
    if (yield from _wrong_servos(vehicle)):
        raise StepFailed("A surface still moves the wrong way. Do not fly. Run the step again.")
    return f"Reversed the {turned}. Every surface now moves the right way."


SURFACES = Step(
    "Surfaces",
    "Checks that each opposes a tilt, and reverses it if not.",
    _check,
    tilts_surfaces=True,
)
