import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from groundstation.ui.simulator.page import SimulatorPage
from tests.groundstation.frames import heartbeat


def test_it_pauses_paces_and_changes_the_weather(new_cockpit):
    cockpit = new_cockpit("holds", [SimulatorPage])
    page, world = cockpit.window.pages[0], cockpit.flight.world
    cockpit.click(page.pause)
    cockpit.settle()
    assert world.paused and page.pause.isChecked()
    cockpit.click(page.speeds[5])
    cockpit.click(page.wind_from.less)
    cockpit.type(page.wind_speed.field, "12")
    cockpit.click(page.turbulence[1])
    cockpit.settle()
    weather = world.weather
    assert (world.pace.speed, weather.wind_from_deg, weather.turbulence) == (5, 350, "light")
    assert weather.wind_kt == pytest.approx(12)
    assert [speed for speed, choice in page.speeds.items() if choice.isChecked()] == [5]

    cockpit.type(page.wind_speed.field, "900")
    cockpit.settle()
    assert "SIM_WIND_KT must be" in cockpit.window.status.notice.text()
    assert page.wind_speed.field.text() == "12"
    cockpit.click(page.pause)
    cockpit.settle()
    assert not world.paused


def test_a_fault_shows_in_the_sensors_health_and_in_the_error(new_cockpit):
    cockpit = new_cockpit("holds", [SimulatorPage])
    page, status = cockpit.window.pages[0], cockpit.window.status

    def position_error():
        for _ in page.comparisons:
            cockpit.draw()
        return page.comparisons["position"].error.curves[0].getData()[1][-1]

    cockpit.fly(6)
    reported = {name for name in cockpit.session.station.rig.params if "_FAIL_" in name}
    assert set(page.faults) == reported
    assert (page.faults["SIM_FAIL_ENGINE"].count(), page.faults["SIM_FAIL_GPS"].count()) == (2, 5)
    assert status.sensors["gps"].property("tone") == "good"
    with_gps = position_error()
    QTest.keyClick(page.faults["SIM_FAIL_GPS"], Qt.Key.Key_Down)
    cockpit.fly(30)
    assert status.sensors["gps"].property("tone") == "bad"
    assert position_error() > with_gps


def test_without_a_rig_it_says_so(new_window):
    window = new_window([SimulatorPage])
    window.refresh()
    page = window.pages[0]
    assert "No simulator" in page.state.text() and not page.pause.isEnabled()


def test_faults_cannot_be_set_while_they_would_hit_another_vehicle(new_cockpit):
    cockpit = new_cockpit(pages=[SimulatorPage])
    cockpit.session.station.receive(heartbeat(2))
    cockpit.draw()
    faults = cockpit.window.pages[0].faults.values()
    assert faults and all(each.isEnabled() for each in faults)
    cockpit.session.select(2)
    cockpit.draw()
    assert not any(each.isEnabled() for each in faults)
