"""What `hilpilot aircraft` is given: an aircraft's file, or a JSBSim model by name or path."""

import os
from pathlib import Path
from xml.etree import ElementTree

from groundstation.client.files.datafile import DataFile, Where, unknown
from groundstation.client.files.text import explaining
from groundstation.errors import InputError
from hil.built_in import built_in
from hil.design.aircraft import Design, design
from hil.plants.jsbsim_model import stock_models

MOST_MODEL_BYTES = 20_000_000

_PARTS = ("engine", "engines", "systems")  # the folders in which JSBSim looks for a model's parts


class _BareModel(DataFile):
    """Stands for the aircraft file that would name only this model."""

    def __init__(self, name: str, source: str) -> None:
        if not name.isprintable() or "'" in name:
            raise InputError(f"{source}: a model's name cannot hold a quote or a control character")
        super().__init__(Path(os.devnull) / f"{name}.toml", f"model = '{name}'")
        self._source = source

    def name_of(self, where: Where) -> str:
        return self._source


def design_from(source: str) -> Design:
    path, known = Path(source), built_in("aircraft")
    if source in known or path.suffix.lower() == ".toml":
        file = DataFile(known.get(source, path))
        if (vehicle := file.load().get("vehicle", "plane")) != "plane":
            raise file.error(["vehicle"], f"only a plane can be worked out, and not a {vehicle}")
        return design(file)
    with explaining("read", path):
        if path.is_dir() or path.suffix.lower() == ".xml":
            model = _model_in(path) if path.is_dir() else path
            if not _is_model(model):
                raise InputError(f"{model}: not a JSBSim model, which is XML with an <fdm_config>")
            return design(_BareModel(model.stem, str(model)), read_model(model, model.stem))
    if source in stock_models():
        return design(_BareModel(source, source))
    raise InputError(unknown("aircraft or JSBSim model", source, [*known, *stock_models()]))


def read_model(model: Path, name: str) -> dict[str, bytes]:
    """The XML that JSBSim may want beside a model's file, which is given that name."""
    folder, size = model.parent, 0
    parts = [each for each in folder.iterdir() if each.name.lower() in _PARTS and each.is_dir()]
    paths = [*folder.glob("*.xml"), *(path for each in parts for path in each.rglob("*.xml"))]
    files = {}
    for path in [*sorted(path for path in paths if path != model and path.is_file()), model]:
        if (size := size + path.stat().st_size) > MOST_MODEL_BYTES:
            limit = f"{MOST_MODEL_BYTES // 10**6} MB"
            raise InputError(f"{path} takes the model's XML past the limit of {limit}")
        inside = f"{name}.xml" if path == model else path.relative_to(folder).as_posix()
        files[inside] = path.read_bytes()
    return files


def _model_in(folder: Path) -> Path:
    found = [path for path in sorted(folder.glob("*.xml")) if path.is_file() and _is_model(path)]
    if named := [path for path in found if path.stem == folder.resolve().name]:
        return named[0]
    if len(found) > 1:
        names = ", ".join(path.name for path in found)
        raise InputError(f"{folder} holds several JSBSim models: name one of {names}")
    if not found:
        raise InputError(f"{folder} holds no JSBSim model, which is XML with an <fdm_config>")
    return found[0]


def _is_model(path: Path) -> bool:
    with path.open("rb") as file:
        try:
            return bool(next(ElementTree.iterparse(file, ["start"]))[1].tag == "fdm_config")
        except (ElementTree.ParseError, LookupError, ValueError):
            return False
