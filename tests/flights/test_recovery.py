"""Any automatic mode, entered in any attitude and with any stick, ends in level flight.

The limits are written out here, so that no data file can loosen them.
"""

import math

import pytest

import hilpilot
from hil.timeline.hand_back import HandBack, draw
from tests.flights.support import flying, said

# The height to begin at, the airframe's limit load factor, and its never-exceed speed in knots.
PLANES = {
    "trainer": (300, 6, 90),
    "c172p": (900, 3.8, 163),
    "737": (3000, 2.5, 340),
    "f16": (3000, 9, 600),
}
LEVEL_WITHIN_S = 20


def aloft(tmp_path, aircraft, height_m, **options):
    text = f'aircraft = "{aircraft}"\n[start]\nalong_m = -3000\nheight_m = {height_m}\n'
    return flying(tmp_path, text, settle_s=3, log=False, **options)


def throw_about(flight, hand_mode, hand_back):
    """The last sticks are still held when the automatic mode begins."""
    flight.do("sticks", **hand_back.moves[0][1])
    flight.do("mode", hand_mode)
    for seconds, sticks in hand_back.moves:
        flight.do("sticks", **sticks)
        flight.run(seconds)
    flight.do("mode", hand_back.mode)


def watch_recovery(flight, seconds):
    """When it was level and recovering no more; the loads and the most speed, to 4 s after."""
    start_s, level_s, loads, speeds = flight.t_s, math.inf, [], []
    while flight.t_s < start_s + min(seconds, level_s + 4):
        flight.step()
        assert not flight.truth.on_ground and not flight.outcome
        loads.append(flight.read("load_g"))
        speeds.append(flight.read("airspeed_kt"))
        path_deg = math.degrees(math.asin(flight.read("climb_mps") / flight.read("speed_mps")))
        rates = abs(flight.read("roll_rate_dps")) + abs(flight.read("pitch_rate_dps"))
        is_level = abs(flight.read("bank_deg")) < 10 and abs(path_deg) < 5 and rates < 20
        if is_level and flight.vehicle.phase != "recover":
            level_s = min(level_s, flight.t_s - start_s)
    return level_s, loads, max(speeds)


@pytest.mark.parametrize(
    ("aircraft", "seconds", "sticks"),
    [("trainer", 2, {"pitch": -1, "throttle": 1}), ("f16", 1.5, {"roll": 1, "throttle": 0.6})],
    ids=["dive", "roll"],
)
def test_handed_back_at_600_m_it_levels_its_wings_and_then_pulls_out(
    tmp_path, aircraft, seconds, sticks
):
    with aloft(tmp_path, aircraft, 600) as flight:
        hand_back = HandBack([(seconds, sticks)], "navigate")
        throw_about(flight, "manual", hand_back)
        level_s, loads, _ = watch_recovery(flight, 15)
        assert level_s < 10
        assert max(loads) < PLANES[aircraft][1]
        assert flight.read("height_m") > 450
        assert "Recovered" in said(flight)


def test_a_stiff_wing_handed_back_in_a_quickening_climb_pushes_over_at_once(tmp_path):
    with aloft(tmp_path, "wing", 300) as flight:
        flight.do("sticks", throttle=0.6)
        flight.do("mode", "manual")
        flight.run_until("pitch_deg > 22", 5)
        flight.do("mode", "navigate")
        pitches_deg = flight.record("pitch_deg", 4)
        assert max(pitches_deg) < 26 and abs(pitches_deg[-1]) < 5


@pytest.mark.parametrize("loop", ["ROLL", "PITCH"])
def test_a_planes_integrator_keeps_its_trim_and_not_the_stick(tmp_path, loop):
    with aloft(tmp_path, "c172p", 900) as flight:
        flight.run(5)
        trim = flight.vehicle.loop(loop).i
        sticks = {loop.lower(): 0.8, "throttle": 0.7}
        throw_about(flight, "manual", HandBack([(0.5, sticks)], "navigate"))
        flight.run_until(lambda: flight.vehicle.phase == "navigate", 10)
        flight.run(0.5)
        assert flight.vehicle.loop(loop).i == pytest.approx(trim, abs=0.15)


@pytest.mark.seeds(1, times=0.75)
@pytest.mark.parametrize("aircraft", PLANES)
def test_a_plane_recovers_from_a_random_hand_back(tmp_path, aircraft, seed, record_property):
    """It is level in navigate. The other modes may turn or climb at once, within their limits."""
    height_m, most_g, most_kt = PLANES[aircraft]
    hand_back = draw(f"{aircraft} {seed}", ["navigate"])
    with aloft(tmp_path, aircraft, height_m, seed=seed) as flight:
        throw_about(flight, "manual", hand_back)
        _, first_loads, _ = watch_recovery(flight, 1)
        level_s, loads, speed_kt = watch_recovery(flight, LEVEL_WITHIN_S - 1)
        record_property(f"{aircraft}: level after (s)", level_s + 1)
        record_property(f"{aircraft}: most load in the first second (g)", max(first_loads))
        record_property(f"{aircraft}: most load after it (g)", max(loads))
        record_property(f"{aircraft}: least load after it (g)", min(loads))
        record_property(f"{aircraft}: most airspeed (kt)", speed_kt)
        assert level_s + 1 <= LEVEL_WITHIN_S
        assert max(loads) <= most_g
        assert speed_kt <= most_kt
        assert abs(flight.read("bank_deg")) < 50
        assert not [text for text in said(flight) if "Failsafe" in text]


def test_aerobatics_are_taken_for_neither_a_wind_nor_a_pitot_failure(tmp_path):
    moves = [(2, {"roll": -0.75, "pitch": -0.5, "yaw": -1}), (2, {"roll": -1, "pitch": 1})]
    with aloft(tmp_path, "c172p", 900) as flight:
        throw_about(flight, "manual", HandBack(moves, "navigate"))
        flight.run(10)
        assert "Recovered" in said(flight)
        assert not [text for text in said(flight) if "Failsafe" in text]


@pytest.mark.parametrize("mode", ["loiter", "return", "mission", "guided"])
def test_every_automatic_mode_begins_with_the_recovery(tmp_path, mode):
    with aloft(tmp_path, "trainer", 300) as flight:
        moves = [(1, {"pitch": -1, "throttle": 1}), (0.6, {"roll": 1, "pitch": 0})]
        throw_about(flight, "manual", HandBack(moves, mode))
        flight.run_until(lambda: "Recovered" in said(flight), 7)
        assert abs(flight.read("bank_deg")) < 15 and flight.read("climb_mps") > -2
        assert flight.vehicle.mode_name == mode


def watch_hover(flight, seconds):
    """When it was upright and neither rose nor sank fast; the most load and speed until then."""
    start_s, load_g, speed_mps = flight.t_s, 0.0, 0.0
    while flight.read("tilt_deg") > 10 or flight.read("speed_mps") > 2:
        flight.step()
        assert flight.t_s < start_s + seconds and not flight.truth.on_ground and not flight.outcome
        load_g = max(load_g, flight.read("load_g"))
        speed_mps = max(speed_mps, flight.read("speed_mps"))
    return flight.t_s - start_s, load_g, speed_mps


@pytest.mark.seeds(2)
def test_the_quad_recovers_from_a_random_hand_back(tmp_path, seed, record_property):
    with aloft(tmp_path, "quad", 300, seed=seed) as flight:
        throw_about(flight, "acro", draw(f"quad {seed}", ["guided"]))
        level_s, load_g, speed_mps = watch_hover(flight, LEVEL_WITHIN_S)
        record_property("quad: level after (s)", level_s)
        record_property("quad: most load (g)", load_g)
        record_property("quad: most speed (m/s)", speed_mps)


@pytest.mark.parametrize(
    ("aircraft", "by_hand", "automatic", "loops"),
    [
        ("quad", "acro", "guided", {"ROLL_RATE": 0.02, "PITCH_RATE": 0.02, "YAW_RATE": 0.03}),
        ("heli", "manual", "guided", {"ROLL": 0.1, "PITCH": 0.1, "HEADING": 0.1}),
        ("dart", "manual", "guided", {"ROLL_RATE": 0.1, "ROLL": 0.1, "SURGE": 0.1, "HEAVE": 0.1}),
    ],
)
def test_a_hovering_craft_keeps_no_stick_as_trim(tmp_path, aircraft, by_hand, automatic, loops):
    """Each loop's bound is a small share of what the sticks had it put out."""
    with aloft(tmp_path, aircraft, 300) as flight:
        trims = {name: flight.vehicle.loop(name).i for name in loops}
        sticks = {"roll": 1, "pitch": -1, "yaw": 1, "throttle": 0.8}
        throw_about(flight, by_hand, HandBack([(2, sticks)], automatic))
        flight.run(0.1)
        found = {name: flight.vehicle.loop(name).i - trims[name] for name in loops}
        assert found == {name: pytest.approx(0, abs=most) for name, most in loops.items()}
        watch_hover(flight, LEVEL_WITHIN_S)


@pytest.mark.parametrize(
    ("aircraft", "seed", "wind"),
    [("wing", 75, (180.621, 1.13347)), ("trainer", 177, (228.079, 3.11032))],
    ids=["a stalled wing that rocks", "a vertical dive on its back"],
)
def test_it_comes_out_of(aircraft, seed, wind):
    options = {"aircraft": aircraft, "seed": seed, "wind": wind, "turbulence": "light"}
    assert hilpilot.fly("hand-back", log=False, **options).passed
