"""A new user's afternoon, by mouse and keyboard alone."""

import math

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from groundstation.client.geo import displace, offset_m
from groundstation.client.planning.fence_room import FenceRoom
from groundstation.client.protocol.framing import mavlink
from groundstation.client.tracking.situation import situation
from groundstation.tuning.autotune import State
from groundstation.ui.fly.page import FlyPage
from groundstation.ui.logs.page import LogsPage
from groundstation.ui.plan.page import PlanPage
from groundstation.ui.simulator.page import SimulatorPage
from groundstation.ui.tune.page import TunePage
from tests.groundstation.ui.handling import LEFT, click_cell, open_section, type_in_cell

VILLAGE = (52.2, 0.1)
FENCE_M = 900


def test_from_an_empty_link_to_finding_the_crash_in_the_log(new_desk):
    desk = new_desk()
    start_the_wing(desk)
    move_to_the_field(desk)
    plan = draw_a_mission_and_a_fence(desk)
    launch(desk)
    gains = tune_roll(desk)
    crashed_s = crash(desk)

    desk.click(desk.window.offer.start)
    desk.await_flight()
    vehicle = desk.session.vehicle
    assert not vehicle.armed and {name: vehicle.params[name] for name in gains} == gains
    assert (vehicle.plan[1:], vehicle.fence) == plan
    launch(desk)
    land(desk)
    find_the_crash(desk, crashed_s)


def set_speed(desk, speed):
    desk.click(desk.turn_to(SimulatorPage).speeds[speed])
    desk.until(lambda: desk.session.station.rig.params["SIM_SPEED"] == speed)


def start_the_wing(desk):
    desk.click(desk.window.offer.choose)
    card = desk.turn_to(SimulatorPage).setup
    desk.choose(card.choices["aircraft"], "wing")
    desk.type(card.place, "{}, {}".format(*VILLAGE))
    desk.click(card.start)
    desk.await_flight()
    assert desk.session.vehicle.params["MIXER"] == 1


def move_to_the_field(desk):
    view = desk.turn_to(FlyPage).map
    at = view.to_screen(*displace(*VILLAGE, 100, 200)).toPoint().toPointF()
    field = view.to_place(at)
    desk.right_click(view, at, "the field here")
    desk.await_flight()
    desk.until(lambda: desk.session.station.runway and desk.session.vehicle.home)
    runway, mark = desk.session.station.runway, desk.session.vehicle.plan[-1]
    assert runway[:2] == pytest.approx(field, abs=1e-6)
    wanted = runway.place(runway.touchdown_m, 0)
    assert (mark.lat_deg, mark.lon_deg) == pytest.approx(wanted, abs=1e-5)


def draw_a_mission_and_a_fence(desk):
    page, vehicle = desk.turn_to(PlanPage), desk.session.vehicle
    before, home = len(vehicle.plan), vehicle.home[:2]

    def spot(north_m, east_m):
        return page.map.to_screen(*displace(*home, north_m, east_m)).toPoint()

    while not page.map.rect().adjusted(0, 40, 0, -40).contains(spot(FENCE_M * 1.3, 0)):
        desk.click(page.map.zoom_out)
    click_cell(page, 1, "Command")
    QTest.mouseDClick(page.map, LEFT, pos=spot(200, 250))
    type_in_cell(page, 2, "Command", "Circle for ever")
    type_in_cell(page, 2, "Height", "40")
    desk.click(page.fence_bar.polygon)
    for north, east in ((1, 1), (1, -1), (-1, -1), (-1, 1), (1, 1)):
        QTest.mouseClick(page.map, LEFT, pos=spot(north * FENCE_M, east * FENCE_M))
    desk.click(page.upload)
    desk.until(lambda: page.state.text() == "As on the vehicle")
    assert len(vehicle.plan) == before + 1
    assert FenceRoom(vehicle.fence).at(home) == pytest.approx(FENCE_M, abs=20)
    return vehicle.plan[1:], vehicle.fence


def launch(desk):
    set_speed(desk, 10)
    page, vehicle = desk.turn_to(FlyPage), desk.session.vehicle
    desk.until(lambda: page.vitals.cells[""][0] == "Ready to arm")
    desk.click(page.panel.modes["mission"])
    desk.click(page.panel.arm)
    desk.until(lambda: situation(vehicle).height_m > 30)


def tune_roll(desk):
    vehicle = desk.session.vehicle
    desk.click(desk.turn_to(FlyPage).panel.modes["loiter"])
    desk.until(lambda: vehicle.mode_name == "loiter")
    page, before = desk.turn_to(TunePage), dict(vehicle.params)
    desk.click(page.diagram.buttons["ROLL"])
    desk.click(page.auto.one)
    desk.until(lambda: not (page.auto.tuning and page.auto.tuning.is_busy))
    assert page.auto.tuning and page.auto.tuning.state == State.PROPOSED, page.auto.status.text()
    desk.click(page.proposal.accept)
    desk.until(lambda: page.auto.tuning.state == State.ACCEPTED)
    gains = {name: value for name, value in vehicle.params.items() if value != before[name]}
    assert gains and all(name.startswith("ROLL") for name in gains)
    return gains


def crash(desk):
    """With the stick held forward."""
    set_speed(desk, 2)
    page, station = desk.turn_to(FlyPage), desk.session.station
    desk.click(page.panel.sticks)
    desk.fly(0.5)
    desk.click(page.panel.modes["stabilised"])
    QTest.keyPress(desk.window, Qt.Key.Key_Up)
    desk.until(lambda: station.ending)
    QTest.keyRelease(desk.window, Qt.Key.Key_Up)
    assert "crashed" in desk.window.banner.text() and desk.window.offer.start.text() == "Restart"
    return desk.session.vehicle.t_s


def land(desk):
    page, vehicle = desk.turn_to(FlyPage), desk.session.vehicle
    desk.click(open_section(desk, page, "land").circuit)
    set_speed(desk, 0)
    desk.until(lambda: not vehicle.armed or desk.session.station.ending)
    desk.click(desk.turn_to(SimulatorPage).pause)
    assert not desk.session.station.ending
    now, mark = situation(vehicle), vehicle.plan[-1]
    assert math.hypot(*offset_m(now.lat_deg, now.lon_deg, mark.lat_deg, mark.lon_deg)) < 100


def find_the_crash(desk, crashed_s):
    page = desk.turn_to(LogsPage)
    desk.click_item(page.recordings, 1)  # the newest is the flight that landed
    desk.until(lambda: page.plots.curves and not page.plots.waiting)
    marks = page.plots.timeline.marks
    (row,) = [n for n, said in enumerate(marks) if said.severity == mavlink.MAV_SEVERITY_EMERGENCY]
    assert "crashed" in page.messages.item(row).text()
    desk.click_item(page.messages, row)
    assert desk.session.replay.t_s == pytest.approx(crashed_s, abs=1)
    modes = [band.mode for band in page.plots.timeline.bands if band.start_s < crashed_s - 1]
    assert modes == ["manual", "mission", "loiter", "stabilised"]
    assert situation(desk.session.vehicle).height_m < 5
