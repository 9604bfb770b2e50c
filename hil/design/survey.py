"""All that is measured of a model, and the speeds and configurations that follow from it."""

import math

import numpy as np

from firmware.records import GRAVITY
from hil.design.geometry import Unflyable
from hil.design.linear import linearise
from hil.design.performance import Engines, Polar, stalling_alpha
from hil.design.stance import find_stance
from hil.design.tunnel import Tunnel
from hil.plants.plane_outputs import FLAPS, GEAR, SPEED_BRAKE
from hil.scenario.aircraft import Aircraft

LEAST_CLIMB = 0.05  # the gradient, at full power

_GUST_MPS = 3.8  # a slow aircraft keeps this much over its stall, where a share would be too little
_UNFELT_GUST_MPS = 6.0  # and this much on a long, low approach, if it has no pitot
_FASTEST_THROWN_STALL_MPS = 11.5
_NOSE_CLEAR = math.radians(2)
_LANDING_FLAPS = (0.75, 0.5, 0.3)  # the last of their travel is mostly drag
_MOST_TRIM = 0.65  # of the elevator's travel, on the approach


class Survey:
    """Raises `Unflyable`. Speeds are at sea level."""

    def __init__(self, aircraft: Aircraft) -> None:
        tunnel = Tunnel(aircraft, aircraft.layout)
        self.layout, self.launch = aircraft.layout, aircraft.launch
        self._feels_gusts = "pitot" not in aircraft.sensors.without
        self.mass_kg, self.span_m, self.area_m2 = tunnel.mass_kg, tunnel.span_m, tunnel.area_m2
        self.has_engine = bool(tunnel.engines)
        self.clean = Polar(tunnel, 0.0, 0.0)
        self.stall_mps = stall_mps = self.clean.stall_mps
        self.stalling_alpha = stalling_alpha(tunnel, stall_mps)
        self._far_from_stall = 0.6 * self.stalling_alpha
        self.is_model = self.mass_kg <= 30
        self.stance = find_stance(aircraft, min(stall_mps / 3, 8.0))
        self.channels = _channels_that_work(tunnel, self.clean, aircraft)
        self.landing = self._landing(tunnel)
        self.approach_mps = self._approach_mps(self.landing)
        self.takeoff = self.landing
        if self.landing.flaps:
            self.takeoff = Polar(tunnel, self.landing.flaps * 0.6 * (stall_mps > 40), 1.0)
        self.braked = Polar(tunnel, 0.0, 1.0, 1.0) if SPEED_BRAKE in self.channels else self.clean
        self.clean.configure(tunnel)
        self.engines = Engines(tunnel, self.clean)

        self.least_mps = max(1.15 * self.takeoff.stall_mps, self.takeoff.stall_mps + 1.2)
        self.climb_out_mps = max(1.3 * stall_mps, stall_mps + _GUST_MPS + 0.7)
        self.glide_mps = max(self.clean.best_glide_mps(), 1.25 * stall_mps, stall_mps + 3)
        self.top_mps = self._top_mps()
        brisk_mps = max(1.7 * stall_mps, stall_mps + 6.5) if stall_mps < 40 else 1.45 * stall_mps
        self.cruise_mps = max(min(brisk_mps, 0.85 * self.top_mps), self.climb_out_mps)
        lags = [each.lag_s + 0.05 / each.rate for each in aircraft.actuators if each.channel < 3]
        self.points = [
            linearise(tunnel, polar, self.engines, speed_mps, max([*lags, 0.005]))
            for polar, speed_mps in (
                (self.landing, self.approach_mps),
                (self.clean, self.cruise_mps),
            )
        ]

    def climb(self, speed_mps: float, polar: Polar | None = None) -> float:
        """The gradient at full power."""
        return self.engines.at(speed_mps, 1.0).thrust - (polar or self.clean).at(speed_mps).drag

    def climb_mps(self, speed_mps: float) -> float:
        return min(self.climb(speed_mps), 1.0) * speed_mps

    def idle_descent(self, speed_mps: float, polar: Polar) -> float:
        """The gradient with the throttle closed."""
        return polar.at(speed_mps).drag - self.engines.at(speed_mps, 0.0).thrust

    def cruise_throttle(self) -> float:
        return self.engines.throttle_for(self.cruise_mps, self.clean.at(self.cruise_mps).drag)

    def takeoff_run_m(self, speed_mps: float) -> float:
        """To this speed, in still air."""
        mean_mps = speed_mps * 0.7
        drag = self.takeoff.at(speed_mps * 1.4).drag / 4
        pull_mps2 = (self.engines.at(mean_mps, 1.0).thrust - drag) * GRAVITY
        pull_mps2 = max(pull_mps2 - self.stance.rolling_mps2, 0.3)
        return speed_mps**2 / (2 * pull_mps2) + speed_mps * self.engines.lag_s / 4

    def refuse_if_too_weak(self, motor_w: float | None) -> None:
        speed_mps = self.climb_out_mps
        thrust, drag = self.engines.at(speed_mps, 1.0).thrust, self.clean.at(speed_mps).drag
        if not self.has_engine or thrust - drag >= LEAST_CLIMB:
            return
        remedy = "give it more power"
        if motor_w and thrust > 0.01:
            remedy = f"give it about {motor_w * (drag + 2 * LEAST_CLIMB) / thrust:.0f} W"
        elif motor_w:
            remedy += " or a smaller propeller"
        raise Unflyable(
            "motor_w",
            f"it is too heavy for its motor: at {speed_mps:.1f} m/s it climbs at "
            f"{(thrust - drag) * speed_mps:.1f} m/s, and needs {LEAST_CLIMB * speed_mps:.1f}: "
            f"{remedy}, or make it lighter",
        )

    def refuse_if_too_fast_to_throw(self) -> None:
        if self.launch != "hand" or self.stall_mps <= _FASTEST_THROWN_STALL_MPS:
            return
        slowest = f"{self.stall_mps:.1f} m/s, and a throw needs {_FASTEST_THROWN_STALL_MPS} at most"
        if self.clean.at(self.stall_mps).alpha < self._far_from_stall:
            remedy = "move the balance aft, or give the elevator more throw"
            raise Unflyable(
                "balance_m", f"it is nose heavy: it can slow only to {slowest}: {remedy}"
            )
        most_kg = 0.98 * self.mass_kg * (_FASTEST_THROWN_STALL_MPS / self.stall_mps) ** 2
        remedy = f"bring it under {most_kg:.3g} kg, or give it wheels"
        raise Unflyable("launch", f"it is too heavy to throw: it stalls at {slowest}: {remedy}")

    def _landing(self, tunnel: Tunnel) -> Polar:
        """The most flap with which it lands on its main wheels, and has elevator left to flare."""
        if FLAPS in self.channels:
            for flaps in _LANDING_FLAPS:
                polar = Polar(tunnel, flaps, 1.0)
                trim = polar.at(self._approach_mps(polar))
                if abs(trim.elevator) < _MOST_TRIM and trim.alpha >= self._least_alpha():
                    return polar
        return Polar(tunnel, 0.0, 1.0) if GEAR in self.channels else self.clean

    def _approach_mps(self, polar: Polar) -> float:
        stall_mps = polar.stall_mps
        # One that runs out of elevator long before it stalls needs only enough of it to flare.
        is_safe = polar.at(stall_mps).alpha < self._far_from_stall
        most, least = (1.2, 1.16) if is_safe else (1.3, 1.25)
        is_exposed = self.launch == "wheels" and not self._feels_gusts
        spare_mps = _UNFELT_GUST_MPS if is_exposed else _GUST_MPS
        speeds = np.linspace(max(most * stall_mps, stall_mps + spare_mps), least * stall_mps, 12)
        upright = (speed for speed in speeds if polar.at(speed).alpha >= self._least_alpha())
        return float(next(upright, speeds[-1]))

    def _least_alpha(self) -> float:
        has_nose_wheel = self.launch == "wheels" and not self.stance.has_tail_wheel
        return self.stance.level_pitch + _NOSE_CLEAR if has_nose_wheel else -1.0

    def _top_mps(self) -> float:
        """In level flight, but no more than has been measured."""
        speeds = self.stall_mps * np.linspace(3.4, 1.3, 43)
        level = (speed for speed in speeds if self.climb(speed) > 0 or not self.has_engine)
        return float(next(level, speeds[-1]))


def _channels_that_work(tunnel: Tunnel, clean: Polar, aircraft: Aircraft) -> set[int]:
    """Of flaps, gear and speed brake, those that change the lift or the drag."""
    found = set()
    for channel in {FLAPS, GEAR, SPEED_BRAKE} & {each.channel for each in aircraft.actuators}:
        forces = []
        for tunnel.outputs[channel] in (1.0, 0.0):
            tunnel.hold(clean.stall_mps * 1.5, 0.05)
            forces.append(tunnel.lift_and_drag())
        if math.dist(*forces) > 1e-3:
            found.add(channel)
    return found
