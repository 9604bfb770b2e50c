"""The compass from a tumble, and the declination from the place."""

import datetime
import functools
from typing import Any

import numpy as np

from groundstation.client.setup import geometry
from groundstation.client.setup.geometry import Correction, Floats
from groundstation.client.setup.inertial import accelerometer_of
from groundstation.client.setup.step import Dialogue, Step, StepFailed, Write, hear
from groundstation.client.tracking.vehicle import Vehicle

TUMBLE = "Away from iron, turn the aircraft slowly until each of its sides has faced every way."

_CELLS_NEEDED = 20  # of 24
_LEAST_READINGS, _MOST_READINGS = 100, 3000
_EARTH_GAUSS = (0.15, 0.9)
_MOST_SCATTER = 0.08  # of the field's strength
_MOST_SQUASH = 1.5
_MOST_DIP_SCATTER, _CLEARLY = 0.15, 1.5
_STALE_DEG = 2.0


def coverage(fields: Floats) -> float:
    """How many of the directions that a fit needs the field has taken, from 0 to 1."""
    centre = (fields.max(axis=0) + fields.min(axis=0)) / 2
    spokes = fields - centre
    spokes = spokes[np.linalg.norm(spokes, axis=1) > _EARTH_GAUSS[0] * 0.7]
    cells = {(int(abs(spoke).argmax()), *(spoke > 0).tolist()) for spoke in spokes}
    least_span = np.linalg.svd(fields - fields.mean(axis=0), compute_uv=False)
    roundness = least_span[-1] / least_span[0] if len(fields) > 3 and least_span[0] else 0.0
    return float(min(len(cells) / _CELLS_NEEDED, roundness * 2, 1.0))


def fit_compass(fields: Floats, forces: Floats) -> Correction:
    """From raw fields, each with the true force beside it.

    The mounting is the square one under which the field keeps its angle to the vertical.
    """
    ellipsoid = geometry.fit_ellipsoid(fields)
    disturbed = "Move away from iron and from power wires, and run the step again."
    if not ellipsoid or ellipsoid[1].max() > _MOST_SQUASH * ellipsoid[1].min():
        raise StepFailed(f"The readings do not lie on a sphere. {disturbed}")
    offset, gauss = ellipsoid[0], float(ellipsoid[1].mean())
    scale = gauss / ellipsoid[1]
    true = (fields - offset) * scale
    if not _EARTH_GAUSS[0] < gauss < _EARTH_GAUSS[1]:
        raise StepFailed(f"A field of {gauss:.2f} G is not the Earth's. {disturbed}")
    if np.linalg.norm(true, axis=1).std() > _MOST_SCATTER * gauss:
        raise StepFailed(f"The field changed meanwhile. {disturbed}")
    along, up = geometry.unit(true), geometry.unit(forces)
    scatter = [float((along @ turn.T * up).sum(axis=1).std()) for turn in geometry.SQUARE_TURNS]
    best, second = np.argsort(scatter)[:2]
    if scatter[best] > _MOST_DIP_SCATTER or scatter[second] < _CLEARLY * scatter[best]:
        raise StepFailed(
            "The compass's mounting is not clear. Mount it square to the aircraft, and turn the "
            "aircraft more slowly."
        )
    return Correction(offset, scale, geometry.SQUARE_TURNS[best])


@functools.cache
def _model() -> Any:
    from pygeomag import GeoMag

    return GeoMag()


@functools.lru_cache(maxsize=16)
def declination_deg(lat_deg: float, lon_deg: float, year: float) -> float:
    """Magnetic north, east of true north, by the World Magnetic Model."""
    return float(_model().calculate(lat_deg, lon_deg, 0, year, allow_date_outside_lifespan=True).d)


def _declination_here(vehicle: Vehicle) -> float | None:
    place = vehicle.latest("GLOBAL_POSITION_INT")
    if not place or abs(place.lat) > 90e7 or abs(place.lon) > 180e7:
        return None
    today = datetime.date.today()
    year = today.year + today.month / 12
    return round(declination_deg(round(place.lat / 1e7, 1), round(place.lon / 1e7, 1), year), 1)


def _calibrate(vehicle: Vehicle) -> Dialogue[str]:
    accelerometer = accelerometer_of(vehicle)
    fields: list[tuple[float, ...]] = []
    forces: list[tuple[float, ...]] = []
    progress = 0.0
    while progress < 1:
        heard = yield from hear(TUMBLE, "field", progress)
        if heard.field and heard.force:
            fields.append(heard.field)
            forces.append(heard.force)
            progress = min(coverage(np.array(fields)), len(fields) / _LEAST_READINGS)
        if len(fields) > _MOST_READINGS:
            raise StepFailed("The field has not come from every side. Is the compass stuck?")
    found = fit_compass(np.array(fields), accelerometer.apply(forces))
    here = _declination_here(vehicle)
    yield Write(({} if here is None else {"MAG_DECLINATION": here}) | found.params("MAG", "MAG"))
    return f"Calibrated. The offset is {np.linalg.norm(found.offset):.2f} G."


def _status(vehicle: Vehicle) -> str:
    return "" if all(vehicle.params.get(f"MAG_SCALE_{a}") for a in "XYZ") else "not calibrated"


def _set_declination(vehicle: Vehicle) -> Dialogue[str]:
    here = _declination_here(vehicle)
    if here is None:
        raise StepFailed("The GPS has no position yet. Take the aircraft outside.")
    yield Write({"MAG_DECLINATION": here})
    return f"Here magnetic north is {abs(here):.1f}° {'west' if here < 0 else 'east'} of true."


def _declination_status(vehicle: Vehicle) -> str:
    here = _declination_here(vehicle)
    if here is None:
        return "needs a position"
    return "" if abs(vehicle.params.get("MAG_DECLINATION", here) - here) < _STALE_DEG else "not set"


COMPASS = Step("Compass", "A slow tumble gives its errors, and its mounting.", _calibrate, _status)
DECLINATION = Step(
    "Declination", "Takes it from the GPS's position.", _set_declination, _declination_status
)
