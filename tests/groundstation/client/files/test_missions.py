import json
import math
from dataclasses import astuple

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pymavlink import mavwp

from groundstation.client.files.missions import EXTENSIONS, read_mission, write_mission
from groundstation.client.protocol.mission_item import MissionItem
from groundstation.errors import InputError

NO_HOME = MissionItem(16, 0)
CIRCUIT = [
    MissionItem(16, 0, -35.3632621, 149.1652374, 584.0),
    MissionItem(22, 3, 0.0, 0.0, 30.0, (15.0, 0.0, 0.0, math.nan)),
    MissionItem(16, 3, -35.35, 149.16, 100.5),
    MissionItem(177, 2, params=(2.0, -1.0, 0.0, 0.0), autocontinue=False),
]
WAYPOINTS = (
    "QGC WPL 110\n"
    "0\t1\t0\t16\t0\t0\t0\t0\t-35.3632621\t149.1652374\t584\t1\n"
    "1\t0\t3\t22\t15\t0\t0\tNaN\t0\t0\t30\t1\n"
    "2\t0\t3\t16\t0\t0\t0\t0\t-35.35\t149.16\t100.5\t1\n"
    "3\t0\t2\t177\t2\t-1\t0\t0\t0\t0\t0\t0\n"
)
PATTERN = {
    "type": "ComplexItem",
    "complexItemType": "fwLandingPattern",
    "landingApproachCoordinate": [47.1, 8.1, 40],
    "landCoordinate": [47.2, 8.2, 0],
    "altitudesAreRelative": True,
    "loiterRadius": 75,
    "loiterClockwise": False,
}


def same(one, other):
    """Equal, with NaN equal to itself."""
    return repr([astuple(item) for item in one]) == repr([astuple(item) for item in other])


def row(label, command, param1=0, frame=3):
    return f"{label} 0 {frame} {command} {param1} 0 0 0 47 8 50 1\n"


def simple(label, command, param1=0):
    params = [param1, 0, 0, None, 47, 8, 50]
    return {
        "type": "SimpleItem",
        "doJumpId": label,
        "command": command,
        "frame": 3,
        "params": params,
    }


def survey(*items):
    stored = {"TransectStyleComplexItem": {"Items": items}}
    return {"type": "ComplexItem", "complexItemType": "survey", **stored}


def plan(*items, **others):
    mission = {"items": items, "plannedHomePosition": [47, 8, 400]}
    return json.dumps({"fileType": "Plan", "version": 1, "mission": mission, **others}, indent=1)


def test_waypoints_are_written_as_version_110_that_pymavlink_reads(tmp_path):
    path = tmp_path / "CIRCUIT.WAYPOINTS"
    write_mission(path, CIRCUIT)
    assert path.read_text() == WAYPOINTS
    loader = mavwp.MAVWPLoader()
    loader.load(str(path))
    assert [(w.command, w.x, w.z) for w in loader.wpoints] == [
        (item.command, item.lat_deg, item.alt_m) for item in CIRCUIT
    ]


@pytest.mark.parametrize(
    "retyped",
    [
        "\ufeff\n# mine\n" + WAYPOINTS.replace("\n", " \r\n\r\n"),
        WAYPOINTS.replace("\t", "  ").replace("NaN", "nan").rstrip(),
        WAYPOINTS.replace(".", ","),
        WAYPOINTS.replace("\t", ",").replace("110", "110,,,,,,,,,,,"),
        "sep=;\n" + WAYPOINTS.replace("\t", ";").replace(".", ","),
        WAYPOINTS.encode() + b"# caf\xe9\n",
    ],
    ids=["padded", "spaces", "decimal commas", "commas", "semicolons", "latin-1 comment"],
)
def test_waypoints_read_alike_however_they_were_saved(saved, retyped):
    assert same(read_mission(saved(retyped)), CIRCUIT)


def number(limit):
    return st.floats(-limit, limit) | st.just(math.nan)


ITEM = st.builds(
    MissionItem,
    command=st.sampled_from([16, 21, 22, 177, 206, 31010]),
    frame=st.sampled_from([0, 2, 3, 10]),
    lat_deg=number(90),
    lon_deg=number(180),
    alt_m=number(1e38),
    params=st.tuples(st.sampled_from([0.0, 1.0]), number(1e6), number(1), number(1e38)),
    autocontinue=st.booleans(),
).filter(lambda item: math.isnan(item.lat_deg) == math.isnan(item.lon_deg))


@settings(max_examples=25)
@given(items=st.lists(ITEM, max_size=5), extensions=st.permutations(EXTENSIONS))
def test_every_item_and_jump_survives_every_format(tmp_path_factory, items, extensions):
    folder = tmp_path_factory.mktemp("mission")
    mission = original = [CIRCUIT[0], *items]
    for extension in extensions:
        write_mission(folder / f"m{extension}", mission)
        mission = read_mission(folder / f"m{extension}")
        assert same(mission, original)


@pytest.mark.parametrize(
    "text",
    [
        "QGC WPL 120\n" + row(0, 22) + row(1, 19) + row(2, 177, 1),
        "QGC WPL 120\n" + row(1, 22) + row(2, 19) + row(3, 177, 2),
        "QGC WPL 110\n" + row(0, 22) + row(1, 19) + row(2, 177, 1),
        "QGC WPL 110\n" + row(1, 16) + row(5, 19) + row(9, 177, 5),
    ],
)
def test_a_file_without_a_home_gets_one_and_its_jump_keeps_its_target(saved, text):
    mission = read_mission(saved(text))
    assert (mission[0], len(mission)) == (NO_HOME, 4)
    assert mission[int(mission[3].params[0])].command == 19


def test_a_plans_jumps_follow_their_ids_past_and_into_flattened_items(saved):
    scan = survey(simple(2, 16), simple(3, 206), simple(7, 16))
    text = plan(simple(1, 177, 7), scan, PATTERN, simple(7, 19), simple(8, 177, 3))
    mission = read_mission(saved(text))
    assert [item.command for item in mission] == [16, 177, 16, 206, 16, 189, 31, 21, 19, 177]
    assert (mission[1].params[0], mission[-1].params[0]) == (8, 3)


def test_a_landing_pattern_loiters_down_and_lands(saved):
    assert read_mission(saved(plan(PATTERN)))[1:] == [
        MissionItem(189, 2),
        MissionItem(31, 3, 47.1, 8.1, 40, (1, -75, 0, 1)),
        MissionItem(21, 3, 47.2, 8.2, 0),
    ]


def test_a_landing_patterns_options_each_add_their_items(saved):
    options = {"useDoChangeSpeed": True, "finalApproachSpeed": 14, "useLoiterToAlt": False}
    options |= {"stopTakingPhotos": True, "stopVideoPhotos": True, "altitudesAreRelative": False}
    mission = read_mission(saved(plan(PATTERN | options)))[1:]
    assert [item.command for item in mission] == [189, 178, 206, 2001, 2501, 16, 21]
    assert [item.frame for item in mission] == [2, 2, 2, 2, 2, 0, 0]
    assert mission[1].params[:3] == (0, 14, -1)


def test_the_first_mission_format_names_each_param(saved):
    item = {
        "id": 1,
        "command": 19,
        "frame": 3,
        "param1": 30,
        "param3": -80,
        "coordinate": [47, 8, 50],
    }
    text = json.dumps(
        {"version": "1.0", "items": [item], "plannedHomePosition": {"coordinate": [46, 7, 400]}}
    )
    assert read_mission(saved(text)) == [
        MissionItem(16, 0, 46, 7, 400),
        MissionItem(19, 3, 47, 8, 50, (30, 0, -80, 0)),
    ]


def test_a_comment_in_a_plan_is_skipped_but_not_slashes_in_a_string(saved):
    text = plan(simple(1, 19), link="https://example.org", version="1").replace(
        "19,", '19, // a "loiter'
    )
    assert read_mission(saved(text))[1].command == 19


def test_a_plans_fence_is_left_out_with_a_note(saved):
    notes = []
    fence = {"circles": [{"inclusion": True, "circle": {"center": [1, 2], "radius": 3}}]}
    read_mission(saved(plan(geoFence=fence, rallyPoints={"points": []})), notes.append)
    assert len(notes) == 1
    assert "geofence" in notes[0]


BAD = {
    "is empty": " \n",
    "is not a mission": "ROLL_P,1\n",
    "version '130'": "QGC WPL 130\n",
    "is a geofence, not a mission": "QGC WPL 110\n" + row(0, 5003, 50),
    "is rally points, not a mission": "QGC WPL 110\n" + row(0, 5100),
    "line 5: a mission item has 12 columns": WAYPOINTS[:-6],
    "line 4: latitude 149.16": WAYPOINTS.replace("-35.35\t149.16", "149.16\t-35.35"),
    "line 4: altitude is '1,005', which is ambiguous": WAYPOINTS.replace("100.5", "1,005"),
    "line 4: only one of latitude": WAYPOINTS.replace("-35.35", "nan"),
    "line 4: altitude is 'inf'": WAYPOINTS.replace("100.5", "inf"),
    "line 3: the command is '22.5'": WAYPOINTS.replace("\t22\t", "\t22.5\t"),
    "line 2: the jump goes to item 4, but there is no": "QGC WPL 120\n" + row(1, 177, 4),
    "2 items have that number": "QGC WPL 120\n" + row(1, 16) + row(1, 177, 1),
    r"line \d+: not valid JSON": plan(simple(1, 16))[:-9],
    "nests too deeply": '{"a":' + "[" * 100_000,
    "'Camera' file": '{"fileType": "Camera"}',
    "plan version '2'": plan(version=2),
    "mission: items: field required": "{}",
    r"item 2: params\[0\]": plan(simple(1, 16), simple(2, 16, "high")),
    "item 1: params must hold 7": plan(simple(1, 16) | {"params": [0]}),
    "item 1: the jump goes to item 9": plan(simple(1, 177, 9)),
    "item 1: the 'survey' pattern does not store": plan(survey()),
}


@pytest.mark.parametrize("cause", BAD)
def test_a_bad_mission_is_refused_with_its_place_and_cause(saved, cause):
    with pytest.raises(InputError, match=rf"file\.dat.*{cause}"):
        read_mission(saved(BAD[cause]))


@settings(max_examples=150)
@given(
    text=st.sampled_from([WAYPOINTS, plan(simple(1, 177, 2), survey(simple(2, 16)), PATTERN)]),
    place=st.floats(0, 1),
    cut=st.integers(0, 4),
    insert=st.sampled_from(["", "null", "1e999", "-", "[]", '"', "\n", "9" * 400, ",", "\0"]),
)
def test_a_damaged_mission_is_refused_or_can_be_saved(tmp_path_factory, text, place, cut, insert):
    path = tmp_path_factory.getbasetemp() / "damaged.plan"
    at = int(place * len(text))
    path.write_text(text[:at] + insert + text[at + cut :])
    try:
        mission = read_mission(path)
    except InputError as error:
        assert path.name in str(error)
    else:
        write_mission(path, mission)
        assert same(read_mission(path), mission)


def test_a_mission_that_could_not_be_read_back_is_not_written(tmp_path):
    with pytest.raises(InputError, match="item 1: the jump goes to item 2"):
        write_mission(tmp_path / "m.plan", [NO_HOME, CIRCUIT[3]])
    with pytest.raises(InputError, match="must be home"):
        write_mission(tmp_path / "m.plan", CIRCUIT[1:])
    assert not list(tmp_path.iterdir())


def test_other_tools_missions_read_as_expected_and_convert_whole(samples, tmp_path):
    # The table counts a complex item as one, and leaves out the commands of a landing pattern.
    flattened = {"copter-survey.plan": 13, "plane-landing-pattern.plan": 8}
    for path, expected in samples("wpl", "plan", "mission"):
        mission = read_mission(path)
        items = mission if expected["kind"] == "wpl110" else mission[1:]
        assert len(items) == flattened.get(path.name, int(expected["count"])), path.name
        if path.name == "plane-landing-pattern.plan":
            assert [item.command for item in items[2:]] == [189, 206, 2001, 2501, 31, 21]
            items = items[:2]
        assert {item.command for item in items} == set(json.loads(f"[{expected['commands']}]"))
        assert {item.frame for item in items} == set(json.loads(f"[{expected['frames']}]"))
        for extension in EXTENSIONS:
            write_mission(tmp_path / f"m{extension}", mission)
            assert same(read_mission(tmp_path / f"m{extension}"), mission), path.name


def test_another_tools_fence_is_refused_by_name(samples):
    for path, _ in samples("fence"):
        with pytest.raises(InputError, match="is a geofence"):
            read_mission(path)
