"""A plant made of the rigid body, the air and contact. A vehicle adds only its own forces."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence

from groundstation.client.geo import displace
from hil.plants.air import Air, atmosphere
from hil.plants.collisions import Collisions, Point, Touch
from hil.plants.obstacles import Obstacle
from hil.plants.plant import Contact, Truth
from hil.plants.rigid_body import RigidBody
from hil.plants.vectors import Vector, add, scale
from hil.scenario.start import Start
from hil.scenario.weather import Weather


class RigidPlant(ABC):
    """The body's position is measured from the ground under the start.

    With no `points` nothing touches anything, as in space.
    """

    def __init__(self, points: Sequence[Point], obstacles: Sequence[Obstacle] = ()) -> None:
        self.obstacles = obstacles
        self.wheels = [(point.ahead_m, point.right_m) for point in points if point.is_foot]
        self.rest_height_m = max((point.down_m + point.radius_m for point in points), default=0.0)
        self.contact: Contact | None = None
        self.touches: list[Touch] = []
        """All that touched the ground or an obstacle in the latest tick."""
        self._points = points

    @abstractmethod
    def build(self, start: Start, seed: int) -> RigidBody:
        """Make the vehicle as it is at that start, and give its body, not yet placed."""

    @abstractmethod
    def fly(self, actuators: Sequence[float], dt: float) -> None:
        """Step the body through one tick under the vehicle's forces, in any number of steps."""

    def reset(self, start: Start, weather: Weather, seed: int) -> None:
        """In the air, the start's speed is over the ground, so that zero is a hover.

        Until the first step it is held, so its accelerometer shows which way is down.
        """
        self._start = start
        self._collisions = Collisions(self._points, self.obstacles)
        self.air = Air(weather, seed, start.height_m)
        self.engine_works = True
        self.contact, self.touches = None, []
        self.body = body = self.build(start, seed)
        heading = math.radians(start.heading_deg)
        body.set_euler(0.0, 0.0, heading)
        body.position = (0.0, 0.0, body.centre[2] - self.rest_height_m - start.height_m)
        if start.height_m:
            body.set_euler(math.radians(start.bank_deg), math.radians(start.pitch_deg), heading)
            body.rates = scale(start.rates_dps, math.pi / 180)
            speed_mps = start.airspeed_mps
            body.velocity = (speed_mps * math.cos(heading), speed_mps * math.sin(heading), 0.0)
        supported = body.to_body((0.0, 0.0, -body.gravity_mps2))
        self.truth = self._read(supported, on_ground=bool(self._points) and not start.height_m)

    def step(self, actuators: Sequence[float], dt: float) -> None:
        body, before = self.body, self.truth
        self.air.step(-body.position[2], body.velocity, dt)
        self.touches = self._collisions.resolve(body, dt)
        self.fly(actuators, dt)
        feet = [touch.point.is_foot for touch in self.touches if touch.is_floor]
        met = feet and not (before.on_ground and all(feet))
        self.contact = Contact(0.0, before, on_gear=all(feet)) if met else None
        self.truth = self._read(body.read_accelerometer(), on_ground=any(feet))

    def set_weather(self, weather: Weather) -> None:
        self.air.set_weather(weather)

    def set_engine(self, working: bool) -> None:
        self.engine_works = working

    def airflow(self) -> Vector:
        """The body's velocity through the air, in body axes."""
        return self.body.to_body(add(self.body.velocity, self.air.wind, -1))

    def _read(self, force: Vector, on_ground: bool) -> Truth:
        body, start = self.body, self._start
        north, east, down = body.position
        altitude_m = start.ground_m - down
        pressure_pa, density = atmosphere(altitude_m)
        u, v, w = self.airflow()
        speed_mps = math.hypot(u, v, w)
        return Truth(
            *displace(start.lat_deg, start.lon_deg, north, east), altitude_m,
            *body.euler, *body.rates, *body.velocity,
            speed_mps * math.sqrt(density), speed_mps,
            math.atan2(w, u), math.atan2(v, math.hypot(u, w)),
            *force, pressure_pa, on_ground,
        )  # fmt: skip
