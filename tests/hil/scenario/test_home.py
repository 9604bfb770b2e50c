"""`--home` moves the field, and `--start` chooses between the ground and the air."""

import json

import pytest
from click.testing import CliRunner

import hilpilot
from groundstation.client.files.missions import write_mission
from groundstation.client.geo import offset_m
from groundstation.client.protocol.fence import Fence, polygon
from groundstation.errors import InputError
from hil.campaign.spec import Request
from hil.flight.plan import Plan
from hil.scenario.options import Options
from hilpilot.cli import main


def plan(scenario="circuit", **options):
    return Plan(scenario, Options.of(**options))


def test_it_lands_on_a_runway_across_the_date_line():
    words = ["fly", "short-final", "--home", "-16.8,179.998,12,90", "--json"]
    result = json.loads(CliRunner().invoke(main, words).stdout)
    assert result["passed"]
    assert list(result["runway"].values())[:4] == [-16.8, 179.998, 12, 90]


@pytest.mark.parametrize("aircraft", ["trainer", "quad"])
def test_the_circuit_keeps_its_shape_and_the_runway_its_size(aircraft):
    usual, moved = plan(aircraft=aircraft), plan(aircraft=aircraft, home="60.5,-3.25,,123")
    assert moved.runway == usual.runway.model_copy(
        update={"lat_deg": 60.5, "lon_deg": -3.25, "heading_deg": 123}
    )
    for there, here in zip(usual.mission, moved.mission, strict=True):
        wanted = usual.runway.locate(there.lat_deg, there.lon_deg)
        assert moved.runway.locate(here.lat_deg, here.lon_deg) == pytest.approx(wanted, abs=0.01)
    assert moved.start.heading_deg == 123


def test_an_airfield_moves_with_every_aircraft_on_it():
    usual = plan("taxi-queue", scripted=False)
    moved = plan("taxi-queue", scripted=False, home=(10, 20, 30, 40))
    assert list(moved.runway.model_dump().values())[:4] == pytest.approx([10, 20, 30, 40])
    for there, here in zip([usual, *usual.others], [moved, *moved.others], strict=True):
        wanted = usual.runway.locate(*there.start[:2])
        assert moved.runway.locate(*here.start[:2]) == pytest.approx(wanted, abs=0.01)


def test_a_campaign_passes_it_to_each_run():
    flags = Request("circuit", home="-1.5, 2.25,,90").campaign.flags()
    assert flags["home"] == "-1.5,2.25,,90.0"
    assert plan(home=flags["home"]).runway.heading_deg == 90


@pytest.mark.parametrize(
    ("home", "words"),
    [
        ("47.4", "should look like"),
        ("47,4,8,5,1", "should look like"),
        ("91,8", "the latitude must be"),
        ("47,nan", "the longitude must be"),
        ("47,8,9000", "the elevation must be"),
        ("47,8,0,361", "the heading must be"),
    ],
)
def test_a_bad_home_is_refused_by_its_part(home, words):
    with pytest.raises(InputError, match=f"--home: .*{words}"):
        plan(home=home)


def test_it_is_refused_where_something_else_fixes_the_runway(tmp_path):
    write_mission(tmp_path / "own.waypoints", plan().mission)
    with pytest.raises(InputError, match="says where the runway is"):
        plan(home="1,2", mission=tmp_path / "own.waypoints")
    with pytest.raises(InputError, match="flies by true headings"):
        plan("intercept", home="1,2,3,4")
    assert plan("intercept", home="1,2,3").runway.elevation_m == 3


def test_a_mission_stored_for_another_field_is_set_aside_and_kept(tmp_path):
    def mission_at(home):
        with hilpilot.start(scripted=False, storage=tmp_path, home=home) as flight:
            return flight.wait(flight.vehicle.download_mission()).items

    with hilpilot.start(scripted=False, storage=tmp_path, home="1,2") as flight:
        flight.vehicle._system = 255  # what a script sends is never stored
        assert not flight.wait(flight.vehicle.upload_mission(flight.plan.mission[:4])).error
    elsewhere = mission_at("3,4")
    assert len(elsewhere) == 8
    assert offset_m(3, 4, elsewhere[0].lat_deg, elsewhere[0].lon_deg) == pytest.approx(
        (0, 0), abs=0.1
    )
    assert len(mission_at("1,2")) == 4


def test_the_start_can_be_put_on_the_ground_or_in_the_air():
    assert plan("short-final", start="ground").start.height_m == 0
    assert plan("short-final", start="air").start == plan("short-final").start
    aloft = plan(aircraft="trainer", start="air")
    assert aloft.start.height_m == 2 * aloft.aircraft.circuit.height_m


def test_so_is_a_stored_fence(tmp_path):
    def fence_at(home):
        with hilpilot.start(scripted=False, storage=tmp_path, home=home) as flight:
            return flight.wait(flight.vehicle.download_fence()).items

    with hilpilot.start(scripted=False, storage=tmp_path, home="1,2") as flight:
        flight.vehicle._system = 255
        wide = Fence((polygon([(0.9, 1.9), (1.1, 1.9), (1, 2.2)]),))
        assert not flight.wait(flight.vehicle.upload_fence(wide)).error
    assert (len(fence_at("3,4")), len(fence_at("1,2"))) == (0, 3)
