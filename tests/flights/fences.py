"""Random fences that are nowhere narrower than four turn radii, and flights sent across them.

A point is a complex number: metres past the threshold, where home is, and right of the centreline.
"""

import cmath
import functools
import math
import random
from itertools import combinations
from typing import NamedTuple

import hilpilot
from groundstation.client.planning.checks import concerns
from groundstation.client.planning.fence_checks import turn_room_m
from groundstation.client.planning.fence_room import FenceRoom
from groundstation.client.planning.flown_path import Point
from groundstation.client.planning.hazards import Known
from groundstation.client.protocol.mission_item import MissionItem
from tests.flights.support import accepted, flying, said

PLANES = ("wing", "trainer")
HEIGHTS_M = {"wing": 50, "trainer": 50, "quad": 15, "heli": 15}


class Field(NamedTuple):
    shapes: list  # each is its points, its radius, and where to keep
    start: complex
    heading: complex
    path: list = []  # noqa: RUF012 - through a maze, from the start to home

    def scaled(self, by):
        shapes = [([p * by for p in ps], r * abs(by), keep) for ps, r, keep in self.shapes]
        return Field(shapes, self.start * by, self.heading * by, [p * by for p in self.path])

    def toml(self):
        return "".join(
            f"[[fence_shapes]]\npoints_m = {[[p.real, p.imag] for p in points]}\n"
            f"radius_m = {radius}\nkeep = '{keep}'\n"
            for points, radius, keep in self.shapes
        )


def maze(rng, cells=6):
    """A winding lane, four to five radii wide, from the start to home."""
    steps = (1, 1j, -1, -1j)
    while True:
        path = [0j]
        while len(path) < cells - 1:
            path.append(path[-1] + rng.choice(steps))
        path.append(2 * path[-1] - path[-2])  # a straight, to start in
        is_open = all(abs(a - b) > 1.2 for a, b in combinations(path[::2], 2)) and all(
            abs(a - b) > 1.5 for n, a in enumerate(path) for b in path[n + 3 :]
        )
        if is_open and len(set(path)) == cells:
            break
    sides = {(c + s * (0.5 - 0.5j), c + s * (0.5 + 0.5j)) for c in path for s in steps}
    onward = {a: b for a, b in sides if (b, a) not in sides}
    ring = [min(onward, key=lambda p: (p.real, p.imag))]
    while onward[ring[-1]] != ring[0]:
        ring.append(onward[ring[-1]])
    corners = [b for a, b, c in zip(ring[-1:] + ring, ring, ring[1:] + ring[:1]) if b - a != c - b]  # noqa: B905
    field = Field([(corners, 0, "inside")], path[-3], path[-1] - path[-2], path[::-1])
    return field.scaled(rng.choice((4, 4.5, 5)))


def star(rng):
    """A polygon with bays. Edges that do not meet lie four radii apart."""
    while True:
        count = rng.randint(5, 12)
        turns = [(n + rng.uniform(-0.3, 0.3)) / count for n in range(count)]
        corners = [cmath.rect(rng.uniform(5, 18), math.tau * turn) for turn in turns]
        edges = list(zip(corners, corners[1:] + corners[:1], strict=True))
        if all(apart(p, edge) >= 4 for p in corners for edge in edges if p not in edge):
            break
    home, start = (rng.choice(corners) * rng.uniform(0.2, 0.7) for _ in range(2))
    if min(apart(home, edge) for edge in edges) < 1 or min(apart(start, e) for e in edges) < 4:
        return star(rng)
    heading = cmath.rect(1, rng.uniform(0, math.tau))
    return Field([([p - home for p in corners], 0, "inside")], start - home, heading)


def ring(rng):
    """A circle, with a circle or a triangle to keep out of between the start and home."""
    size, lane = rng.uniform(1, 3), rng.uniform(4, 8)
    middle = complex(size + lane / 2)
    triangle = [middle + cmath.rect(size, rng.uniform(-0.5, 0.5) + n * 2.1) for n in range(3)]
    island = rng.choice([([middle], size, "outside"), (triangle, 0, "outside")])
    start = middle + cmath.rect(middle.real, rng.uniform(-0.5, 0.5))
    heading = (start - middle) * rng.choice((1j, -1j))
    return Field([([middle], size + lane, "inside"), island], start, heading)


def random_field(rng, kind, radius_m):
    field = (maze, star, ring)[kind % 3](rng)
    return field.scaled(cmath.rect(radius_m, rng.uniform(0, math.tau)))


def apart(point, edge):
    a, b = edge
    return abs(a + (b - a) * min(max(((point - a) / (b - a)).real, 0), 1) - point)


@functools.cache
def turn_radius_m(aircraft):
    """In still air. A rotorcraft's is that of a curve at its planned acceleration."""
    with hilpilot.start("circuit" if aircraft in PLANES else "quad-hover", aircraft=aircraft) as f:
        params = f.vehicle.params
    if "BANK_MAX" in params:
        return params["SPEED_CRUISE"] ** 2 / (9.81 * math.tan(math.radians(params["BANK_MAX"])))
    return params["SPEED_CRUISE"] ** 2 / params["ACCEL_MAX"]


def scenario(aircraft, field, wind_from_deg=0, wind_kt=10):
    heading_deg = math.degrees(cmath.phase(field.heading)) % 360
    return (
        f"aircraft = '{aircraft}'\n{field.toml()}"
        "[runway]\nheading_deg = 0\n"
        f"[weather]\nwind_kt = {wind_kt}\nwind_from_deg = {wind_from_deg}\n"
        f"[start]\nalong_m = {field.start.real}\nright_m = {field.start.imag}\n"
        f"height_m = {HEIGHTS_M[aircraft]}\nheading_deg = {heading_deg}\n"
    )


def where(flight):
    return complex(flight.read("along_m"), flight.read("right_m"))


def fly_until(flight, is_over, timeout_s, track=None):
    """The least true room on the way."""
    room = FenceRoom(flight.plan.fence)
    least_m = room.at((flight.truth.lat_deg, flight.truth.lon_deg))
    end_s = flight.t_s + timeout_s
    while not is_over():
        assert flight.t_s < end_s, (flight.vehicle.mode_name, flight.vehicle.phase, said(flight))
        flight.run(0.2)
        least_m = min(least_m, room.at((flight.truth.lat_deg, flight.truth.lon_deg)))
        if track is not None:
            track.append((where(flight), flight.vehicle.phase))
    return least_m


def send_across(folder, aircraft, seed, track=None, **options):
    """Sends it to a place far outside. Returns the least room on the way out, and home.

    A plane's way out includes its turn back: the way home begins as it leaves that circle.
    """
    rng, radius_m = random.Random(seed), turn_radius_m(aircraft)
    field = random_field(rng, seed, radius_m)
    text = scenario(aircraft, field, rng.uniform(0, 360))
    with flying(folder, text, settle_s=0.5, seed=seed, **options) as flight:
        vehicle, height_m = flight.vehicle, HEIGHTS_M[aircraft]
        way = cmath.rect(40 * radius_m, cmath.phase(field.heading) + rng.uniform(-1.5, 1.5))
        goal = field.start + way
        accepted(flight, vehicle.fly_to(*flight.plan.runway.place(goal.real, goal.imag), height_m))
        flight.run(0.1)
        out_m = fly_until(flight, lambda: vehicle.mode_name == "return", 120, track)
        assert "Failsafe: fence ahead" in said(flight)
        phases = set()

        def has_left_its_turn():
            phases.add(vehicle.phase)
            return "loiter.circle" in phases - {vehicle.phase} or "route.leg" in phases

        if aircraft in PLANES:
            out_m = min(out_m, fly_until(flight, has_left_its_turn, 60, track))
        reach_m = 4.5 * radius_m if aircraft in PLANES else 2.0
        times_s = []

        def is_home():
            is_near = abs(where(flight)) < reach_m
            if is_near and vehicle.phase in ("loiter.circle", "land.descend"):
                times_s.append(flight.t_s)
            return len(times_s) > (110 if aircraft in PLANES else 0)  # a whole circle

        home_m = fly_until(flight, is_home, 240, track)
        assert not [text for text in said(flight) if text.startswith("No way home")]
    return out_m, home_m


def skirting(flight, rng, field, radius_m, count=4):
    """Waypoints that the checks only just pass. All but the last are corners near the fence."""
    vehicle, fence, runway = flight.vehicle, flight.plan.fence, flight.plan.runway
    room, height_m = FenceRoom(fence), flight.read("height_m")
    wanted_m = turn_room_m(vehicle.params, vehicle.params["SPEED_CRUISE"], len(fence.items()))
    start = runway.place(field.start.real, field.start.imag)
    known = Known(vehicle.home, Point(*start, height_m), fence=fence)
    home, items, points, heading = (
        MissionItem(16, 0, *vehicle.home),
        [],
        [field.start],
        field.heading,
    )
    for attempt in range(8000):
        widest = math.pi if items else 1
        way = cmath.rect(
            rng.uniform(3, 9) * radius_m, cmath.phase(heading) + rng.uniform(-widest, widest)
        )
        place = runway.place((points[-1] + way).real, (points[-1] + way).imag)
        shares = (room.at(place) / wanted_m, room.at(place) / wanted_m / 2)
        if any(1 <= share < 1.1 + attempt / 3000 for share in shares):
            longer = [*items, MissionItem(16, 3, *place, height_m)]
            found = concerns([home, *longer], vehicle.params, known=known)
            if len(longer) >= count and not found:
                return [home, *longer], [*points[1:], points[-1] + way]
            if all(each.row == len(longer) and "turns round" in each.text for each in found):
                items, points, heading = longer, [*points, points[-1] + way], way
        if attempt % 400 == 399 or len(items) > 2 * count:  # a dead end
            items, points, heading = [], [field.start], field.heading
    raise AssertionError("no mission fits")


def fly_mission(folder, aircraft, seed, track=None):
    """Returns the least room, until it has turned for home after the last waypoint."""
    rng, radius_m = random.Random(seed), turn_radius_m(aircraft)
    is_lane = aircraft in PLANES and seed % 3 != 1  # which must have room for the route's end
    field = random_field(rng, seed, radius_m * (2.2 if is_lane else 1))
    text = scenario(aircraft, field, rng.uniform(0, 360))
    track = [] if track is None else track
    with flying(folder, text, settle_s=0.5, seed=seed) as flight:
        vehicle = flight.vehicle
        items, points = skirting(flight, rng, field, radius_m)
        accepted(flight, vehicle.upload_mission(items))
        accepted(flight, vehicle.set_mode("mission"))

        def reached():
            return getattr(vehicle.latest("MISSION_ITEM_REACHED"), "seq", 0)

        def is_over():
            return reached() == len(points) or "Failsafe: fence ahead" in said(flight)

        least_m, end_s = fly_until(flight, is_over, 300, track), flight.t_s + 10
        assert "Failsafe: fence ahead" not in said(flight)
        least_m = min(least_m, fly_until(flight, lambda: flight.t_s > end_s, 11, track))
    for point in points:  # a plane cuts its corners
        assert min(abs(place - point) for place, _ in track) < 2.5 * radius_m
    return least_m
