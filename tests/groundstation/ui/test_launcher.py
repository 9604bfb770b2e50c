"""Starting and restarting simulators from the window."""

import contextlib
import threading

import pytest
from PySide6.QtCore import QProcess

import hilpilot
from groundstation.client.live.links import UdpLink
from groundstation.client.live.simulation import Setup, place_for_flag
from groundstation.errors import InputError
from groundstation.ui.launcher import Launcher
from groundstation.ui.session import Session
from groundstation.ui.simulator.page import SimulatorPage
from groundstation.ui.vehicles.kind import kind_of
from hil.flight.flight import STOPPED
from hil.scenario.options import Options
from hilpilot.cli import _window
from tests.groundstation.frames import heartbeat
from tests.groundstation.ui.desk import Desk
from tests.groundstation.ui.handling import fits_a_small_screen


def test_a_refused_flight_gives_its_reason_and_stop_brings_the_old_link_back(new_desk):
    desk = new_desk()
    window, name = desk.window, desk.session.connection.link.name
    desk.click(window.offer.choose)
    card = window.show_page(SimulatorPage).setup
    assert fits_a_small_screen(window)
    desk.type(card.place, "95, 8")
    desk.click(card.start)
    desk.until(lambda: desk.launcher.problem)
    assert "--home: the latitude must be a number from -85 to 85" in window.offer.note.text()
    assert desk.session.connection.link.name != name
    desk.click(card.stop)
    assert desk.session.connection.link.name == name


def test_a_vehicle_on_the_link_is_never_dropped_for_a_simulator(new_desk):
    desk = new_desk(SimulatorPage)
    connection = desk.session.connection
    for _ in range(2):
        connection.station.receive(heartbeat())
    desk.draw()
    assert not desk.window.offer.isVisible() and not desk.window.pages[0].setup.start.isEnabled()
    desk.launcher.start()
    assert desk.session.connection is connection


def test_each_aircraft_keeps_its_own_changes(tmp_path):
    def storage(**chosen):
        words = _window.catalog().command_for(Setup(**chosen), tmp_path, [])
        return next((word for word in words if word.startswith("--storage")), None)

    assert storage(scenario="quad-hover") == storage(aircraft="quad") != storage()
    assert storage(aircraft="/a/quad.toml") not in (
        storage(aircraft="/b/quad.toml"),
        storage(aircraft="quad"),
    )
    assert storage(keeps_changes=False) is None


def test_the_flight_that_opened_the_window_restarts_with_its_flags_and_gains(new_window, stack):
    flags = {"aircraft": "trainer", "set": ("PITCH_P=0.55",), "gcs": None, "storage": None}
    _window.prepare(flags, stack)
    origin = _window.origin_of("circuit", flags).model_dump_json()
    with contextlib.ExitStack() as first:
        link = UdpLink(*flags["gcs"])
        window = new_window([SimulatorPage], _window.catalog(origin), link)
        desk, session = Desk(window), window.session
        flight = first.enter_context(hilpilot.start(scripted=False, speed=5, **flags))
        flying = threading.Thread(target=lambda: (flight.finish(), first.close()))
        flying.start()
        stack.callback(flight.stop)
        desk.await_flight()
        session.vehicle.set_param("ROLL_P", 0.77)
        session.station.rig.set_param("SIM_WIND_KT", 7)
        desk.settle()
        card = window.pages[0].setup
        desk.choose(card.choices["start"], "In the air")
        desk.click(card.start)
        desk.await_flight()
        flying.join()
    assert flight.detail == STOPPED and session.connection.link is not link
    wanted = {"ROLL_P": 0.77, "PITCH_P": 0.55}
    assert {name: session.vehicle.params[name] for name in wanted} == pytest.approx(wanted)
    assert session.vehicle.armed and session.station.rig.params["SIM_WIND_KT"] == 7
    desk.until(lambda: session.station.runway)
    assert session.station.runway[3:5] == (flight.plan.runway.length_m, flight.plan.runway.width_m)
    process = desk.launcher.findChild(QProcess)
    window.shut_down()
    assert (process.exitStatus(), process.exitCode()) == (QProcess.ExitStatus.NormalExit, 0)


def test_the_choices_are_kept_for_the_next_start(qapp, tmp_path):
    for kept in (Setup(), Setup(aircraft="quad", home="1,2")):
        session = Session(tmp_path, tmp_path, kind_of)
        assert Launcher.of(session).setup == kept
        Launcher.of(session).change(aircraft="quad", home="1,2")
        session.close()
    assert '\\"format\\":1' in (tmp_path / "window.ini").read_text()


@pytest.mark.parametrize(
    ("key", "value", "besides"),
    [
        ("scenario", "quad-mission", {"aircraft": ""}),
        ("aircraft", "quad", {"scenario": "circuit"}),
        ("scenario", "circuit", {}),
        ("aircraft", "/own/quad.toml", {}),
        ("aircraft", "", {}),
    ],
)
def test_a_choice_drops_the_aircraft_or_scenario_of_another_vehicle(key, value, besides):
    before = Setup(scenario="holds", aircraft="wing")
    assert _window.catalog().changes_for(before, key, value) == {key: value, **besides}


def test_choices_of_format_1_are_read():
    stored = """{"format":1,"scenario":"holds","aircraft":"wing","start":"air","home":"1,2",
        "sensors":"ideal","gps":"rtk","without":"mag","wiring":"pico","target":"auto",
        "keeps_changes":false}"""
    assert " ".join(Setup.model_validate_json(stored).words()) == (
        "--aircraft=wing --start=air --home=1,2 --sensors=ideal --gps=rtk --without=mag "
        "--wiring=pico --target=auto"
    )


@pytest.mark.parametrize(
    "typed",
    [
        "47.5,-8.2",
        " 47.5, -8.2 ",
        "47.5 -8.2",
        "47,5 -8,2",
        "47,5, −8,2",
        "47,5;-8,2",
        "47.5°n 8.2° w",
    ],
)
def test_a_place_is_read_as_people_write_it(typed):
    assert Options.of(home=f"{place_for_flag(typed)},30").home == (47.5, -8.2, 30, None)


@pytest.mark.parametrize("typed", ["47,5,8,2", "47,8,30", "47.5", "47°30'N 8°12'W", "-47S 8E"])
def test_a_doubtful_place_is_refused(typed):
    with pytest.raises(InputError, match="--home"):
        Options.of(home=place_for_flag(typed))
