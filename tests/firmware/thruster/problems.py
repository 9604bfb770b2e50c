"""Random allocation problems, for the firmware's allocator and, stated anew, for scipy."""

import functools
from array import array
from typing import NamedTuple

import numpy as np
from scipy.optimize import linprog

from firmware.params import Params
from firmware.vehicles.thruster import allocator as part
from firmware.vehicles.thruster.allocator import Allocator
from firmware.vehicles.thruster.layout import Layout
from firmware.vehicles.thruster.vehicle import Vehicle
from hil.vehicles.lookup import load_aircraft
from hil.vehicles.thruster.vehicle_type import layout_params

LEVELS = ("balance", "anti-gravity", "reaction", "rotation", "translation")
FORCE, TORQUE = slice(0, 3), slice(3, 6)


@functools.cache
def craft_and_layout(name):
    craft, params = load_aircraft(name), Params(Vehicle.declarations.param_table)
    for key, value in layout_params(craft).items():
        params.set(params.find(key.encode()), value, False)
    return craft, Layout(params.values)


class Problem(NamedTuple):
    """Demands are in m/s2; torques are over the mass and the radius of gyration."""

    name: str
    health: np.ndarray
    anti_gravity: np.ndarray
    reaction: np.ndarray
    rotation: np.ndarray
    translation: np.ndarray

    @classmethod
    def draw(cls, seed, name=None):
        """Up to half the thrusters lost, some weak, and demands from small to far too large."""
        luck = np.random.default_rng(seed)
        name = name or ("dart", "hauler")[seed % 2]
        count = len(craft_and_layout(name)[0].thrusters)
        health = np.where(luck.random(count) < 0.2, luck.uniform(0.2, 1, count), 1.0)
        health[luck.permutation(count)[: luck.integers(count // 2 + 1)]] = 0

        def vector(largest):
            way = luck.normal(size=3)
            return way / np.linalg.norm(way) * largest * 30 ** -luck.random()

        hover = np.array([0, 0, -9.81]) + luck.normal(size=3)
        steady = (hover, hover, vector(15), np.zeros(3))[luck.integers(4)]
        return cls(name, health, steady, vector(15), vector(15), vector(40))

    @property
    def demands(self):
        """The size of each level's demand. Balance answers for both torques."""
        sizes = [np.abs(demand).sum() for demand in self[2:]]
        return np.array([sizes[1] + sizes[2], sizes[0] or sizes[3], *sizes[1:]])

    @property
    def effects(self):
        """From the craft's file: the force, the torque and the thrust of each whole output."""
        craft = craft_and_layout(self.name)[0]
        radius = np.sqrt(np.trace(craft.inertia_kgm2) / (2 * craft.mass_kg))
        columns = [np.eye(7)[3 + axis] * craft.gyros.torque_nm / radius for axis in range(3)]
        for thruster, health in zip(craft.thrusters, self.health, strict=True):
            force = np.array(thruster.direction) * thruster.most_n * health
            torque = np.cross(thruster.place_m, force) / radius
            columns.append([*force, *torque, thruster.most_n * health])
        return np.array(columns).T / craft.mass_kg

    @property
    def bands(self):
        """For each level: its axes, and the least and the most that leave it content."""
        moved, turned = self.anti_gravity + self.translation, self.reaction + self.rotation
        ends = [
            (TORQUE, [np.zeros(3), self.reaction, turned]),
            (FORCE, [self.anti_gravity, moved]),
            (TORQUE, [self.reaction, turned]),
            (TORQUE, [turned]),
            (FORCE, [moved]),
        ]
        return [(axes, np.min(points, 0), np.max(points, 0)) for axes, points in ends]

    def residuals(self, outputs):
        totals = self.effects @ outputs
        return np.array(
            [
                np.abs(totals[axes] - totals[axes].clip(low, high)).sum()
                for axes, low, high in self.bands
            ]
        )

    def best(self):
        """Scipy's outputs: one linear program a level, each held to the optima of those above."""
        effects, craft = self.effects, craft_and_layout(self.name)[0]
        count, slacks = effects.shape[1], np.eye(3 * len(LEVELS))
        rows = [np.hstack([effects[6], np.zeros(len(slacks))])]
        limits = [0.97 * craft.supply.most_thrust_n / craft.mass_kg]
        for level, (axes, low, high) in enumerate(self.bands):
            own = slacks[3 * level : 3 * level + 3]
            rows += [*np.hstack([effects[axes], -own]), *np.hstack([-effects[axes], -own])]
            limits += [*high, *-low]
        bounds = [(-1, 1)] * 3 + [(0, 1)] * (count - 3) + [(0, None)] * len(slacks)
        for level in range(len(LEVELS)):
            cost = np.hstack([np.zeros(count), slacks[3 * level : 3 * level + 3].sum(axis=0)])
            found = linprog(cost, rows, limits, bounds=bounds)
            rows.append(cost)
            limits.append(found.fun + 1e-5)
        return found.x[:count]

    def pose(self, allocator=None):
        """Hand it to the firmware's allocator: a new one, or one in any state."""
        layout = craft_and_layout(self.name)[1]
        allocator = allocator or Allocator(layout.columns)
        most = np.array(layout.sizes) * np.hstack([1, 1, 1, self.health])
        allocator.most[:] = array("i", most.round().astype(int))
        allocator.least[:3] = array("i", -most[:3].astype(int))
        allocator.most_power = layout.most_power
        places = (part.ANTI_GRAVITY, part.REACTION, part.ROTATION, part.TRANSLATION)
        for at, demand in zip(places, self[2:], strict=True):
            allocator.demand[at : at + 3] = array(
                "i", np.round(demand * layout.per_mps2).astype(int)
            )
        return allocator


def outputs_of(allocator):
    return (np.array(allocator.values[7:]) / np.maximum(allocator.most, 1)).clip(-1, 1)


def ticks_to_solve(allocator, budget):
    for tick in range(1, 20):
        if allocator.solve(budget):
            return tick
    raise AssertionError("the allocator does not converge")
