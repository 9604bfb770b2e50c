import json

import pytest
from PySide6.QtCore import QPointF
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog, QMessageBox

from groundstation.client.files.missions import EXTENSIONS, write_mission
from groundstation.client.geo import offset_m
from groundstation.client.planning.commands import JUMP, LAND
from groundstation.client.protocol.mission_item import MissionItem
from groundstation.ui.plan.page import PlanPage
from tests.groundstation.ui.handling import (
    LEFT,
    click_cell,
    drag,
    fits_a_small_screen,
    is_plain,
    type_in_cell,
)

LANDING_PATTERN = {
    "type": "ComplexItem",
    "complexItemType": "fwLandingPattern",
    "version": 2,
    "altitudesAreRelative": True,
    "landingApproachCoordinate": [-35.38, 149.164, 120],
    "landCoordinate": [-35.357, 149.159, 0],
    "loiterRadius": 75,
    "loiterClockwise": True,
    "useLoiterToAlt": True,
    "stopTakingPhotos": True,
    "stopVideoPhotos": True,
}


@pytest.fixture
def cockpit(new_cockpit):
    return new_cockpit(pages=[PlanPage], sensors="ideal")


@pytest.fixture
def page(cockpit):
    cockpit.draw()
    return cockpit.window.show_page(PlanPage)


def aboard(cockpit):
    """The mission as another client reads it."""
    return cockpit.flight.wait(cockpit.flight.vehicle.download_mission()).items


def transfer(cockpit, page, control):
    cockpit.click(control)
    cockpit.until(lambda: page.transfer.done)
    return page.transfer.error


def spot(page, row):
    item = page.draft.items[row]
    return page.map.to_screen(item.lat_deg, item.lon_deg)


def concerns(page):
    return [page.concerns.item(index).text() for index in range(page.concerns.count())]


def test_edit_on_the_map_and_the_profile_then_undo_and_upload(cockpit, page):
    circuit = page.draft.items
    assert list(circuit) == aboard(cockpit)
    assert page.state.text() == "As on the vehicle"
    assert concerns(page) == ["Every leg and turn is within this aircraft's limits."]
    assert fits_a_small_screen(cockpit.window)

    drag(page.map, spot(page, 4), QPointF(-40, 0))
    old, new = circuit[4], page.draft.items[4]
    moved_m = offset_m(old.lat_deg, old.lon_deg, new.lat_deg, new.lon_deg)
    assert moved_m == pytest.approx((0, -40 * page.map.metres_per_px), abs=page.map.metres_per_px)
    assert page.table.currentIndex().row() == 4
    click_cell(page, 1, "Command")
    QTest.mouseDClick(page.map, LEFT, pos=((spot(page, 4) + spot(page, 5)) / 2).toPoint())
    assert (len(page.draft.items), page.view.row) == (len(circuit) + 1, 5)
    drag(page.profile, page.profile.points()[5], QPointF(0, 20))
    assert 50 < page.draft.items[5].alt_m < circuit[4].alt_m - 10
    assert page.state.text() == "Not uploaded"

    edited = page.draft.items
    for _ in range(3):
        cockpit.click(page.undo)
    assert (page.draft.items, page.undo.isEnabled()) == (circuit, False)
    for _ in range(3):
        cockpit.click(page.redo)
    assert not transfer(cockpit, page, page.upload)
    assert page.state.text() == "As on the vehicle"
    assert page.draft.items == edited
    assert [i.lon_deg for i in aboard(cockpit)] == pytest.approx(
        [i.lon_deg for i in edited], abs=1e-7
    )


def test_the_table_takes_the_readers_units_and_warns_by_the_vehicles_limits(cockpit, page):
    type_in_cell(page, 4, "Height", "")
    assert not page.draft.can_undo
    type_in_cell(page, 4, "Height", "2000")
    assert page.draft.items[4].alt_m == pytest.approx(609.6)
    assert concerns(page)[0].startswith("Item 4: The leg from item 3 climbs 1656 ft")
    cockpit.flight.vehicle.set_param("CLIMB_MAX", 50)
    cockpit.fly(0.1)
    assert not any("CLIMB_MAX" in text for text in concerns(page))
    type_in_cell(page, 4, "Above", "sea")
    cockpit.session.set_units("m/s, m")
    assert page.model.text(4, "Height") == f"{609.6 + page.draft.items[0].alt_m:.1f} m"
    before = page.draft.items
    type_in_cell(page, 4, "Latitude", "95")
    assert page.message.text() == "Item 4: latitude 95.0 is outside -90 to 90 degrees"
    assert page.draft.items == before


def test_a_jump_keeps_its_target_through_edits_download_save_load_and_upload(
    cockpit, page, tmp_path
):
    target = page.draft.items[4]
    click_cell(page, 5, "Command")
    cockpit.click(page.add)
    type_in_cell(page, 6, "Command", "Jump")
    cockpit.type(page.settings.fields[0], "99")
    assert "a jump goes to an item from 1 to" in page.message.text()
    cockpit.type(page.settings.fields[0], "4")
    cockpit.type(page.settings.fields[1], "-1")
    click_cell(page, 2, "Command")
    cockpit.click(page.delete)
    click_cell(page, 3, "Command")
    cockpit.click(page.earlier)
    assert page.model.text(5, "Command") == "Jump to 2 for ever"
    assert not transfer(cockpit, page, page.upload)
    for extension in EXTENSIONS:
        cockpit.click(page.clear)
        assert not transfer(cockpit, page, page.download)
        page.save_file(tmp_path / f"lap{extension}")
        cockpit.click(page.clear)
        assert not transfer(cockpit, page, page.upload)
        page.open_file(tmp_path / f"lap{extension}")
        assert not transfer(cockpit, page, page.upload)
        items = aboard(cockpit)
        (jump,) = (item for item in items if item.command == JUMP)
        assert (items[int(jump.params[0])], jump.params[1]) == (target, -1)


def test_a_plan_that_ends_in_a_landing_pattern_imports_and_uploads(
    cockpit, page, tmp_path, monkeypatch
):
    waypoint = {"type": "SimpleItem", "command": 16, "frame": 3, "doJumpId": 1}
    waypoint |= {"autoContinue": True, "params": [0, 0, 0, None, -35.33, 149.13, 120]}
    mission = {"plannedHomePosition": [-35.36, 149.16, 584], "items": [waypoint, LANDING_PATTERN]}
    path = tmp_path / "<i>pattern.plan"
    path.write_text(json.dumps({"fileType": "Plan", "version": 1, "mission": mission}))
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(path), ""))
    cockpit.click(page.load)
    assert page.message.text() == "Opened <i>pattern.plan."
    assert is_plain(page)
    assert any("The circle's radius is 246 ft" in text for text in concerns(page))
    assert not transfer(cockpit, page, page.upload)
    items = aboard(cockpit)
    assert [item.command for item in items if item.command < 200] == [16, 16, 189, 31, LAND]
    assert (items[-1].lat_deg, items[-1].lon_deg) == (-35.357, 149.159)
    assert page.state.text() == "As on the vehicle"


def test_a_refused_upload_or_a_bad_file_loses_nothing(cockpit, page, tmp_path):
    circuit = aboard(cockpit)
    page.draft.change(3, MissionItem(84, 3, -35.3, 149.1, 50))
    assert "item 3" in transfer(cockpit, page, page.upload)
    assert "item 3" in page.message.text()
    assert aboard(cockpit) == circuit
    page.open_file(tmp_path / "missing.plan")
    assert "missing.plan" in page.message.text()
    write_mission(tmp_path / "long.waypoints", circuit[:1] * 1001)
    page.open_file(tmp_path / "long.waypoints")
    assert "has 1001 items, and a plan holds 1000" in page.message.text()
    assert page.model.text(3, "Command") == "Nav vtol takeoff"


def test_it_follows_the_vehicle_until_edited_and_asks_before_edits_are_lost(
    cockpit, page, monkeypatch
):
    circuit, other = aboard(cockpit), cockpit.flight.vehicle
    other.upload_mission(circuit[:5])
    cockpit.until(lambda: len(page.draft.items) == 5, 5)
    assert page.may_close()
    cockpit.click(page.add)
    other.upload_mission(circuit)
    cockpit.until(lambda: cockpit.session.vehicle.mission == circuit, 5)
    assert len(page.draft.items) == 6
    for answer in (QMessageBox.StandardButton.Cancel, QMessageBox.StandardButton.Discard):
        monkeypatch.setattr(QMessageBox, "warning", lambda *_, answer=answer: answer)
        assert page.may_close() == (answer == QMessageBox.StandardButton.Discard)


def test_a_plan_can_be_made_with_no_vehicle(new_window):
    page = new_window(pages=[PlanPage]).show_page(PlanPage)
    type_in_cell(page, 0, "Latitude", "47,5")
    type_in_cell(page, 0, "Longitude", "8.25")
    page.add.click()
    page.refresh()
    assert page.draft.items[1].lon_deg == pytest.approx(8.25)
    assert page.draft.items[1].lat_deg > 47.5
    assert not page.upload.isEnabled()
    assert "once a plane has given its limits" in concerns(page)[0]


def test_a_far_home_a_fence_and_a_command_that_is_passed_over_each_get_a_warning(cockpit, page):
    cockpit.fly(2.5)  # until it has a home
    circuit = page.draft.items
    type_in_cell(page, 0, "Latitude", "48")
    assert "from the vehicle's" in concerns(page)[0]
    page.draft.load([*circuit, MissionItem(206, 2)])
    assert [text.endswith("will pass it over.") for text in concerns(page)] == [True]
    page.draft.load(circuit)
    cockpit.flight.vehicle.set_param("FENCE_RADIUS", 500)
    cockpit.fly(0.1)
    assert concerns(page)[0].startswith("Item 3:") and "FENCE_RADIUS" in concerns(page)[0]


def test_a_plan_into_the_simulators_ground_is_not_uploaded(cockpit, page):
    cockpit.fly(2.5)
    circuit = aboard(cockpit)
    type_in_cell(page, 4, "Height", "-100")
    cockpit.click(page.upload)
    cockpit.fly(0.5)
    assert "Item 4: It is 100 ft below home, in the ground." in concerns(page)
    assert aboard(cockpit) == circuit
