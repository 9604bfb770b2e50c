"""Sticks to servos through the mixer, with no autopilot: while it starts, and after it has failed.

It is the first thing that a board builds, so it imports little.
"""

from firmware.field.pilot import Pilot
from firmware.field.settings import declare
from firmware.io.servos import Servos
from firmware.params import FORMAT, Params
from firmware.records import new_outputs
from firmware.storage import Slots
from firmware.vehicles import plane
from firmware.vehicles.plane import airframe as air
from firmware.vehicles.plane.mixer import Mixer

TYPE_CHECKING = False
if TYPE_CHECKING:
    from array import array

    from firmware.io.board import Board


def _stored(table: bytes, slots: Slots) -> Params:
    params = Params(table)
    try:
        params.restore(slots.load() or b"")
    except ValueError:  # a later release's. The defaults count as not calibrated.
        pass
    return params


class Direct:
    """`setup` holds the board's own parameters, and `slots` their file."""

    def __init__(self, board: "Board", folder: str) -> None:
        self.slots = Slots(folder + "/setup", FORMAT)
        self.setup = _stored(declare.param_table, self.slots)
        self.pilot = Pilot(board, self.setup.values)
        flight = _stored(plane.declare.param_table, Slots(folder + "/params", FORMAT))
        self.mixer = Mixer(flight.values)
        self.servos = Servos(board)
        self._controls = new_outputs()
        self._controls[air.GEAR] = 1.0

    def controls(self) -> "array[float]":
        """The plane's outputs as the sticks have them. They hold until the next call."""
        controls, pilot = self._controls, self.pilot
        controls[air.AILERON], controls[air.ELEVATOR] = pilot.roll, pilot.pitch
        controls[air.RUDDER] = controls[air.STEERING] = pilot.yaw
        controls[air.THROTTLE] = pilot.throttle if pilot.frees_motor else 0.0
        controls[air.FLAPS] = pilot.flaps
        controls[air.WHEEL_BRAKE] = not pilot.frees_motor
        return controls

    def step(self) -> None:
        self.pilot.poll()
        self.servos.write(self.mixer.mix(self.controls()))
