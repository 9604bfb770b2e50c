"""A wired board's `Io` in HIL. A board loads this only then, to spare its heap in flight."""

from firmware.field.settings import HIL_SERVOS
from firmware.io.simulator import Simulator
from firmware.vehicles.plane.airframe import THROTTLE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from array import array

    from firmware.field.direct import Direct
    from firmware.link.port import Port


class InTheLoop(Simulator):
    """The servos may follow the simulated flight. The motor never does."""

    def __init__(self, usb: "Port", direct: "Direct") -> None:
        Simulator.__init__(self, usb)
        self._direct = direct

    def read(self) -> int:
        due = Simulator.read(self)
        if due:
            self._direct.pilot.poll()
        return due

    def write(self, outputs: "array[float]", armed: bool) -> None:
        Simulator.write(self, outputs, armed)
        if self._direct.setup.values[HIL_SERVOS] > 0.5:
            outputs = outputs[:]
            outputs[THROTTLE] = 0.0
            self._direct.servos.write(outputs)
