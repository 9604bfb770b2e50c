"""Takes one wired board through the steps of its setup, one at a time."""

import math

from firmware.link import wire
from groundstation.client.commanding.requests import ParamWrite
from groundstation.client.protocol.bench_readings import BenchReadings
from groundstation.client.protocol.framing import Message, mavlink
from groundstation.client.setup.battery import BATTERY
from groundstation.client.setup.compass import COMPASS, DECLINATION
from groundstation.client.setup.inertial import ACCELEROMETER, LEVEL
from groundstation.client.setup.step import Ask, Dialogue, Listen, Prompt, Step, StepFailed, Write
from groundstation.client.setup.sticks import STICKS
from groundstation.client.setup.surfaces import SURFACES
from groundstation.client.tracking.vehicle import Vehicle

STEPS = (ACCELEROMETER, LEVEL, COMPASS, DECLINATION, STICKS, SURFACES, BATTERY)

_RENEW_S = 0.5  # the board stops sending, and may be armed again, 2 s after the last request
_SILENCE_S = 5.0


class Bench:
    """Call `poll` while someone looks. The board cannot be armed while a `step` runs."""

    def __init__(self, vehicle: Vehicle) -> None:
        self.vehicle = vehicle
        self.readings: BenchReadings | None = None
        self.step: Step | None = None
        self.prompt: Prompt | None = None
        self.outcomes: dict[str, tuple[bool, str]] = {}
        """By a step's title: whether its last run succeeded, and what came of it."""
        self._dialogue: Dialogue[str] | None = None
        self._now_s = self._heard_s = 0.0
        self._asked_s = -math.inf

    @property
    def why_not(self) -> str:
        """Why no step can run, or an empty text."""
        vehicle = self.vehicle
        beat = vehicle.latest("HEARTBEAT")
        if vehicle.read_only:
            return vehicle.why_read_only
        if not vehicle.description.is_wired:
            return "This vehicle has no wiring. Setup is for a board flashed with --wiring"
        if beat and beat.base_mode & mavlink.MAV_MODE_FLAG_HIL_ENABLED:
            return "The board is in HIL. Restart it to reach its own sensors"
        if any(info.name not in vehicle.params for info in vehicle.description.params):
            return "Reading the parameters"
        return "Disarm first" if vehicle.armed else ""

    def poll(self, now_s: float) -> None:
        if now_s - self._now_s > _SILENCE_S:  # nobody was looking
            self._heard_s = now_s
        self._now_s = now_s
        reason = self.why_not
        if reason or now_s - self._heard_s > _SILENCE_S:
            self.readings = None
            self._end(False, f"{reason or 'The board has fallen silent'}.")
        if not reason and now_s - self._asked_s >= _RENEW_S:
            self._asked_s = now_s
            self._ask_for_readings()

    def begin(self, step: Step) -> None:
        self.cancel()
        self.step, self._dialogue = step, step.run(self.vehicle)
        self._heard_s, self._asked_s = self._now_s, -math.inf
        if self.why_not:
            self._end(False, f"{self.why_not}.")
        else:
            self._go_on(None)

    def answer(self, answer: str | float) -> None:
        if isinstance(self.prompt, Ask):
            self._go_on(answer)

    def cancel(self) -> None:
        self.step = self.prompt = self._dialogue = None

    def _ask_for_readings(self) -> None:
        vehicle, purpose = self.vehicle, wire.SETUP_LOOK
        if self.step:
            purpose = wire.SETUP_TILT if self.step.tilts_surfaces else wire.SETUP_STEP
        if self._hear not in vehicle.listeners:
            vehicle.listeners.append(self._hear)
        request = (mavlink.MAV_CMD_REQUEST_MESSAGE, 0, mavlink.MAVLINK_MSG_ID_TUNNEL, purpose)
        target = (vehicle.vehicle, vehicle.component)
        vehicle.send(mavlink.MAVLink_command_long_message(*target, *request, 0, 0, 0, 0, 0))

    def _hear(self, message: Message) -> None:
        if message.get_type() != "TUNNEL" or message.payload_type != wire.TUNNEL_SETUP:
            return
        self.readings = BenchReadings.of(self.vehicle.tunnel(wire.TUNNEL_SETUP))
        self._heard_s = self._now_s
        if self.readings and isinstance(self.prompt, Listen):
            self._go_on(self.readings)

    def _go_on(self, given: object) -> None:
        assert self._dialogue
        try:
            self.prompt = self._dialogue.send(given)
        except StopIteration as ending:
            self._end(True, ending.value)
        except StepFailed as failure:
            self._end(False, str(failure))
        if isinstance(self.prompt, Write):
            self._write(self.prompt, list(self.prompt.values.items()))

    def _write(self, prompt: Write, left: list[tuple[str, float]]) -> None:
        """One after the other, and to the end even if the step is cancelled meanwhile."""

        def on_answer(write: ParamWrite) -> None:
            if not write.error:
                self._write(prompt, left[1:])
            elif self.prompt is prompt:
                self._end(False, f"{write.error}. Run the step again.")

        if left:
            self.vehicle.set_param(*left[0]).then(on_answer)
        elif self.prompt is prompt:
            self._go_on(None)

    def _end(self, succeeded: bool, text: str) -> None:
        if self.step:
            self.outcomes[self.step.title] = (succeeded, text)
        self.cancel()
