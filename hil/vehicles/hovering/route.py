"""The path that a copter mission describes, worked out without the firmware."""

import math
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from groundstation.client.planning.commands import LAND, RETURN, TAKEOFF, takes_place
from groundstation.client.planning.flown_path import Outset, Point, visits
from groundstation.client.protocol.framing import mavlink
from groundstation.client.protocol.mission_item import MissionItem
from hil.airfield import Runway
from hil.plants.vectors import Vector


class Route:
    """Points are metres along the pad's axis, to its right, and above the ground.

    A takeoff goes straight up. A landing goes level to above its mark, and then straight down. So
    does a return. Its height is the firmware's choice and is not judged, nor is that of a first
    leg with no takeoff before it.
    """

    def __init__(self, mission: Sequence[MissionItem], pad: Runway, start: Vector) -> None:
        self._pad = pad
        self._legs = [(start, start, 1.0, 0.0)]  # both ends, the weight of height, and a radius
        self._waypoints: list[tuple[float, ...]] = []
        self.mark: tuple[float, float] | None = None
        """Where the mission ends, if that is in a landing."""
        self._walk(mission, start)
        starts, ends, weights, radii = (np.array(part) for part in zip(*self._legs, strict=True))
        self._weights = np.column_stack([np.ones((len(weights), 2)), weights])
        self._starts, self._spans, self._radii = starts, (ends - starts) * self._weights, radii
        self._lengths_squared = np.maximum((self._spans**2).sum(axis=1), 1e-12)
        self._corners = np.array(self._waypoints).reshape(-1, 3)
        self._nearest_squared = np.full(len(self._corners), math.inf)

    def distance_m(self, point: Vector) -> float:
        """From the nearest leg."""
        offsets = (point - self._starts) * self._weights
        shares = ((offsets * self._spans).sum(axis=1) / self._lengths_squared).clip(0, 1)
        apart = offsets - self._spans * shares[:, None]
        return float(abs(np.sqrt((apart * apart).sum(axis=1)) - self._radii).min())

    def visit(self, point: Vector) -> None:
        apart = self._corners - point
        np.minimum(self._nearest_squared, (apart * apart).sum(axis=1), out=self._nearest_squared)

    @property
    def worst_miss_m(self) -> float:
        """The nearest that the visits came to the waypoint that they missed by most."""
        return math.sqrt(self._nearest_squared.max(initial=0.0))

    def _walk(self, mission: Sequence[MissionItem], start: Vector) -> None:
        pad = self._pad
        home = Point(*pad.place(*(start[:2] if start[2] == 0 else (0.0, 0.0))), 0.0)
        outset = Outset(home, pad.elevation_m, Point(*pad.place(*start[:2]), start[2]), hovers=True)
        laps = {(visit.row, visit.points): visit for visit in visits(mission, {}, outset)}
        for visit in laps.values():
            item, weight = visit.item, float(not visit.is_own_height)
            points = [(*pad.locate(*point[:2]), point.height_m) for point in visit.points]
            end = points[-1]
            self._legs += [(*ends, weight, 0.0) for ends in pairwise(points)]
            self.mark = end[:2] if item.command in (LAND, RETURN) else None
            if item.command == mavlink.MAV_CMD_NAV_LOITER_TURNS and abs(item.params[2]) > 0:
                self._legs.append((end, end, 0.0, abs(item.params[2])))
            elif takes_place(item.command) and item.command not in (TAKEOFF, LAND):
                self._waypoints.append(end)
