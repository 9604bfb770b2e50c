"""JSBSim's aircraft on the built-in airfield, on real sensors. Most of the rules are tried, far
more cheaply, in tests/firmware/plane."""

import pytest

import hilpilot
from firmware.link.clearances import HOLD_SHORT
from groundstation.client.airfield import AirfieldListener
from groundstation.client.files.tlog import Log
from groundstation.client.protocol.framing import peek
from hil.built_in import built_in
from hil.vehicles.plane.actions import tower
from tests.flights.support import accepted, failures, flying, needs_micropython, said, write
from tests.groundstation.client.airfield.test_airfield import CROSSED, SAMPLE

SAFE_GAP_M = 10
SOUTH, WEST, NORTH = 170, 260, 350


def fleet(*starts):
    """Each is an aircraft, metres along and right of the runway, and a heading."""
    parts = [
        f'aircraft = "{aircraft}"\n'
        f"start = {{ along_m = {along_m}, right_m = {right_m}, heading_deg = {heading_deg} }}\n"
        for aircraft, along_m, right_m, heading_deg in starts
    ]
    return 'airfield = "regional"\n' + "[[others]]\n".join(parts)


def run(flight, wanted, timeout_s=120):
    """Returns the least gap on the way."""
    gaps_m = []
    flight.run_until(lambda: gaps_m.append(flight.read("fleet_gap_m")) or wanted(), timeout_s)
    return min(gaps_m)


def phases(flight):
    return [member.vehicle.phase for member in flight.fleet]


def record(record_property, case, result):
    for check in result.checks:
        name = check.name.split(": ")[-1]
        if name.startswith(("safe gap", "wheels")):
            record_property(f"{case}: {name}", check.value)


@pytest.mark.seeds(1)
def test_five_queue_and_move_up_as_each_is_cleared(seed, record_property):
    wind = (seed * 77 % 360, seed % 3 * 6)
    result = hilpilot.fly("taxi-queue", seed=seed, wind=wind, log=False)
    record(record_property, "taxi-queue", result)
    assert failures(result) == []
    for other in result.others:
        names = [phase.name for phase in other.phases]
        waits = [names.index(name) for name in ("taxi.traffic", "taxi.hold_short", "takeoff.roll")]
        assert waits == sorted(waits)


@pytest.mark.seeds(0, times=0.05)
def test_gate_to_gate(seed, record_property):
    result = hilpilot.fly("gate-to-gate", seed=seed, log=False)
    record(record_property, "gate-to-gate", result)
    assert failures(result) == []


@pytest.mark.long
@needs_micropython
def test_gate_to_gate_with_one_aircraft_on_micropython(tmp_path):
    text = built_in("scenarios")["gate-to-gate"].read_text()
    result = hilpilot.fly(write(tmp_path, text + 'target = "micropython"\n'), log=False)
    assert failures(result) == []
    assert (result.target, result.others[0].target) == ("python", "micropython")
    for part in (result, *result.others):
        names = {phase.name for phase in part.phases}
        assert names >= {"taxi.hold_short", "taxi.line_up", "intercept.turn", "landing.flare"}
        assert part.outcome == "parked"
    assert said(result)[-2:] == ["Parked", "Disarmed"]  # the flight ends as the other comes to rest


@pytest.mark.seeds(1, times=0.2)
def test_two_meet_at_a_crossing_and_both_get_through(tmp_path, seed):
    pair = [("737", 1030, 190, SOUTH), ("c172p", 930, 290, WEST)][:: -1 if seed % 2 else 1]
    with flying(tmp_path, fleet(*pair), settle_s=3, seed=seed) as flight:
        jet, light = flight.fleet[:: -1 if seed % 2 else 1]
        tower(jet).taxi_to("B1")
        tower(light).taxi_to("C1")
        second = flight.fleet[1]
        gaps_m = [
            run(flight, lambda: second.read("speed_mps") > 4),
            run(flight, lambda: second.read("speed_mps") < 0.3, 20),  # it gives way
            run(flight, lambda: jet.read("along_m") < 900 and light.read("right_m") < 160),
        ]
        assert min(gaps_m) > SAFE_GAP_M


def test_head_on_both_stop_and_say_so(tmp_path):
    pair = fleet(("c172p", 2000, 190, NORTH), ("737", 2140, 190, SOUTH))
    with flying(tmp_path, pair, settle_s=3) as flight:
        tower(flight.fleet[0]).taxi_to("E1")
        tower(flight.fleet[1]).taxi_to("B1")
        assert run(flight, lambda: phases(flight) == ["taxi.head_on"] * 2) > SAFE_GAP_M
        assert [said(member)[-1] for member in flight.fleet] == [
            "Stopped: head-on with AC2",
            "Stopped: head-on with AC1",
        ]


@pytest.mark.parametrize(("who", "fault"), [(0, "traffic"), (0, "traffic:stuck"), (1, "beacon")])
def test_it_stops_while_the_traffic_is_stale(tmp_path, who, fault):
    pair = fleet(("f16", 400, 190, SOUTH), ("f16", 300, 290, WEST))
    with flying(tmp_path, pair, settle_s=3) as flight:
        accepted(flight, tower(flight.fleet[0]).taxi_to("B1"))
        flight.fleet[who].fail(fault)
        run(flight, lambda: flight.vehicle.phase == "taxi.stale", 8)
        flight.fleet[who].repair(fault)
        flight.run_until("speed_mps > 1", 5)


def test_an_override_into_another_aircraft_is_judged_a_collision(tmp_path):
    pair = fleet(("f16", 430, 190, SOUTH), ("f16", 400, 190, SOUTH))
    with flying(tmp_path, pair, settle_s=3) as flight:
        controller = tower(flight.fleet[0])
        accepted(flight, controller.taxi_to("B1"))
        run(flight, lambda: flight.vehicle.phase == "taxi.traffic", 5)
        accepted(flight, controller.proceed())
        run(flight, lambda: flight.outcome, 20)
        assert (flight.outcome, flight.detail) == (
            "crashed",
            "aircraft 2: it collided with aircraft 1",
        )


def test_a_wheel_on_the_grass_fails_the_flight(tmp_path):
    end = 'outcome = "completed"\ntimeline = [{ at_s = 1, do = "end" }]\n'
    result = hilpilot.fly(write(tmp_path, fleet(("737", 2000, 201, NORTH)) + end))
    assert failures(result) == [("wheels inside the pavement (m)", pytest.approx(-1.04, abs=0.1))]


@pytest.mark.parametrize(
    ("start", "order", "reason"),
    [
        ("along_m = 900, height_m = 200", ("taxi_to", "S1"), "it is in the air, and not cleared"),
        ("along_m = 900, height_m = 200", ("take_off",), "it is in the air, and not cleared"),
        ("along_m = 2700", ("take_off",), "m of runway 35 are left, and TKOFF_RUN_MAX is"),
        ("right_m = -200", ("taxi_to", "S1"), "no taxiway within 40 m of the start"),
        ('at = "S1"', ("hold",), "it is not armed"),
    ],
)
def test_a_clearance_that_cannot_be_followed_is_refused(tmp_path, start, order, reason):
    with flying(tmp_path, f'airfield = "regional"\nstart = {{ {start} }}', settle_s=3) as flight:
        before = flight.vehicle.mode_name, flight.vehicle.armed
        clearance = getattr(tower(flight.fleet[0]), order[0])(*order[1:])
        assert reason in flight.wait(clearance).error
        flight.run(1)
        assert (flight.vehicle.mode_name, flight.vehicle.armed) == before


@pytest.mark.parametrize("entry_hold", ["at = [20, 60]", "at = [1100, 60]"], ids=["own", "none"])
def test_a_takeoff_clearance_is_none_to_cross_another_runway(tmp_path, entry_hold):
    (tmp_path / "field.toml").write_text(SAMPLE.read_text().replace("at = [20, 60]", entry_hold))
    text = 'airfield = "field.toml"\nstart = { at = "Hangar" }'
    with flying(tmp_path, text, settle_s=3) as flight:
        clearance = tower(flight.fleet[0]).take_off("09")
        accepted(flight, clearance)
        holds = [CROSSED.locate(*p[:2]) for p in clearance.route if p.kind == HOLD_SHORT]
        assert holds == [pytest.approx(680 + 150j, abs=0.1)]


def test_clearances_outlast_a_lossy_link_and_the_log_has_the_airfield(tmp_path):
    text = 'airfield = "regional"\naircraft = "f16"\nstart = { at = "B1" }'
    with flying(tmp_path, text, settle_s=3, out=str(tmp_path)) as flight:
        controller, deliver = tower(flight.fleet[0]), flight.rig.on_frame
        assert flight.wait(controller.proceed()).error == "Continue refused: it is not taxiing"
        acks = iter(range(1000))
        flight.rig.on_frame = lambda f: (f[7] == 77 and next(acks) % 2 == 0) or deliver(f)
        accepted(flight, controller.taxi_to("35"))
        run(flight, lambda: flight.vehicle.phase == "taxi.hold_short", 20)
        assert flight.read("right_m") > 90 + flight.judge.radius_m
        accepted(flight, controller.proceed())
        run(flight, lambda: flight.vehicle.phase == "taxi.end", 60)
        accepted(flight, controller.take_off())
        flight.run_until("height_m > 10", 30)
        assert abs(flight.read("right_m")) < 3
    listener = AirfieldListener()
    for _, frame in Log.open(tmp_path / "flight.tlog").frames(end_s=0.01):
        listener.hear(peek(frame))
    assert len(listener.airfield.stands) == 20


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ('airfield = "regionl"', "line 1, airfield: unknown airfield 'regionl'; did you mean"),
        ('airfield = "gone.toml"', "line 1, airfield: cannot read"),
        ('start = { at = "S1" }', "line 1, start.at: .* needs the scenario to give an 'airfield'"),
        ('airfield = "regional"\n[start]\nat = "T1"', "line 3, start.at: unknown place 'T1'"),
        ('airfield = "regional"\n[start]\nat = "S1"\nright_m = 3', "line 4.*the whole start"),
        ('airfield = "regional"\n[[timeline]]\ndo = "taxi"\nname = "Q"', "line 4.*unknown place"),
        ('airfield = "regional"\n[runway]\nwidth_m = 9', "line 2.*the airfield has the runways"),
    ],
)
def test_a_scenario_that_misuses_the_airfield_is_refused(tmp_path, text, complaint):
    with pytest.raises(hilpilot.InputError, match=complaint):
        hilpilot.start(write(tmp_path, text))
