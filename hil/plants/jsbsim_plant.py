"""What any aircraft in JSBSim needs: its servos, its weather, its truth and its ground contact.

JSBSim scales its turbulence by altitude above sea level, where the specification means height above
the ground. So its ground is put at sea level, under the air of the airfield's elevation.
"""

import math
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from operator import call
from xml.etree import ElementTree

from hil.plants.jsbsim_model import STEP_S, Modelled, load_model
from hil.plants.plant import Contact, Truth
from hil.plants.servo import Servo, follow
from hil.plants.undercarriage import Point, stands_on
from hil.plants.wind import Wind
from hil.scenario.start import Start
from hil.scenario.weather import Weather
from hil.units import FOOT_M, KNOT_MPS, PSF_PA

_INCH_M = FOOT_M / 12
_DRYDEN = 3
_CLEAR_FT = 1000.0
# A sixth of JSBSim's time goes on finding each contact's height, so that rests while none is near.
_GROUND_MODEL = "simulation/models/FGGroundReactions/enabled"
_SPARE_M = 10.0
_LAPSE_PER_M = 0.0065 / 288.15  # the standard atmosphere
_PRESSURE_EXPONENT = 5.25588
_PROPERTY = re.compile(r"[A-Za-z][\w\-]*(\[\d+\])?(/[A-Za-z][\w\-]*(\[\d+\])?)*")
_new_tuple = tuple.__new__  # three times as quick as Truth(...)

_TRUTH = (
    "position/lat-geod-deg",
    "position/long-gc-deg",
    "position/geod-alt-ft",
    "attitude/phi-rad",
    "attitude/theta-rad",
    "attitude/psi-rad",
    "velocities/p-rad_sec",
    "velocities/q-rad_sec",
    "velocities/r-rad_sec",
    "velocities/v-north-fps",
    "velocities/v-east-fps",
    "velocities/v-down-fps",
    "velocities/vc-fps",
    "velocities/vt-fps",
    "aero/alpha-rad",
    "aero/beta-rad",
    "inertia/mass-slugs",
    "atmosphere/P-psf",
    "gear/wow",
)


class JsbsimPlant(ABC):
    _engine_control = "fcs/throttle-cmd-norm"
    """The properties that a failed engine no longer follows begin with this."""

    def __init__(self, aircraft: Modelled) -> None:
        self._aircraft = aircraft
        self.contact: Contact | None = None
        self._dt, self._steps = 0.0, range(0)

    def reset(self, start: Start, weather: Weather, seed: int) -> None:
        self.fdm = fdm = load_model(self._aircraft, self._edit)
        self._run: Callable[[], object] = fdm.run
        self._ground_m = start.ground_m
        self._feels_for_ground = True
        self._bind()
        fdm["ic/lat-geod-deg"] = start.lat_deg
        fdm["ic/long-gc-deg"] = start.lon_deg
        cooling = _LAPSE_PER_M * start.ground_m
        fdm["atmosphere/delta-T"] = -cooling * fdm["atmosphere/T-sl-R"]
        fdm["atmosphere/P-sl-psf"] *= (1 - cooling) ** _PRESSURE_EXPONENT
        fdm["ic/h-agl-ft"] = self._start_height_m(start) / FOOT_M
        fdm["ic/psi-true-deg"] = start.heading_deg
        self._air, self._height_m = Wind(weather, seed), self._start_height_m(start)
        wind_kt = weather.wind_kt * weather.share_at(self._height_m)
        steady = weather.model_copy(update={"wind_kt": wind_kt, "shear": False})
        if start.height_m:
            self._start_flying(start, steady)
        else:
            self._start_parked(steady)
        # Zero would leave JSBSim's generator on its default, which is also that of seed 1.
        fdm["simulation/randomseed"] = seed + 1
        self.set_weather(weather)
        self._force_lbs = tuple(read() for read in self._forces)
        self.truth = self._read()

    def step(self, actuators: Sequence[float], dt: float) -> None:
        if dt != self._dt:
            self._dt, self._steps = dt, range(round(dt / STEP_S))
        steps = self._steps
        for servo in self._gated:
            servo.gate(actuators, self.truth.on_ground)
        for servo in self._direct:
            write = servo.write
            write(actuators[servo.channel] * servo.gain + servo.offset)
        moving = follow(self._servos, actuators, len(steps))
        self._height_m = height_m = self.truth.altitude_m - self._ground_m
        near_ground = height_m < self._reach_m
        if self._feels_for_ground != (height_m < self._reach_m + _SPARE_M):
            self._feels_for_ground = self.fdm[_GROUND_MODEL] = not self._feels_for_ground
        if self._air.varies:
            self._wind = self._air.step(height_m, dt)
            self._set_wind()
        self._before_step(near_ground)
        self.contact = None
        run, (ahead, right, down) = self._run, self._forces
        x = y = z = 0.0
        for substep in steps:
            for write, path in moving:
                write(path[substep])
            if near_ground and not self._on_wheels():
                self._run_watching(substep)
            else:
                run()
            x, y, z = x + ahead(), y + right(), z + down()
        # One instant of it would alias the gusts, which an IMU's filter and driver do not.
        count = float(len(steps))
        self._force_lbs = (x / count, y / count, z / count)
        before, self.truth = self.truth, self._read()
        if near_ground and self._strikes():  # by now the blow has changed its motion
            met = self.contact or Contact(dt, before, on_gear=False)
            self.contact = met._replace(on_gear=False)

    def set_weather(self, weather: Weather) -> None:
        fdm = self.fdm
        self._air.set_weather(weather)
        self._wind = self._air.step(self._height_m, 0.0)
        self._set_wind()
        fdm["atmosphere/turb-type"] = _DRYDEN
        milspec = "atmosphere/turbulence/milspec/"
        fdm[milspec + "windspeed_at_20ft_AGL-fps"] = weather.gust_wind_kt * KNOT_MPS / FOOT_M
        fdm[milspec + "severity"] = weather.severity

    def set_engine(self, working: bool) -> None:
        for servo, gain in self._throttles.items():
            servo.gain = gain * working

    @abstractmethod
    def _start_parked(self, weather: Weather) -> None: ...

    @abstractmethod
    def _start_flying(self, start: Start, weather: Weather) -> None: ...

    def _start_height_m(self, start: Start) -> float:
        """Of the centre of gravity."""
        return start.height_m + self.rest_height_m

    def _may_touch(self, sprung: list[Point]) -> list[bool]:
        """Which of the sprung contacts can meet the ground without harm."""
        return stands_on(sprung)

    def _edit(self, model: ElementTree.Element) -> None:
        """Change the model's XML before JSBSim reads it."""
        return

    def _load(self) -> None:
        """Change its mass, before the gear is measured from the centre of gravity."""
        return

    def _before_step(self, near_ground: bool) -> None:
        return

    def _set_wind(self) -> None:
        self.fdm["atmosphere/wind-north-fps"] = self._wind[0] / FOOT_M
        self.fdm["atmosphere/wind-east-fps"] = self._wind[1] / FOOT_M

    def _strikes(self) -> bool:
        """Whether anything but a wheel is on the ground."""
        truth = self.truth
        height_m, level = truth.altitude_m - self._ground_m, math.cos(truth.pitch)
        x, y, z = math.sin(truth.pitch), -math.sin(truth.roll) * level, math.cos(truth.roll) * level
        for ahead, right, up in self._points:
            if height_m + ahead * x + right * y + up * z < 0:
                return True
        return any(map(call, self._structure))

    def _run_watching(self, substep: int) -> None:
        before = self._read()
        self._run()
        if self._on_wheels() and not self.contact:
            self.contact = Contact((substep + 1) * STEP_S, before, on_gear=True)

    def _read(self) -> Truth:
        (lat, lon, up, roll, pitch, heading, p, q, r, north, east, down, indicated, true, alpha,
         beta, mass, pressure, wow) = map(call, self._readers)  # fmt: skip
        (x, y, z), ft, per_mass = self._force_lbs, FOOT_M, FOOT_M / mass
        return _new_tuple(Truth, (
            lat, lon, self._ground_m + up * ft, roll, pitch, heading, p, q, r,
            north * ft, east * ft, down * ft, indicated * ft, true * ft, alpha, beta,
            x * per_mass, y * per_mass, z * per_mass, pressure * PSF_PA, wow != 0,
        ))  # fmt: skip

    def _bind(self) -> None:
        """Look every property up once. A write to a misspelt one would succeed in silence."""
        fdm, aircraft = self.fdm, self._aircraft
        nodes = fdm.get_property_manager()

        def reader(name: str) -> Callable[[], float]:
            node = nodes.get_node(name)
            assert node is not None, name
            return node.get_double_value

        self._readers = [reader(name) for name in _TRUTH]
        self._forces = [reader(f"forces/fb{axis}-total-lbs") for axis in "xyz"]
        self._on_wheels = reader("gear/wow")
        self._servos: list[Servo] = []
        self._direct: list[Servo] = []
        self._gated: list[Servo] = []
        self._throttles: dict[Servo, float] = {}
        for index, actuator in enumerate(aircraft.actuators):
            for name in actuator.properties:
                node = nodes.get_node(name) if _PROPERTY.fullmatch(name) else None
                if node is None:
                    where = ("actuators", index, "properties")
                    raise aircraft.file.error(where, f"the model has no property {name!r}")
                servo = Servo(actuator, node.set_double_value)
                if actuator.is_gated:
                    self._gated.append(servo)
                else:
                    (self._servos if actuator.lag_s else self._direct).append(servo)
                if name.startswith(self._engine_control):
                    self._throttles[servo] = servo.gain

        fdm["ic/h-agl-ft"] = _CLEAR_FT  # a wheel that is retracted under load stays loaded
        fdm.run_ic()
        stock_cg_in = fdm["inertia/cg-x-in"]
        self._load()
        shift_m = (fdm["inertia/cg-x-in"] - stock_cg_in) * _INCH_M
        self.wheels: list[tuple[float, float]] = []
        self._structure = []
        self._points = [(p.ahead_m + shift_m, p.right_m, p.up_m) for p in aircraft.strike_points]
        self.wheel_depths_m: list[float] = []
        """Of each below the centre of gravity, with no weight on it."""
        reaches = [math.hypot(*point) for point in self._points]
        sprung: dict[str, Point] = {}
        for index in range(int(fdm["gear/num-units"])):
            is_sprung = nodes.hasNode(f"gear/unit[{index}]/WOW")
            unit = f"{'gear' if is_sprung else 'contact'}/unit[{index}]/"
            aft, right, up = (
                (fdm[f"{unit}{axis}-position"] - fdm[f"inertia/cg-{axis}-in"]) * _INCH_M
                for axis in "xyz"
            )
            reaches.append(math.hypot(aft, right, up))
            if is_sprung:
                sprung[unit] = (-aft, right, up)
            else:
                self._structure.append(reader(unit + "WOW"))
        for unit, is_wheel in zip(sprung, self._may_touch(list(sprung.values())), strict=True):
            ahead, right, up = sprung[unit]
            if is_wheel:
                self.wheels.append((ahead, right))
                self.wheel_depths_m.append(-up)
            else:
                self._structure.append(reader(unit + "WOW"))
        if not self.wheels:
            raise aircraft.file.error(["model"], "the model has no wheels")
        self.rest_height_m = max(self.wheel_depths_m)
        self._reach_m = max(reaches) + 3.0  # and a tick's worth of any dive
