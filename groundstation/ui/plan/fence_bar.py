"""The row under the Plan page's map: draw a shape of the fence, and set the selected one."""

from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QWidget

from groundstation.client.protocol.fence import LARGEST_RADIUS_M
from groundstation.ui.plan.fence_tool import CIRCLE, POLYGON, FenceTool
from groundstation.ui.plan.view import PlanView
from groundstation.ui.widgets import Label, NumberField, drop_down, row, toggle

_HINTS = {
    POLYGON: "Click each corner, then the first again. Esc gives up.",
    CIRCLE: "Click the centre, then the rim. Esc gives up.",
}


class FenceBar(QWidget):
    def __init__(self, view: PlanView, tool: FenceTool) -> None:
        super().__init__()
        self._view, self._tool = view, tool
        self.polygon, self.circle = (
            toggle(kind.title(), f"Draw a {kind} of the fence", partial(self._draw, kind))
            for kind in (POLYGON, CIRCLE)
        )
        self.side = drop_down("Where the vehicle must stay", ("Keep inside", "Keep outside"))
        self.radius, self.unit, self.hint = NumberField(), Label(), Label(wrap=True)
        self.radius.setToolTip("The circle's radius")
        self.radius.setFixedWidth(80)
        tools = (Label("FENCE", "heading"), self.polygon, self.circle)
        self.setLayout(row(*tools, self.side, self.radius, self.unit, self.hint, grows=self.hint))
        self.side.activated.connect(lambda index: self._change(keeps_in=not index))
        self.radius.committed.connect(self._on_radius)
        view.changed.connect(self._show)
        view.selected.connect(self._show)
        self._show()

    def _draw(self, kind: str) -> None:
        """A second press ends the drawing."""
        is_second = self._tool.drawing == kind
        self._tool.finish()
        self._tool.begin("" if is_second else kind)

    def _on_radius(self, value: float) -> None:
        radius_m = value / self._view.session.units.length.per_si
        self._change(radius_m=min(radius_m, LARGEST_RADIUS_M))

    def _change(self, **fields: bool | float) -> None:
        if (index := self._view.shape) is not None:
            shape = self._view.draft.fence.shapes[index]
            self._tool.change(index, replace(shape, **fields))  # type: ignore[arg-type]

    def _show(self) -> None:
        view, drawing, length = self._view, self._tool.drawing, self._view.session.units.length
        shape = None if view.shape is None or drawing else view.draft.fence.shapes[view.shape]
        self.polygon.setChecked(drawing == POLYGON)
        self.circle.setChecked(drawing == CIRCLE)
        self.side.setVisible(shape is not None)
        for each in (self.radius, self.unit):
            each.setVisible(shape is not None and shape.is_circle)
        hint = "Click a shape to change it." if view.draft.fence.shapes else ""
        if shape:
            self.side.setCurrentIndex(not shape.keeps_in)
            self.radius.low, self.radius.high = 1, round(LARGEST_RADIUS_M * length.per_si)
            self.radius.set_value(shape.radius_m * length.per_si)
            self.unit.setText(length.label)
            hint = "" if shape.is_circle else "Double-click an edge to add a corner."
        self.hint.say(_HINTS.get(drawing, hint), "caution" if drawing else "muted")
