"""A vehicle with a user's controller fitted. The core takes it for an ordinary vehicle.

The built-in autopilot runs on underneath, so it keeps up with the mission and can take over.
"""

from array import array

from firmware.control.pid import Injection
from firmware.controller.api import Controller, declared_by
from firmware.controller.craft import Craft, take_orders
from firmware.controller.loop import StandIn
from firmware.declarations import Declarations
from firmware.link import mavlink as mav
from firmware.link import wire
from firmware.records import Refused

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from firmware.controller.api import Pilot
    from firmware.link.link import Link
    from firmware.mission.rows import Mission
    from firmware.params import Params
    from firmware.records import State, Sticks
    from firmware.vehicles.interface import Vehicle

_TEXT = 50  # characters in a status text
_PRINT_GAP_US = 100_000  # at least


class Fitted:
    """Stands for the vehicle's class.

    `layout` is what the host found in the file (see `controller_file.py`). `run` runs the file
    afresh and returns its module, and `line_of` gives the file's line in an error, or 0.
    """

    def __init__(
        self,
        built_in: "type[Vehicle]",
        layout: "dict[str, Any]",
        run: "Callable[[], Any]",
        line_of: "Callable[[BaseException], int]",
    ) -> None:
        self.built_in = built_in
        self.layout = layout
        self.run = run
        self.line_of = line_of
        own = built_in.declarations
        self.declarations = Declarations.packed(
            own.param_table + layout["params"],
            own.readout_count + layout["readouts"],
            own.output_count,
        )

    def __getattr__(self, name: str) -> "Any":
        return getattr(self.built_in, name)

    def __call__(self, *parts: "Any") -> "Controlled":
        return Controlled(self, *parts)


class Controlled:
    """`firmware/vehicles/interface.py` describes each method. All others are the built-in's."""

    def __init__(
        self,
        fitted: Fitted,
        params: "Params",
        state: "State",
        sticks: "Sticks",
        mission: "Mission",
        say: "Callable[[int, str], None]",
    ) -> None:
        self._vehicle = vehicle = fitted.built_in(params, state, sticks, mission, say)
        self.declarations = fitted.declarations
        self.loops = vehicle.loops
        self.outputs = array("f", vehicle.outputs)
        self._fitted = fitted
        self._params = params
        self._state = state
        self._say = say
        self._switch = params.find(b"CTL_ENABLE")  # the file's own parameters follow it
        self._revision = -1
        self._is_on = self._is_loaded = False
        self._mode = self._base = -1  # the user's mode, while the built-in stays in its base
        self._flying: "Pilot | None" = None
        self._moved: "dict[int, float]" = {}  # the outputs that it set in the last tick
        self._trims: "list[float]" = []  # the integrators, from before it set any
        self._printed_us = -_PRINT_GAP_US
        self._loops = {params.name(pid.id).rstrip(b"\0")[:-2].decode(): pid for pid in self.loops}
        self._craft = Craft(self._loops, fitted.layout["outputs"], sticks)

    def __getattr__(self, name: str) -> "Any":
        return getattr(self._vehicle, name)

    @property
    def mode(self) -> int:
        return self._mode if self._vehicle.mode == self._base else self._vehicle.mode

    def connect(self, link: "Link") -> "Any":
        self._link = link
        self._adopt(Controller())
        try:
            module = self._fitted.run()  # afresh, so that a second flight goes like the first
            module.print = self._print
            self._adopt(next(v for v in module.__dict__.values() if isinstance(v, Controller)))
            self._is_loaded = True
        except (Exception, SystemExit) as error:
            self._fail(error, "")
        return self._vehicle.connect(link)

    def update(self, dt: float, watched: bool) -> None:
        vehicle = self._vehicle
        self._follow_params()
        for stand_in in self._stand_ins:
            stand_in.since_s += dt
        if vehicle.mode != self._base:
            self._base = -1
        targets, moved = self._fly(dt)
        if moved and not self._moved:
            self._trims = [pid.i for pid in self.loops]
        for channel in self._moved:
            if channel not in moved:
                self._hand_back(channel)
                watched = True
        self._moved = moved
        tests = [(pid, pid.injection) for pid in targets]
        for pid, test in tests:
            pid.injection = Injection(targets[pid], test.output if test else 0.0)
        vehicle.update(dt, watched)
        for pid, test in tests:
            pid.injection = test
        self.outputs[:] = vehicle.outputs
        for channel in moved:
            self.outputs[channel] = moved[channel]

    def disarm(self) -> None:
        self._vehicle.disarm()
        self._base = -1
        self._flying = None
        self._moved = {}

    def set_mode(self, number: int) -> None:
        if number not in self._modes:
            self._vehicle.set_mode(number)
            self._base = -1
            return
        self._follow_params()
        if not self._is_on:
            raise Refused("Mode refused: CTL_ENABLE is 0")
        base = self._modes[number][0]
        self._vehicle.set_mode(base)
        self._mode, self._base = number, base

    def failsafe(self, causes: int, dt: float) -> int:
        """One that changes the mode must not find the outputs in other hands."""
        mode = self._vehicle.mode
        waiting = self._vehicle.failsafe(causes, dt)
        if self._whole and self._is_on and self._vehicle.mode != mode:
            self._switch_off()
        return waiting

    def report(self, readouts: "array[float]") -> None:
        self._vehicle.report(readouts)
        for index, number in enumerate(self._readouts, self._vehicle.declarations.readout_count):
            try:
                readouts[index] = number.value
            except (TypeError, OverflowError):
                pass  # it stays blank

    def _adopt(self, controller: Controller) -> None:
        self._numbers = [number for _, number in declared_by(controller, "param")]
        self._readouts = [number for _, number in declared_by(controller, "readout")]
        self._whole = dict(declared_by(controller, "vehicle")).get("")
        self._modes: "dict[int, tuple[int, str, Pilot]]" = {}
        for name, fly in declared_by(controller, "mode"):
            number, base = self._fitted.layout["modes"][name]
            self._modes[number] = (base, name, fly)
        self._stand_ins = [self._stand_in(*entry) for entry in declared_by(controller, "loop")]

    def _stand_in(self, name: str, law: "Any") -> StandIn:
        return StandIn(self._loops[name], law, self._state, lambda error: self._fail(error, name))

    def _follow_params(self) -> None:
        if self._revision == self._params.revision:
            return
        self._revision = self._params.revision
        values = self._params.values
        for index, number in enumerate(self._numbers, self._switch + 1):
            number.value = values[index]
        is_on = self._is_loaded and values[self._switch] >= 0.5
        if is_on != self._is_on:
            self._is_on = is_on
            self._base = -1
            for stand_in in self._stand_ins:
                (stand_in.step_in if is_on else stand_in.step_out)()

    def _fly(self, dt: float) -> "tuple[dict[Any, float], dict[int, float]]":
        """Run the user's mode, or else their function for the whole vehicle, for its orders."""
        craft, name, fly = self._craft, "", self._whole if self._is_on else None
        if self._base >= 0:
            _, name, fly = self._modes[self._mode]
        craft.t_s = craft.t_s + dt if fly is self._flying else 0.0
        self._flying = fly
        try:
            if fly:
                fly(craft, self._state, dt)
        except (Exception, SystemExit) as error:
            self._fail(error, name)
            take_orders(craft)
        return take_orders(craft)

    def _hand_back(self, channel: int) -> None:
        """The built-in loops have been steering nothing, so what they integrated is void."""
        self._vehicle.outputs[channel] = self.outputs[channel]
        for pid, trim in zip(self.loops, self._trims):
            pid.active = False
            pid.i = trim

    def _fail(self, error: BaseException, name: str) -> None:
        layout = self._fitted.layout
        line = ", line %d" % (self._fitted.line_of(error) or layout["lines"].get(name, 1))
        room = _TEXT - len(wire.CONTROLLER_FAILED) - len(line)
        self._say(mav.SEVERITY_CRITICAL, wire.CONTROLLER_FAILED + layout["file"][-room:] + line)
        reason = "%s: %s" % (type(error).__name__, error)
        for start in range(0, min(len(reason), 3 * _TEXT), _TEXT):
            self._say(mav.SEVERITY_CRITICAL, reason[start : start + _TEXT])
        self._switch_off()

    def _switch_off(self) -> None:
        params, switch = self._params, self._switch
        params.set(switch, 0, False)
        self._follow_params()
        name, real = params.name(switch), mav.PARAM_TYPE_REAL32
        self._link.send(mav.PARAM_VALUE, 0, params.count, switch, name, real)
        self._say(mav.SEVERITY_WARNING, wire.CONTROLLER_OFF)

    def _print(self, *values: object, **style: object) -> None:
        """On a board, the standard output is the link."""
        if abs(self._link.time_us - self._printed_us) >= _PRINT_GAP_US:
            self._printed_us = self._link.time_us
            self._say(mav.SEVERITY_INFO, " ".join([str(value) for value in values]))
