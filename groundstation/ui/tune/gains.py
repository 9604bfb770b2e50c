"""One loop's gains, and what became of each change."""

from functools import partial

from PySide6.QtWidgets import QGridLayout

from groundstation.client.parameters.edits import ParamEdits, Status
from groundstation.client.protocol.description import LoopInfo
from groundstation.tuning.loops import TERMS, gain_names, nudged
from groundstation.ui import theme
from groundstation.ui.params.status import TONES, report
from groundstation.ui.session import Session
from groundstation.ui.tune.scope import TERM_COLOURS
from groundstation.ui.widgets import (
    Card,
    Label,
    Note,
    NumberField,
    button,
    plain_tip,
    row,
    set_tone,
)


class GainsCard(Card):
    """Each loop has its own history, so Undo never changes a gain that is out of sight."""

    def __init__(self, session: Session) -> None:
        super().__init__("Gains")
        self._session = session
        self._names: dict[str, str] = {}
        self._by_loop: dict[str, ParamEdits] = {}
        self._edits = ParamEdits(session.vehicle)
        self.fields = {term: NumberField() for term in TERMS}
        self.states = {term: Label() for term in TERMS}
        self.less = {t: button("−", "A fifth less", partial(self._nudge, t, -1)) for t in TERMS}
        self.more = {t: button("+", "A quarter more", partial(self._nudge, t, 1)) for t in TERMS}
        self.reason = Note(wrap=True)
        self.undo = button("Undo", "Take back this loop's last change", self._undo, "Ctrl+Z")
        self.reset = button("Reset", "Back to the gains before your changes", self._reset)
        self.defaults = button("Defaults", "Back to this aircraft's own gains", self._defaults)
        grid = QGridLayout()
        grid.setSpacing(4)
        for index, term in enumerate(TERMS):
            name = Label(term, font=theme.font(12, bold=True))
            name.setStyleSheet(f"color: {TERM_COLOURS[term]}")
            name.setMinimumWidth(24)
            field = self.fields[term]
            field.setFixedWidth(96)
            field.committed.connect(lambda value, term=term: self._set(term, value))
            field.rejected.connect(lambda reason: self.reason.say(reason, "bad"))
            for column, part in enumerate((name, self.less[term], field, self.more[term])):
                grid.addWidget(part, index, column)
            for step in (self.less[term], self.more[term]):
                step.setFixedSize(30, 22)
                step.setStyleSheet("padding: 0")
            self.states[term].setIndent(6)
            grid.addWidget(self.states[term], index, 4)
        grid.setColumnStretch(4, 1)
        self.add(grid, self.reason, row(self.undo, self.reset, self.defaults, None))
        session.params_changed.connect(self._show)

    def forget(self) -> None:
        """Another vehicle is in view."""
        self._by_loop = {}

    def set_loop(self, loop: LoopInfo) -> None:
        vehicle = self._session.vehicle
        for field in self.fields.values():
            field.setModified(False)  # half-typed for the loop before
        self._names = gain_names(loop)
        if loop.name not in self._by_loop:
            self._by_loop[loop.name] = self._new_edits()
        self._edits = self._by_loop[loop.name]
        self.heading.setText(f"GAINS OF {loop.name}")
        infos = {info.name: info for info in vehicle.description.params}
        for term, name in self._names.items():
            info = infos.get(name)
            tip = f"{name}, {info.min:g} to {info.max:g}\n{info.help}" if info else name
            self.fields[term].setToolTip(plain_tip(tip))
        self._show()

    def _new_edits(self) -> ParamEdits:
        def on_change(name: str) -> None:
            report(self._session, edits.edit(name))
            self._show()

        edits = ParamEdits(self._session.vehicle, on_change)
        return edits

    def _show(self) -> None:
        vehicle, edits = self._session.vehicle, self._edits
        defaults = edits.defaults()
        reasons = []
        for term, name in self._names.items():
            known = name in vehicle.params
            for control in (self.fields[term], self.less[term], self.more[term]):
                control.setEnabled(known and not vehicle.read_only)
            self.fields[term].set_value(edits.value(name) if known else float("nan"))
            edit = edits.edit(name)
            set_tone(self.fields[term], TONES[edit.status] if edit else "")
            if edit:
                was = f", was {edit.before:g}" if edit.status == Status.CONFIRMED else ""
                self.states[term].say(edit.status.value + was, TONES[edit.status])
                reasons += [edit.reason] if edit.reason else []
            else:
                differs = name in defaults and edits.differences({name: defaults[name]})
                self.states[term].say(f"default {defaults[name]:g}" if differs else "", "muted")
        if reasons:
            self.reason.say(reasons[0], "bad")
        else:
            terms = ", ".join(t for t, name in self._names.items() if name in vehicle.unstored)
            self.reason.say(terms and f"Not stored until it is disarmed: {terms}", "caution")
        self.undo.setEnabled(bool(edits.undoable))
        self.reset.setEnabled(bool(edits.differences(edits.originals)))
        own_defaults = edits.differences(self._own(defaults))
        self.defaults.setEnabled(bool(own_defaults) and not vehicle.read_only)

    def _own(self, values: dict[str, float]) -> dict[str, float]:
        return {name: values[name] for name in self._names.values() if name in values}

    def _set(self, term: str, value: float) -> None:
        self._edits.set({self._names[term]: value})
        self._show()

    def _nudge(self, term: str, direction: int) -> None:
        proportional = self._session.vehicle.params.get(self._names["P"], 0.0)
        self._set(term, nudged(self._edits.value(self._names[term]), direction, proportional))

    def _undo(self) -> None:
        self._edits.undo()
        self._show()

    def _reset(self) -> None:
        self._edits.set(self._edits.originals)
        self._show()

    def _defaults(self) -> None:
        self._edits.set(self._own(self._edits.defaults()))
        self._show()
