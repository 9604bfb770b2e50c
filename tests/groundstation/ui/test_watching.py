"""The window on another autopilot."""

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QContextMenuEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QFileDialog, QLineEdit, QMenu

from groundstation.client.files.missions import read_mission
from groundstation.client.files.params import read_params
from groundstation.ui.controls.pilot import Pilot
from groundstation.ui.fly.page import FlyPage
from groundstation.ui.params.page import ParamsPage
from groundstation.ui.plan.page import PlanPage
from tests.groundstation.stand_ins import HOME, READINGS, WAYPOINTS, ArduCopter, Px4

pytestmark = pytest.mark.parametrize("stand_in", [Px4, ArduCopter])


def serve(window, times=1):
    for _ in range(times):
        window.session.pump()
        Pilot.of(window.session).poll(0.03)
    window.refresh()


def test_only_readings_leave_whatever_is_clicked_or_pressed(stand_in, new_window, monkeypatch):
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_, **__: ("", ""))
    monkeypatch.setattr(QFileDialog, "exec", lambda _: 0)
    window, link = new_window(), stand_in()
    window.session.listen(link)
    serve(window, 10)
    assert window.banner.isVisible() and window.banner.text().startswith("Watching only")
    clicks = 0
    for page in window.pages:
        window.show_page(type(page))
        Pilot.of(window.session).on = True  # it is the client that must hold them back
        for key in "wasdbfg123 ":
            QTest.keyPress(window, key)
            serve(window)
            QTest.keyRelease(window, key)
        for key in "kmrz":
            QTest.keyClick(window, key, Qt.KeyboardModifier.ControlModifier)
        for field in page.findChildren(QLineEdit):
            if field.isVisible():
                QTest.keyClicks(field, "1\r")
        for button in page.findChildren(QAbstractButton):
            if button.isVisible():
                clicks += button.isEnabled()
                button.click()
                window.session.pump()
    chart, at = window.show_page(FlyPage).map, QPoint(50, 50)
    QApplication.sendEvent(chart, QContextMenuEvent(QContextMenuEvent.Reason.Mouse, at, at))
    assert not chart.findChildren(QMenu)
    assert clicks > 20 and {message.get_type() for message in link.heard} <= READINGS


def test_its_parameters_and_mission_are_shown_and_saved_as_they_are(stand_in, new_window, tmp_path):
    window, link = new_window([ParamsPage, PlanPage]), stand_in()
    window.session.listen(link)
    serve(window, 10)
    params, plan = window.pages
    shown = {name: params.model.text(row, "Value") for row, name in enumerate(params.model.names)}
    assert shown == {name: str(value) for name, value in link.params}
    params.save_file(path := tmp_path / "saved.params")
    assert read_params(path) == dict(link.params)
    assert "\t-1\t6\n" in path.read_text()  # still an integer, for QGroundControl
    window.show_page(PlanPage)
    plan.download.click()
    serve(window, 10)
    plan.save_file(path := tmp_path / "saved.waypoints")
    assert [item.lat_deg for item in read_mission(path)] == [at[0] for at in (HOME, *WAYPOINTS)]
    assert plan.transfer.done and not plan.upload.isEnabled()
