"""Holds a JSBSim model still in a stream of sea-level air, and reads what acts on it."""

import math
from typing import NamedTuple

import numpy as np

from groundstation.tuning.samples import Floats
from hil.plants.jsbsim_model import STEP_S, Modelled, load_model
from hil.plants.plane_outputs import THROTTLE
from hil.units import FOOT_M

# For each layout: what a servo's channel takes from aileron, elevator and rudder.
_MIXES = {
    "conventional": ((1, 0, 0), (0, 1, 0), (0, 0, 1)),
    "wing": ((-1, 1, 0), (1, 1, 0), (0, 0, 1)),
    "vtail": ((1, 0, 0), (0, 1, 1), (0, 1, -1)),
    "rudder": ((0, 0, 0), (0, 1, 0), (1, 0, 1)),
}
_INTEGRATORS = [f"{a}/{b}" for a in ("rate", "position") for b in ("rotational", "translational")]
_MOTION = ("u-fps", "v-fps", "w-fps", "p-rad_sec", "q-rad_sec", "r-rad_sec")
_CHANGES = [f"{n}dot-ft_sec2" for n in "uvw"] + [f"{n}dot-rad_sec2" for n in "pqr"]
_TO_SI = np.array([FOOT_M] * 3 + [1.0] * 3)
_RUNNING = "propulsion/engine/set-running"
_GLANCE_S, _LONGEST_S, _STEADY = 0.1, 12.0, 3e-4


class Power(NamedTuple):
    """Of all the engines, once they have settled."""

    thrust: float
    """As a share of the weight."""
    lag_s: float
    amps: float
    fuel_per_s: float
    """As a share of what the tanks hold."""


class Tunnel:
    def __init__(self, aircraft: Modelled, layout: str) -> None:
        self.fdm = fdm = load_model(aircraft)
        self._nodes = fdm.get_property_manager()
        self._actuators = [each for each in aircraft.actuators if not each.ground_only]
        self._mix = np.array(_MIXES[layout])
        self.outputs = np.zeros(16)
        """The firmware's, before its mixer."""
        self.engines: int = fdm.get_propulsion().get_num_engines()
        self._is_combustion = bool(self.engines) and any(
            self._nodes.hasNode(f"propulsion/engine/{gauge}") for gauge in ("map-inhg", "n1")
        )
        fdm["ic/terrain-elevation-ft"] = -2000
        fdm["ic/h-sl-ft"] = 0
        fdm["propulsion/fuel_freeze"] = True
        for name in _INTEGRATORS:
            fdm[f"simulation/integrator/{name}"] = 0
        self.hold(20.0, 0.0)
        self.weight_lb: float = fdm["inertia/weight-lbs"]
        self.mass_kg = self.weight_lb * 0.45359237
        self.span_m: float = fdm["metrics/bw-ft"] * FOOT_M
        self.area_m2: float = fdm["metrics/Sw-sqft"] * FOOT_M**2

    def hold(self, speed_mps: float, alpha: float, climb: float = 0.0) -> None:
        """Wings level, on a path that climbs at this angle."""
        self.place(flying(speed_mps, alpha, climb))

    def place(self, state: Floats) -> None:
        """Velocities and rates in body axes, and then roll and pitch. The controls move at once."""
        fdm = self.fdm
        fdm["ic/phi-rad"], fdm["ic/theta-rad"] = state[6:]
        for name, value in zip(_MOTION, state[:6] / _TO_SI, strict=True):
            fdm[f"ic/{name}"] = value
        self._write()
        fdm.set_trim_status(True)
        for _ in range(2):  # the rate of the angle of attack comes from the pass before
            fdm.run_ic()
        fdm.set_trim_status(False)

    def accelerations(self) -> Floats:
        """Along and about the body's axes."""
        return np.array([self.fdm[f"accelerations/{name}"] for name in _CHANGES] * _TO_SI)

    def lift_and_drag(self) -> tuple[float, float]:
        """As shares of the weight."""
        alpha = self.fdm["aero/alpha-rad"]
        ahead, down = (self.fdm[f"forces/fb{axis}-aero-lbs"] / self.weight_lb for axis in "xz")
        cos, sin = math.cos(alpha), math.sin(alpha)
        return ahead * sin - down * cos, -ahead * cos - down * sin

    def run_engines(self, throttle: float) -> Power:
        """In the stream as it is."""
        fdm = self.fdm
        if not self.engines:
            return Power(0.0, 0.0, 0.0, 0.0)
        if self._is_combustion and not fdm[_RUNNING]:
            self._start()
        self.outputs[THROTTLE] = throttle
        self._write()
        thrusts = [fdm["forces/fbx-prop-lbs"] / self.weight_lb]
        rpms = [self._of_engines("propeller-rpm")]  # a propeller may pull nothing as it speeds up
        weight = 0.1 * (throttle > 0.5)
        while len(rpms) < 3 or max(np.ptp(thrusts[-3:]), _spread(rpms[-3:]) * weight) > _STEADY:
            for _ in range(round(_GLANCE_S / STEP_S)):
                fdm.run()
            thrusts.append(fdm["forces/fbx-prop-lbs"] / self.weight_lb)
            rpms.append(self._of_engines("propeller-rpm"))
            if len(thrusts) * _GLANCE_S > _LONGEST_S:
                break
        to_go = abs(np.array(thrusts) - thrusts[-1])
        lag_s = float(np.trapezoid(to_go, dx=_GLANCE_S) / max(to_go.max(), _STEADY))
        fuel_lb = fdm["propulsion/total-fuel-lbs"]
        burnt = self._of_engines("fuel-flow-rate-pps") / fuel_lb if fuel_lb else 0.0
        return Power(thrusts[-1], lag_s, self._of_engines("current-amperes") * throttle, burnt)

    def _start(self) -> None:
        fdm = self.fdm
        fdm["propulsion/set-running"] = -1  # which may leave a piston engine stopped
        fdm["propulsion/starter_cmd"] = not fdm[_RUNNING]
        for _ in range(round(_LONGEST_S / STEP_S)):
            if fdm[_RUNNING]:
                break
            fdm.run()

    def _of_engines(self, name: str) -> float:
        paths = (f"propulsion/engine[{n}]/{name}" for n in range(self.engines))
        return float(sum(self.fdm[path] for path in paths if self._nodes.hasNode(path)))

    def _write(self) -> None:
        commands = np.append(self._mix @ self.outputs[:3], self.outputs[3:])
        for actuator in self._actuators:
            for name in actuator.properties:
                self.fdm[name] = commands[actuator.channel] * actuator.gain + actuator.offset


def _spread(rpms: list[float]) -> float:
    return (max(rpms) - min(rpms)) / max(*rpms, 500)


def flying(speed_mps: float, alpha: float, climb: float) -> Floats:
    """The state for `Tunnel.place`."""
    ahead, down = speed_mps * math.cos(alpha), speed_mps * math.sin(alpha)
    return np.array([ahead, 0, down, 0, 0, 0, 0, alpha + climb])
