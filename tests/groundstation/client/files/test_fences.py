"""Fences and rally points in files, as other stations write them."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pymavlink import mavwp

from groundstation.client.files.contents import Contents
from groundstation.client.files.missions import read_contents, write_contents
from groundstation.client.protocol.fence import Fence, Shape
from groundstation.client.protocol.mission_item import MissionItem
from groundstation.errors import InputError

FIELD = Shape(((-35.36, 149.16), (-35.35, 149.16), (-35.35, 149.17)))
MAST = Shape(((-35.355, 149.162),), False, 25.5)
FENCE = Fence((FIELD, MAST), (-35.357, 149.161, 40.0))
RALLY = ((-35.361, 149.161, 50.0),)
MISSION = [MissionItem(16, 0, -35.36, 149.16, 584.0), MissionItem(16, 3, -35.35, 149.16, 100.0)]
CORNERS = "-35.36 149.16\n-35.35 149.16\n-35.35 149.17\n"
RING = CORNERS + "-35.36 149.16\n"
PLAN = {
    "fileType": "Plan",
    "version": 1,
    "mission": {"items": [], "plannedHomePosition": [-35.36, 149.16, 584]},
    "geoFence": {
        "version": 2,
        "breachReturn": [-35.357, 149.161, 40],
        "polygons": [{"inclusion": True, "polygon": FIELD.points, "version": 1}],
        "circles": [{"inclusion": False, "circle": {"center": MAST.points[0], "radius": 25.5}}],
    },
    "rallyPoints": {"version": 2, "points": RALLY},
}


def rows(*items):
    """Each is a command, its first parameter, a latitude and a longitude."""
    lines = (f"{n} 0 0 {c} {p} 0 0 0 {lat} {lon} 0 1\n" for n, (c, p, lat, lon) in enumerate(items))
    return "QGC WPL 110\n" + "".join(lines)


VERTICES = [(5001, 3, *point) for point in FIELD.points]
GOOD = [
    (json.dumps(PLAN), Contents(MISSION[:1], FENCE, RALLY)),
    (rows(*VERTICES, (5004, 25.5, *MAST.points[0])), Contents(fence=Fence((FIELD, MAST)))),
    (rows((16, 0, -35, 149), *VERTICES), Contents(fence=Fence((FIELD,)))),
    ("#saved\n-35.357 149.161\n" + RING, Contents(fence=Fence((FIELD,), (-35.357, 149.161, 0)))),
    (RING, Contents(fence=Fence((FIELD,)))),
    (CORNERS, Contents(fence=Fence((FIELD,)))),
    (
        json.dumps({"fileType": "GeoFence", "polygon": FIELD.points}),
        Contents(fence=Fence((FIELD,))),
    ),
    ("#saved\nRALLY\t-35.361\t149.161\t50\t0\t0\t0\n", Contents(rally=RALLY)),
]
BAD = {
    "line 3: a polygon of 3 corners ends after 2": rows(*VERTICES[:2]),
    "line 3: a polygon of 3 corners ends after 1": rows(VERTICES[0], (5002, 3, 1, 1)),
    "line 2: param1 must count the polygon's corners": rows((5001, 0, 1, 1)),
    "line 2: a circle's radius must be over 0": rows((5003, 0, 1, 1)),
    "line 2: latitude 149.16": "1 2\n149.16 -35.36\n",
    "line 2: a polygon needs 3 corners or more, not 2": "1 2\n3 4\n",
    "line 2: a corner is a latitude and a longitude": "1 2\n3\n",
    "line 1: a rally point is RALLY": "RALLY 1 2\n",
    r"geoFence: circles\[0\].inclusion": json.dumps(PLAN).replace('"inclusion": false, ', ""),
    "geoFence, circle 1: a circle's radius": json.dumps(PLAN).replace("25.5", "-1"),
    "geoFence: version 3 is newer": json.dumps(PLAN | {"geoFence": {"version": 3}}),
}


@pytest.mark.parametrize(("text", "contents"), GOOD)
def test_each_format_is_known_by_its_content(saved, text, contents):
    assert read_contents(saved(text)) == contents


@pytest.mark.parametrize("cause", BAD)
def test_a_bad_fence_is_refused_with_its_place_and_cause(saved, cause):
    with pytest.raises(InputError, match=rf"file\.dat, {cause}"):
        read_contents(saved(BAD[cause]))


def test_a_plan_keeps_its_fence_and_rally_points_through_converting(cli, tmp_path):
    write_contents(tmp_path / "a.plan", Contents(MISSION, FENCE, RALLY))
    assert "a fence of 2 shapes, 1 rally point" in cli("convert", *plans(tmp_path)).output
    assert read_contents(tmp_path / "b.plan") == (MISSION, FENCE, RALLY)
    assert json.loads((tmp_path / "b.plan").read_text())["geoFence"]["circles"] == [
        {"version": 1, "inclusion": False, "circle": {"center": [-35.355, 149.162], "radius": 25.5}}
    ]


def plans(folder):
    return folder / "a.plan", folder / "b.plan"


def test_a_format_that_holds_one_part_names_the_others_or_gets_the_one_asked_for(cli, tmp_path):
    source, out = tmp_path / "a.plan", tmp_path / "b.waypoints"
    write_contents(source, Contents(MISSION, FENCE, RALLY))
    notes = cli("convert", source, out).stderr
    assert "geofence is kept only in a .plan" in notes and "rally points are" in notes
    assert read_contents(out) == Contents(MISSION)
    cli("convert", source, out, "--only", "rally")
    assert read_contents(out) == Contents(rally=RALLY)
    cli("convert", source, out, "--only", "fence")
    assert read_contents(out) == Contents(fence=FENCE)
    loader = mavwp.MAVWPLoader()
    loader.load(str(out))
    assert [item.command for item in loader.wpoints] == [16, 5001, 5001, 5001, 5004, 5000]


@settings(max_examples=120)
@given(
    text=st.sampled_from([text for text, _ in GOOD]),
    place=st.floats(0, 1),
    cut=st.integers(0, 4),
    insert=st.sampled_from(["", "null", "1e999", "nan", "-", "[]", '"', "\n", "9" * 400, ",", " "]),
)
def test_a_damaged_file_is_refused_or_can_be_saved(tmp_path_factory, text, place, cut, insert):
    path = tmp_path_factory.getbasetemp() / "damaged-fence.plan"
    at = int(place * len(text))
    path.write_text(text[:at] + insert + text[at + cut :])
    try:
        _, fence, rally = contents = read_contents(path)
    except InputError as error:
        assert path.name in str(error)
    else:
        write_contents(path, contents)
        assert read_contents(path)[1:] == (fence or Fence(), rally or ())


def test_another_tools_fence_opens_whole(samples):
    for path, expected in samples("fence"):
        assert len(read_contents(path).fence.items()) == int(expected["count"])
