"""The JSBSim model that is made from a build, against theory and a wind tunnel."""

import math
import re

import pytest

from hil.design.aerodynamics import Aerodynamics
from hil.design.geometry import Geometry
from hil.design.linear import P, Q, R, V, W
from hil.design.sources import design_from
from hil.design.tunnel import Tunnel
from hil.plants.jsbsim_model import load_model
from hil.plants.plane_outputs import AILERON, ELEVATOR, RUDDER
from hil.scenario.build import Build
from hil.vehicles.lookup import load_aircraft
from tests.hil.design.support import WING, X8_DIMENSIONS, write_build
from tests.test_docs import ROOT

PUBLISHED = load_aircraft("x8").build.derivatives.model_dump(exclude_none=True)


def worked_out(**keys):
    return Aerodynamics(Geometry(Build(**WING | keys)))


@pytest.mark.parametrize("name", ["lift_alpha", "roll_p", "roll_aileron", "pitch_elevator"])
def test_the_x8s_dimensions_give_its_wind_tunnel_figures(name):
    found = worked_out(**X8_DIMENSIONS).coefficients
    assert found[name] == pytest.approx(PUBLISHED[name], rel=0.3)


def test_the_manual_gives_the_whole_comparison():
    page = (ROOT / "docs/your-aircraft.md").read_text("utf-8").replace("\N{MINUS SIGN}", "-")
    rows = re.findall(r"^\| `(\w+)` \| ([-\d.]+) \| ([-\d.]+) \|", page, re.M)
    found = worked_out(**X8_DIMENSIONS).coefficients
    shown = {name: (float(published), float(ours)) for name, published, ours in rows}
    assert shown == {name: (value, found[name]) for name, value in PUBLISHED.items()}


@pytest.mark.parametrize("aspect_ratio", [4, 8, 16])
def test_a_plain_wing_has_helmbolds_lift_slope_and_balances_near_a_quarter_chord(aspect_ratio):
    chord_m = 2 / aspect_ratio
    plain = {"span_m": 2, "wing_area_m2": 2 * chord_m, "sweep_deg": 0, "taper": 1, "fin_m2": 0.001}
    found = worked_out(**plain, derivatives={"yaw_beta": 0.05})
    section = 0.9 * math.tau
    share = section / (math.pi * aspect_ratio)
    helmbold = section / (math.hypot(1, share) + share)
    assert found.coefficients["lift_alpha"] == pytest.approx(helmbold, rel=0.1)  # his is elliptic
    assert found.neutral_m == pytest.approx(chord_m / 4, abs=0.03 * chord_m)


@pytest.mark.parametrize(
    ("key", "small", "large", "name"),
    [
        ("dihedral_deg", 0, 8, "roll_beta"),
        ("fin_m2", 0.02, 0.04, "yaw_beta"),
        ("tail_arm_m", 0.5, 0.9, "pitch_q"),
        ("tailplane_m2", 0.03, 0.06, "pitch_elevator"),
        ("aileron_span_m", 0.2, 0.5, "roll_aileron"),
        ("aileron_chord_m", 0.02, 0.06, "roll_aileron"),
        ("balance_m", 0.08, 0.04, "pitch_alpha"),
    ],
)
@pytest.mark.parametrize("layout", ["conventional", "vtail"])
def test_more_of_a_part_gives_more_of_its_effect(layout, key, small, large, name):
    less, more = (worked_out(layout=layout, **{key: v}).coefficients[name] for v in (small, large))
    assert more / less > 1.2


def test_jsbsim_flies_the_published_x8():
    point = design_from("x8").survey.points[1]
    mass, span, chord, area, pitch_inertia = 3.364, 2.1, 0.75 / 2.1, 0.75, 0.165
    force, throw = 1.225 / 2 * point.speed_mps**2 * area, math.radians(20)

    def rolling(changes):
        return (0.340 * changes[P] + 0.031 * changes[R]) / (force * span)

    pitching = pitch_inertia / (force * chord)
    found = {
        "roll_p": rolling(point.by_state[:, P]) * 2 * point.speed_mps / span,
        "roll_beta": rolling(point.by_state[:, V]) * point.speed_mps,
        "roll_aileron": rolling(point.by_control[:, AILERON]) / throw,
        "pitch_alpha": point.by_state[Q, W] * point.speed_mps * pitching,
        "pitch_elevator": -point.by_control[Q, ELEVATOR] * pitching / throw,
        "side_aileron": point.by_control[V, AILERON] * mass / force / throw,
    }
    assert found == pytest.approx({name: PUBLISHED[name] for name in found}, rel=0.03)


@pytest.mark.parametrize(
    ("layout", "servo", "moves"),
    [
        ("wing", 0, {P: -1, Q: 1}),
        ("wing", 1, {P: 1, Q: 1}),
        ("vtail", 1, {Q: 1, R: 1}),
        ("vtail", 2, {Q: 1, R: -1}),
        ("conventional", RUDDER, {R: 1}),
    ],
)
def test_one_servo_moves_it_as_one_surface_would(tmp_path, layout, servo, moves):
    tunnel = Tunnel(load_aircraft(str(write_build(tmp_path, layout=layout))), "conventional")
    tunnel.hold(14, 0.05)
    before = tunnel.accelerations()
    tunnel.outputs[servo] = 0.5
    tunnel.hold(14, 0.05)
    change = tunnel.accelerations() - before
    assert all(change[axis] * sign > 1 for axis, sign in moves.items())


def test_a_belly_slides_on_the_same_way_whichever_way_it_points():
    fdm = load_model(load_aircraft("x8"))
    fdm["ic/h-agl-ft"], fdm["ic/psi-true-deg"], fdm["ic/vn-fps"] = 0.24, 20, 8
    fdm.run_ic()
    while fdm["velocities/v-north-fps"] > 4:
        fdm.run()
    assert abs(fdm["velocities/v-east-fps"]) < 0.2


def test_the_motor_draws_its_rated_power_at_rest():
    aircraft = load_aircraft("wing")
    tunnel = Tunnel(aircraft, "wing")
    tunnel.hold(0.1, 0)
    assert tunnel.run_engines(1.0).amps * aircraft.battery.volts == pytest.approx(250, rel=0.03)
