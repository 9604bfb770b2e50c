"""The flight that `hilpilot.start` gives: the rig's own, with what a script or a test wants."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import ValidationError

from groundstation.client.blackbox import Recording
from groundstation.client.files.datafile import unknown
from groundstation.errors import InputError
from hil.flight import flight
from hil.scenario.scenario import Step
from hil.timeline.script import ARMING_PATIENCE_S


class Refused(Exception):
    """The vehicle would not do as it was told. The text is its reason."""


class Flight(flight.Flight):
    def do(self, action: str, given: Any = None, value: float | None = None, **values: Any) -> None:
        """Take an action of a scenario's timeline, and fly until the vehicle has accepted it.

        As in `do("arm")`, `do("mode", "loiter")`, `do("heading_deg", 80)`,
        `do("set", "ROLL_P", 2)`, `do("sticks", roll=0.5)` or `do("weather", wind_kt=10)`.
        """
        step = self._step(action, given, value, values)
        if action == "arm":
            deadline_s = self.t_s + ARMING_PATIENCE_S
            self.run_until(lambda: self.vehicle.may_arm or self.t_s >= deadline_s)
        request = self.plan.actions[action].act(self.fleet[0], step)
        if request and self.wait(request).error:
            raise Refused(request.error)

    def record(self, signal: str, seconds: float) -> NDArray[np.float64]:
        """Fly for this long, and return each tick's value of a signal such as `"bank_deg"`."""
        values = []
        self.read(signal)  # a wrong name fails before the flight moves on
        for _ in range(round(seconds / self.world.tick_s)):
            if self.has_crashed:
                break
            self.step()
            values.append(self.read(signal))
        return np.array(values, np.float64)

    def blackbox(self) -> Recording:
        """Download the last seconds that the vehicle was armed. No time passes."""
        request = self.vehicle.download_blackbox()
        self.preflight.converse(request)
        if request.error:
            raise Refused(request.error)
        return request.recording

    def _step(self, action: str, given: Any, value: float | None, values: dict[str, Any]) -> Step:
        if action not in self.plan.actions:
            raise InputError(unknown("action", action, self.plan.actions))
        is_name = isinstance(given, str)
        fields = {"name": given, "value": value} if is_name else {"value": given}
        fields["weather" if action == "weather" else "values"] = values or None
        try:
            step = Step.model_validate({"do": action, **fields})
            self.plan.check_step(step)
        except ValidationError as error:
            fault = error.errors()[0]
            raise InputError(f"{action}: {fault['loc'][-1]}: {fault['msg']}") from None
        except ValueError as error:
            raise InputError(str(error)) from None
        modes = [mode.name for mode in self.vehicle.description.modes]
        if action == "mode" and given not in modes:
            raise InputError(unknown("mode", given, modes))
        return step
