"""An item means the same to every vehicle, and a mission that is not finished does not pass."""

import math
from dataclasses import replace

import pytest

import hilpilot
from groundstation.client.files.missions import read_mission, write_mission
from groundstation.client.geo import wrap_deg
from groundstation.client.protocol.framing import mavlink
from tests.flights.support import accepted, failures, flying, said, write
from tests.flights.test_missions import mission

WAYPOINT, HOLD, RETURN, LAND, TAKEOFF, SPLINE, DELAY = 16, 19, 20, 21, 22, 82, 93
YAW, JUMP, SPEED = 115, 177, 178
HEIGHT_M = 60
SCALE_M = {"trainer": 300, "quad": 12, "dart": 40}
"""Of a short leg."""
every_vehicle = pytest.mark.parametrize("aircraft", SCALE_M)
FLY_IT = '[[timeline]]\ndo = "mode"\nname = "mission"\n[[timeline]]\ndo = "arm"\n'


def aloft(folder, aircraft, rows=None, **options):
    """Over home, heading north."""
    text = (
        f"aircraft = '{aircraft}'\n[start]\nheight_m = {HEIGHT_M}\nalong_m = 0\nheading_deg = 0\n"
    )
    path = rows and mission(folder, rows)
    return flying(folder, text, 3 if aircraft == "dart" else 1, log=False, mission=path, **options)


def begin(flight):
    accepted(flight, flight.vehicle.set_mode("mission"))


def has_reached(flight, row):
    reached = flight.vehicle.latest("MISSION_ITEM_REACHED")
    return reached and reached.seq >= row


def until_reached(flight, row, read, timeout_s=90):
    """A value at each tick on the way."""
    values = []
    flight.run_until(lambda: values.append(read()) or has_reached(flight, row), timeout_s)
    return values


def turned(flight, seconds):
    """Degrees in all, and the rate in each half second."""
    rates = []
    for _ in range(seconds * 2):
        before = flight.read("heading_deg")
        flight.run(0.5)
        rates.append(wrap_deg(flight.read("heading_deg") - before) * 2)
    return sum(rates) / 2, rates


@every_vehicle
def test_an_altitude_of_zero_is_the_present_height(tmp_path, aircraft):
    with aloft(tmp_path, aircraft, [(HOLD, 0, 0, 0, 4)]) as flight:
        begin(flight)
        heights = until_reached(flight, 1, lambda: flight.read("height_m"))
    assert min(heights) == pytest.approx(HEIGHT_M, abs=3)


@every_vehicle
def test_a_descent_speed_limits_the_descent_and_nothing_else(tmp_path, aircraft):
    far_m = SCALE_M[aircraft] * 3
    rows = [(SPEED, 0, 0, 0, 3, 0.5), (WAYPOINT, far_m, 0, 10)]
    with aloft(tmp_path, aircraft, rows) as flight:
        flight.run(20 * (aircraft == "trainer"))  # until it is in trim
        speed_mps = flight.truth.airspeed_mps
        begin(flight)
        flight.run(4)
        before_m = flight.read("height_m")
        flight.run(4)
        assert (before_m - flight.read("height_m")) / 4 == pytest.approx(0.5, abs=0.15)
        assert flight.truth.airspeed_mps > speed_mps - 1


def test_a_planes_ground_speed_allows_for_the_wind(tmp_path):
    rows = [(SPEED, 0, 0, 0, 1, 16), (WAYPOINT, 3000, 0, HEIGHT_M)]
    with aloft(tmp_path, "trainer", rows, wind="0/10") as flight:
        begin(flight)
        flight.run(25)
        assert flight.truth.north_mps == pytest.approx(16, abs=0.7)
        assert flight.truth.airspeed_mps > 20


@every_vehicle
@pytest.mark.parametrize("back_to", [2, 1], ids=["itself", "the waypoint that it is at"])
def test_a_loop_that_goes_nowhere_ends_the_mission_aloud(tmp_path, aircraft, back_to):
    rows = [(WAYPOINT, 0, 0, HEIGHT_M), (JUMP, 0, 0, 0, back_to, -1)]
    with aloft(tmp_path, aircraft, rows) as flight:
        begin(flight)
        flight.run_until(lambda: "Mission ended: item 2 loops, going nowhere" in said(flight), 15)
        flight.run(0.2)
        progress = flight.vehicle.latest("MISSION_CURRENT")
    assert progress.mission_state == mavlink.MISSION_STATE_COMPLETE


@pytest.mark.parametrize("aircraft", ["quad", "heli", "dart"])
def test_a_missions_turn_has_its_direction_and_rate(tmp_path, aircraft):
    with aloft(tmp_path, aircraft, [(YAW, 0, 0, 0, 270, 30, 1, 1), (HOLD, 0, 0, 0, 20)]) as flight:
        begin(flight)
        degrees, rates = turned(flight, 12)
    assert degrees == pytest.approx(270, abs=5)
    assert -3 < min(rates) < max(rates) < 36


@pytest.mark.parametrize(
    ("aircraft", "order", "degrees", "seconds"),
    [
        ("quad", (720, 0, -1, 1), -720, 10),
        ("quad", (90, 0, -1, 0), -270, 6),
        ("dart", (40, 0, -1, 1), -40, 5),
        ("trainer", (90, 0, -1, 0), -270, 25),
        ("trainer", (60, 5, 1, 1), 60, 20),
    ],
)
def test_so_has_an_operators_turn(tmp_path, aircraft, order, degrees, seconds):
    with aloft(tmp_path, aircraft) as flight:
        accepted(flight, flight.vehicle.command(YAW, *order))
        made, rates = turned(flight, seconds)
    assert made == pytest.approx(degrees, abs=6)
    assert max(map(abs, rates)) < (order[1] or math.inf) * 1.4


@every_vehicle
@pytest.mark.parametrize(("confirmations", "turns"), [((0, 1, 2), 1), ((0, 0), 2), ((1,), 1)])
def test_a_turn_that_is_sent_again_acts_once(tmp_path, aircraft, confirmations, turns):
    with aloft(tmp_path, aircraft) as flight:
        vehicle, acks, degrees = flight.vehicle, [], 0
        vehicle.listeners.append(lambda m: m.get_type() == "COMMAND_ACK" and acks.append(m))
        for confirmation in confirmations:
            fields = (1, 1, YAW, confirmation, 20, 0, 1, 1, 0, 0, 0)
            vehicle.send(mavlink.MAVLink_command_long_message(*fields))
            degrees += turned(flight, 3)[0]
    assert [ack.result for ack in acks if ack.command == YAW] == [
        mavlink.MAV_RESULT_ACCEPTED
    ] * len(confirmations)
    assert degrees == pytest.approx(20 * turns, abs=7)


@pytest.mark.parametrize("item", [(WAYPOINT, 200, 0, 110), (HOLD, 200, 0, 110, 1)])
def test_a_plane_circles_up_to_a_height_that_it_would_miss(tmp_path, item):
    rows = [(WAYPOINT, 200, 0, HEIGHT_M), item, (WAYPOINT, 200, 400, HEIGHT_M)]
    with aloft(tmp_path, "trainer", rows) as flight:
        begin(flight)
        heights = until_reached(flight, 2, lambda: flight.read("height_m"))
    assert heights[-1] == pytest.approx(110, abs=6)
    assert ("Item 2: circling to its height" in said(flight)) == (item[0] == WAYPOINT)


def test_a_height_that_is_out_of_reach_is_given_up_aloud(tmp_path):
    rows = [(SPEED, 0, 0, 0, 2, 0.001), (HOLD, 50, 0, 200, 1, 0, 50), (WAYPOINT, 900, 0, HEIGHT_M)]
    with aloft(tmp_path, "trainer", rows) as flight:
        begin(flight)
        flight.run_until(lambda: has_reached(flight, 2), 150)
    assert sum(text.startswith("Height given up") for text in said(flight)) == 1


def test_a_spline_is_a_curve_through_its_waypoints(tmp_path):
    corners = [(30, 0), (30, 30), (0.01, 30)]
    with aloft(tmp_path, "quad", [(SPLINE, *at, HEIGHT_M) for at in corners]) as flight:
        begin(flight)
        names = ("along_m", "off_route_m")
        track = until_reached(flight, 3, lambda: [flight.read(name) for name in names])
        assert flight.read("waypoint_miss_m") < 1
    north_m, off_m = map(max, zip(*track, strict=True))
    assert north_m == pytest.approx(
        30 + 30 * math.sqrt(0.5) / 4, abs=0.7
    )  # a Hermite curve's bulge
    assert off_m < 1


@every_vehicle
def test_a_return_from_above_the_fence_comes_down_under_it(tmp_path, aircraft):
    with aloft(
        tmp_path, aircraft, set={"RETURN_HEIGHT": 80} if aircraft != "dart" else {}
    ) as flight:
        accepted(flight, flight.vehicle.set_param("FENCE_HEIGHT", HEIGHT_M - 3))
        flight.run(8)
        assert flight.vehicle.mode_name == "return"
        assert flight.read("height_m") < HEIGHT_M - 3


def fly(folder, rows, aircraft="quad", more="", **options):
    scenario = write(folder, f"aircraft = '{aircraft}'\n{more}\n{FLY_IT}")
    return hilpilot.fly(scenario, mission=mission(folder, rows), log=False, **options)


def test_a_return_does_not_climb_through_the_fence(tmp_path):
    rows = [(TAKEOFF, 0, 0, 3), (WAYPOINT, 6, 0, 3), (RETURN, 0, 0, 0)]
    under = "checks = [{ name = 'height', signal = 'height_m', measure = 'max', max = 5 }]"
    assert failures(fly(tmp_path, rows, more=under, set={"FENCE_HEIGHT": 5})) == []


TWO_STOPS = [
    *[(TAKEOFF, 0, 0, 2), (LAND, 8, 0, 0), (DELAY, 0, 0, 0, 3)],
    *[(TAKEOFF, 0, 0, 2), (WAYPOINT, 8, 8, 2), (LAND, 8, 8, 0)],
]


def test_a_takeoff_after_a_landing_flies_on_and_the_time_allowed_follows_the_mission(tmp_path):
    result = fly(tmp_path, TWO_STOPS, more="duration_s = 5")
    assert failures(result) == []
    assert [phase.name for phase in result.phases].count("land.touchdown") == 2


def test_without_autocontinue_it_stays_down_and_the_rest_is_named(tmp_path):
    items = read_mission(path := mission(tmp_path, TWO_STOPS))
    items[2] = replace(items[2], autocontinue=False)
    write_mission(path, items)
    result = hilpilot.fly(aircraft="quad", mission=path, log=False)
    assert failures(result) == [("mission items not flown", "3 to 6")]
    assert "Items from 3 on are not flown" in said(result)


def test_a_plane_does_not_take_off_again_and_fails_for_it(tmp_path):
    rows = [(WAYPOINT, -250, 0, 22), (LAND, 1, 0, 0), (TAKEOFF, 0, 0, 30), (WAYPOINT, 600, 0, 40)]
    on_final = "start = { height_m = 22, along_m = -350 }"
    result = fly(tmp_path, rows, "trainer", on_final)
    assert failures(result) == [("mission items not flown", "3 to 4")]
    assert "Items from 3 on are not flown" in said(result)


def test_a_second_sortie_after_a_return_is_named(tmp_path):
    rows = [(TAKEOFF, 0, 0, 2), (RETURN, 0, 0, 0), (TAKEOFF, 0, 0, 2), (LAND, 2, 0, 0)]
    result = fly(tmp_path, rows, set={"RETURN_HEIGHT": 3})
    assert failures(result) == [("mission items not flown", "3 to 4")]


def test_a_passing_fault_does_not_excuse_what_the_fence_cut_short(tmp_path):
    rows = [(TAKEOFF, 0, 0, 2), (WAYPOINT, 40, 0, 2), (RETURN, 0, 0, 0)]
    result = fly(tmp_path, rows, set={"FENCE_RADIUS": 8, "RETURN_HEIGHT": 3}, fail=["link@3+0.2"])
    assert failures(result) == [("mission items not flown", "2 to 3")]


def test_a_mission_that_a_low_battery_cuts_short_fails(tmp_path):
    rows = [(TAKEOFF, 0, 0, 2), (HOLD, 1, 0, 2, 60), (RETURN, 0, 0, 0)]
    result = fly(tmp_path, rows, plant={"charge": 0.262})
    assert "Failsafe: battery low" in said(result)
    assert failures(result) == [("mission items not flown", "2 to 3")]


@pytest.mark.parametrize("aircraft", ["trainer", "dart"])
def test_so_does_one_that_the_fence_turns_back(tmp_path, aircraft):
    far_m = SCALE_M[aircraft]
    rows = [(WAYPOINT, far_m / 4, 0, HEIGHT_M), (WAYPOINT, far_m * 4, 0, HEIGHT_M)]
    text = f"""
        aircraft = '{aircraft}'
        outcome = 'completed'
        start = {{ height_m = {HEIGHT_M}, along_m = 0 }}
        timeline = [{{ at_s = 2, do = 'mode', name = 'mission' }}, {{ at_s = 15, do = 'end' }}]
    """
    options = {"mission": mission(tmp_path, rows), "set": {"FENCE_RADIUS": far_m / 2}}
    with hilpilot.start(write(tmp_path, text), log=False, **options) as flight:
        assert "FENCE_RADIUS" in flight.preflight.notices[0]
        assert failures(flight.finish()) == [("mission items not flown", "2")]


@pytest.mark.parametrize("aircraft", ["trainer", "quad", "heli", "dart"])
def test_a_mission_into_the_ground_is_refused_by_item(tmp_path, aircraft):
    path = mission(tmp_path, [(TAKEOFF, 0, 0, 30), (WAYPOINT, 300, 0, 60), (WAYPOINT, 600, 0, 60)])
    write_mission(
        path,
        [
            replace(item, frame=item.frame * (row < 2))
            for row, item in enumerate(read_mission(path))
        ],
    )
    scenario = "thruster-course" if aircraft == "dart" else "circuit"
    with pytest.raises(hilpilot.InputError, match=r"(?s)item 2: It is 420 m below home.*item 3"):
        hilpilot.fly(scenario, aircraft=aircraft, mission=path)


def test_a_leg_through_an_obstacle_is_refused(tmp_path):
    wall = "plant.obstacles = [{ north_m = 9, length_m = 1, width_m = 9, height_m = 9 }]"
    with pytest.raises(hilpilot.InputError, match=r"item 2: .* through obstacle 1"):
        fly(tmp_path, [(TAKEOFF, 0, 0, 5), (WAYPOINT, 20, 0, 5)], more=wall)
