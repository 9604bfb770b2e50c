"""A rigid body with thrusters and control moment gyros, in a vacuum."""

import math
import random
from collections.abc import Sequence

from hil.plants.collisions import Point
from hil.plants.rigid_body import RigidBody
from hil.plants.rigid_plant import RigidPlant
from hil.plants.vectors import ZERO, Vector, add, cross, dot, scale
from hil.scenario.start import Start
from hil.vehicles.thruster.tables import Craft, Damage, Gyros, MassShift, Space, Thruster

FIRST_THRUSTER = 3
"""Among the outputs. The gyros come before."""

_HOTTEST_SHARE = 0.5  # of its thrust, at full heat
_OUT = 1e-5  # a command below this, and as little left of the last, is none


def _lag(state: float, command: float, response_s: float, dt: float) -> tuple[float, float]:
    """A first-order lag's state after a step, and its mean over the step."""
    left = math.exp(-dt / response_s)
    gap = state - command
    return command + gap * left, command + gap * (1 - left) * response_s / dt


class Jet:
    """One thruster as it really is."""

    def __init__(self, rated: Thruster, number: int, luck: random.Random) -> None:
        self.rated = rated
        self.spool = self.heat = self.thrust_n = 0.0
        self._luck = luck
        self._gain = 1 + rated.accuracy * luck.uniform(-1, 1)
        aside = cross(rated.direction, (luck.gauss(), luck.gauss(), luck.gauss()))
        self._aside = scale(aside, 1 / math.hypot(*aside))
        self.suffer(Damage(thruster=number))

    def suffer(self, damage: Damage) -> None:
        self.damage = damage
        angle = math.radians(damage.misaligned_deg)
        self.direction = add(
            scale(self.rated.direction, math.cos(angle)), self._aside, math.sin(angle)
        )

    def run(self, command: float, sustained: float, heating_s: float, dt: float) -> float:
        """Its mean thrust over the step, if there is the power for it."""
        rated, damage = self.rated, self.damage
        command = min(max(command, 0.0), 1.0) if damage.stuck is None else damage.stuck
        share = 0.0
        if command > _OUT or self.spool > _OUT:
            self.spool, share = _lag(self.spool, command, rated.response_s * damage.slower, dt)
            share *= (
                damage.strength * self._gain * (1 + rated.accuracy * (self._luck.random() - 0.5))
            )
            if self.heat > sustained:
                share *= 1 - (1 - _HOTTEST_SHARE) * min(
                    (self.heat - sustained) / (1.001 - sustained), 1
                )
        self.heat += (share - self.heat) * dt / (heating_s + dt)
        self.thrust_n = share * rated.most_n
        return self.thrust_n


class GyroCluster:
    """Its gimbals keep the stored momentum still in space, so only the commanded torque is felt."""

    def __init__(self, rated: Gyros) -> None:
        self._rated = rated
        self._spools = ZERO
        self.momentum = ZERO
        """North, east and down."""

    @property
    def fullness(self) -> float:
        return math.hypot(*self.momentum) / (self._rated.momentum_nms or math.inf)

    def run(self, commands: Sequence[float], body: RigidBody, dt: float) -> Vector:
        """Its mean torque on the craft over the step."""
        rated = self._rated
        if not any(commands) and max(map(abs, self._spools)) < _OUT:
            return ZERO
        (p, x), (q, y), (r, z) = (
            _lag(spool, min(max(command, -1.0), 1.0), rated.response_s, dt)
            for spool, command in zip(self._spools, commands, strict=True)
        )
        self._spools = (p, q, r)
        before = self.momentum
        after = add(before, body.to_world((x, y, z)), -rated.torque_nm * dt)
        size = math.sqrt(dot(after, after))
        self.momentum = (
            scale(after, rated.momentum_nms / size) if size > rated.momentum_nms else after
        )
        return scale(body.to_body(add(before, self.momentum, -1)), 1 / dt)


class ThrusterCraft(RigidPlant):
    """Any contact with the ground is a crash: it has no feet."""

    def __init__(self, craft: Craft, space: Space) -> None:
        super().__init__([Point(0.0, 0.0, 0.0, radius_m=craft.radius_m)], space.obstacles)
        self.craft = craft
        self._space = space

    def build(self, start: Start, seed: int) -> RigidBody:
        craft = self.craft
        self.luck = random.Random(f"thruster losses {seed}")
        self.jets = [
            Jet(rated, number, random.Random(f"thruster {number} {seed}"))
            for number, rated in enumerate(craft.thrusters, 1)
        ]
        self.gyros = GyroCluster(craft.gyros)
        self.fuel_kg = craft.supply.fuel_kg * self._space.fuel_share
        self.push_n = ZERO
        """A steady outside force: north, east and down."""
        self._dry_kg = craft.mass_kg - craft.supply.fuel_kg
        return RigidBody(self._dry_kg + self.fuel_kg, craft.inertia_kgm2, self._space.gravity_mps2)

    def shift_mass(self, shift: MassShift) -> None:
        craft, left = self.craft, 1 - shift.lost_share
        self._dry_kg = (craft.mass_kg - craft.supply.fuel_kg) * left
        x, y, z = craft.inertia_kgm2
        inertia = (scale(x, left), scale(y, left), scale(z, left))
        centre = (shift.ahead_m, shift.right_m, shift.down_m)
        self.body.set_mass(self._dry_kg + self.fuel_kg, inertia, centre)

    def fly(self, actuators: Sequence[float], dt: float) -> None:
        body, supply = self.body, self.craft.supply
        fx = fy = fz = tx = ty = tz = total_n = 0.0
        for jet, command in zip(self.jets, actuators[FIRST_THRUSTER:], strict=False):
            if thrust_n := jet.run(command, supply.sustained, supply.heating_s, dt):
                ax, ay, az = jet.rated.place_m
                x, y, z = scale(jet.direction, thrust_n)
                fx, fy, fz, total_n = fx + x, fy + y, fz + z, total_n + thrust_n
                tx, ty, tz = tx + ay * z - az * y, ty + az * x - ax * z, tz + ax * y - ay * x
        most_n = (
            min(supply.most_thrust_n, self.fuel_kg * supply.exhaust_mps / dt) * self.engine_works
        )
        fed = most_n / total_n if total_n > most_n else 1.0
        self.fuel_kg = max(self.fuel_kg - total_n * fed * dt / supply.exhaust_mps, 0.0)
        body.set_mass(self._dry_kg + self.fuel_kg)

        force = (fx * fed, fy * fed, fz * fed)
        torque = add(self.gyros.run(actuators[:FIRST_THRUSTER], body, dt), (tx, ty, tz), fed)
        torque = add(torque, cross(body.centre, force), -1)
        if any(self.push_n):
            force = add(force, body.to_body(self.push_n))
        body.step(*force, *torque, dt)
