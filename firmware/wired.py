"""The loop of a board that flies on its own chips. Every target builds it here."""

from firmware.io.hardware import Hardware
from firmware.loop import Loop

TYPE_CHECKING = False
if TYPE_CHECKING:
    from firmware.io.board import Board
    from firmware.link.port import Port
    from firmware.loop import Collector
    from firmware.vehicles.interface import Vehicle


class WiredLoop(Loop):
    def _between_ticks(self, began_us: int) -> None:
        """Its ticks never stop coming, so there is only a message to answer."""
        self.is_armed = self.autopilot.supervisor.armed
        if self.link.has_acted and self.link.answer(0.0):
            self._collector.after_message(False)


def new_loop(
    vehicle_class: "type[Vehicle]", folder: str, board: "Board", usb: "Port", collector: "Collector"
) -> Loop:
    return WiredLoop(vehicle_class, folder, Hardware(board, usb), usb, collector)
