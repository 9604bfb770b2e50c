import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QMenu

from groundstation.client.files.contents import Contents
from groundstation.client.files.missions import read_contents, write_contents
from groundstation.client.geo import displace
from groundstation.client.protocol.fence import Fence, Shape
from groundstation.ui.fly.page import FlyPage
from groundstation.ui.plan.page import PlanPage
from tests.groundstation.ui.handling import LEFT, drag, fits_a_small_screen
from tests.groundstation.ui.test_plan_page import aboard, concerns, spot, transfer

HOME = (47.5, 8.25)
SQUARE = Shape(tuple(displace(*HOME, n, e) for n, e in ((9, 9), (9, -9), (-9, -9), (-9, 9))))
FENCE = Fence((SQUARE, Shape(((47.6, 8.25),), False, 40.0)), (*HOME, 50.0))


def click(page, *points):
    for point in points:
        QTest.mouseClick(page.map, LEFT, pos=point.toPoint())


def corners(page, margin_px=20):
    right, bottom = page.map.width() - margin_px, page.map.height() - margin_px
    top = 40 + margin_px  # under the map's buttons
    return [
        QPointF(*p) for p in ((margin_px, top), (right, top), (right, bottom), (margin_px, bottom))
    ]


def choose(page, at, text):
    menu = QMenu()
    page.map.fill_menu(menu, page.map.to_place(at))
    {action.text(): action for action in menu.actions()}[text].trigger()


def fence_aboard(cockpit):
    return cockpit.flight.wait(cockpit.flight.vehicle.download_fence()).fence


def test_a_fence_is_drawn_checked_uploaded_shown_in_flight_and_removed(new_cockpit):
    cockpit = new_cockpit(pages=[PlanPage, FlyPage], sensors="ideal")
    cockpit.fly(2.5)
    page, circuit = cockpit.window.show_page(PlanPage), aboard(cockpit)
    cockpit.draw()
    page.map.zoom(0.4)
    cockpit.click(page.fence_bar.polygon)
    click(page, *corners(page), corners(page)[0])
    assert [shape.name for shape in page.draft.fence.shapes] == ["keep-in polygon"]
    assert concerns(page) == ["Every leg and turn is within this aircraft's limits."]
    assert page.state.text() == "Not uploaded"
    assert page.draft.would_be_lost

    cockpit.click(page.fence_bar.circle)
    click(page, spot(page, 4) + QPointF(12, 0), spot(page, 4) + QPointF(32, 0))
    circle = page.draft.fence.shapes[1]
    assert circle.name == "keep-out circle"
    assert circle.radius_m == pytest.approx(20 * page.map.metres_per_px, rel=0.06)
    assert any(t.startswith("Item 4: It reaches") and "the fence" in t for t in concerns(page))
    assert fits_a_small_screen(cockpit.window)

    cockpit.flight.wait(cockpit.flight.vehicle.command(224, 3))  # make item 3 the current one
    assert not transfer(cockpit, page, page.upload)
    cockpit.fly(1.1)
    assert page.state.text() == "As on the vehicle"
    for sent, held in zip(page.draft.fence.items(), fence_aboard(cockpit).items(), strict=True):
        assert (held.command, held.params) == (sent.command, sent.params)
        assert (held.lat_deg, held.lon_deg) == pytest.approx((sent.lat_deg, sent.lon_deg), abs=1e-7)
    assert (aboard(cockpit), cockpit.session.vehicle.current_row) == (circuit, 3)

    chart = cockpit.window.show_page(FlyPage).map
    cockpit.draw()
    inside = chart.to_screen(*displace(*circle.points[0], 0, circle.radius_m * 0.6)).toPoint()
    fenced = chart.grab().toImage().pixelColor(inside)

    cockpit.window.show_page(PlanPage)
    cockpit.click(page.delete)
    click(page, corners(page)[1])
    cockpit.click(page.delete)
    assert (page.draft.fence, list(page.draft.items)) == (Fence(), circuit)
    assert not transfer(cockpit, page, page.download)
    assert len(page.draft.fence.shapes) == 2
    cockpit.click(page.undo)
    assert not transfer(cockpit, page, page.upload)
    assert fence_aboard(cockpit) == Fence()
    cockpit.window.show_page(FlyPage)
    cockpit.draw()
    assert fenced.red() > chart.grab().toImage().pixelColor(inside).red() + 10


@pytest.fixture
def page(new_window):
    page = new_window(pages=[PlanPage]).show_page(PlanPage)
    page.map.centre, page.map.auto_fit = HOME, False
    return page


def test_shapes_are_changed_on_the_map_and_each_change_is_one_step_of_undo(page):
    a, b, c, d = corners(page, 60)
    page.fence_bar.polygon.click()
    click(page, a, b)
    QTest.keyClick(page.map, Qt.Key.Key_Escape)
    assert not (page.draft.fence or page.fence_bar.polygon.isChecked())
    page.fence_bar.polygon.click()
    click(page, a, b, b, c)
    QTest.keyClick(page.map, Qt.Key.Key_Return)
    triangle = page.draft.fence

    def drawn():
        return [page.map.to_screen(*p).toPoint() for p in page.draft.fence.shapes[0].points]

    assert drawn() == [p.toPoint() for p in (a, b, c)]
    middle = QPointF(((a + c) / 2).toPoint())
    QTest.mouseDClick(page.map, LEFT, pos=middle.toPoint())
    drag(page.map, middle, d - middle)
    assert drawn() == [p.toPoint() for p in (d, a, b, c)]
    choose(page, b, "Delete this corner")
    assert drawn() == [p.toPoint() for p in (d, a, c)]
    choose(page, a, "Keep outside it instead")
    assert page.fence_bar.side.currentText() == "Keep outside"
    for _ in range(4):
        page.undo.click()
    assert (page.draft.fence, len(page.draft.items)) == (triangle, 1)

    page.fence_bar.circle.click()
    click(page, d, d + QPointF(30, 0))
    drag(page.map, d + QPointF(30, 0), QPointF(20, 0))
    assert page.draft.fence.shapes[1].radius_m == pytest.approx(50 * page.map.metres_per_px, 0.02)
    for typed in ("1000", "-5", "1e99"):
        page.fence_bar.radius.selectAll()
        QTest.keyClicks(page.fence_bar.radius, typed)
        QTest.keyClick(page.fence_bar.radius, Qt.Key.Key_Return)
        assert page.draft.fence.shapes[1].radius_m == pytest.approx(304.8)


def test_a_plan_keeps_its_fence_and_rally_points_and_another_format_says_what_it_drops(
    page, tmp_path
):
    page.map.add(0, HOME)
    whole = Contents(page.draft.items, FENCE, ((47.4, 8.2, 60.0),))
    write_contents(tmp_path / "in.plan", whole)
    page.open_file(tmp_path / "in.plan")
    assert "ours returns home" in page.message.text()
    page.save_file(tmp_path / "out.plan")
    assert (tmp_path / "out.plan").read_text() == (tmp_path / "in.plan").read_text()

    page.draft.set_fence(Fence((SQUARE,)))
    page.save_file(tmp_path / "out.waypoints")
    assert "geofence is kept only in a .plan" in page.message.text()
    assert page.draft.would_be_lost
    page.open_file(tmp_path / "out.waypoints")
    assert page.draft.fence == Fence((SQUARE,))

    write_contents(tmp_path / "fence.txt", Contents(fence=FENCE))
    page.open_file(tmp_path / "fence.txt")
    assert page.draft.fence == read_contents(tmp_path / "fence.txt").fence != Fence((SQUARE,))
    assert len(page.draft.items) == 2


def test_a_fence_too_large_to_draw_is_refused(page, tmp_path):
    ring = tuple((47 + n * 1e-5, 8 + n * n * 1e-7) for n in range(501))
    write_contents(tmp_path / "big.plan", Contents(fence=Fence((Shape(ring),))))
    page.open_file(tmp_path / "big.plan")
    assert "501 points in its fence, and a plan holds 500" in page.message.text()
    assert not page.draft.fence
