"""The boards that hilpilot knows. Each is one file in `data/`."""

import functools
import tomllib
from pathlib import Path
from typing import Annotated, Literal

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    PositiveInt,
    StringConstraints,
    ValidationError,
    ValidationInfo,
    field_validator,
)

from boards.errors import SetupError

DATA = Path(__file__).with_name("data")
LINK_BAUD = 921_600


class Board(BaseModel):
    """One data file. docs/boards.md explains the fields."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    format: Literal[1]
    name: str
    title: str
    machine: str
    usb_ids: tuple[Annotated[str, StringConstraints(pattern="^[0-9a-f]{4}:[0-9a-f]{4}$")], ...]
    port: Literal["rp2", "stm32"]
    chip: str
    image: str
    image_suffix: Literal[".uf2", ".hex", ".dfu"]
    prepare: str | None = None
    install: str | None = None
    ram_kb: int
    heap_kb: PositiveInt | None = None
    clock_mhz: Literal[125, 133, 200] | None = None
    led: str | None = None
    led_lit_when_low: bool = False
    uart: int | None = None
    baud: int = LINK_BAUD
    save_s: Annotated[float, Field(ge=0, le=300)] = 0.0
    power_cut: Literal["safe", "safe with littlefs", "unsafe"] | None = None
    verified: str

    @field_validator("clock_mhz")
    @classmethod
    def _only_on_an_rp2040(cls, mhz: int | None, fields: ValidationInfo) -> int | None:
        if mhz and fields.data.get("chip") != "RP2040":
            raise ValueError("only an RP2040's clock can be set")
        return mhz

    @property
    def download_page(self) -> str:
        return f"https://micropython.org/download/{self.image}/"


def read_board(path: Path) -> Board:
    try:
        fields = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        return Board.model_validate({**fields, "name": path.stem})
    except ValidationError as error:
        first = error.errors()[0]
        raise SetupError(f"{path}: {first['loc'][0]}: {first['msg']}") from None
    except ValueError as error:
        raise SetupError(f"{path}: {error}") from None


@functools.cache
def all_boards() -> tuple[Board, ...]:
    return tuple(read_board(path) for path in sorted(DATA.glob("*.toml"), key=lambda p: p.stem))


def board_for_machine(machine: str) -> Board | None:
    """The board whose MicroPython calls itself `machine`, as in "NAME with CHIP"."""
    name = machine.rpartition(" with ")[0]
    return next((board for board in all_boards() if board.machine == name), None)


def boards_for_usb_id(usb_id: str) -> list[Board]:
    """Several boards share an id, so only the board itself can say which it is."""
    return [board for board in all_boards() if usb_id in board.usb_ids]
