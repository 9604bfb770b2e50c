"""How hard the manual mode is to fly. The more it is held upright, the less it can do."""

from firmware.vehicles.heli import declare

TYPE_CHECKING = False
if TYPE_CHECKING:
    from array import array

PRESET = declare.param(
    "PRESET", 0, 0, 3, "", "Handling in manual: 0 beginner, 1 intermediate, 2 expert, 3 custom."
)
STICK_TORQUE = declare.param(
    "STICK_TORQUE", 0.7, 0.05, 1, "", "Custom preset: the torque of a full stick."
)
UPRIGHT_STIFF = declare.param(
    "UPRIGHT_STIFF", 0.18, 0, 2, "", "Custom preset: the pull to level, times ROLL_P and PITCH_P."
)
UPRIGHT_DAMP = declare.param(
    "UPRIGHT_DAMP",
    0.3,
    0,
    2,
    "",
    "Custom preset: damping of the pull to level, times ROLL_D and PITCH_D.",
)
VIEW_RATE = declare.param(
    "VIEW_RATE", 80, 1, 360, "deg/s", "Custom preset: how fast the nose may follow the view."
)
ROTOR_RISE = declare.param(
    "ROTOR_RISE", 0.2, 0.01, 2, "1/s", "Custom preset: how fast rise and descend move the rotor."
)

# In the order of those five.
_PRESETS = (
    (0.7, 0.4, 0.7, 60, 0.12),
    (0.7, 0.18, 0.3, 80, 0.2),
    (1, 0, 0, 100, 0.35),
)


def handling(param: "array[float]") -> "tuple[float, ...]":
    """The five figures that are in force."""
    chosen = round(param[PRESET])
    if chosen < len(_PRESETS):
        return _PRESETS[chosen]
    return tuple(param[STICK_TORQUE : ROTOR_RISE + 1])
