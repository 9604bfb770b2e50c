"""The battery's voltage, against a meter."""

from groundstation.client.setup.step import Ask, Dialogue, Step, StepFailed, Write, hear
from groundstation.client.tracking.vehicle import Vehicle

_READINGS = 10
_SCALES = (0.5, 2.0)


def _calibrate(vehicle: Vehicle) -> Dialogue[str]:
    true_volts = yield Ask("Measure the battery with a meter. What does that show?", unit="V")
    volts = 0.0
    for count in range(_READINGS):
        heard = yield from hear("Reading the battery…", "volts", count / _READINGS)
        volts += (heard.volts or 0.0) / _READINGS
    scale = vehicle.params["BATT_SCALE"] * true_volts / max(volts, 0.01)
    if not _SCALES[0] <= scale <= _SCALES[1]:
        raise StepFailed(
            f"The board reads {volts:.2f} V, too far from {true_volts:g} V. Check the battery's "
            "plug, and the divider in the wiring file."
        )
    yield Write({"BATT_SCALE": round(scale, 4)})
    return f"The board read {volts:.2f} V, and now reads {true_volts:g} V."


BATTERY = Step("Battery", "Sets its voltage by a meter.", _calibrate)
