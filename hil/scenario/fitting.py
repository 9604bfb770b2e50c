"""Which sensors an aircraft has: its file's choice, then the scenario's, then the flags'."""

from typing import Annotated, Any, Literal, get_args

from pydantic import BeforeValidator, Field

from groundstation.client.files.datafile import Table, unknown

GpsGradeName = Literal["plain", "corrected", "rtk"]
GPS_GRADE_NAMES: tuple[GpsGradeName, ...] = get_args(GpsGradeName)

OptionalSensor = Literal["pitot", "rangefinder", "mag", "wow"]
OPTIONAL_SENSORS: tuple[OptionalSensor, ...] = get_args(OptionalSensor)


def _sensor_names(given: Any) -> list[str]:
    """From a list, or from text with commas. They come out in one order, each once."""
    texts = given if isinstance(given, list | tuple | set | frozenset) else [given]
    names = [name.strip() for text in texts for name in str(text).split(",")]
    for name in names:
        if name in ("gps", "baro", "gyro"):
            raise ValueError(f"no vehicle flies without {name!r}: only without {_LISTED}")
        if name not in OPTIONAL_SENSORS:
            raise ValueError(unknown("optional sensor", name, OPTIONAL_SENSORS))
    return [name for name in OPTIONAL_SENSORS if name in names]


_LISTED = ", ".join(OPTIONAL_SENSORS)
Without = Annotated[list[OptionalSensor], BeforeValidator(_sensor_names)]


class Fitting(Table):
    gps: GpsGradeName = Field("corrected", description="The GPS grade.")
    without: Without = Field([], description="Sensors that are not fitted, as a list.")


class SensorChoice(Fitting):
    declination_deg: float = Field(
        12, ge=-180, le=180, description="Magnetic north, east of true. Sets MAG_DECLINATION too."
    )

    def between(
        self, aircraft: Fitting, gps: GpsGradeName | None, without: Without
    ) -> "SensorChoice":
        """The last to name a GPS grade decides it. What any of them leaves out is not fitted."""
        gps = gps or (self.gps if "gps" in self.model_fields_set else aircraft.gps)
        missing = _sensor_names([*aircraft.without, *self.without, *without])
        return self.model_copy(update={"gps": gps, "without": missing})
