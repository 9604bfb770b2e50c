"""The map on which a mission and a fence are drawn and dragged."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise

from PySide6.QtCore import QLineF, QPointF, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import QMenu

from groundstation.client.planning.commands import has_place, radius_m
from groundstation.client.planning.route import jump_target
from groundstation.client.protocol.fence import Fence
from groundstation.client.protocol.mission_item import MissionItem
from groundstation.ui import theme
from groundstation.ui.map.fence import outline
from groundstation.ui.map.map_view import MapView, Place
from groundstation.ui.plan.fence_tool import FenceTool, Handle
from groundstation.ui.plan.reach import REACH_PX, SHAKE_PX, is_at, is_on_line
from groundstation.ui.plan.view import PlanView
from groundstation.ui.widgets import draw_tag, draw_text

_LARGEST_CIRCLE_PX = 2e4
_MOST_LABELS = 40
_LEFT = Qt.MouseButton.LeftButton


class PlanMap(MapView):
    def __init__(self, view: PlanView) -> None:
        super().__init__(view.session)
        self._view = view
        self.fence_tool = FenceTool(view, self)
        self._pressed_at: QPointF | None = None
        self._pointer: QPointF | None = None
        self._held: int | Handle | None = None  # a row, or a handle of the fence
        self._drag: object = None
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)

    def mission(self) -> Sequence[MissionItem]:
        return self._view.draft.items

    def fence(self) -> Fence:
        return self._view.draft.fence

    def marked_row(self) -> int:
        return self._view.row

    def fit(self, places: Iterable[Place]) -> None:
        """The plan alone, since the vehicle may be far from it."""
        own = [(item.lat_deg, item.lon_deg) for item in self.mission() if has_place(item)]
        own += [place for shape in self.fence().shapes for place in outline(shape)]
        super().fit(own if len(own) > 1 else places)

    def fill_menu(self, menu: QMenu, place: Place) -> None:
        self.fence_tool.fill_menu(menu, self.to_screen(*place))
        super().fill_menu(menu, place)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape and self.fence_tool.drawing:
            self.fence_tool.begin("")
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self.fence_tool.drawing:
            self.fence_tool.finish()
        else:
            super().keyPressEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        at, tool, is_left = event.position(), self.fence_tool, event.button() == _LEFT
        self._pressed_at, self._held = at if is_left else None, None
        if is_left and not tool.drawing:
            if (row := self._row_at(at)) is not None:
                self._held = row
                self._view.select(row)
            else:
                self._held = tool.handle_at(at)
                found = self._held or tool.edge_at(at)
                self._view.select_shape(found[0] if found else None)
        if self._held is None:
            super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._pointer = at = event.position()
        if self._pressed_at is not None and not self._drag:
            if QLineF(self._pressed_at, at).length() <= SHAKE_PX:
                return
            self._drag, self.auto_fit = object(), False
        if self._held is None:
            super().mouseMoveEvent(event)
            self.update()
        elif isinstance(self._held, tuple):
            self.fence_tool.drag(self._held, self.to_place(at), self._drag)
        else:
            row, (lat_deg, lon_deg) = self._view.row, self.to_place(at)
            moved = replace(self.mission()[row], lat_deg=lat_deg, lon_deg=lon_deg)
            self._view.draft.change(row, moved, self._drag)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self.fence_tool.drawing and self._pressed_at is not None and not self._drag:
            self.fence_tool.click(self._pressed_at)
        self._pressed_at = self._drag = self._held = None
        super().mouseReleaseEvent(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """Add a corner to the fence, or a waypoint: into that leg, or after the selected item."""
        at, tool = event.position(), self.fence_tool
        if event.button() != _LEFT:
            return
        if tool.drawing:
            tool.click(at)
            tool.finish()
        elif self._row_at(at) is None and not tool.handle_at(at):
            legs = pairwise(self._points().items())
            under = [row - 1 for (_, a), (row, b) in legs if is_on_line(at, a, b)]
            if under or not tool.split_edge(at):
                self.add(next(iter(under), self._view.row), self.to_place(at))

    def add(self, after: int, place: Place) -> None:
        self.auto_fit = False
        self._view.select(self._view.draft.add_waypoint(after, *place))

    def paint_overlay(self, painter: QPainter) -> None:
        view, items, points = self._view, self.mission(), self._points()
        painter.setFont(theme.font(10))
        self.fence_tool.paint(painter, self._pointer)
        for (_, start), (row, end) in pairwise(points.items()):
            colour = theme.TARGET if row == view.row else theme.MUTED
            self._paint_leg(painter, start, end, theme.CAUTION if row in view.doubtful else colour)
        for row, item in enumerate(items):
            target = jump_target(item, len(items))
            if target is not None:
                before = next((points[r] for r in reversed(points) if r < row), None)
                after = next((points[r] for r in points if r >= max(target, 1)), None)
                if before is not None and after is not None:
                    self._paint_leg(painter, before, after, theme.ACCENT, dashed=True)
        heights = {stop.row: stop.height_m for stop in view.stops}
        spots = list(points.values())
        for index, (row, point) in enumerate(points.items()):
            self._paint_circle(painter, point, items[row])
            if row in view.doubtful:
                painter.setPen(theme.pen(theme.CAUTION, 2))
                painter.drawEllipse(point, 11, 11)
            if heights.get(row) and (len(points) <= _MOST_LABELS or row == view.row):
                text = self.session.units.length._replace(decimals=0).text(heights[row])
                away = _away_from(point, spots[max(index - 1, 0) : index + 2])
                at = point + QPointF(away.x() * 36, away.y() * 20)
                if self.tiles.source:
                    draw_tag(painter, at, text, theme.TEXT)
                else:
                    draw_text(painter, at, text, theme.MUTED)

    def _points(self) -> dict[int, QPointF]:
        placed = ((row, item) for row, item in enumerate(self.mission()) if has_place(item))
        return {row: self.to_screen(item.lat_deg, item.lon_deg) for row, item in placed}

    def _row_at(self, at: QPointF) -> int | None:
        """Of items on one spot, the selected one, or else the one drawn on top."""
        near = [row for row, point in self._points().items() if is_at(at, point)]
        return self._view.row if self._view.row in near else max(near, default=None)

    def _paint_leg(
        self, painter: QPainter, start: QPointF, end: QPointF, colour: str, dashed: bool = False
    ) -> None:
        """With an arrow at its middle, and clear of the marks at its ends."""
        line = QLineF(start, end)
        if line.length() < 3 * REACH_PX:
            return
        along = (end - start) / line.length()
        across = QPointF(-along.y(), along.x())
        if colour != theme.MUTED:
            painter.setPen(theme.pen(colour, 1 if dashed else 2, dashed=dashed))
            painter.drawLine(start + along * REACH_PX, end - along * REACH_PX)
        tip = line.center() + along * 4
        painter.setPen(theme.pen(colour, 1.5))
        painter.drawPolyline([tip - along * 7 + across * 4, tip, tip - along * 7 - across * 4])

    def _paint_circle(self, painter: QPainter, centre: QPointF, item: MissionItem) -> None:
        painter.setBrush(Qt.BrushStyle.NoBrush)
        radius = radius_m(item)
        if radius is not None:
            usual_m = self.session.vehicle.params.get("LOITER_RADIUS", math.nan)
            radius_px = abs(radius or usual_m) / self.metres_per_px
            if radius_px < _LARGEST_CIRCLE_PX:
                painter.setPen(theme.pen(theme.MUTED, dashed=True))
                painter.drawEllipse(centre, radius_px, radius_px)


def _away_from(point: QPointF, neighbours: Sequence[QPointF]) -> QPointF:
    """A unit step to the outside of the corner, where no leg runs."""
    legs = [QLineF(point, other) for other in neighbours if QLineF(point, other).length() > 1]
    degrees = [leg.angle() for leg in legs] or [180.0]
    between = (degrees[-1] - degrees[0]) % 360
    outside = degrees[0] + between / 2 + (180 if between < 180 else 0)
    return QLineF.fromPolar(1, outside).p2()
