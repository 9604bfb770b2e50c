"""What the core asks of a vehicle. For readers and the type checker: a board never loads it."""

from array import array
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, ClassVar, Protocol

from firmware.control.pid import Pid
from firmware.declarations import Declarations
from firmware.link.link import Link
from firmware.mission.item import Item
from firmware.mission.rows import Mission
from firmware.params import Params
from firmware.records import Readings, State, Sticks

if TYPE_CHECKING:
    from firmware.schedule import Table, Task

Stream = tuple[int, int, Callable[[], None]]
"""The id of a message or of an array, its usual interval in ms, and what sends it."""


class Estimator(Protocol):
    """Turns the readings into the state. Its slower work is in the vehicle's schedule."""

    def __init__(self, state: State, readings: Readings, param: "array[float]") -> None: ...

    def update(self, dt: float) -> None:
        """Its share of every tick."""


class Vehicle(Protocol):
    """A method that will not do as asked raises `Refused` with the reason.

    A class may have `blackbox_bytes`, to ask for a larger ring than a small board would give it.
    A vehicle may have a `mixer`, whose `mix` turns its outputs into its servos' commands.
    """

    declarations: ClassVar[Declarations]
    estimator_class: ClassVar[type[Estimator]]
    mav_type: ClassVar[int]
    mission_commands: ClassVar[tuple[int, ...]]
    """Those that it acts on in a mission. Any other is refused if it steers, else passed over."""
    mode_commands: ClassVar[dict[int, int]]
    """The commands that only enter a mode, each with that mode."""
    obeys_fence: ClassVar[bool]
    """Of shapes. It then builds a `Fence` on the mission's rows, if it has the part for that."""

    mode: int
    phase: int
    finished: bool
    """The flight is over and the vehicle at rest, so the supervisor may disarm."""

    outputs: "array[float]"
    safe_outputs: "array[float]"
    loops: list[Pid]

    def __init__(
        self,
        params: Params,
        state: State,
        sticks: Sticks,
        mission: Mission,
        say: Callable[[int, str], None],
    ) -> None: ...

    def connect(self, link: Link) -> tuple[Stream, ...]:
        """Add any handlers of its own to the link, and return any telemetry of its own."""

    def schedule(
        self, tick_ms: float, estimator: Any, supervise: "Task", collect: "Task"
    ) -> "Table":
        """Its table, asked for again whenever a parameter or the time between ticks changes.

        `supervise` must run ten times a second. `collect` marks a tick as light on work.
        """

    def why_not_arm(self) -> str:
        """The first of its own checks that fails, or an empty text."""

    def arm(self) -> None:
        """Get ready to fly."""

    def disarm(self) -> None: ...

    def update(self, dt: float, watched: bool) -> None:
        """One tick while armed: fill `outputs`. While a loop is `watched`, none skips a tick."""

    def set_mode(self, number: int) -> None: ...

    def command(self, item: Item) -> bool:
        """Carry out a command. False if it is not one of this vehicle's."""

    def failsafe(self, causes: int, dt: float) -> int:
        """Called ten times a second while armed: act on new causes, and return any that wait."""

    def test_hazard(self) -> str:
        """Why a test signal is unsafe now, or an empty text."""

    def report(self, readouts: "array[float]") -> None:
        """Fill in the readouts that mean something in this phase."""

    def throttle(self) -> float: ...

    def clearance_m(self) -> float:
        """How high the centre of gravity stands above the ground at rest."""
