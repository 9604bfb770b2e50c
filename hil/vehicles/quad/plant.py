"""The quad's physics. Motors, thrust and torque take sub-steps; the air and contact take ticks.

Rotors are in the firmware's order: front right, rear left, front left, rear right. The first two
turn anticlockwise, seen from above.
"""

import math
from collections.abc import Sequence

from hil.plants.air import atmosphere
from hil.plants.battery import Battery
from hil.plants.collisions import Point
from hil.plants.rigid_body import GRAVITY_MPS2, RigidBody
from hil.plants.rigid_plant import RigidPlant
from hil.plants.vectors import ZERO, Vector, diagonal
from hil.scenario.start import Start
from hil.vehicles.quad.tables import Quadcopter, Setup

RPM = math.tau / 60

_CORNERS = ((1, 1), (-1, -1), (1, -1), (-1, 1))  # ahead, and to the right
_SEA_LEVEL_DENSITY = 1.225


class Quad(RigidPlant):
    """`speeds` are the rotors', in rad/s. `turned` and `mean_rates` cover the latest tick."""

    def __init__(self, aircraft: Quadcopter, setup: Setup) -> None:
        self.aircraft = aircraft
        self._setup = setup
        self._reach_m = reach_m = aircraft.frame.arm_m / math.sqrt(2)
        leg_m, radius_m = aircraft.frame.leg_m, aircraft.rotor.diameter_m / 2
        feet = [Point(x * reach_m, y * reach_m, leg_m, is_foot=True) for x, y in _CORNERS]
        # Each rotor is a ball to what it hits, raised so as to clear the ground at rest.
        down_m = min(leg_m * 0.6 - radius_m, 0.0)
        guards = [Point(x * reach_m, y * reach_m, down_m, radius_m=radius_m) for x, y in _CORNERS]
        super().__init__(feet + guards, setup.obstacles)

    def build(self, start: Start, seed: int) -> RigidBody:
        """In the air, the rotors already carry the weight."""
        frame = self.aircraft.frame
        mass_kg = frame.mass_kg + self._setup.payload_kg
        density = atmosphere(start.ground_m + start.height_m)[1]
        self.hover_speed = math.sqrt(
            mass_kg * GRAVITY_MPS2 / 4 / self.aircraft.rotor.thrust / density
        )
        self.speeds = (self.hover_speed if start.height_m else 0.0,) * 4
        self.turned = (0.0,) * 4
        self.mean_rates: Vector = ZERO
        self.battery = Battery(self.aircraft.battery, self._setup.charge)
        inertia = diagonal(frame.roll_inertia, frame.pitch_inertia, frame.yaw_inertia)
        return RigidBody(mass_kg, inertia)

    def fly(self, actuators: Sequence[float], dt: float) -> None:
        rotor, density = self.aircraft.rotor, atmosphere(self.truth.altitude_m)[1]
        duties = [min(max(duty, 0.0), 1.0) * self.engine_works for duty in actuators[:4]]
        kv, load = rotor.kv * RPM, rotor.torque * density
        # The speed at which a motor's torque meets its propeller's is the root of a quadratic.
        droop = kv * kv * rotor.resistance_ohm * load
        unloaded = [duty * self.battery.volts * kv for duty in duties]
        goals = [2 * speed / (1 + math.sqrt(1 + 4 * droop * speed)) for speed in unloaded]
        self._spin(goals, density, dt)
        squares = sum(duty * speed * speed for duty, speed in zip(duties, self.speeds, strict=True))
        self.battery.draw(kv * load * squares, dt)

    def _drag(self, airflow: Vector, density: float) -> Vector:
        """The frame's goes with the airspeed squared, and the rotors' with their own speed."""
        u, v, w = airflow
        frame = 0.5 * _SEA_LEVEL_DENSITY * self.aircraft.frame.drag_area_m2 * math.hypot(u, v, w)
        across = (frame + self.aircraft.rotor.drag * sum(self.speeds)) * density
        return -across * u, -across * v, -frame * density * w

    def _spin(self, goals: Sequence[float], density: float, dt: float) -> None:
        """The sub-steps. Written out in plain floats, since there are thousands a second."""
        rotor, body, airflow = self.aircraft.rotor, self.body, self.airflow()
        steps = math.ceil(dt * self._setup.substep_hz - 1e-9)
        h = dt / steps
        fx, fy, fz = self._drag(airflow, density)
        lift, twist, spin_up = rotor.thrust * density, rotor.torque * density, rotor.inertia * 2 / h
        leverage = lift * self._reach_m
        # Air that comes through a propeller takes from its thrust, as a loss of speed would.
        slip = math.tau / rotor.pitch_m
        rising, swinging = -airflow[2] * slip, self._reach_m * slip
        half_share = -math.expm1(-h / rotor.lag_s) / 2
        g1, g2, g3, g4 = goals
        w1, w2, w3, w4 = self.speeds
        a1 = a2 = a3 = a4 = sum_p = sum_q = sum_r = 0.0
        step = body.step
        p, q, r = p0, q0, r0 = body.rates
        for _ in range(steps):
            d1, d2 = (g1 - w1) * half_share, (g2 - w2) * half_share
            d3, d4 = (g3 - w3) * half_share, (g4 - w4) * half_share
            w1, w2, w3, w4 = w1 + d1, w2 + d2, w3 + d3, w4 + d4  # halfway through the step
            first, third = (q - p) * swinging, (q + p) * swinging
            t1, t2 = w1 * (w1 - rising - first), w2 * (w2 - rising + first)
            t3, t4 = w3 * (w3 - rising - third), w4 * (w4 - rising + third)
            first, third = t1 - t2, t3 - t4
            yaw = (w1 * w1 + w2 * w2 - w3 * w3 - w4 * w4) * twist + (d1 + d2 - d3 - d4) * spin_up
            up = (t1 + t2 + t3 + t4) * lift
            step(fx, fy, fz - up, (third - first) * leverage, (third + first) * leverage, yaw, h)
            a1, a2, a3, a4 = a1 + w1, a2 + w2, a3 + w3, a4 + w4
            w1, w2, w3, w4 = w1 + d1, w2 + d2, w3 + d3, w4 + d4
            p, q, r = body.rates
            sum_p, sum_q, sum_r = sum_p + p, sum_q + q, sum_r + r
        self.speeds = (w1, w2, w3, w4)
        self.turned = (a1 * h, a2 * h, a3 * h, a4 * h)
        self.mean_rates = (
            (sum_p + (p0 - p) / 2) / steps,
            (sum_q + (q0 - q) / 2) / steps,
            (sum_r + (r0 - r) / 2) / steps,
        )
