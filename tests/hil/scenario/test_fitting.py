import pytest

import hilpilot
from groundstation.client.protocol.framing import decode, encode
from groundstation.errors import InputError
from hil.built_in import built_in
from hil.campaign.draws import command_for, flags_for
from hil.campaign.spec import Request
from hil.flight.plan import Plan
from hil.scenario.options import Options

FIELD_AND_PITOT = 0x5C0


def fitted(scenario, **options):
    sensors = Plan(scenario, Options.of(**options)).sensors
    return sensors.gps, sensors.without


def test_the_last_gps_grade_holds_and_what_is_left_out_adds_up(tmp_path):
    quad = built_in("aircraft")["quad"].read_text()
    (tmp_path / "cheap.toml").write_text(quad + '\n[sensors]\ngps = "plain"\nwithout = ["wow"]')
    scenario = tmp_path / "flight.toml"
    scenario.write_text('aircraft = "cheap.toml"\n[sensors]\nwithout = ["mag"]\n')
    assert fitted(scenario) == ("plain", ["mag", "wow"])
    scenario.write_text(scenario.read_text() + 'gps = "corrected"')
    assert fitted(scenario, without="wow, rangefinder") == (
        "corrected",
        ["rangefinder", "mag", "wow"],
    )
    assert fitted(scenario, gps="rtk")[0] == "rtk"


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({"without": "pitto"}, "--without: .*'pitot'"),
        ({"without": "gps"}, "no vehicle flies without 'gps'"),
        ({"without": "pitot", "fail": ["pitot:stuck@5"]}, "pitot cannot fail"),
        ({"without": "pitot", "sensors": "ideal"}, "--without needs --sensors real"),
    ],
)
def test_what_cannot_be_left_out_is_refused(options, complaint):
    with pytest.raises(InputError, match=complaint):
        fitted("circuit", **options)


def test_a_craft_with_other_sensors_takes_neither_flag():
    with pytest.raises(InputError, match="--gps: a thruster has no such sensors"):
        fitted("thruster-course", gps="plain")


def test_a_sensor_that_is_not_fitted_sends_nothing():
    without = ["pitot", "rangefinder", "mag", "wow"]
    with hilpilot.start(scripted=False, without=without) as flight:
        sense = flight.rig.sensors.sense
        packets = [p for n in range(50) for p in sense(flight.truth, [0] * 4, n * 20_000, not n)]
    sent = [decode(encode(packet, 0)) for packet in packets]
    assert {message.get_type() for message in sent} == {"HIL_SENSOR", "HIL_GPS"}
    assert not any(getattr(message, "fields_updated", 0) & FIELD_AND_PITOT for message in sent)


def test_a_campaign_hands_the_choice_to_each_run():
    campaign = Request("circuit", gps="plain", without=("wow", "pitot,mag")).campaign
    command = command_for(flags_for(campaign, {}, 3, 0.0))
    assert command == "hilpilot fly circuit --gps plain --without pitot,mag,wow --seed 3"
