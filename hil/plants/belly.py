"""Fixed-wing aircraft with no undercarriage to take off from."""

import math
from collections.abc import Sequence
from xml.etree import ElementTree

from hil.plants.fixed_wing import FixedWing
from hil.plants.hand import HELD_AT_M, Hand, add_reactions
from hil.plants.jsbsim_model import STEP_S
from hil.plants.plant import Truth
from hil.plants.undercarriage import Point
from hil.scenario.start import Start
from hil.scenario.weather import Weather

_SETTLE_S = 1.0
_LEANING_MPS, _MOST_LEAN = 10.0, math.radians(20)


class Sailplane(FixedWing):
    """It lands on a wheel and a skid, and as it stops it leans on a wing tip."""

    def nose_wheel_clearance_m(self, truth: Truth) -> None:
        return None

    def _strikes(self) -> bool:
        is_fast = math.hypot(self.truth.north_mps, self.truth.east_mps) > _LEANING_MPS
        return (is_fast or abs(self.truth.roll) > _MOST_LEAN) and super()._strikes()


class BellyLander(FixedWing):
    """Any sprung contact may touch the ground, a wing tip too."""

    def nose_wheel_clearance_m(self, truth: Truth) -> None:
        return None

    def _may_touch(self, sprung: list[Point]) -> list[bool]:
        return [True] * len(sprung)


class HandLaunched(BellyLander):
    """Unless it starts in the air it starts in the hand, where it counts as on the ground."""

    def reset(self, start: Start, weather: Weather, seed: int) -> None:
        self._seed = seed
        super().reset(start, weather, seed)

    def step(self, actuators: Sequence[float], dt: float) -> None:
        self._run = self._run_held if self.hand.holds else self.fdm.run
        super().step(actuators, dt)

    def _run_held(self) -> None:
        self.hand.push()
        self.fdm.run()

    def _read(self) -> Truth:
        truth = super()._read()
        return truth._replace(on_ground=True) if self.hand.holds else truth

    def _edit(self, model: ElementTree.Element) -> None:
        super()._edit(model)
        add_reactions(model)

    def _start_height_m(self, start: Start) -> float:
        return super()._start_height_m(start) if start.height_m else HELD_AT_M

    def _start_flying(self, start: Start, weather: Weather) -> None:
        super()._start_flying(start, weather)
        self.hand = Hand(self.fdm, self._seed)
        self.hand.holds = False

    def _start_parked(self, weather: Weather) -> None:
        fdm = self.fdm
        fdm.run_ic()
        self.hand = Hand(fdm, self._seed)
        self.hand.face(fdm["attitude/psi-rad"])
        self.set_engine(True)
        self.set_weather(weather.model_copy(update={"turbulence": "none"}))
        for servo in self._throttles:
            servo.write(0.0)
        for _ in range(round(_SETTLE_S / STEP_S)):
            self._run_held()
