"""The scenario file: where a flight starts, what the operator does, and what must hold."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from groundstation.client.files.datafile import Document, Table, Where, unknown
from hil.airfield import Runway
from hil.built_in import locate
from hil.scenario.fitting import SensorChoice
from hil.scenario.stale import Stale
from hil.scenario.weather import Weather

LONGEST_S = 86_400
MOST_AIRCRAFT = 32

Outcome = Literal["landed", "rejected", "parked", "completed"]
_Metres = Annotated[float, Field(ge=-1e6, le=1e6)]


class Position(Table):
    right_m: float = Field(0, ge=-1e6, le=1e6, description="Right of the centreline.")
    height_m: float = Field(0, ge=0, le=15000, description="Above the ground.")


class Start(Position):
    """At rest on the ground, or armed at a height in a mode that holds it."""

    at: str | None = Field(None, description="A named place on the airfield, in place of the rest.")
    along_m: float | None = Field(
        None, ge=-1e6, le=1e6, description="Past the threshold; the aircraft's if left out."
    )
    heading_deg: float | None = Field(None, description="True; the runway's if left out.")
    airspeed_kt: float | None = Field(None, gt=0, le=700, description="The aircraft's if left out.")
    bank_deg: float = Field(0, ge=-180, le=180, description="In the air, and not for a plane.")
    pitch_deg: float = Field(0, ge=-90, le=90, description="In the air, and not for a plane.")
    rates_dps: tuple[float, float, float] = Field(
        (0, 0, 0), description="Of roll, pitch and yaw; in the air, and not for a plane."
    )


class Waypoint(Position):
    along_m: float = Field(0, ge=-1e6, le=1e6, description="Past the threshold.")
    command: Literal["takeoff", "waypoint", "loiter", "land_start", "land"] = Field(
        "waypoint", description="The kind of mission item."
    )


class FenceShape(Table):
    """A polygon, or with one point and a radius a circle."""

    points_m: list[tuple[_Metres, _Metres]] = Field(
        description="Pairs of metres: past the threshold, and right of the centreline."
    )
    radius_m: float = Field(0, ge=0, le=1e6, description="Of a circle.")
    keep: Literal["inside", "outside"] = Field("inside", description="Where the aircraft stays.")

    @model_validator(mode="after")
    def _is_a_shape(self) -> Self:
        if len(self.points_m) != 1 if self.radius_m else len(self.points_m) < 3:
            raise ValueError("give 3 points or more, or 1 point and 'radius_m'")
        return self


class Step(Table):
    """Steps happen in order. Each waits for all of its `at_s`, `after_s`, `after`, `when`."""

    at_s: float = Field(0, ge=0, description="Not before this time.")
    after_s: float = Field(0, ge=0, description="Not sooner than this after the step before.")
    after: str | None = Field(None, description="Not before this label, of any aircraft.")
    when: str | None = Field(None, description="Such as `height_m < 20`; join by `and`, `or`.")
    do: str = Field("wait", description="An action; see below.")
    name: str | None = Field(None, description="The mode, parameter, fault or place it names.")
    value: float | None = Field(None, ge=-1e9, le=1e9, description="Its number.")
    values: dict[str, float] | None = Field(None, description="Its numbers, if it takes several.")
    weather: Weather | None = Field(None, description="The new weather, for that action.")
    refused: bool = Field(False, description="The vehicle should refuse it.")
    label: str | None = Field(None, description="A name for this moment, for checks.")


class Check(Table):
    """A measure of one signal, between two labelled moments or over the whole flight."""

    name: str = Field(description="What the result calls it.")
    signal: str = Field(description="See below.")
    measure: Literal["max", "min", "final", "deviation", "overshoot", "settling_s"] = Field(
        description="The last three are relative to `target`."
    )
    start: str | None = Field(None, alias="from", description="The label that it begins at.")
    until: str | None = Field(None, description="The label that it ends at.")
    target: float = Field(0, description="The value that the signal should have.")
    band: float = Field(0, ge=0, description="For `settling_s`: how near the target is settled.")
    min: float | None = Field(None, description="The least that passes.")
    max: float | None = Field(None, description="The most that passes.")

    @model_validator(mode="after")
    def _can_fail(self) -> Self:
        if self.min is None and self.max is None:
            raise ValueError("a check needs 'min' or 'max'")
        if self.measure in ("overshoot", "settling_s") and "target" not in self.model_fields_set:
            raise ValueError(f"{self.measure!r} needs a 'target'")
        if self.measure == "settling_s" and not self.band:
            raise ValueError("'settling_s' needs a 'band'")
        return self


class Part(Table):
    """One aircraft's part in a scenario."""

    aircraft: str = Field("c172p", description="A built-in name, or a file beside this one.")
    mission: str = Field("circuit", description="`circuit`, or a mission file beside this one.")
    waypoints: list[Waypoint] = Field([], description="A mission in place of that one.")
    fence: str | None = Field(None, description="A fence file; else the mission's, in a `.plan`.")
    fence_shapes: list[FenceShape] = Field([], description="A fence in place of that one.")
    land_after_laps: int = Field(
        0,
        ge=0,
        description="Command a landing after so many laps of an endless mission; 0 is never.",
    )
    start: Start = Field(Start(), description="See below.")
    plant: dict[str, Any] = Field({}, description="Its physics; the keys are the vehicle's.")
    stale: Stale | None = Field(None, description="Break lockstep on purpose; see below.")
    params: dict[str, float] = Field({}, description="Parameters to set, by name.")
    timeline: list[Step] = Field([], description="See below.")
    checks: list[Check] = Field([], description="See below.")


class Other(Part):
    """One more aircraft. It is of the first one's type unless it says otherwise."""

    name: str = Field("", max_length=40, description="For results; else `aircraft 2` and so on.")
    target: str = Field("python", description="What runs its firmware.")
    outcome: Outcome | None = Field(None, description="Left out, the flight does not wait for it.")


class Scenario(Document, Part):
    format: Literal[1] = Field(1, description="The file format's version.")
    description: str = Field("", description="One line, for `hilpilot scenarios`.")
    outcome: Outcome = Field("landed", description="How the flight must end.")
    duration_s: float = Field(1800, gt=0, le=LONGEST_S, description="It fails if not over by then.")
    rate_hz: int | None = Field(None, description="Ticks a second; the vehicle's if left out.")
    airfield: str | None = Field(None, description="A built-in name, or a file beside this one.")
    runway: Runway = Field(Runway(), description="See below.")
    weather: Weather = Field(Weather(), description="See below.")
    sensors: SensorChoice = Field(SensorChoice(), description="See below.")
    others: list[Other] = Field(
        [], max_length=MOST_AIRCRAFT - 1, description="More aircraft, as systems 2, 3 and so on."
    )


def load_scenario(name: str | Path) -> Scenario:
    """A built-in scenario by name, or a user's by the path of its file.

    What depends on the vehicle, such as its actions and signals, is checked by `Plan`.
    """
    scenario = Scenario.read(locate("scenario", "scenarios", str(name)))
    parts: list[tuple[Where, Part]] = [((), scenario)]
    parts += [(("others", index), other) for index, other in enumerate(scenario.others)]
    labels = [step.label for _, part in parts for step in part.timeline if step.label]
    for where, part in parts:
        if part.waypoints and "mission" in part.model_fields_set:
            reason = "give either 'mission' or 'waypoints', not both"
            raise scenario.file.error([*where, "mission"], reason)
        if part.fence_shapes and part.fence is not None:
            reason = "give either 'fence' or 'fence_shapes', not both"
            raise scenario.file.error([*where, "fence"], reason)
        uses = {("timeline", n, "after"): step.after for n, step in enumerate(part.timeline)}
        uses |= {("checks", n, "from"): check.start for n, check in enumerate(part.checks)}
        uses |= {("checks", n, "until"): check.until for n, check in enumerate(part.checks)}
        for key, label in uses.items():
            if label is not None and label not in labels:
                raise scenario.file.error([*where, *key], unknown("label", label, labels))
    return scenario
