"""The plane's firmware on tricycles, which taxi a hundred times faster than JSBSim's aircraft do.

Points are complex: metres north, plus i times east.
"""

import cmath
import math
import random
from itertools import combinations
from types import SimpleNamespace

from boards.bundler.description import vehicle_class
from firmware.geo import Place
from firmware.link import clearances
from firmware.mission.item import Item
from firmware.mission.rows import Mission
from firmware.params import Params
from firmware.records import State, Sticks
from firmware.vehicles.plane import airframe as air
from firmware.vehicles.plane.airfield import taxi, traffic
from groundstation.client.protocol.framing import mavlink

Vehicle = vehicle_class("plane")
ORIGIN = Place(-353600000, 1491600000, 584.0)
PHASES = [entry["name"] for entry in Vehicle.declarations.entries if entry["kind"] == "phases"]
STEP_S = 0.06
LIGHT, LARGE = mavlink.ADSB_EMITTER_TYPE_LIGHT, mavlink.ADSB_EMITTER_TYPE_LARGE
_VALID = 15  # position, altitude, heading and speed


class Tricycle:
    def __init__(self, system, at, heading_deg, size, error_m):
        self.at, self.heading, self.speed = complex(at), math.radians(heading_deg), 0.0
        self.size, self.radius_m = size, 15.2 if size == LARGE else 5.5
        self.error_m = error_m
        self.compass_error = 0.0
        self.is_heard = True
        self.said = []
        self.state, self.params = State(), Params(Vehicle.declarations.param_table)
        self.params.values[traffic.ADSB_EMIT_TYPE] = size
        if size == LARGE:
            self.params.values[taxi.TAXI_TURN], self.params.values[taxi.TAXI_LOCK] = 22, 18
        self.link = SimpleNamespace(system=system, time_us=0, handlers={})
        self.sticks = Sticks()
        mission = Mission(self.state, lambda _, text: self.said.append(text))
        self.vehicle = Vehicle(self.params, self.state, self.sticks, mission, mission.say)
        self.vehicle.connect(self.link)
        self.state.is_known = True
        self._sense()
        self.vehicle.arm()

    @property
    def phase(self):
        return PHASES[self.vehicle.phase]

    def command(self, command, *params, at=None):
        lat, lon = (0, 0) if at is None else ORIGIN.shifted(at.real, at.imag)
        assert self.vehicle.command(Item(command, (*params, 0, 0, 0, 0)[:7], lat, lon, 0.0, 0))

    def taxi(self, *points):
        """From where it is. Each is a point, or a point and its kind."""
        route = [p if isinstance(p, tuple) else (p, clearances.PASS) for p in (self.at, *points)]
        for index, (point, kind) in enumerate(route):
            self.command(clearances.CMD_TAXI_POINT, index, len(route), kind, at=complex(point))

    def hold(self):
        self.command(mavlink.MAV_CMD_DO_PAUSE_CONTINUE, 0)

    def go_on(self, serial=0):
        self.command(mavlink.MAV_CMD_DO_PAUSE_CONTINUE, 1, serial)

    def report(self, age_s=0):
        """Late, and with the heading in steps, as the rig gives it."""
        seen = self.at + self.error_m - cmath.rect(self.speed * 0.3, self.heading)
        heading_cdeg = round(round(math.degrees(self.heading) / 2.8125) * 281.25) % 36000
        motion = (heading_cdeg, round(self.speed * 100), 0, _VALID, 0, 1)
        name = b"T%d" % self.link.system
        place = (*ORIGIN.shifted(seen.real, seen.imag), 584_000)
        return (self.link.system, *place, *motion, name, self.size, age_s)

    def hear(self, report):
        self.link.handlers[mavlink.MAVLINK_MSG_ID_ADSB_VEHICLE](report, 0)

    def step(self):
        outputs = self.vehicle.outputs
        accel = 2.2 * outputs[air.THROTTLE] - 0.2 - 4.5 * outputs[air.WHEEL_BRAKE]
        self.speed = max(self.speed + accel * STEP_S, 0.0)
        moved_m = self.speed * STEP_S
        self.heading += moved_m * outputs[air.STEERING] / self.params.values[taxi.TAXI_LOCK]
        self.at += cmath.rect(moved_m, self.heading)
        self.link.time_us += round(STEP_S * 1e6)
        self._sense()
        if self.vehicle.finished:
            self.vehicle.disarm()
        self.vehicle.update(STEP_S, True)  # as if watched: no schedule releases it here

    def _sense(self):
        state, seen = self.state, self.at + self.error_m
        state.lat, state.lon = ORIGIN.shifted(seen.real, seen.imag)
        state.altitude_m = ORIGIN.altitude_m
        state.heading = self.heading + self.compass_error
        state.course = self.heading if self.speed > 0.5 else state.heading
        state.ground_speed_mps = self.speed


class Apron:
    def __init__(self, seed=0):
        self.luck = random.Random(seed)
        self.fleet = []
        self.t_s = 0.0
        self.least_gap_m = math.inf
        self._due_s = []

    def add(self, at, heading_deg=0, size=LIGHT):
        """Each has a lower priority than those before it."""
        error_m = complex(self.luck.gauss(0, 0.3), self.luck.gauss(0, 0.3))
        tricycle = Tricycle(len(self.fleet) + 1, at, heading_deg, size, error_m)
        for other in self.fleet:
            other.hear(tricycle.report())
            tricycle.hear(other.report())
        self.fleet.append(tricycle)
        self._due_s.append(self.t_s + self.luck.random())
        return tricycle

    def step(self):
        self.t_s += STEP_S
        for index, tricycle in enumerate(self.fleet):
            tricycle.step()
            if self.t_s >= self._due_s[index]:
                self._due_s[index] += 1.0
                for other in self.fleet if tricycle.is_heard else ():
                    other.hear(tricycle.report())
        for a, b in combinations(self.fleet, 2):
            self.least_gap_m = min(self.least_gap_m, abs(a.at - b.at) - a.radius_m - b.radius_m)

    def run(self, seconds):
        for _ in range(round(seconds / STEP_S)):
            self.step()

    def run_until(self, wanted, timeout_s=200):
        deadline_s = self.t_s + timeout_s
        while not wanted():
            assert self.t_s < deadline_s, [(t.phase, f"{t.at:.0f}") for t in self.fleet]
            self.step()
