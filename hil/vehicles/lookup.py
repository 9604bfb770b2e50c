"""Finds a vehicle's folder by its name, and an aircraft's file by its name or path."""

import pkgutil
from pathlib import Path
from typing import Any

from boards.bundler.vehicles import vehicle_names
from groundstation.client.files.datafile import DataFile, unknown
from hil.built_in import locate
from hil.scenario.aircraft import Airframe
from hil.vehicles.vehicle_type import VehicleType


def simulated_vehicles() -> list[str]:
    """Those that have both a firmware and a plant."""
    return [name for name in vehicle_names() if (Path(__file__).parent / name).is_dir()]


def vehicle_type(vehicle: str) -> type[VehicleType[Any, Any]]:
    """For `quad`, the class `QuadType` in `quad/vehicle_type.py`."""
    if vehicle not in simulated_vehicles():
        raise ValueError(unknown("vehicle", vehicle, simulated_vehicles()))
    name = f"hil.vehicles.{vehicle}.vehicle_type:{vehicle.title()}Type"
    found: type[VehicleType[Any, Any]] = pkgutil.resolve_name(name)
    return found


def load_aircraft(name: str, beside: Path = Path()) -> Airframe:
    """A built-in aircraft by name, or a user's by the path of its file."""
    file = DataFile(locate("aircraft", "aircraft", name, beside))
    try:
        found = vehicle_type(str(file.load().get("vehicle", "plane")))
    except ValueError as error:
        raise file.error(["vehicle"], str(error)) from None
    aircraft: Airframe = found.read_aircraft(file.path)
    return aircraft
