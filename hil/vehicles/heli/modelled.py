"""A helicopter in JSBSim, whose rotor is governed: the rotor output is its collective."""

import math
from xml.etree import ElementTree

from hil.plants.jsbsim_model import STEP_S
from hil.plants.jsbsim_plant import JsbsimPlant
from hil.scenario.start import Start
from hil.scenario.weather import Weather
from hil.units import FOOT_M
from hil.vehicles.heli.aircraft import Helicopter
from hil.vehicles.heli.simple import ENGINE, ROTOR

_SETTLE_S = 4.0
_SPOOL_S = 6.0


class ModelledHelicopter(JsbsimPlant):
    _engine_control = "fcs/rpm-governor-active-norm"

    def __init__(self, aircraft: Helicopter) -> None:
        super().__init__(aircraft)
        self._hover = {ROTOR: aircraft.hover_output, ENGINE: 1.0}
        self._hover_bank_deg = aircraft.hover_bank_deg
        self._span_m = aircraft.span_m

    @property
    def rotor_rpm(self) -> float:
        return float(self.fdm["propulsion/engine/rotor-rpm"])

    def _edit(self, model: ElementTree.Element) -> None:
        span = model.find("metrics/wingspan")
        if self._span_m and span is not None:
            span.text = repr(self._span_m)
            span.set("unit", "M")

    def _start_parked(self, weather: Weather) -> None:
        self.fdm.run_ic()
        self._run_steadily({}, _SETTLE_S, weather)

    def _start_flying(self, start: Start, weather: Weather) -> None:
        """Spin the rotor up with the airframe held, since JSBSim cannot trim a hover."""
        fdm = self.fdm
        fdm["ic/phi-deg"] = start.bank_deg + self._hover_bank_deg
        fdm["ic/theta-deg"] = start.pitch_deg
        fdm.run_ic()
        fdm["forces/hold-down"] = 1
        self._run_steadily(self._hover, _SPOOL_S, Weather())
        fdm["forces/hold-down"] = 0
        heading, speed_fps = math.radians(start.heading_deg), start.airspeed_mps / FOOT_M
        fdm["ic/vn-fps"] = speed_fps * math.cos(heading)
        fdm["ic/ve-fps"] = speed_fps * math.sin(heading)
        for axis, rate_dps in zip("pqr", start.rates_dps, strict=True):
            fdm[f"ic/{axis}-rad_sec"] = math.radians(rate_dps)
        fdm.run_ic()

    def _run_steadily(self, outputs: dict[int, float], seconds: float, weather: Weather) -> None:
        self.set_weather(weather.model_copy(update={"turbulence": "none"}))
        for servo in (*self._servos, *self._direct, *self._gated):
            servo.position = outputs.get(servo.channel, 0.0)
            servo.write(servo.position * servo.gain + servo.offset)
        for _ in range(round(seconds / STEP_S)):
            self.fdm.run()
