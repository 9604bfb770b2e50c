"""How a fixed-wing aircraft is loaded and set at the start: a scenario's `[plant]` table."""

from xml.etree import ElementTree

import jsbsim
from pydantic import Field

from groundstation.client.files.datafile import Table

_BALLAST = (
    '<pointmass name="ballast"><weight unit="LBS">0</weight>'
    '<location unit="IN"><x>0</x><y>0</y><z>0</z></location></pointmass>'
)


class Loading(Table):
    """The firmware is told of none of it."""

    mass_pct: float = Field(
        0, ge=-50, le=100, description="Added to the model's mass and inertia, in percent."
    )
    cg_aft_pct: float = Field(
        0, ge=-50, le=50, description="Moves the centre of gravity aft, in percent of the chord."
    )
    approach_deg: float = Field(
        0,
        ge=0,
        le=15,
        description="A start in the air is on a descent this steep, with the gear down.",
    )
    approach_flaps: float = Field(1, ge=0, le=1, description="The flaps' setting in that start.")
    charge: float = Field(1, ge=0, le=1, description="Of a battery at the start; 1 is full.")

    @property
    def is_stock(self) -> bool:
        return not (self.mass_pct or self.cg_aft_pct)

    def prepare(self, model: ElementTree.Element) -> None:
        """JSBSim fixes the inertia and the number of point masses as it loads a model."""
        balance = model.find("mass_balance")
        if self.is_stock or balance is None:
            return
        for element in balance:
            if element.tag in ("ixx", "iyy", "izz", "ixy", "ixz", "iyz"):
                element.text = repr(float(element.text or 0) * (1 + self.mass_pct / 100))
        for _ in range(2):
            balance.insert(0, ElementTree.fromstring(_BALLAST))

    def apply(self, fdm: jsbsim.FGFDMExec) -> None:
        """Move the whole mass: one ballast cancels it where it was, the other is the new one."""
        weight_lb = fdm["inertia/weight-lbs"]
        centre = {axis: fdm[f"inertia/cg-{axis.lower()}-in"] for axis in "XYZ"}
        moved = centre | {"X": centre["X"] + fdm["metrics/cbarw-ft"] * 12 * self.cg_aft_pct / 100}
        ballasts = ((-weight_lb, centre), (weight_lb * (1 + self.mass_pct / 100), moved))
        for index, (pounds, place) in enumerate(ballasts):
            fdm[f"inertia/pointmass-weight-lbs[{index}]"] = pounds
            for axis, inches in place.items():
                fdm[f"inertia/pointmass-location-{axis}-inches[{index}]"] = inches
