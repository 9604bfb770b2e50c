import math

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from groundstation.client.geo import offset_m
from groundstation.ui.controls.page import ControlsPage
from groundstation.ui.fly.page import FlyPage
from groundstation.ui.plan.page import PlanPage
from groundstation.ui.simulator.page import SimulatorPage
from groundstation.ui.vehicles.plane.traffic import TrafficPage
from tests.groundstation.ui.handling import LEFT, fits_a_small_screen, scenario

Key = Qt.Key
QUAD = 'aircraft = "quad"\nsensors = { gps = "rtk" }\n'
HOVERING = QUAD + "start = { height_m = 20 }\n"
WALL = "plant.obstacles = [{ north_m = 10, length_m = 1, width_m = 90, height_m = 60 }]"


def test_it_takes_off_by_a_click_and_nothing_of_a_planes_shows(new_cockpit, tmp_path):
    pages = [FlyPage, PlanPage, ControlsPage, SimulatorPage, TrafficPage]
    cockpit = new_cockpit(scenario(tmp_path, QUAD), pages)
    window, flight = cockpit.window, cockpit.flight
    fly, plan, controls, simulator, _ = window.pages
    assert list(fly.panel.sections) == ["hover", "limits", "acro", "filters"]
    assert list(controls.pilot.profile.switches) == []
    assert [window.tabs.isTabVisible(index) for index in range(5)] == [True] * 4 + [False]
    assert window.tabs.width() > 250 and fits_a_small_screen(window)
    assert cockpit.session.units.name == window.header.units.currentText() == "m/s, m"

    hover = fly.panel.sections["hover"]
    cockpit.fly(4)
    cockpit.click(hover.start)
    cockpit.until(lambda: flight.read("height_m") > 2, 10)
    cockpit.type(hover.climb_to.field, "3")
    cockpit.type(hover.heading.field, "90")
    cockpit.fly(5)
    assert flight.read("height_m") == pytest.approx(3, abs=0.3)
    assert math.degrees(flight.truth.heading) == pytest.approx(90, abs=5)

    window.show_page(PlanPage)
    assert plan.concerns.item(0).text() == "Every item can be flown."
    window.show_page(SimulatorPage)
    assert "SIM_FAIL_GPS" in simulator.faults and "SIM_FAIL_PITOT" not in simulator.faults
    on_cards = {"PAUSE", "SPEED", "WIND_DIR", "WIND_KT", "TURBULENCE", "SHEAR", "GUST_KT"}
    unlisted = cockpit.session.station.rig.params.keys() - (simulator.faults | simulator.others)
    assert {name.removeprefix("SIM_") for name in unlisted} == on_cards


def test_the_camera_shows_the_wall_ahead_under_the_firmwares_osd(new_cockpit, tmp_path):
    cockpit = new_cockpit(scenario(tmp_path, HOVERING + WALL), [FlyPage])
    view, truth = cockpit.window.pages[0].views.shown, cockpit.flight.truth
    cockpit.fly(1)
    (wall,) = cockpit.session.station.obstacles
    assert offset_m(truth.lat_deg, truth.lon_deg, *wall[:2]) == pytest.approx((10, 0), abs=0.3)

    image = view.grab().toImage()
    above = image.pixelColor(view.width() // 3, view.height() // 4)
    assert above.red() > above.blue(), "the wall hides the sky"
    (height,) = [each for each in view.osd_screen().texts if each.text.endswith("M")]
    assert float(height.text[:-1]) == pytest.approx(20, abs=0.3)

    def is_lettered(column):
        cell = view.osd_cell(column, height.row).toRect()
        xs, ys = range(cell.left(), cell.right()), range(cell.top(), cell.bottom())
        return any(image.pixelColor(x, y).lightness() > 240 for x in xs for y in ys)

    columns = range(height.column - 1, height.column + len(height.text) + 1)
    assert list(map(is_lettered, columns)) == [False, *[True] * len(height.text), False]


def test_the_throttle_springs_back_in_a_hold_and_is_the_thrust_in_acro(new_cockpit, tmp_path):
    cockpit = new_cockpit(scenario(tmp_path, HOVERING), [FlyPage])
    panel, flight = cockpit.window.pages[0].panel, cockpit.flight
    cockpit.click(panel.sticks)
    cockpit.steer(2, Key.Key_W)
    cockpit.steer(2.5)
    assert flight.read("height_m") > 22 and abs(flight.truth.down_mps) < 0.2

    QTest.mouseClick(panel.modes["acro"], LEFT)
    cockpit.steer(1.5)
    assert cockpit.session.vehicle.mode_name == "acro"
    assert abs(flight.truth.down_mps) < 1, "taking over keeps the thrust of the hover"
    cockpit.steer(0.4, Key.Key_Right)
    assert math.degrees(flight.truth.p) > 150
