"""The person who holds a hand-launched plane, and what can be asked of them."""

import math
from collections.abc import Callable
from typing import cast

from hil.plants.belly import HandLaunched
from hil.plants.hand import Hand
from hil.plants.plane_outputs import THROTTLE
from hil.rig.aircraft import RiggedAircraft
from hil.rig.console import Knob
from hil.scenario.weather import Weather

ORDERS = {
    "throw": "Throw it at 8 to 11 m/s.",
    "fumble": "Throw it weakly, and downwards.",
    "jolt": "Jerk it to arm's length and back.",
    "walk": "Walk or run a few steps with it.",
    "drop": "Let it fall.",
    "pick_up": "Lift it from where it lies, and face the wind.",
}
"""Each is a method of `Hand`."""

_CHOICES = ("throw when ready", "hold", *(order.replace("_", " ") for order in ORDERS))
_READY_S = 2.0
_LAUNCH_POWER = 0.5
_FELT_KT = 2.0


def into_wind_deg(weather: Weather, otherwise_deg: float) -> float:
    return weather.wind_from_deg % 360 if weather.wind_kt >= _FELT_KT else otherwise_deg


def carry_out(rigged: RiggedAircraft, order: str) -> None:
    """It waits for the motion before it. One that makes no sense by then does nothing."""
    next(task for task in rigged.before_tick if isinstance(task, Thrower)).ask(order)


class Thrower:
    """Until asked for anything, they throw once the autopilot is ready or a pilot gives power."""

    def __init__(self, rigged: RiggedAircraft) -> None:
        self._rigged = rigged
        steps = rigged.plan.part.timeline if rigged.plan.options.scripted else []
        self._decides = not any(step.do in ORDERS for step in steps)
        self._asked: list[str] = []
        self._unready_s = 0.0
        self.knobs = {
            "SIM_HAND": Knob(len(_CHOICES) - 1, lambda: not self._decides, self._choose, _CHOICES)
        }

    def ask(self, order: str) -> None:
        self._decides = False
        self._asked.append(order)

    def __call__(self, t_s: float) -> None:
        rigged = self._rigged
        hand, truth = cast(HandLaunched, rigged.plant).hand, rigged.truth
        if hand.holds and not hand.is_still:
            return
        if not self._asked:
            if not (hand.holds and self._decides and self._is_ready()):
                self._unready_s = t_s
            elif t_s - self._unready_s > _READY_S:
                hand.throw(turning=rigged.plan.part.start.heading_deg is None)
        elif (order := self._asked.pop(0)) != "pick_up":
            if hand.holds:
                cast(Callable[[Hand], None], getattr(Hand, order))(hand)
        elif truth.on_ground and math.hypot(truth.north_mps, truth.east_mps) < 0.5:
            heading_deg = into_wind_deg(rigged.world.weather, rigged.plan.runway.heading_deg)
            hand.pick_up(math.radians(heading_deg))

    def _is_ready(self) -> bool:
        rigged = self._rigged
        is_waiting = rigged.vehicle.phase == "takeoff.hand"
        return is_waiting or rigged.rig.outputs[THROTTLE] > _LAUNCH_POWER

    def _choose(self, choice: float) -> None:
        """An order is carried out once, and leaves it as it was whether they throw unasked."""
        if round(choice) < 2:
            self._decides = not round(choice)
        else:
            self._asked.append(list(ORDERS)[round(choice) - 2])
