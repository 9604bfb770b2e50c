"""What the thruster craft's flight tests share."""

import contextlib
import itertools

import numpy as np
from scipy.optimize import linprog

import hilpilot
from groundstation.client.protocol.thrusters import STATUS_TUNNEL, decode_status
from hil.plants.rigid_body import GRAVITY_MPS2
from tests.flights.support import accepted, write


@contextlib.contextmanager
def hovering(folder, settle_s=4, start="", gravity=GRAVITY_MPS2, mode=None, **options):
    """High up and with no script, once it has found its feet."""
    text = (
        f"aircraft = 'dart'\n[plant]\ngravity_mps2 = {gravity}\n[start]\nheight_m = 3000\n{start}"
    )
    with hilpilot.start(write(folder, text), scripted=False, log=False, **options) as flight:
        if mode:
            accepted(flight, flight.vehicle.set_mode(mode))
        flight.run(settle_s)
        spot(flight)
        yield flight


def member(flight):
    return flight.fleet[0]


def spot(flight):
    member(flight).judge.note_spot()


def sticks(flight, roll=0.0, pitch=0.0, yaw=0.0, ahead=0.0, right=0.0, up=0.0):
    member(flight).sticks.hold(roll=roll, pitch=pitch, yaw=yaw, aux1=ahead, aux2=right, aux3=up)


def status(flight):
    return decode_status(flight.vehicle.tunnel(STATUS_TUNNEL))


def can_hover(craft, lost):
    """Whether those left can bear its weight for good with no torque, at any attitude at all.

    It knows nothing of the firmware. From each of 14 directions it climbs to the strongest push.
    """
    left = [t for number, t in enumerate(craft.thrusters, 1) if number not in lost]
    forces = np.array([np.multiply(t.direction, t.most_n) for t in left])
    torques = np.cross([t.place_m for t in left], forces)
    power = ([[t.most_n for t in left]], [craft.supply.most_thrust_n])
    corners = itertools.product((-1, 1), repeat=3)
    for way in (*-np.eye(3)[::-1], *np.eye(3), *corners):
        for _ in range(3):
            best = linprog(-forces @ way, *power, torques.T, [0] * 3, (0, craft.supply.sustained))
            way = best.x @ forces
            if np.linalg.norm(way) >= craft.mass_kg * GRAVITY_MPS2:
                return True
    return False
