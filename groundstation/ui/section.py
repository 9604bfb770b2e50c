"""A tab of the autopilot panel. It shows if the vehicle reports what it needs."""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import ClassVar

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QComboBox, QPushButton, QScrollArea, QVBoxLayout, QWidget

from groundstation.client.commanding.client import R
from groundstation.client.commanding.requests import Request
from groundstation.client.parameters.choices import choices_of
from groundstation.client.protocol.description import Description, ParamInfo
from groundstation.client.tracking.situation import Situation
from groundstation.client.units import round_step
from groundstation.ui.controls.pilot import Pilot
from groundstation.ui.session import Session
from groundstation.ui.stepper import Stepper
from groundstation.ui.widgets import Label, button, drop_down, plain_tip, row

_REPORTED_S = 0.5  # by then the readouts show a target that the vehicle has accepted


class Section(QWidget):
    """Buttons over a list of settings: the parameters that begin with one of `prefixes`."""

    answered = Signal(str)
    """With the reason for a refusal, or empty."""

    title = ""
    mode = ""
    """The vehicle must have this one, or with none given, any."""
    phases: tuple[str, ...] = ()
    """How the names of its phases begin."""
    prefixes: tuple[str, ...] = ()
    captions: ClassVar[Mapping[str, str]] = {}
    """Plain words for the parameters that matter most. These come first."""

    @classmethod
    def suits(cls, description: Description) -> bool:
        return any(cls.mode in ("", mode.name) for mode in description.modes)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.vehicle = session.vehicle
        self.steppers: dict[str, Stepper] = {}
        self.choices: dict[str, QComboBox] = {}
        self._params: list[ParamInfo] = []
        self._checked_at: dict[QPushButton, tuple[str, float]] = {}
        self._asked_s = -math.inf
        self._layout = QVBoxLayout(self)
        self._layout.setContentsMargins(0, 6, 0, 0)
        self._list = QVBoxLayout(settings := QWidget())
        self._list.setContentsMargins(0, 0, 2, 0)
        self._list.setSpacing(3)
        self.build()
        order = [*self.captions, *(info.name for info in self.vehicle.description.params)]
        for info in sorted(self.vehicle.description.params, key=lambda i: order.index(i.name)):
            if info.name in self.captions or info.name.startswith(self.prefixes):
                self._add_param(info)
        self._list.addStretch()
        settings.setEnabled(not self.vehicle.read_only)
        scroll = QScrollArea(widgetResizable=True)
        scroll.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        scroll.setWidget(settings)
        self._layout.addWidget(scroll)
        self.show_params()

    def build(self) -> None:
        """Add the buttons, and any settings that are not parameters."""

    def hides(self, name: str) -> bool:
        """Whether this aircraft has no use for that parameter."""
        return False

    def refresh(self, now: Situation) -> None:
        """Show the vehicle's state."""

    @property
    def targets_are_reported(self) -> bool:
        """False just after one was set, while the readouts may still hold the old one."""
        return not 0 <= self.vehicle.t_s - self._asked_s < _REPORTED_S

    def show_params(self) -> None:
        for choice, (name, value) in self._checked_at.items():
            choice.setChecked(self.vehicle.params.get(name) == value)
        for name, box in self.choices.items():
            value = self.vehicle.params.get(name, -1)
            box.setCurrentIndex(int(value) if value in range(box.count()) else -1)
        for info in self._params:
            self.steppers[info.name].setHidden(self.hides(info.name))
            unit = self.session.units.declared(info.name, info.unit)
            fine = round_step(max((abs(info.default) or 1) * unit.per_si / 5, 1e-6))
            unit = unit._replace(step=min(unit.step, fine))
            self.steppers[info.name].show_value(self.vehicle.params.get(info.name, math.nan), unit)

    def order(self, text: str, tip: str, ask: Callable[[], Request], tone: str = "") -> QPushButton:
        made = button(text, tip, lambda: self.tell(ask()), tone=tone)
        made.setEnabled(not self.vehicle.read_only)
        return made

    def order_by_hand(self, text: str, tip: str) -> QPushButton:
        """One click for the sticks, the manual mode and arming, in that order."""
        pilot = Pilot.of(self.session)

        def take_over() -> Request:
            if not pilot.on:
                pilot.toggle()
            pilot.poll()
            return self.arm_in("manual")

        return self.order(text, tip, take_over, "primary")

    def arm_in(self, mode: str) -> Request:
        def arm(chosen: Request) -> None:
            if not (chosen.error or self.vehicle.armed):
                self.tell(self.vehicle.arm())

        return self.vehicle.set_mode(mode).then(arm)

    def switch(self, name: str, caption: str) -> QPushButton:
        """For a parameter that is 0 or 1."""
        return self._param_button(name, caption, 1, lambda: not self.vehicle.params.get(name))

    def add_choices(self, name: str, captions: Sequence[str]) -> list[QPushButton]:
        """For a parameter that counts them from 0."""
        choices = [
            self._param_button(name, caption, value, partial(float, value))
            for value, caption in enumerate(captions)
        ]
        for choice in choices:
            choice.setStyleSheet("QPushButton { padding: 4px 2px }")
        self.add_buttons(*choices)
        return choices

    def add_target(
        self,
        name: str,
        tip: str,
        send: Callable[[float], Request],
        reset: tuple[str, Callable[[], float]],
    ) -> Stepper:
        """A setting that a command changes. `reset` is what it resets to, in words and value."""

        def accepted(request: Request) -> None:
            self._asked_s = -math.inf if request.error else self.vehicle.t_s

        stepper = Stepper(name, tip, lambda value: send(value).then(accepted), reset[1])
        stepper.reset.setToolTip(f"Reset to {reset[0]}")
        return self.add_stepper(name, stepper)

    def add_buttons(self, *buttons: QWidget) -> None:
        self._layout.addLayout(row(*buttons, spacing=4))

    def add_stepper(self, name: str, stepper: Stepper) -> Stepper:
        self.steppers[name] = stepper
        self._list.addWidget(stepper)
        stepper.answered.connect(self.answered)
        stepper.answered.connect(self.show_params)
        return stepper

    def tell(self, request: R) -> R:
        return request.then(lambda done: self.answered.emit(done.error))

    def _param_button(
        self, name: str, caption: str, checked_at: float, wanted: Callable[[], float]
    ) -> QPushButton:
        def ask() -> Request:
            return self.vehicle.set_param(name, float(wanted())).then(lambda _: self.show_params())

        helps = (info.help for info in self.vehicle.description.params if info.name == name)
        made = self.order(caption, f"{name}: {next(helps, '')}", ask)
        made.setCheckable(True)
        self._checked_at[made] = (name, checked_at)
        return made

    def _add_choice(self, info: ParamInfo, caption: str, names: list[str]) -> None:
        def choose(value: int) -> None:
            self.tell(self.vehicle.set_param(info.name, value)).then(lambda _: self.show_params())

        box = self.choices[info.name] = drop_down(plain_tip(f"{info.name}: {info.help}"), names)
        box.setFixedWidth(184)
        box.activated.connect(choose)
        self._list.addLayout(row(Label(caption), None, box))

    def _add_param(self, info: ParamInfo) -> None:
        words = info.name.partition("_")[2].replace("_", " ").capitalize()
        caption = self.captions.get(info.name, words)
        if names := choices_of(info):
            self._add_choice(info, caption, names)
            return
        stepper = Stepper(
            caption,
            f"{info.name}: {info.help}",
            lambda value: self.vehicle.set_param(info.name, value),
            lambda: self.vehicle.defaults()[info.name],
        )
        stepper.low, stepper.high = info.min, info.max
        stepper.reset.setToolTip("Reset to this aircraft's own value")
        self._params.append(info)
        self.add_stepper(info.name, stepper)
