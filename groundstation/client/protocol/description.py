"""What a vehicle says of itself: its modes, phases, parameters, loops and readouts."""

from pydantic import BaseModel


class ModeInfo(BaseModel):
    number: int
    name: str
    help: str


class PhaseInfo(BaseModel):
    name: str
    help: str


class ParamInfo(BaseModel):
    name: str
    default: float
    min: float
    max: float
    unit: str
    help: str


class LoopInfo(BaseModel):
    """`feeds` is a loop or an actuator. `chirp` is amplitude, start Hz, end Hz and seconds."""

    id: int
    name: str
    help: str
    unit: str
    output_unit: str
    feeds: str
    step: float
    chirp: tuple[float, float, float, float]


class ReadoutInfo(BaseModel):
    name: str
    unit: str
    help: str


class OutputInfo(BaseModel):
    name: str
    min: float
    max: float
    help: str


class ControllerInfo(BaseModel):
    """The user's file that the firmware was given."""

    name: str
    sha256: str


class Description(BaseModel):
    """Empty for another autopilot, and until the file has been fetched."""

    format: int = 1
    vehicle: str = ""
    version: str = ""
    modes: list[ModeInfo] = []
    phases: list[PhaseInfo] = []
    params: list[ParamInfo] = []
    loops: list[LoopInfo] = []
    readouts: list[ReadoutInfo] = []
    outputs: list[OutputInfo] = []
    mission_commands: list[int] = []
    """Those that it acts on in a mission."""
    max_fence_items: int = 0
    is_wired: bool = False
    """It can fly on its own chips."""
    controller: ControllerInfo | None = None
