"""The autopilot: its parts, and one tick from readings to outputs."""

from firmware.blackbox import Blackbox
from firmware.link import mavlink as mav
from firmware.link.commands import CommandProtocol
from firmware.link.ftp import FileProtocol
from firmware.link.hil import HilProtocol
from firmware.link.link import Link
from firmware.link.missions import MissionProtocol
from firmware.link.parameters import ParamProtocol
from firmware.link.telemetry import Telemetry
from firmware.load import Load
from firmware.mission.rows import Mission
from firmware.params import SYSID, Params
from firmware.records import Readings, State, Sticks
from firmware.storage import Storage
from firmware.supervisor import Supervisor
from firmware.tuner import Tuner

TYPE_CHECKING = False
if TYPE_CHECKING:
    from array import array
    from collections.abc import Callable

    from firmware.vehicles.interface import Vehicle


class Autopilot:
    """Flies one vehicle. `folder` holds what it stores, and `write` sends bytes down the link."""

    def __init__(
        self, vehicle_class: "type[Vehicle]", folder: str, write: "Callable[[bytes], object]"
    ) -> None:
        self.link = Link(write)
        self.load = Load()
        self.blackbox = Blackbox(self.link, getattr(vehicle_class, "blackbox_bytes", 0))
        self._vehicle_class = vehicle_class
        self._folder = folder
        self._hil = HilProtocol(self)
        self._build()

    def tick(self, readings: Readings, dt: float) -> "array[float]":
        """Estimate, supervise, fly, record, and let the outputs through if that is safe."""
        self.estimator.update(readings, dt)
        self.supervisor.watch(dt)
        if self.tuner.trying:
            self.tuner.guard_trial(self.supervisor)
        if self.supervisor.armed:
            watched = self.tuner.watched is not None
            if watched:
                self.tuner.update(dt)
            self.vehicle.update(dt, watched)
            self.blackbox.record(readings, dt)
        return self.supervisor.gate()

    def reset(self) -> None:
        """Begin a new flight: all is as after a restart, so it goes just like the first."""
        self.storage.save()
        self.load.reset()
        self._build()

    def _build(self) -> None:
        link = self.link
        params = Params(self._vehicle_class.declarations.param_table)
        state = State()
        mission = Mission(state, link.say)
        sticks = Sticks()
        self.storage = Storage(self._folder, params, mission, link.say)
        self.estimator = self._vehicle_class.estimator_class(state, params.values)
        self.vehicle = vehicle = self._vehicle_class(params, state, sticks, mission, link.say)
        self.supervisor = supervisor = Supervisor(vehicle, state, sticks, params.values, link.say)
        self.tuner = Tuner(vehicle, link.say)
        self.telemetry = Telemetry(link, supervisor, self.tuner, mission, self.load)
        self.blackbox.begin_flight(vehicle, params)

        link.system = int(params.values[SYSID])
        link.heartbeat = self.telemetry.heartbeat
        link.handlers[mav.HEARTBEAT] = supervisor.on_heartbeat
        link.before_tick = [
            ParamProtocol(link, params).stream,
            MissionProtocol(link, mission, vehicle).remind,
            self._store,
        ]
        CommandProtocol(link, supervisor, self.telemetry, self.storage, params)
        FileProtocol(link, self._folder, self.blackbox)
        self._hil.listen()

    def _store(self, dt: float) -> None:
        if not self.supervisor.armed:
            self.storage.save_soon(dt)
