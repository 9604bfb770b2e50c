"""The plane's sticks."""

from groundstation.client.input.scheme import Scheme

_FLAPS_CHANNEL = 4


class PlaneControls(Scheme):
    def follow(self) -> None:
        """Nor must taking over pull in the flaps."""
        super().follow()
        outputs = self.vehicle.latest("HIL_ACTUATOR_CONTROLS")
        if "flaps" not in self.sticks.touched and outputs:
            self.sticks.switches["flaps"] = outputs.controls[_FLAPS_CHANNEL] > 0.5
