"""What the barometers share."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from firmware.records import Readings


def take_pressure(readings: "Readings", pascals: float) -> None:
    """As an altitude in the standard atmosphere."""
    if not 10_000 < pascals < 120_000:
        raise OSError("pressure out of range")
    readings.pressure_altitude_m = 44330.8 * (1 - (pascals / 101325) ** 0.190263)
    readings.pressure_us = readings.time_us
