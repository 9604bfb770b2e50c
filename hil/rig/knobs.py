"""The simulator's own parameters, `SIM_*`: pause, speed, weather and faults."""

from hil.rig.console import Knob
from hil.rig.rig import Rig
from hil.rig.world import World
from hil.scenario.faults import Faults
from hil.scenario.options import FASTEST
from hil.scenario.weather import STRONGEST_GUST_KT, STRONGEST_WIND_KT, TURBULENCE


def fault_knobs(rig: Rig, faults: Faults) -> dict[str, Knob]:
    """Each is 0 while all is well, and else counts the manners of failing from 1."""

    def knob(name: str) -> Knob:
        states = (None, *(faults[name] or ["silent"]))
        return Knob(
            len(states) - 1,
            lambda: states.index(rig.faults.get(name)),
            lambda state: rig.set_fault(name, states[round(state)]),
            ("working", *(faults[name] or ["failed"])),
        )

    return {f"SIM_FAIL_{name.removesuffix('finder').upper()}": knob(name) for name in faults}


def world_knobs(world: World) -> dict[str, Knob]:
    def weather(**change: object) -> None:
        world.weather = world.weather.model_copy(update=change)

    return {
        "SIM_PAUSE": Knob(1, lambda: world.paused, lambda on: setattr(world, "paused", bool(on))),
        "SIM_SPEED": Knob(FASTEST, lambda: world.pace.speed, world.pace.set_speed),
        "SIM_WIND_DIR": Knob(
            360, lambda: world.weather.wind_from_deg, lambda deg: weather(wind_from_deg=deg)
        ),
        "SIM_WIND_KT": Knob(
            STRONGEST_WIND_KT, lambda: world.weather.wind_kt, lambda kt: weather(wind_kt=kt)
        ),
        "SIM_TURBULENCE": Knob(
            len(TURBULENCE) - 1,
            lambda: TURBULENCE.index(world.weather.turbulence),
            lambda level: weather(turbulence=TURBULENCE[round(level)]),
        ),
        "SIM_SHEAR": Knob(1, lambda: world.weather.shear, lambda on: weather(shear=bool(on))),
        "SIM_GUST_KT": Knob(
            STRONGEST_GUST_KT, lambda: world.weather.gust_kt, lambda kt: weather(gust_kt=kt)
        ),
    }
