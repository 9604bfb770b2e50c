"""Loads a JSBSim model, silently and without the sockets and files that some of them open."""

import io
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Protocol
from xml.etree import ElementTree

import jsbsim

from groundstation.client.files.datafile import DataFile, unknown
from hil.scenario.aircraft import Actuator, StrikePoint

STEP_S = 0.005

_STOCK = Path(jsbsim.get_default_root_dir()) / "aircraft"


class Modelled(Protocol):
    """An aircraft file that names a JSBSim model."""

    @property
    def model(self) -> str: ...

    @property
    def actuators(self) -> list[Actuator]: ...

    @property
    def strike_points(self) -> list[StrikePoint]: ...

    @property
    def model_files(self) -> dict[str, bytes]: ...

    @property
    def file(self) -> DataFile: ...


class _Complaints(jsbsim.FGLogger):
    """Keeps JSBSim off the terminal, and its last error for ours."""

    def __init__(self) -> None:
        super().__init__()
        self.text = ""
        self._serious = False

    def set_level(self, level: jsbsim.LogLevel) -> None:
        self._serious = level in (jsbsim.LogLevel.ERROR, jsbsim.LogLevel.FATAL)

    def message(self, message: str) -> None:
        if self._serious:
            self.text = (self.text + message)[-300:]


_COMPLAINTS = _Complaints()


def stock_models() -> list[str]:
    return sorted(path.name for path in _STOCK.iterdir() if path.is_dir())


def model_folder(aircraft: Modelled) -> Path:
    for parent in (aircraft.file.path.parent, _STOCK):
        if (parent / aircraft.model).is_dir():
            return parent / aircraft.model
    raise aircraft.file.error(["model"], unknown("JSBSim model", aircraft.model, stock_models()))


def is_stock(aircraft: Modelled) -> bool:
    return not aircraft.model_files and model_folder(aircraft).parent == _STOCK


def load_model(
    aircraft: Modelled, edit: Callable[[ElementTree.Element], None] | None = None
) -> jsbsim.FGFDMExec:
    """`edit` may change the model's XML before JSBSim reads it."""
    made = aircraft.model_files
    folder = Path(aircraft.model) if made else model_folder(aircraft)
    source = folder / f"{folder.name}.xml"
    try:
        tree = ElementTree.parse(io.BytesIO(made[source.name]) if made else source)
    except (OSError, ElementTree.ParseError) as error:
        raise aircraft.file.error(["model"], f"{source}: {error}") from None
    for element in tree.findall("input") + tree.findall("output"):
        tree.getroot().remove(element)
    if edit:
        edit(tree.getroot())

    _COMPLAINTS.text = ""
    jsbsim.set_logger(_COMPLAINTS)
    jsbsim.FGJSBBase().debug_lvl = 0  # type: ignore[no-untyped-call]
    fdm = jsbsim.FGFDMExec(str(_STOCK.parent))
    fdm.set_dt(STEP_S)
    with tempfile.TemporaryDirectory(prefix="hilpilot-") as scratch:
        copy = Path(scratch) / folder.name
        if not made:
            shutil.copytree(folder, copy)
        for name, content in made.items():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            (copy / name).write_bytes(content)
        tree.write(copy / source.name)
        fdm.set_aircraft_path(scratch)
        try:
            loaded = fdm.load_model(folder.name)
        except (jsbsim.BaseError, RuntimeError):
            loaded = False
    if not loaded:
        reason = " ".join(_COMPLAINTS.text.split())
        raise aircraft.file.error(["model"], f"JSBSim cannot load {source}: {reason}")
    return fdm
