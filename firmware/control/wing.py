"""What any usual wing does. It declares nothing, so the host may import it before a vehicle."""

from math import radians

from firmware.records import GRAVITY

_CAMBER = 0.25  # the share of the lift at the least speed that needs no angle of attack


def alpha_from_lift(lift_mps2: float, speed_mps: float, least_mps: float, most_deg: float) -> float:
    """The angle of attack for this lift, to a few degrees, from SPEED_MIN and ALPHA_MAX."""
    slowness = least_mps / max(speed_mps, least_mps * 0.8)
    return radians(most_deg) * (lift_mps2 / GRAVITY * slowness * slowness - _CAMBER)
