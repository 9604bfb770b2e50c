"""Drawing a fence's shapes on the Plan page's map, and changing them there."""

import contextlib
from collections.abc import Iterator
from dataclasses import replace

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QMenu

from groundstation.client.planning import fence_edits as edits
from groundstation.client.planning.commands import has_place
from groundstation.client.protocol.fence import Place, Shape
from groundstation.errors import InputError
from groundstation.ui import theme
from groundstation.ui.map.fence import outline
from groundstation.ui.map.map_view import MapView
from groundstation.ui.plan.reach import is_at, is_on_line
from groundstation.ui.plan.view import PlanView
from groundstation.ui.widgets import draw_text

POLYGON, CIRCLE = "polygon", "circle"

Handle = tuple[int, int]
"""A shape, and one of its corners. A circle has its centre, and then a point on its rim."""

_HANDLE_PX = 4


class FenceTool:
    """While it is `drawing` a polygon or a circle, the map gives it every click."""

    def __init__(self, view: PlanView, chart: MapView) -> None:
        self._view, self._draft, self._map = view, view.draft, chart
        self.drawing = ""
        self._clicked: list[Place] = []

    def begin(self, kind: str) -> None:
        """An empty kind gives up the drawing."""
        self.drawing, self._clicked = kind, []
        self._map.auto_fit &= not kind
        self._map.setFocus()
        self._map.setMouseTracking(bool(kind))
        self._map.setCursor(Qt.CursorShape.CrossCursor if kind else Qt.CursorShape.ArrowCursor)
        self._view.selected.emit()

    def click(self, at: QPointF) -> None:
        place, before = self._map.to_place(at), self._on_screen(self._clicked)
        if len(before) > 2 and is_at(at, before[0]):
            self.finish()
        elif before and is_at(at, before[-1]):
            pass
        elif before and self.drawing == CIRCLE:
            with contextlib.suppress(InputError):  # too large: it waits for a nearer click
                self._add(edits.circle_through(self._clicked[0], place))
        else:
            self._clicked.append(place)
        self._map.update()

    def finish(self) -> None:
        """Close the polygon, if it has corners enough."""
        if len(self._clicked) > 2:
            self._add(Shape(tuple(self._clicked)))

    def handle_at(self, at: QPointF) -> Handle | None:
        near = {
            (index, corner): QLineF(at, point).length()
            for index, shape in enumerate(self._draft.fence.shapes)
            for corner, point in enumerate(self._handles(shape))
            if is_at(at, point)
        }
        return min(near, key=near.__getitem__, default=None)

    def edge_at(self, at: QPointF) -> Handle | None:
        """With the corner at which that edge ends."""
        return next((end for end, line in self._edges() if is_on_line(at, *line)), None)

    def drag(self, handle: Handle, to: Place, gesture: object) -> None:
        index, corner = handle
        for shape in self._draft.fence.shapes[index : index + 1]:  # it may have been undone
            with contextlib.suppress(InputError):  # it stops at the largest circle
                if shape.is_circle and corner:
                    moved = edits.circle_through(shape.points[0], to, shape.keeps_in)
                else:
                    moved = edits.with_corners(shape, corner, corner + 1, to)
                self.change(index, moved, gesture)

    def split_edge(self, at: QPointF) -> bool:
        """Add a corner there. False if there is no edge."""
        if (edge := self.edge_at(at)) and not self.handle_at(at):
            index, corner = edge
            if not (shape := self._draft.fence.shapes[index]).is_circle:
                self.change(
                    index, edits.with_corners(shape, corner, corner, self._map.to_place(at))
                )
        return edge is not None

    def change(self, index: int, shape: Shape | None, gesture: object = None) -> None:
        """None deletes it."""
        self._view.select_shape(index if shape else None)
        self._draft.set_fence(edits.with_shape(self._draft.fence, index, shape), gesture)

    def fill_menu(self, menu: QMenu, at: QPointF) -> None:
        draft, handle = self._draft, self.handle_at(at)
        for point in draft.rally:
            if is_at(at, self._map.to_screen(*point[:2])):
                rest = tuple(other for other in draft.rally if other is not point)
                action = menu.addAction("Delete this rally point")
                action.triggered.connect(lambda _=False, rest=rest: draft.set_rally(rest))
        if not (found := handle or self.edge_at(at)):
            return
        index, corner = found
        shape = draft.fence.shapes[index]
        offers: dict[str, Shape | None] = {}
        if handle and len(shape.points) > 3:
            offers["Delete this corner"] = edits.with_corners(shape, corner, corner + 1)
        side = "outside" if shape.keeps_in else "inside"
        offers[f"Keep {side} it instead"] = replace(shape, keeps_in=not shape.keeps_in)
        offers[f"Delete this {shape.name}"] = None
        for text, changed in offers.items():
            menu.addAction(text).triggered.connect(
                lambda _=False, to=changed: self.change(index, to)
            )

    def paint(self, painter: QPainter, pointer: QPointF | None) -> None:
        for index, shape in enumerate(self._draft.fence.shapes):
            colour = theme.TARGET if index == self._view.shape else theme.BAD
            if index == self._view.shape:
                painter.setPen(theme.pen(colour, 1.5))
                painter.setBrush(Qt.BrushStyle.NoBrush)
                painter.drawPolygon(self._on_screen(outline(shape)))
            _paint_handles(painter, self._handles(shape), colour)
        for point in self._on_screen([position[:2] for position in self._draft.rally]):
            painter.setPen(theme.pen(theme.MUTED, dashed=True))
            painter.setBrush(theme.colour(theme.PANEL))
            painter.drawEllipse(point, 9, 9)
            draw_text(painter, point, "R", theme.MUTED)
        if points := self._on_screen(self._clicked):
            painter.setPen(theme.pen(theme.TARGET, dashed=True))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            tip = points[-1] if pointer is None else pointer
            if self.drawing == CIRCLE:
                radius_px = QLineF(points[0], tip).length()
                painter.drawEllipse(points[0], radius_px, radius_px)
            else:
                painter.drawPolygon([*points, tip])
            _paint_handles(painter, points, theme.TARGET)

    def _add(self, shape: Shape) -> None:
        first, home = self._draft.items[0], self._view.session.vehicle.home
        place = home[:2] if home else (first.lat_deg, first.lon_deg) if has_place(first) else None
        self._draft.set_fence(edits.with_new_shape(self._draft.fence, shape, place))
        self._view.select_shape(len(self._draft.fence.shapes) - 1)
        self.begin("")

    def _on_screen(self, places: list[Place]) -> list[QPointF]:
        return [self._map.to_screen(*place) for place in places]

    def _handles(self, shape: Shape) -> list[QPointF]:
        return self._on_screen([*shape.points, *outline(shape)[: shape.is_circle]])

    def _edges(self) -> Iterator[tuple[Handle, tuple[QPointF, QPointF]]]:
        for index, shape in enumerate(self._draft.fence.shapes):
            points = self._on_screen(outline(shape))
            for corner, end in enumerate(points):
                yield (index, corner), (points[corner - 1], end)


def _paint_handles(painter: QPainter, points: list[QPointF], colour: str) -> None:
    painter.setPen(theme.pen(colour))
    painter.setBrush(theme.colour(theme.PANEL))
    half = QPointF(_HANDLE_PX, _HANDLE_PX)
    painter.drawRects([QRectF(point - half, point + half) for point in points])
