"""The airfield file, routes over it, and its way to the ground station."""

import itertools
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from firmware.link.clearances import HOLD_SHORT, MAX_TAXI_POINTS, PASS, STAND
from groundstation.client.airfield import (
    Airfield,
    AirfieldListener,
    NoRouteError,
    airfield_packets,
    find_route,
)
from groundstation.client.airfield.geometry import Segment
from groundstation.client.protocol.framing import encode, peek
from groundstation.errors import InputError
from hil.airfield import load_airfield

SAMPLE = Path(__file__).with_name("format_1.toml")
CROSSED = Airfield.read(SAMPLE)
REGIONAL = load_airfield("regional")


def on_grid(airfield, route):
    points = [airfield.locate(point.lat_deg, point.lon_deg) for point in route]
    return [(round(p.real), round(p.imag), r.kind) for p, r in zip(points, route, strict=True)]


def test_the_grid_lies_along_its_heading():
    lat_deg, lon_deg = CROSSED.position((1000, 0))
    assert (lat_deg, lon_deg) == pytest.approx((47.0, 8.01315), abs=1e-5)
    assert CROSSED.position((0, 1000))[0] == pytest.approx(46.991, abs=1e-4)
    headings = {d.name: CROSSED.heading_deg(d.centreline.direction) for d in CROSSED.directions}
    assert headings == pytest.approx({"09": 90, "27": 270, "36": 0})


def test_a_route_holds_short_of_each_runway_but_not_on_leaving_one():
    assert on_grid(CROSSED, find_route(CROSSED, "Hangar", "09")) == [
        (850, 220, PASS),
        (850, 150, PASS),
        (680, 150, HOLD_SHORT),
        (20, 150, PASS),
        (20, 60, HOLD_SHORT),
        (20, 0, PASS),
        (110, 0, PASS),
    ]


def test_a_route_keeps_to_one_way_taxiways_and_enters_a_stand_by_its_way_in():
    corners = [point[:2] for point in on_grid(CROSSED, find_route(CROSSED, "A1", "Hangar"))]
    assert corners[1:4] == [(20, 0), (1100, 0), (1100, 150)]
    assert corners[-2:] == [(850, 300), (850, 220)]


def test_clicked_places_snap_to_the_nearest_centreline():
    route = find_route(REGIONAL, REGIONAL.position((500, 200)), REGIONAL.position((1175, 380)))
    assert on_grid(REGIONAL, route) == [(500, 190, 0), (930, 190, 0), (930, 390, 0), (1175, 390, 0)]


def test_it_takes_the_first_exit_that_leaves_room_to_slow_down():
    def exit_m(room_m):
        route = find_route(REGIONAL, REGIONAL.position((400, 0)), "S1", 350, room_m)
        return on_grid(REGIONAL, route)[1][0]

    assert [exit_m(room_m) for room_m in (500, 600, 1300)] == [930, 1630, 2970]


def test_every_stand_reaches_the_runway_and_back_over_pavement_and_past_no_other_stand():
    for stand in REGIONAL.stands[::3]:
        for start, goal in ((stand.name, "35"), (stand.name, "17"), ("35", stand.name)):
            route = find_route(REGIONAL, start, goal)
            assert len(route) <= MAX_TAXI_POINTS
            assert (route[-1].kind == STAND) == (goal == stand.name)
            for a, b in itertools.pairwise(REGIONAL.locate(*point[:2]) for point in route):
                lines = (s for pavement in REGIONAL.pavements for s in pavement.segments)
                assert any(s.distance_m(a) + s.distance_m(b) < 0.1 for s in lines)
                others = (other for other in REGIONAL.stands if other is not stand)
                assert all(Segment(a, b).distance_m(complex(*o.at)) > 60 for o in others)


@pytest.mark.parametrize(
    ("start", "goal", "heading_deg", "reason"),
    [
        ("S1", "S21", None, "unknown place 'S21'; did you mean"),
        ("S1", REGIONAL.position((500, -300)), None, "no taxiway within 40 m of that place"),
        (REGIONAL.position((500, -300)), "S1", None, "no taxiway within 40 m of the start"),
        (REGIONAL.position((2990, 0)), "S1", 350, "no route to S1 without turning round"),
    ],
)
def test_there_may_be_no_route(start, goal, heading_deg, reason):
    with pytest.raises(NoRouteError, match=reason):
        find_route(REGIONAL, start, goal, heading_deg)


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("format = 1", "format = 2", "line 1, format"),
        ("width_m = 15", "width = 15", "line 22.*did you mean 'width_m'"),
        ("[1100, 150], [20", "[1100, 150], [1100, 150], [20", "line 19.*a metre or more apart"),
        ("[600, -500]", "[600, nan]", "line 17"),
        ("[600, -500]", "[600, true]", "line 17"),
        ("[600, -500]", "[600, 0]", "line 15.*over half its length"),
        ("at = [20, 60]", "at = [25, 60]", "line 35.*'A1' is on no taxiway"),
        ("[850, 150]]", "[850, 160]]", "line 31.*'Hangar' must begin and end on a taxiway"),
        ('name = "A2"', 'name = "27"', "line 37.*the name '27' is taken"),
    ],
)
def test_a_bad_file_is_refused_with_its_line(tmp_path, old, new, complaint):
    path = tmp_path / "field.toml"
    path.write_text(SAMPLE.read_text().replace(old, new))
    with pytest.raises(InputError, match=f"field.toml, {complaint}"):
        Airfield.read(path)


def test_too_large_a_file_is_refused(tmp_path):
    line = [[2 * n, 900 + n % 2] for n in range(350)]
    path = tmp_path / "field.toml"
    path.write_text(SAMPLE.read_text() + f'[[taxiways]]\nname = "Z"\nline = {line}\n' * 2)
    with pytest.raises(InputError, match="limit of 600 straight pieces"):
        Airfield.read(path)


@given(st.permutations(airfield_packets(REGIONAL, 191) * 2))
@settings(max_examples=10)
def test_its_pieces_may_come_in_any_order_and_twice(packets):
    listener = AirfieldListener()
    assert sum(listener.hear(peek(encode(packet, 0))) for packet in packets) == 1
    assert listener.airfield.model_dump() == REGIONAL.model_dump()


@given(st.integers(0, 132), st.binary(min_size=1, max_size=8))
@settings(max_examples=40)
def test_a_damaged_piece_gives_no_wrong_airfield_and_the_next_round_mends_it(at, damage):
    listener, packets = AirfieldListener(), airfield_packets(CROSSED, 191)
    payload = packets[0].payload
    listener.hear(packets[0]._replace(payload=payload[:at] + damage + payload[at + len(damage) :]))
    for packet in packets[1:] + packets:
        listener.hear(packet)
        assert listener.airfield is None or listener.airfield.model_dump() == CROSSED.model_dump()
    assert listener.airfield
