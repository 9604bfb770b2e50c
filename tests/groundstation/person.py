"""Someone at the bench, who does with a simulated plane what the Setup page asks."""

import math
import random

import numpy as np
from scipy.spatial.transform import Rotation

from firmware.records import GRAVITY
from groundstation.client.geo import displace
from groundstation.client.setup import compass, sticks, surfaces
from groundstation.client.setup.step import Ask, Listen
from hil.chips.receivers import AUTOMATIC, MANUAL

_POSES = {  # roll and pitch
    "level": (0, 0),
    "on its left side": (-90, 0),
    "on its right side": (90, 0),
    "nose down": (0, -90),
    "nose up": (0, 90),
    "on its back": (180, 0),
}
_LEVERS = (
    *({axis: end} for axis in ("roll", "pitch", "yaw") for end in (-1, 1)),
    {"throttle": 1},
    {"mode": AUTOMATIC},
    {"is_armed": True},
)
_AT_REST = {"roll": 0, "pitch": 0, "yaw": 0, "throttle": 0, "mode": MANUAL, "is_armed": False}
# The output that moves each, and where a positive one takes the trailing edge.
_SURFACES = {
    "left elevon": (0, "Up", "Down"),
    "right elevon": (1, "Up", "Down"),
    "right aileron": (0, "Up", "Down"),
    "left aileron": (0, "Down", "Up"),
    "elevator": (1, "Up", "Down"),
    "rudder": (2, "Right", "Left"),
}
_TURN_RATE, _TUMBLE_RATE = 3.0, 1.0  # rad/s


class Person:
    """`tick` lets a tick pass."""

    def __init__(self, flight, tick, seed=0):
        self.rig, self._tick, self._luck = flight.rig, tick, random.Random(seed)
        self._standing = truth = flight.truth
        self._attitude = self._rest = _attitude(truth.roll, truth.pitch, truth.heading)
        self._spin, self._spun = np.zeros(3), 0
        self.sees = {}
        """For a surface whose servo is on another's pin, that other."""

    def follow(self, bench, answer=None, most_s=120):
        """To the end of the step that is running."""
        answer = answer or bench.answer
        for _ in range(most_s * 50):
            prompt = bench.prompt
            if prompt is None:
                return
            if isinstance(prompt, Ask):
                answer(self._reply(prompt))
                assert bench.prompt is not prompt, prompt
            elif isinstance(prompt, Listen) and prompt.text == compass.TUMBLE:
                self._tumble()
            elif isinstance(prompt, Listen) and prompt.text.endswith(surfaces.NOSE_UP):
                self._turn_to(0, 30, 3)
            elif isinstance(prompt, Listen) and prompt.text.endswith(surfaces.RIGHT_WING_DOWN):
                self._turn_to(30, 0, 3)
            self._tick()
        raise TimeoutError(f"the step is still at {bench.prompt}")

    def put_down(self):
        self._move_to(self._rest)
        self.rig.held = None
        self.rig.transmitter.mode = AUTOMATIC

    def catch(self, roll_deg):
        """For its sensors, a plane in flight comes to rest within a second, and is rolled over."""
        began = self._standing
        velocity = np.array([began.north_mps, began.east_mps, began.down_mps])
        for tick in range(1, 51):
            left, now = 1 - tick / 50, self._standing
            north, east, down = (velocity * left).tolist()
            lat_deg, lon_deg = displace(now.lat_deg, now.lon_deg, north / 50, east / 50)
            speed = began.airspeed_mps * left
            force = self._attitude.inv().apply(-velocity - (0, 0, GRAVITY)).tolist()
            felt = (0.0, 0.0, 0.0, north, east, down, speed, speed, 0.0, 0.0, *force)
            place = {"lat_deg": lat_deg, "lon_deg": lon_deg}
            moving = dict(zip(began._fields[6:19], felt, strict=True))
            self.rig.held = self._standing = now._replace(**place, **moving)
            self._tick()
        self._turn_to(roll_deg, 0, 0)

    def _reply(self, prompt):
        text = prompt.text
        if prompt.unit:
            return self.rig.harness.surroundings.volts
        if text.startswith("Pose"):
            self._turn_to(*_POSES[text.partition("aircraft ")[2][:-1]], 6)
        elif text.startswith("Prop the aircraft level"):
            self._turn_to(0, 0, 0.3)
        elif "trailing edge" in text:
            return self._look_at(text.partition("edge of the ")[2].removesuffix(" moved?"))
        else:
            levers = dict(zip(sticks.MOVES.values(), _LEVERS, strict=True)).get(text, {})
            vars(self.rig.transmitter).update(_AT_REST | levers)
            self._wait(5)
        return "Next"

    def _look_at(self, surface):
        self._wait(10)
        output = _SURFACES[self.sees.get(surface, surface)][0]
        _, positive, negative = _SURFACES[surface]
        moved = self.rig.outputs[output]
        return surfaces.NO_MOVE if abs(moved) < 0.15 else positive if moved > 0 else negative

    def _wait(self, ticks):
        for _ in range(ticks):
            self._tick()

    def _turn_to(self, roll_deg, pitch_deg, error_deg):
        slip = [self._luck.uniform(-error_deg, error_deg) for _ in range(3)]
        pose = _attitude(math.radians(roll_deg), math.radians(pitch_deg), self._standing.heading)
        self._move_to(pose * Rotation.from_rotvec(slip, degrees=True))

    def _move_to(self, pose):
        turn = (self._attitude.inv() * pose).as_rotvec()
        ticks = math.ceil(np.linalg.norm(turn) / _TURN_RATE * 50) or 1
        for _ in range(ticks):
            self._spin_at(turn / ticks * 50)
            self._tick()
        self._spin_at(np.zeros(3))
        self._wait(10)

    def _tumble(self):
        if self._spun % 100 == 0:
            axis = np.array([self._luck.gauss(0, 1) for _ in range(3)])
            self._spin = axis / np.linalg.norm(axis) * _TUMBLE_RATE
        self._spun += 1
        self._spin_at(self._spin)

    def _spin_at(self, rates):
        self._attitude = self._attitude * Rotation.from_rotvec(rates / 50)
        matrix = self._attitude.as_matrix()
        roll, heading = math.atan2(*matrix[2, 1:]), math.atan2(matrix[1, 0], matrix[0, 0])
        angles = {"roll": roll, "pitch": -math.asin(matrix[2, 0]), "heading": heading}
        felt = [*rates.tolist(), *(-GRAVITY * matrix[2]).tolist(), 0.0, 0.0]
        names = (
            "p",
            "q",
            "r",
            "accel_x",
            "accel_y",
            "accel_z",
            "airspeed_mps",
            "true_airspeed_mps",
        )
        self.rig.held = self._standing._replace(**angles, **dict(zip(names, felt, strict=True)))


def _attitude(roll, pitch, heading):
    return Rotation.from_euler("xyz", (roll, pitch, heading))
