"""The simple helicopter: gravity, one force along the mast, three torques, and damping."""

import math
from collections.abc import Sequence

from firmware.control.maths import clamp
from hil.plants.collisions import Point
from hil.plants.rigid_body import RigidBody
from hil.plants.rigid_plant import RigidPlant
from hil.plants.vectors import ZERO, Vector, add, diagonal
from hil.scenario.start import Start
from hil.vehicles.heli.aircraft import Body, Setup

ROTOR, ENGINE = 3, 4
"""Outputs. The torques of roll, pitch and yaw come before them."""

_STEP_S = 0.005
_TIPS = 12


class SimpleHelicopter(RigidPlant):
    def __init__(self, design: Body, setup: Setup) -> None:
        super().__init__(_outline(design), setup.obstacles)
        self._design = design
        self._damps_level = (setup.damping_axes or design.damping_axes) == "world"

    def build(self, start: Start, seed: int) -> RigidBody:
        design = self._design
        self.rotor_rpm = design.hover_share * design.rotor.max_rpm if start.height_m else 0.0
        self._torque = ZERO
        return RigidBody(design.mass_kg, diagonal(*design.inertia_kgm2))

    def fly(self, actuators: Sequence[float], dt: float) -> None:
        design, rotor, body = self._design, self._design.rotor, self.body
        wanted_rpm = 0.0
        if self.engine_works and actuators[ENGINE] > 0.5:
            wanted_rpm = clamp(actuators[ROTOR] * rotor.max_rpm, rotor.idle_rpm, rotor.max_rpm)
        grip = min(self.rotor_rpm / rotor.idle_rpm, 1.0)  # a rotor at rest steers nothing
        x, y, z = (clamp(actuators[i], -1, 1) * design.torque_nm[i] * grip for i in range(3))
        kp, kq, kr = (design.rotational_damping[i] * design.inertia_kgm2[i] for i in range(3))
        steps = max(round(dt / _STEP_S), 1)
        dt /= steps
        slowing, rising = -rotor.decay_rpm_per_s * dt, rotor.rise_rpm_per_s * dt
        keep = math.exp(-dt / design.torque_lag_s)
        for _ in range(steps):
            tx, ty, tz = self._torque = add((x, y, z), add(self._torque, (x, y, z), -1), keep)
            self.rotor_rpm += clamp(wanted_rpm - self.rotor_rpm, slowing, rising)
            fx, fy, fz = self._drag()
            fz -= self.rotor_rpm * rotor.newtons_per_rpm
            p, q, r = body.rates
            body.step(fx, fy, fz, tx - kp * p, ty - kq * q, tz - kr * r, dt)

    def _drag(self) -> Vector:
        """In body axes. The world's axes are level, and turn with the nose."""
        body, mass_kg = self.body, self._design.mass_kg
        ahead, sideways, up = self._design.linear_damping
        if not self._damps_level:
            u, v, w = self.airflow()
            return (-mass_kg * ahead * u, -mass_kg * sideways * v, -mass_kg * up * w)
        heading = body.euler[2]
        nose = complex(math.cos(heading), math.sin(heading))
        north, east, down = add(body.velocity, self.air.wind, -1)
        flow = complex(north, east) / nose
        drag = -mass_kg * complex(ahead * flow.real, sideways * flow.imag) * nose
        return body.to_body((drag.real, drag.imag, -mass_kg * up * down))


def _outline(design: Body) -> list[Point]:
    """The ends of the skids, the tail, and the edge of the rotor's disc."""
    length_m, track_m, depth_m = design.skids_m
    radius_m, above_m = design.rotor.radius_m, design.rotor.height_m
    corners = [(x * length_m / 2, y * track_m / 2) for x in (1, -1) for y in (1, -1)]
    turns = [math.tau * tip / _TIPS for tip in range(_TIPS)]
    return [
        *(Point(x, y, depth_m, is_foot=True) for x, y in corners),
        *(Point(radius_m * math.cos(turn), radius_m * math.sin(turn), -above_m) for turn in turns),
        Point(-design.tail_m, 0.0, 0.0),
    ]
