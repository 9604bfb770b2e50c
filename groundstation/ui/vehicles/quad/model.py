"""The quad's shape: a five-inch frame, with its front arms and camera in the trim colour."""

from groundstation.ui.models import (
    GLASS,
    TRIM,
    TYRE,
    WHITE,
    Model,
    disc,
    hoop,
    loft,
    mirrored,
    rod,
)

_ARM_M = 0.11


def _quad() -> Model:
    frame = [
        (0.1, 0.004, -0.012, -0.008),
        (0.085, 0.022, -0.03, 0.008),
        (0.05, 0.03, -0.032, 0.012),
    ]
    frame += [(-0.075, 0.03, -0.032, 0.012), (-0.085, 0.004, -0.012, -0.008)]
    faces = loft([hoop(*ring) for ring in frame], [GLASS, TRIM, WHITE, TYRE])
    battery = [(0.04, 0.002, -0.045, -0.04), (0.036, 0.02, -0.06, -0.03)]
    battery += [(-0.046, 0.02, -0.06, -0.03), (-0.05, 0.002, -0.045, -0.04)]
    faces += loft([hoop(*ring) for ring in battery], ["#3d4755"] * 3)
    for x, colour in ((_ARM_M, TRIM), (-_ARM_M, TYRE)):
        faces += rod((x * 0.3, 0.025, 0), (x, _ARM_M, 0), 0.009, colour)
        faces += rod((x, _ARM_M, 0.035), (x, _ARM_M, 0), 0.005, TYRE)
        faces += rod((x, _ARM_M, 0), (x, _ARM_M, -0.024), 0.016, "#9aa4b0")
        faces += disc((x, _ARM_M, -0.027), 0.068, "#70f0a020" if x > 0 else "#60e6ebf2")
    return mirrored(faces)


QUAD = _quad()
