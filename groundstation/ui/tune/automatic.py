"""The buttons that start automatic tuning, and what keeps it going behind any page."""

from concurrent.futures import Executor, ThreadPoolExecutor

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QProgressBar

from groundstation.client.protocol.framing import Message, mavlink
from groundstation.client.tracking.station import Station
from groundstation.client.tracking.vehicle import Vehicle
from groundstation.errors import InputError
from groundstation.tuning.autotune import Autotune, State
from groundstation.tuning.design import Aim
from groundstation.ui.session import Session
from groundstation.ui.widgets import Card, Label, NumberField, button, plain_tip, row

_POLL_MS = 200  # for a silent link; otherwise each message moves the tuning on
_FIELDS = {
    "phase_deg": ("°", Aim().phase_deg, "The least phase margin"),
    "gain_db": ("dB", Aim().gain_db, "The least gain margin"),
    "runway_m": ("m ahead", 0.0, "How far it may roll ahead, for the loops used on the ground"),
}


class AutoCard(Card):
    started = Signal()
    moved_on = Signal()
    """`tuning` is another, or in another state."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.heading.setText("AUTOMATIC")
        self.body.setSpacing(3)  # the column just fits a screen of 768 lines
        self.tuning: Autotune | None = None
        self.loop = ""
        """The one in view."""
        self.executor: Executor | None = ThreadPoolExecutor(1)
        self._session = session
        self._flown: tuple[Station, Vehicle] | None = None
        self._announced: State | None = None
        self._values = {key: usual for key, (_, usual, _) in _FIELDS.items()}
        self.fields = {key: NumberField(low=0, digits=5) for key in _FIELDS}
        self._units = {key: Label(unit, "muted") for key, (unit, _, _) in _FIELDS.items()}
        for key, field in self.fields.items():
            field.set_value(self._values[key])
            field.setFixedWidth(52)
            field.setToolTip(plain_tip(_FIELDS[key][2]))
            field.committed.connect(lambda value, key=key: self._values.update({key: value}))
        keeps = ". Nothing is kept until you accept"
        self.all = button(
            "Tune all", "Tune every loop" + keeps, lambda: self._start([]), "", "primary"
        )
        self.one = button(
            "This loop", "Tune the loop in view" + keeps, lambda: self._start([self.loop])
        )
        self.stop = button(
            "Stop", "End it, and go back to the old gains", self._stop, "", "caution"
        )
        self.progress = QProgressBar(maximum=1000, textVisible=False)
        self.progress.setMaximumHeight(6)
        self.status = Label(wrap=True)
        pairs = [part for key in _FIELDS for part in (self.fields[key], self._units[key])]
        buttons = row(self.all, self.one, self.stop, self.progress)
        self.add(row(self.heading, None, *pairs), buttons, self.status)
        self._timer = QTimer(self, interval=_POLL_MS)
        self._timer.timeout.connect(self._poll)
        session.closed.connect(self.dismiss)

    @property
    def is_flying(self) -> bool:
        return self.tuning is not None and self.tuning.state == State.FLYING

    def dismiss(self) -> None:
        """Forget the tuning, and undo what has not been accepted."""
        if self.tuning and self._flown:
            self.tuning.discard()
            vehicle = self._flown[1]
            vehicle.listeners = [each for each in vehicle.listeners if each != self._poll]
            self._timer.stop()
            self.tuning = self._flown = self._announced = None
            self.moved_on.emit()

    def show_progress(self) -> None:
        self._poll()
        tuning, vehicle = self.tuning, self._session.vehicle
        may_start = not (vehicle.read_only or (tuning and tuning.is_busy))
        for control in (self.all, self.one, *self.fields.values()):
            control.setEnabled(may_start)
        self.stop.setEnabled(self.is_flying)
        landed = vehicle.latest("EXTENDED_SYS_STATE")
        on_ground = bool(landed and landed.landed_state == mavlink.MAV_LANDED_STATE_ON_GROUND)
        heartbeat = vehicle.latest("HEARTBEAT")
        rolls = bool(heartbeat and heartbeat.type == mavlink.MAV_TYPE_FIXED_WING)
        for part in (self.fields["runway_m"], self._units["runway_m"]):
            part.setVisible(on_ground and rolls)
        self.progress.setValue(round(1000 * tuning.procedure.progress) if tuning else 0)
        if tuning and self.is_flying:
            self.status.say(tuning.procedure.activity, "muted")

    def _start(self, names: list[str]) -> None:
        for field in self.fields.values():
            field.editingFinished.emit()  # a click takes no focus from what was typed
        self.dismiss()
        values, vehicle = self._values, self._session.vehicle
        try:
            aim = Aim(values["phase_deg"], values["gain_db"])
            self.tuning = Autotune(vehicle, aim, names, values["runway_m"], self.executor)
        except InputError as refusal:
            self.status.say(f"Not started: {refusal}", "bad")
            return
        self.started.emit()
        self._flown = (self._session.station, vehicle)
        vehicle.listeners.append(self._poll)
        self._timer.start()
        self._poll()

    def _stop(self) -> None:
        if self.tuning:
            self.tuning.discard("stopped by the operator")

    def _poll(self, message: Message | None = None) -> None:
        if not (self.tuning and self._flown):
            return
        self.tuning.poll(self._flown[0].now_s)
        if self.tuning.state != self._announced:
            self._announced, outcome = self.tuning.state, self.tuning.outcome
            if not self.is_flying:
                self.status.say(outcome.summary, "good" if outcome.passed else "caution")
            self.moved_on.emit()
