import math

import pytest
from PySide6.QtCore import QPointF
from PySide6.QtTest import QTest

from groundstation.client.airfield.route_choice import position_of
from groundstation.ui.fly.page import FlyPage
from groundstation.ui.vehicles.kind import kind_of
from groundstation.ui.vehicles.plane.traffic import TrafficPage
from tests.groundstation.frames import ListLink, heartbeat, position
from tests.groundstation.ui.handling import LEFT, drag, scenario

KNOT, FOOT = 1852 / 3600, 0.3048
PARKED = """airfield = "regional"
start.at = "S1"
others = [{ aircraft = "c172p", start.at = "B1" }]
"""
INBOUND = """airfield = "regional"
start = { along_m = -7000, right_m = -900, height_m = 300, heading_deg = 350 }
"""


def open_traffic(new_cockpit, folder, text):
    cockpit = new_cockpit(scenario(folder, text), [TrafficPage, FlyPage], sensors="ideal")
    cockpit.fly(1)
    cockpit.settle()
    return cockpit, cockpit.window.pages[0]


def click_place(cockpit, name):
    chart = cockpit.window.pages[0].map
    at = chart.to_screen(*position_of(cockpit.session.station.airfield, name))
    QTest.mouseClick(chart, LEFT, pos=at.toPoint())
    cockpit.draw()


def test_clicks_taxi_hold_and_release_one_aircraft_and_clear_another(new_cockpit, tmp_path):
    cockpit, page = open_traffic(new_cockpit, tmp_path, PARKED)
    session, (first, second) = cockpit.session, cockpit.flight.fleet
    cockpit.click(page.map.between)
    for name in ("S5", "D1"):
        click_place(cockpit, name)
    start, goal = (session.station.airfield.place(name).at for name in ("S5", "D1"))
    square_m = abs(goal[0] - start[0]) + abs(goal[1] - start[1])
    assert page.choice.length_m == pytest.approx(square_m, abs=1)
    assert "from S5 to D1" in page.route.text() and not page.clearances.taxi.isEnabled()
    cockpit.click(page.map.between)

    session.select(1)
    drag(page.map, page.map.to_screen(*position_of(session.station.airfield, "S9")), QPointF(9, 0))
    assert page.choice.goal is None, "a drag only pans"
    click_place(cockpit, "C1")
    cockpit.click(page.clearances.taxi)
    cockpit.until(lambda: first.read("ground_speed_kt") > 4, 15)
    assert len(session.vehicle.taxi_route) == 4 and second.read("ground_speed_kt") < 0.3
    cockpit.click(page.clearances.hold)
    cockpit.until(lambda: first.read("ground_speed_kt") < 0.2, 10)
    assert kind_of(session.vehicle).label(session.vehicle) == ("hold", False)
    cockpit.click(page.clearances.proceed)
    cockpit.until(lambda: first.read("ground_speed_kt") > 2, 10)

    QTest.mouseClick(page.map, LEFT, pos=page.map.labels.boxes[2].center().toPoint())
    cockpit.draw()
    assert session.vehicle.system_id == 2 and page.table.currentIndex().row() == 1
    cockpit.click(page.clearances.land)
    cockpit.settle()
    assert page.refusal.text() == "Not cleared: not in the air"
    cockpit.click(page.clearances.take_off)
    cockpit.until(lambda: second.read("ground_speed_kt") > 4, 15)
    assert not page.refusal.text()
    cockpit.window.show_page(FlyPage)
    cockpit.draw()


def test_vectors_and_a_clearance_bring_it_through_the_localizers_phases(new_cockpit, tmp_path):
    cockpit, page = open_traffic(new_cockpit, tmp_path, INBOUND)
    vehicle, panel, flight = cockpit.session.vehicle, page.clearances, cockpit.flight
    altitude_ft = round(flight.truth.altitude_m / FOOT) - 100
    for stepper, value in ((panel.heading, 30), (panel.speed, 80), (panel.altitude, altitude_ft)):
        cockpit.type(stepper.field, str(value))
    cockpit.fly(14)
    assert math.degrees(flight.truth.heading) % 360 == pytest.approx(30, abs=3)
    assert vehicle.readouts["TGT_SPEED"] == pytest.approx(80 * KNOT)
    assert vehicle.readouts["TGT_ALT"] == pytest.approx(altitude_ft * FOOT, abs=0.1)
    cockpit.click(panel.land)
    for label in ("HDG", "TRN", "LOC"):
        cockpit.until(lambda label=label: kind_of(vehicle).label(vehicle)[0] == label, 40)


def test_twenty_labels_in_a_queue_cover_neither_each_other_nor_an_aircraft(new_window):
    window, link = new_window([TrafficPage]), ListLink()
    window.session.listen(link)
    places = {system: (47 + system * 1e-4, 8.0) for system in range(1, 21)}
    for system, place in places.items():
        link.coming += [heartbeat(system), position(1, *place, system=system)]
    window.session.pump()
    chart = window.pages[0].map
    chart.grab()
    chart.zoom(0.25)
    window.refresh()
    chart.grab()
    boxes = list(chart.labels.boxes.values())
    assert len(boxes) == window.pages[0].strips.rowCount() == 20
    assert not any(a.intersects(b) for n, a in enumerate(boxes) for b in boxes[:n])
    assert not any(b.contains(chart.to_screen(*at)) for b in boxes for at in places.values())
