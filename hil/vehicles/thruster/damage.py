"""What can be done to a thruster craft: as faults by name, and as a timeline's actions."""

from collections.abc import Callable
from typing import Any, cast

from groundstation.client.files.datafile import Table
from hil.rig.aircraft import RiggedAircraft
from hil.scenario.faults import Faults
from hil.scenario.scenario import Step
from hil.timeline.actions import Action
from hil.vehicles.thruster.plant import ThrusterCraft
from hil.vehicles.thruster.tables import Craft, Damage, Impact, Losses, MassShift, Push

# In the order of the values of SIM_FAIL_THRn.
_MANNERS: dict[str | None, dict[str, float]] = {
    None: {},
    "lost": {"strength": 0},
    "stuck": {"stuck": 1},
    "weak": {"strength": 0.5},
    "slow": {"slower": 5},
    "misaligned": {"misaligned_deg": 15},
}
_SHIFT_SHARE = 0.08  # of the radius, ahead, and half that to the right


def plant_of(rigged: RiggedAircraft) -> ThrusterCraft:
    return cast(ThrusterCraft, rigged.plant)


def faults(craft: Craft) -> Faults:
    manners = tuple(filter(None, _MANNERS))
    thrusters = {f"thr{number}": manners for number in range(1, len(craft.thrusters) + 1)}
    return {**thrusters, "mass": (), "engine": (), "gps": (), "link": ()}


def fail(plant: ThrusterCraft, what: str, manner: str | None) -> None:
    if what.startswith("thr"):
        number = int(what.removeprefix("thr"))
        plant.jets[number - 1].suffer(
            Damage.model_validate({"thruster": number} | _MANNERS[manner])
        )
    elif what == "mass":
        ahead_m = _SHIFT_SHARE * plant.craft.radius_m
        shift = MassShift(lost_share=0.1, ahead_m=ahead_m, right_m=ahead_m / 2)
        plant.shift_mass(shift if manner else MassShift())


def _damage(rigged: RiggedAircraft, damage: Damage) -> None:
    plant_of(rigged).jets[damage.thruster - 1].suffer(damage)


def _lose(rigged: RiggedAircraft, losses: Losses) -> None:
    plant = plant_of(rigged)
    for index in plant.luck.sample(range(len(plant.jets)), round(len(plant.jets) * losses.share)):
        rigged.fail(f"thr{index + 1}")


def _shift_mass(rigged: RiggedAircraft, shift: MassShift) -> None:
    plant_of(rigged).shift_mass(shift)


def _strike(rigged: RiggedAircraft, blow: Impact) -> None:
    impulse = (blow.ahead_ns, blow.right_ns, blow.down_ns)
    plant_of(rigged).body.strike(impulse, (blow.ahead_m, blow.right_m, blow.down_m))


def _push(rigged: RiggedAircraft, push: Push) -> None:
    plant_of(rigged).push_n = (push.north_n, push.east_n, push.down_n)


_EVENTS: dict[str, tuple[type[Table], Callable[[RiggedAircraft, Any], None], str]] = {
    "damage": (Damage, _damage, "Weaken, slow, misalign, stick or mend one thruster."),
    "lose_thrusters": (Losses, _lose, "Lose a share of the thrusters, at random."),
    "shift_mass": (MassShift, _shift_mass, "Lose some mass, and move its centre."),
    "impact": (Impact, _strike, "Strike the craft."),
    "push": (Push, _push, "Apply a steady outside force."),
}


def _action(model: type[Table], act: Callable[[RiggedAircraft, Any], None], help: str) -> Action:
    def carry_out(rigged: RiggedAircraft, step: Step) -> None:
        act(rigged, model.model_validate(step.values))

    return Action(carry_out, help, ("values",), tuple(model.model_fields), asks=False)


ACTIONS = {name: _action(*event) for name, event in _EVENTS.items()}
VALUES = {name: event[0] for name, event in _EVENTS.items()}
"""The model of each action's `values`."""
