"""One aircraft of a flight: put on the rig, commanded by its timeline, and judged."""

import contextlib

from boards.bundler.description import describe
from boards.launch import open_target, read_controller
from boards.targets.connect import UNTIMED
from boards.targets.target import Target
from firmware.link import wire
from groundstation.client.commanding.client import Client
from groundstation.client.protocol.description import Description
from hil.flight.plan import Plan
from hil.flight.storage_folder import stored_names, vehicle_storage
from hil.flight.wired import wired_rig
from hil.judging.checks import Measure, at_most, equal
from hil.judging.controller import controller_check
from hil.judging.fence import FenceJudge
from hil.judging.progress import Progress
from hil.judging.signals import probe
from hil.result import CheckResult, OtherResult, firmware_load, link_figures
from hil.rig.aircraft import RiggedAircraft
from hil.rig.events import Events
from hil.rig.lossy import LossyLine
from hil.rig.preflight import Preflight
from hil.rig.rig import Rig
from hil.rig.sticks import HeldSticks
from hil.rig.wired import STORING_SYSTEM
from hil.rig.world import World
from hil.timeline.script import Script


class ScriptedAircraft(RiggedAircraft):
    plan: Plan

    def __init__(
        self,
        plan: Plan,
        world: World,
        fleet: "list[ScriptedAircraft]",
        resources: contextlib.ExitStack,
        target: Target | None,
    ) -> None:
        vehicle_type, options = plan.vehicle_type, plan.options
        self.plan = plan
        self.world = world
        self.fleet = fleet
        self.outcome = ""
        self.detail = ""
        self.before_tick = []
        self._is_scripted = options.scripted
        self.plant = vehicle_type.plant()
        self.plant.reset(plan.start, plan.weather, plan.seed)
        storage = options.storage and vehicle_storage(options.storage, plan.aircraft.vehicle)
        parts, sensors = vehicle_type.firmware_parts(), vehicle_type.sensors(self)
        if target is None:
            _refuse_before_writing(plan)
        if plan.wired:
            fitted = (world, self.plant, sensors, storage, resources)
            self.rig = wired_rig(plan, plan.wired, parts, *fitted)
        else:
            if target is None:
                target = open_target(
                    options.target,
                    vehicle=plan.aircraft.vehicle,
                    storage=storage,
                    controller=options.controller,
                    parts=parts,
                    any_part=plan.takes_any_order,
                )
                resources.callback(target.close)
            if options.serial_loss:
                target = LossyLine(target, options.serial_loss, plan.seed)
            self.rig = Rig(world, self.plant, sensors, target, plan.seed, plan.part.stale)
        system = STORING_SYSTEM if plan.wired and not storage else wire.SCRIPT_SYSTEM
        self.vehicle = Client(self.rig.operator, system=system)
        self.sticks = HeldSticks(self.vehicle, world)
        stored = stored_names(storage) if storage else set()
        self.preflight = Preflight(plan, self.rig, self.vehicle, stored)
        self.events = Events(self.rig, self.vehicle)
        self.rig.on_frame = self.vehicle.receive
        self.rig.witness = self.events.note
        self.rig.on_fault = lambda what, manner: vehicle_type.fail(self, what, manner)
        self.judge = vehicle_type.judge(self)
        self._fence_judge = FenceJudge(plan.fence)
        labels: set[str] = fleet[0].script.labels if fleet else set()
        self.script: Script = Script(self, plan.actions, plan.signals, labels)
        self.progress: Progress | None = None
        """From the first tick of a scripted flight."""
        self._measures = [
            (Measure(check, plan.signals[check.signal].circular), plan.signals[check.signal].read)
            for check in (plan.part.checks if options.scripted else [])
        ]

    @property
    def steps_left(self) -> int:
        return self.script.steps_left

    def read(self, name: str) -> float:
        """A signal of the truth, such as `"height_m"`."""
        return probe(name, self.plan.signals).read(self)

    def command(self, t_s: float) -> None:
        """The operator's turn, before a tick."""
        if not self.progress and self._is_scripted:
            self.progress = Progress(self, self.events)
        for task in self.before_tick:
            task(t_s)
        self.script.update(t_s)
        self.sticks.resend(t_s)
        self.vehicle.poll(t_s)

    def watch(self, t_s: float, dt: float) -> None:
        """The judge's turn, after it. One whose part is over flies on, and may yet crash."""
        script, judge = self.script, self.judge
        judge.watch(t_s, dt)
        if self._fence_judge.is_fenced:
            self._fence_judge.watch(self.truth, dt)
        if self.progress:
            self.progress.watch(dt)
        for measure, read in self._measures:
            check, labels = measure.check, script.labels
            if (check.start is None or check.start in labels) and check.until not in labels:
                measure.sample(float(read(self)), t_s)
        if judge.outcome == "crashed":
            self.outcome, self.detail = judge.outcome, judge.detail
            self.rig.is_wrecked = True
        elif self.outcome or not self._is_scripted:
            return
        elif script.surprise:
            self.outcome, self.detail = "refused", script.surprise
        elif judge.outcome and not self._goes_on_at_rest():
            self.outcome = judge.outcome
        elif self.has_ended:
            self.outcome = "completed"

    def _goes_on_at_rest(self) -> bool:
        if self.script.steps_left and self.script.goes_on_at_rest():
            return True
        return bool(self.progress and self.progress.goes_on())

    def checks(self, outcome: str) -> list[CheckResult]:
        wanted, script = self.plan.outcome, self.script
        checks = self.plan.vehicle_type.checks(self)
        if wanted:
            checks.insert(0, equal("outcome", outcome, wanted))
        if wanted and script.steps_left:
            checks.append(at_most("timeline steps never reached", script.steps_left, 0))
        if self.progress and outcome == wanted != "rejected":
            checks += self.progress.checks()
        if self._is_scripted and self.vehicle.description.max_fence_items:
            checks += self._fence_judge.checks()
        if self.vehicle.description.controller:
            checks.append(controller_check(self.events.messages))
        if script.faults_left:
            checks.append(at_most("faults timed after the end", script.faults_left, 0))
        return checks + [result for measure, _ in self._measures for result in measure.results()]

    def result(self, flights_outcome: str) -> OtherResult:
        """The first aircraft, and any whose part is not over, end as the flight did."""
        plan, rig = self.plan, self.rig
        return OtherResult(
            name=plan.name,
            system=rig.vehicle_system,
            aircraft=plan.aircraft.name,
            target=plan.options.target,
            outcome=(plan.number > 1 and self.outcome) or flights_outcome,
            trace_sha256=rig.trace.hexdigest(),
            phases=self.events.phases,
            touchdown=self.judge.touchdown,
            firmware=firmware_load(self.vehicle.load, timed=plan.options.target not in UNTIMED),
            link=link_figures(rig.link.resends, rig.late_ticks, rig.round_trips_s),
            messages=self.events.messages,
        )


def _refuse_before_writing(plan: Plan) -> None:
    """Opening the target writes to its storage, or flashes a controller. So check first, unless
    a board may hold a controller with parameters of its own.
    """
    options, vehicle = plan.options, plan.aircraft.vehicle
    is_software = options.target in ("python", "micropython")
    if options.storage if is_software else options.controller:
        described = describe(vehicle, read_controller(options.controller, vehicle))
        plan.check_against(Description.model_validate_json(described))
