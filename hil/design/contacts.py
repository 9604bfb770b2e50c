"""A build's inertia, and the points at which it can touch the ground."""

import math
from typing import NamedTuple

from hil.design.geometry import Geometry

_ROLL_GYRATION = 0.15  # of the span
_PITCH_GYRATION, _TAILLESS_GYRATION = 0.2, 0.25  # of the length
_GRASS_ROLLING, _GRASS_SLIDING = 0.12, 0.5
_BELLY_RATE, _WHEEL_RATE = 35.0, 26.0  # rad/s of a contact's spring; stiffer needs shorter steps


class Contact(NamedTuple):
    """From the balance point."""

    name: str
    aft_m: float
    right_m: float
    up_m: float
    is_sprung: bool = True
    """Or else it is a strike."""
    friction: float = _GRASS_SLIDING
    """Straight ahead."""
    steer_deg: float = 0.0


def inertia_kgm2(geometry: Geometry) -> tuple[float, float, float, float]:
    """In roll, pitch and yaw, and the product of roll and yaw."""
    build = geometry.build
    gyration = _TAILLESS_GYRATION if geometry.is_tailless else _PITCH_GYRATION
    roll = build.mass_kg * (_ROLL_GYRATION * geometry.span_m) ** 2
    pitch = build.mass_kg * (gyration * geometry.length_m) ** 2
    return build.inertia_kgm2 or (roll, pitch, 0.95 * (roll + pitch), 0.0)


def spring_and_damper(geometry: Geometry, contact: Contact) -> tuple[float, float]:
    """For the mass that is felt at that point, which is small far from the middle."""
    roll, pitch, *_ = inertia_kgm2(geometry)
    felt_kg = 1 / (
        1 / geometry.build.mass_kg + contact.aft_m**2 / pitch + contact.right_m**2 / roll
    )
    rate = _BELLY_RATE if geometry.build.launch == "hand" else _WHEEL_RATE
    return felt_kg * rate**2, felt_kg * rate


def contacts(geometry: Geometry, balance_m: float, propeller_m: float) -> list[Contact]:
    on_belly, wing = geometry.build.launch == "hand", geometry.wing
    tip_aft_m, tip_right_m, tip_up_m = wing.leading_edge(1)
    tip_aft_m += wing.chord_m(1) / 2 - balance_m
    nose_m, tail_m = geometry.nose_m - balance_m, geometry.tail_m - balance_m
    tip_up_m = max(tip_up_m, 0.0) + geometry.body_m / 2 * (not geometry.is_tailless)
    top_m = max(surface.leading_edge(1)[2] for surface in geometry.surfaces)
    found = [
        Contact("left wing tip", tip_aft_m, -tip_right_m, tip_up_m, on_belly),
        Contact("right wing tip", tip_aft_m, tip_right_m, tip_up_m, on_belly),
        Contact("top", 0.0, 0.0, max(top_m, geometry.body_m), is_sprung=False),
        Contact("nose", nose_m, 0.0, 0.0, on_belly),
    ]
    if not geometry.is_tailless:
        found.append(Contact("tail", tail_m, 0.0, 0.2 * geometry.chord_m, on_belly))
    if on_belly:
        return _belly(geometry, nose_m) + found
    if geometry.is_tailless:
        return _wheels(geometry, nose_m, tail_m, 0.0) + found
    tip = Contact("propeller tip", nose_m, 0.0, -propeller_m / 2, is_sprung=False)
    return [*_wheels(geometry, nose_m, tail_m, propeller_m), tip, *found]


def _belly(geometry: Geometry, nose_m: float) -> list[Contact]:
    down_m, half_m = max(geometry.body_m * 0.6, 0.05), max(0.4 * geometry.chord_m, 0.07)
    return [
        Contact("belly front", min(0.7 * nose_m, -1.5 * down_m), 0.0, -down_m),
        Contact("belly left", 0.0, -half_m, -down_m),
        Contact("belly right", 0.0, half_m, -down_m),
        Contact("belly back", 1.5 * half_m, 0.0, -down_m),
    ]


def _wheels(geometry: Geometry, nose_m: float, tail_m: float, propeller_m: float) -> list[Contact]:
    """The main wheels stand close to the balance point, so that the elevator can raise the nose."""
    span_m, chord_m = geometry.span_m, geometry.chord_m
    if geometry.is_tailless:
        down_m = max(0.09 * span_m, 0.45 * tail_m, 0.12)
        mains_m = 0.2 * down_m
    else:
        down_m = max(propeller_m / 2 + 0.06 + 0.2 * chord_m, 0.12 * span_m)
        mains_m = 0.25 * down_m
    if geometry.build.tail_wheel:
        mains_m = -0.35 * down_m
        up_m = (tail_m - mains_m) * math.tan(math.radians(9)) - down_m
        third = Contact("tail wheel", tail_m, 0.0, min(up_m, -0.02), True, _GRASS_ROLLING, -20)
    else:
        # It sits nose down, so that it lands on its main wheels at any speed, and stays down.
        ahead_m = min(0.85 * nose_m, -down_m)
        up_m = (mains_m - ahead_m) * math.tan(
            math.radians(1 if geometry.is_tailless else 4)
        ) - down_m
        third = Contact("nose wheel", ahead_m, 0.0, up_m, True, _GRASS_ROLLING, 20)
    track_m = max(0.17 * span_m, 1.2 * down_m)
    return [
        third,
        Contact("left wheel", mains_m, -track_m, -down_m, True, _GRASS_ROLLING),
        Contact("right wheel", mains_m, track_m, -down_m, True, _GRASS_ROLLING),
    ]
