"""What the window knows from the simulator: the aircraft's own values, and the flight's end."""

import time

import pytest

import hilpilot
from groundstation.ui.fly.page import FlyPage
from groundstation.ui.params.page import ParamsPage
from groundstation.ui.tune.page import TunePage
from tests.groundstation.ui.handling import open_section


def test_a_crash_is_shown_with_its_cause(new_cockpit):
    cockpit = new_cockpit("holds", [FlyPage])
    window, flight, station = cockpit.window, cockpit.flight, cockpit.session.station
    assert window.header.armed.text() and not window.banner.isVisible()

    def dive():
        cockpit.session.vehicle.move_sticks(0, -0.3, 0, 1)
        return flight.outcome

    cockpit.session.vehicle.set_mode("manual")
    cockpit.until(dive, 120)
    flight.close()
    cockpit.session.pump()
    station.now_s += 10
    window.refresh()
    assert flight.detail and window.banner.text() == f"Flight over: crashed: {flight.detail}"
    assert (station.alarm, window.header.armed.text()) == ("CRASHED", "")
    assert {label.property("tone") for label in window.status.sensors.values()} == {"muted"}


def test_a_reset_gives_the_aircrafts_value_even_if_it_came_with_another(new_cockpit):
    changed = {"TKOFF_ROTATE": 14, "ROLL_P": 0.77}
    cockpit = new_cockpit(aircraft="trainer", set=changed)
    window, vehicle = cockpit.window, cockpit.session.vehicle
    own = {name: cockpit.flight.plan.aircraft_params[name].value for name in changed}
    declared = {info.name: info.default for info in vehicle.description.params}
    assert all(own[name] not in (changed[name], declared[name]) for name in changed)
    takeoff = open_section(cockpit, window.show_page(FlyPage), "takeoff")
    cockpit.click(takeoff.steppers["TKOFF_ROTATE"].reset)
    tune = window.show_page(TunePage)
    cockpit.click(tune.diagram.buttons["ROLL"])
    cockpit.click(tune.gains.defaults)
    cockpit.settle()
    assert {name: vehicle.params[name] for name in own} == pytest.approx(own)
    model = window.show_page(ParamsPage).model
    assert float(model.text(model.names.index("ROLL_P"), "Default")) == own["ROLL_P"]


def test_two_simulators_on_one_port_are_told_apart(new_cockpit):
    cockpit = new_cockpit(pages=[FlyPage])
    vehicle, link = cockpit.session.vehicle, cockpit.session.connection.link
    with hilpilot.start("holds", gcs=link.address, scripted=False) as second:
        change, deadline = vehicle.set_param("ROLL_P", 0.77), time.monotonic() + 20
        while not (change.done and cockpit.window.banner.isVisible()):
            assert time.monotonic() < deadline
            second.run(0.1)
            cockpit.fly(0.1)
            assert not vehicle.armed and vehicle is cockpit.session.vehicle
        assert cockpit.window.banner.text().startswith("Two senders are system 1")
        change = vehicle.set_param("ROLL_P", 0.66)
        cockpit.settle()
        second.run(0.2)
        second.wait(second.vehicle.fetch_params())
        assert not change.error and second.vehicle.params["ROLL_P"] != pytest.approx(0.66)


def test_the_altitude_field_says_what_it_is_measured_from(new_cockpit):
    cockpit = new_cockpit("holds", [FlyPage])
    page, vehicle = cockpit.window.pages[0], cockpit.session.vehicle
    cockpit.session.set_units("m/s, m")
    cockpit.until(lambda: vehicle.home, 5)
    stepper = open_section(cockpit, page, "navigate").vertical
    lowest_m = vehicle.params["TKOFF_SAFE_HGT"]
    cockpit.type(stepper.field, str(lowest_m - 5))
    assert page.panel.refusal.text() == f"Above home must be at least {lowest_m:.1f} m"
    cockpit.type(stepper.field, "100")
    cockpit.fly(2)
    assert vehicle.readouts["NAV_VERTICAL"] == pytest.approx(vehicle.home[2] + 100)
    assert stepper.field.text() == "100"
