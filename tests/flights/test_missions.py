from pathlib import Path

import pytest

import hilpilot
from groundstation.client.files.missions import read_mission, write_mission
from groundstation.client.geo import displace
from groundstation.client.protocol.mission_item import MissionItem
from tests.flights.support import failures, said

SAMPLES = Path(__file__).parents[3] / "shared" / "samples" / "missions"
PLANE_SAMPLES = sorted(path.name for path in SAMPLES.glob("plane-*"))


def mission(folder, rows, home=(47.4, 8.55, 480)):
    """Rows of command, metres north, metres east, height, and the item's parameters."""
    items = [MissionItem(16, 0, *home)]
    for command, north_m, east_m, height_m, *params in rows:
        place = displace(*home[:2], north_m, east_m) if north_m or east_m else (0, 0)
        items.append(MissionItem(command, 3, *place, height_m, (*params, 0, 0, 0, 0)[:4]))
    write_mission(folder / "m.waypoints", items)
    return folder / "m.waypoints"


TAKEOFF = (22, 0, 0, 20)
HOMEWARD = [(16, -300, 150, 30), (16, -300, 1, 28), (21, 1, 1, 0)]


@pytest.mark.parametrize(
    "home",
    [(0.0005, -0.0005, 0), (-16.8, 179.9995, 5), (78.2, 15.5, 30), (-16.5, -68.2, 3000)],
    ids=["equator and Greenwich", "date line", "Arctic", "high"],
)
def test_a_mission_works_anywhere_on_earth(tmp_path, home):
    path = mission(tmp_path, [TAKEOFF, (16, 300, 150, 40), *HOMEWARD], home)
    result = hilpilot.fly(aircraft="trainer", mission=path)
    assert failures(result) == []
    assert result.runway.lat_deg == pytest.approx(home[0], abs=0.001)
    assert result.runway.elevation_m == home[2]


def test_holds_jumps_and_speed_changes_are_flown_and_a_camera_is_passed_over(tmp_path):
    rows = [
        TAKEOFF,
        (178, 0, 0, 0, 0, 22),
        (16, 400, 1, 40),
        (206, 0, 0, 0, 25),
        (16, 400, 300, 40),
        (177, 0, 0, 0, 3, 1),
        (178, 0, 0, 0, 0, -2),
        (31, 200, 300, 70, 1, -60),
        (18, 1, 300, 70, 1.5),
        (19, -100, 300, 40, 20),
        *HOMEWARD,
    ]
    reached, speeds = [], {}
    with hilpilot.start(aircraft="trainer", mission=mission(tmp_path, rows)) as flight:

        def note(message):
            if message.get_type() == "MISSION_ITEM_REACHED":
                reached.append(message.seq)
                speeds[message.seq] = (
                    flight.truth.airspeed_mps,
                    flight.read("height_m"),
                    flight.t_s,
                )

        flight.vehicle.listeners.append(note)
        result = flight.finish()
    assert failures(result) == []
    assert reached[:10] == [1, 3, 5, 3, 5, 8, 9, 10, 11, 12]
    assert speeds[5][:2] == pytest.approx((22, 40), abs=1.5)
    assert speeds[8][1] == pytest.approx(70, abs=6)
    assert speeds[9][0] == pytest.approx(18, abs=1.5)
    assert speeds[9][2] - speeds[8][2] > 1.5 * 6.28 * 80 / 19
    assert "Item 4 passed over: command 206" in said(result)


@pytest.mark.parametrize("ending", [(177, 0, 0, 0, 2, -1), (17, 1, 300, 40), (20, 0, 0, 0)])
def test_a_mission_with_no_landing_is_called_down_after_two_laps(tmp_path, ending):
    path = mission(tmp_path, [TAKEOFF, (16, 300, 1, 40), (16, 100, 300, 40), ending])
    result = hilpilot.fly(aircraft="trainer", mission=path)
    assert failures(result) == []
    assert result.sim_s > 120


def test_an_item_that_cannot_be_flown_is_refused_by_number_and_name(tmp_path):
    path = mission(tmp_path, [TAKEOFF, (82, 300, 1, 40), *HOMEWARD])
    with pytest.raises(hilpilot.InputError, match=r"item 2 .*NAV_SPLINE_WAYPOINT"):
        hilpilot.fly(aircraft="trainer", mission=path)


@pytest.mark.skipif(not PLANE_SAMPLES, reason="other people's missions are not beside the project")
@pytest.mark.seeds(0, times=0.05)
@pytest.mark.parametrize("name", PLANE_SAMPLES)
def test_a_mission_from_another_tool_is_flown(name, seed):
    is_high = max(item.alt_m for item in read_mission(SAMPLES / name)[1:]) > 3000
    aircraft = "737" if is_high else "trainer"
    assert failures(hilpilot.fly(aircraft=aircraft, mission=SAMPLES / name, seed=seed)) == []
