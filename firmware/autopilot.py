"""The autopilot: its parts, and one tick from readings to outputs."""

from firmware.blackbox import Blackbox
from firmware.link import mavlink as mav
from firmware.link.commands import CommandProtocol
from firmware.link.ftp import FileProtocol
from firmware.link.link import Link
from firmware.link.missions import MissionProtocol
from firmware.link.parameters import ParamProtocol
from firmware.link.telemetry import Telemetry
from firmware.load import DEADLINE_US, Load
from firmware.mission.fence_rows import STEP_MS
from firmware.mission.rows import Mission
from firmware.params import ACT_AS_ARDUPILOT, SYSID, Params
from firmware.records import Readings, State, Sticks
from firmware.schedule import Schedule
from firmware.speed import native
from firmware.storage import Storage
from firmware.tuner import Tuner

TYPE_CHECKING = False
if TYPE_CHECKING:
    from array import array

    from firmware.supervisor import Supervisor
    from firmware.vehicles.interface import Vehicle


class Autopilot:
    """One flight of one vehicle. `folder` holds what it stores, and `ring` is the blackbox's."""

    def __init__(
        self,
        vehicle_class: "type[Vehicle]",
        folder: str,
        readings: Readings,
        link: Link,
        load: Load,
        ring: "memoryview[float]",
        supervisor_class: "type[Supervisor]",
    ) -> None:
        params = Params(vehicle_class.declarations.param_table)
        state = State()
        mission = Mission(state, link.say)
        sticks = Sticks()
        self.storage = Storage(folder, params, mission, link.say)
        self.estimator = vehicle_class.estimator_class(state, readings, params.values)
        self.vehicle = vehicle = vehicle_class(params, state, sticks, mission, link.say)
        supervisor = supervisor_class(vehicle, state, sticks, params.values, link.say)
        self.supervisor = supervisor
        self.tuner = Tuner(vehicle, link.say)
        self.telemetry = Telemetry(
            link, supervisor, self.tuner, mission, load, readings, params.values, folder
        )
        self.blackbox = Blackbox(link, ring, vehicle)
        self._readings = readings
        self.params = params
        self._mission = mission
        self._load = load
        self._schedule = Schedule()
        self._revision = -1
        self.dt = 0.0  # of the last tick

        link.system = int(params.values[SYSID])
        link.heartbeat = self.telemetry.heartbeat
        link.handlers[mav.HEARTBEAT] = supervisor.on_heartbeat
        link.chores = [
            ParamProtocol(link, params).stream,
            MissionProtocol(link, mission, vehicle, self._on_new_fence).remind,
            self._store,
        ]
        CommandProtocol(link, supervisor, self.telemetry, self.storage, params)
        FileProtocol(link, folder, self.blackbox)

    @native
    def tick(self, elapsed_us: int, period_us: int) -> "array[float]":
        """Estimate, supervise, fly, record, and let the outputs through if that is safe."""
        supervisor, tuner, schedule = self.supervisor, self.tuner, self._schedule
        if period_us != schedule.period_us or self._revision != self.params.revision:
            self._plan(period_us)
        self.dt = dt = elapsed_us * 1e-6
        self.estimator.update(dt)
        schedule.run(elapsed_us)
        supervisor.watch()
        if tuner.trying:
            tuner.guard_trial(supervisor)
        if supervisor.armed:
            watched = tuner.watched is not None
            if watched:
                tuner.update(dt)
            self.vehicle.update(dt, watched)
            self.blackbox.record(self._readings, dt)
        return supervisor.gate()

    def _plan(self, period_us: int) -> None:
        self._revision = self.params.revision
        tasks = self.estimator, self.supervisor.check, self.leave_for_collection
        table, mission = self.vehicle.schedule(period_us / 1000, *tasks), self._mission
        if mission.fence.count and mission.fence.keeper:
            table += ((mission.fence.keeper.step, STEP_MS, 0),)
        elif mission.fence.count:  # it was stored before a flash
            mission.state.fence_trouble = "its fence needs flash --part fence"
        self._schedule.adopt(table, period_us)
        self.blackbox.retune(self.params.values)
        mission.has_home_row = self.params.values[ACT_AS_ARDUPILOT] > 0

    def leave_for_collection(self, dt: float) -> None:
        """At over 50 Hz, the other ticks are enough for the streams."""
        self._load.collection_is_due = True
        if self._schedule.period_us < DEADLINE_US:
            self.telemetry.holds_streams = True

    def _on_new_fence(self) -> None:
        self._revision = -1
        self._mission.state.fence_trouble = ""

    def _store(self, dt: float) -> None:
        if not self.supervisor.armed:
            self.storage.save_soon(dt)
