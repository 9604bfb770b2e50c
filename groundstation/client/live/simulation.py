"""What can be simulated, and the command that starts one such flight for this station."""

import hashlib
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from pydantic import BaseModel, ConfigDict

_DEGREES = r"([-+]?\d+(?:[.,]\d+)?) *°? *"
_PLACE = re.compile(rf"{_DEGREES}([NS]?)(?: *[,;]? +| *[,;]){_DEGREES}([EW]?)")


def place_for_flag(typed: str) -> str:
    """From "47.4, 8.5", "47,4 8,5" or "47.4°N 8.5°W". Other text stays one part, to be refused."""
    text = typed.strip().upper().replace("−", "-")
    found = _PLACE.fullmatch(text)
    if not found or (text.count(",") > 1 and not re.search("[ ;]", text)):
        return typed.strip().replace(",", ";")
    lat, south, lon, west = found.groups()
    signs = ("-" * (south == "S"), "-" * (west == "W"))
    return f"{signs[0]}{lat.replace(',', '.')},{signs[1]}{lon.replace(',', '.')}"


class Setup(BaseModel):
    """Each is the text of that flag of `hilpilot sim`, and an empty one is left out."""

    model_config = ConfigDict(frozen=True)

    format: Literal[1] = 1
    scenario: str = "circuit"
    aircraft: str = ""
    start: str = ""
    home: str = ""
    sensors: str = "real"
    gps: str = ""
    without: str = ""
    wiring: str = ""
    target: str = "python"
    keeps_changes: bool = True
    """Whether the vehicle starts with what it stored in the flights before."""

    def words(self) -> list[str]:
        flags = self.model_dump(exclude={"format", "scenario", "keeps_changes"})
        return [f"--{name}={value}" for name, value in flags.items() if value]


class Origin(BaseModel):
    """The flight of `--gui`, which the window did not start but can start again."""

    setup: Setup
    more: list[str]
    """Its other flags."""
    storage: Path


class Catalog(NamedTuple):
    """The simulator is a layer above the ground station, so the command line hands this down."""

    command: Sequence[str]
    """Up to and including `sim`."""
    scenarios: Mapping[str, tuple[str, str]]
    """Each one's description and aircraft."""
    aircraft: Mapping[str, str]
    """Each one's description."""
    vehicles: Mapping[str, str]
    """Of each aircraft."""
    targets: Sequence[str]
    gps_grades: Sequence[str]
    optional_sensors: Sequence[str]
    wirings: Mapping[str, str]
    """Each one's description."""
    origin: Origin | None = None

    def changes_for(self, setup: Setup, key: str, value: str) -> dict[str, str]:
        """An aircraft and a scenario for another kind of vehicle cannot both stay."""
        chosen = setup.model_copy(update={key: value})
        pair = (chosen.aircraft, self._flown(chosen.model_copy(update={"aircraft": ""})))
        kinds = {self.vehicles[name] for name in pair if name in self.vehicles}
        other = {"aircraft": "scenario", "scenario": "aircraft"}.get(key)
        return {key: value} | ({other: getattr(Setup(), other)} if other and len(kinds) > 1 else {})

    def command_for(self, setup: Setup, stores: Path, flags: Sequence[str]) -> list[str]:
        """Each aircraft has a folder of its own in `stores`, so that none flies another's gains."""
        flown, more, origin = self._flown(setup), [], self.origin
        if flown not in self.aircraft:
            flown = f"{Path(flown).stem}-{hashlib.sha256(flown.encode()).hexdigest()[:8]}"
        storage = stores / flown
        if origin and self._flown(origin.setup) == self._flown(setup):
            more, storage = origin.more, origin.storage
            if setup.home:  # a mission file would say where the field is
                more = [word for word in more if not word.startswith("--mission=")]
        kept = [f"--storage={storage}"] if setup.keeps_changes else []
        return [*self.command, *more, *setup.words(), *kept, *flags, "--", setup.scenario]

    def _flown(self, setup: Setup) -> str:
        return setup.aircraft or self.scenarios.get(setup.scenario, ("", setup.scenario))[1]
