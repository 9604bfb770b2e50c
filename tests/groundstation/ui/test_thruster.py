import math

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QContextMenuEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QMenu

from groundstation.client.attitude import body_to_world
from groundstation.ui.controls.page import ControlsPage
from groundstation.ui.fly.page import FlyPage
from groundstation.ui.simulator.page import SimulatorPage
from tests.groundstation.ui.handling import LEFT, fits_a_small_screen, move_mouse, scenario

Key = Qt.Key
HOVERING = 'aircraft = "dart"\nstart = { height_m = 500 }\n'


def test_a_click_loses_a_thruster_and_the_vehicle_finds_it_out(new_cockpit, tmp_path):
    cockpit = new_cockpit(scenario(tmp_path, HOVERING), [FlyPage, SimulatorPage, ControlsPage])
    view, faults = cockpit.window.pages[0].views.shown, cockpit.flight.rig.faults
    assert fits_a_small_screen(cockpit.window)
    cockpit.fly(1)
    assert len(view.nozzles) == len(view.lines) == 18 and not view.status.lost
    number = view.status.outputs.index(max(view.status.outputs)) + 1
    QTest.mouseClick(view, LEFT, pos=view.nozzles[number].toPoint())
    cockpit.fly(3)
    assert faults == {f"thr{number}": "lost"} and view.status.lost == {number}

    QTest.mouseClick(view, LEFT, pos=view.lines[number - 1].center().toPoint())
    reason, at = QContextMenuEvent.Reason.Mouse, view.lines[11].center().toPoint()
    QApplication.sendEvent(view, QContextMenuEvent(reason, at, view.mapToGlobal(at)))
    menu = view.findChild(QMenu)
    QTest.mouseClick(menu, LEFT, pos=menu.actionGeometry(menu.actions()[3]).center())
    cockpit.settle()
    assert faults == {"thr12": "weak"}
    assert cockpit.window.show_page(SimulatorPage).faults["SIM_FAIL_THR12"].currentText() == "weak"


def test_each_of_six_axes_moves_the_craft_its_own_way(new_cockpit, tmp_path):
    cockpit = new_cockpit(scenario(tmp_path, HOVERING), [FlyPage])
    page, params = cockpit.window.pages[0], cockpit.session.vehicle.params
    section, view = page.panel.sections["flight control"], page.views.shown
    cockpit.click(section.start)
    cockpit.steer(1)

    def motion():
        """Ahead, right and up in m/s; then roll, pitch and yaw in tenths of a radian a second."""
        t = cockpit.flight.truth
        body = body_to_world(*map(math.degrees, (t.roll, t.pitch, t.heading)))
        ahead, right, down = body.T @ (t.north_mps, t.east_mps, t.down_mps)
        return [ahead, right, -down, 10 * t.p, 10 * t.q, 10 * t.r]

    keys = (Key.Key_W, Key.Key_D, Key.Key_Space, Key.Key_E, Key.Key_Up, Key.Key_Right)
    for axis, key in enumerate(keys):
        cockpit.steer(0.4, key)
        moving = motion()
        assert moving[axis] == max(map(abs, moving)) > 1, key
        cockpit.steer(1.4)

    cockpit.draw()
    QTest.mouseClick(view, LEFT, pos=view.nozzles[1].toPoint())
    for _ in range(8):
        move_mouse(view, -80)
        cockpit.steer(0.04)
    assert motion()[5] < -1 and not cockpit.flight.rig.faults, "that click captured the mouse"

    cockpit.steer(0.2, Key.Key_1)
    assert params["AID_COUPLED"] == 0 and not section.switches["AID_COUPLED"].isChecked()
    QTest.keyClick(view, Key.Key_Escape)
    cockpit.click(section.switches["AID_COUPLED"])
    cockpit.steer(0.2)
    assert params["AID_COUPLED"] == pytest.approx(1)
