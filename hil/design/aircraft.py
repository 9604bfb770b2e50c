"""Reads a plane's file, and works out whatever it leaves to its `[build]` or its model."""

from pathlib import Path
from typing import Any, NamedTuple

import jsbsim

from groundstation.client.files.datafile import DataFile
from hil.design.geometry import Unflyable
from hil.design.model import BuiltModel
from hil.design.parameters import Derived, derive_parameters
from hil.design.survey import Survey
from hil.plants.jsbsim_model import load_model, model_folder
from hil.plants.plane_outputs import FLAPS, GEAR, SPEED_BRAKE, STEERING, THROTTLE, WHEEL_BRAKE
from hil.scenario.aircraft import Aircraft, Circuit, LandingLimits
from hil.scenario.build import Build
from hil.units import KNOT_MPS

_ANY_LIMITS = LandingLimits(lateral_m=1, sink_mps=1, past_threshold_m=(0, 1e9)).model_dump()
_STAND_INS = {
    "cruise_kt": 1,
    "actuators": [],
    "circuit": dict.fromkeys(Circuit.model_fields, 1),
    "calm": _ANY_LIMITS,
    "windy": _ANY_LIMITS,
}
_MADE_BY_A_BUILD = ("model", "layout", "launch")
_MOST_KEPT = 16
_BRAKE_STEERING = 0.5


class Design(NamedTuple):
    aircraft: Aircraft
    survey: Survey
    derived: Derived
    built: BuiltModel | None


_kept: dict[object, tuple[Survey, Derived]] = {}


def read_plane(path: Path) -> Aircraft:
    file = DataFile(path)
    return design(file).aircraft if is_worked_out(file) else Aircraft.read(path)


def is_worked_out(file: DataFile) -> bool:
    """A file with a model and a circuit is complete, and flies as it stands."""
    table = file.load()
    return "build" in table or ("model" in table and "circuit" not in table)


def design(file: DataFile, model_files: dict[str, bytes] | None = None) -> Design:
    """What the file says stands. `model_files` are in place of the folder that it names."""
    table, built = file.load(), None
    try:
        if "build" in table:
            built = _built(file, table)
            made = _keys_of_build(built)
            texts = built.files(made["model"])
            model_files = {path: text.encode() for path, text in texts.items()}
            table = _merged(made, table)
        draft = _aircraft(file, _merged(_STAND_INS, table), model_files)
        is_bare = "actuators" not in table
        if is_bare:
            table = _merged(_keys_of_model(draft), table)
            draft = _aircraft(file, _merged(_STAND_INS, table), model_files)
        survey, derived = _worked_out(draft)
    except Unflyable as error:
        raise file.error(
            ["build", error.key] if "build" in table else ["model"], str(error)
        ) from None
    except jsbsim.BaseError as error:
        raise file.error(["model"], f"JSBSim cannot run it: {str(error).strip()}") from None
    if is_bare:
        table["actuators"] = _those_that_work(table["actuators"], survey)
    found: dict[str, Any] = {"cruise_kt": round(survey.cruise_mps / KNOT_MPS, 1)}
    found |= {
        key: part.model_dump(exclude_unset=True) for key, part in derived.field._asdict().items()
    }
    aircraft = _aircraft(file, _merged(found, table), model_files, derived.params)
    return Design(aircraft, survey, derived, built)


def _built(file: DataFile, table: dict[str, Any]) -> BuiltModel:
    for key in _MADE_BY_A_BUILD:
        if key in table:
            raise file.error([key], "this follows from [build]: leave one of them out")
    return BuiltModel(file.validate(Build, table["build"], ["build"]))


def _keys_of_build(built: BuiltModel) -> dict[str, Any]:
    build = built.build
    is_thrown = build.launch == "hand"
    pack = built.drive and {"capacity_wh": build.battery_wh, "cells": built.drive.cells}
    return {
        "battery": pack,
        "model": "build",
        "layout": build.layout if build.ailerons else "rudder",
        "launch": build.launch if build.motor_w else "air",
        "actuators": built.actuators(),
        "sensors": {
            "gps": "plain",
            "without": ["pitot", "rangefinder", "wow", *["mag"] * is_thrown],
        },
    }


def _keys_of_model(draft: Aircraft) -> dict[str, Any]:
    """JSBSim's usual controls. Its elevator is positive nose down, and its rudder nose left."""
    fdm = load_model(draft)
    fdm.run_ic()
    engines, weight_lb = fdm.get_propulsion().get_num_engines(), fdm["inertia/weight-lbs"]
    lag_s, rate = (0.02, 10) if weight_lb < 66 else (0.05, 4) if weight_lb < 12500 else (0.06, 3)
    servo = {"lag_s": lag_s, "rate": rate}
    rows: list[tuple[list[str], dict[str, Any]]] = [
        (["fcs/aileron-cmd-norm"], servo),
        (["fcs/elevator-cmd-norm"], {"gain": -1, **servo}),
        (["fcs/rudder-cmd-norm"], {"gain": -1, **servo}),
        ([f"fcs/throttle-cmd-norm[{n}]" for n in range(engines)], {"lag_s": 2 * lag_s}),
        (["fcs/flap-cmd-norm"], {}),
        (["gear/gear-cmd-norm"], {}),
        (["fcs/speedbrake-cmd-norm"], {}),
        (["fcs/left-brake-cmd-norm", "fcs/right-brake-cmd-norm"], {}),
        (["fcs/steer-cmd-norm"], servo),
    ]
    actuators = [
        {"channel": channel, "properties": names, **rest}
        for channel, (names, rest) in enumerate(rows)
        if names
    ]
    if fdm.get_property_manager().hasNode("propulsion/engine/map-inhg"):
        levers = [f"fcs/advance-cmd-norm[{n}]" for n in range(engines)]  # for the finest pitch
        actuators.append({"channel": THROTTLE, "properties": levers, "gain": 0, "offset": 1})
    return {"actuators": actuators, "launch": "wheels" if engines else "air"}


def _those_that_work(actuators: list[dict[str, Any]], survey: Survey) -> list[dict[str, Any]]:
    idle = {FLAPS, GEAR, SPEED_BRAKE} - survey.channels
    turned = {"gain": -1} if survey.stance.curvature < 0 else {}
    kept = (each for each in actuators if each["channel"] not in idle)
    found = []
    for each in kept:
        if each["channel"] == WHEEL_BRAKE and survey.stance.castors:  # so its brakes must steer
            sides = zip(each["properties"], (-_BRAKE_STEERING, _BRAKE_STEERING), strict=True)
            found += [each | {"properties": [name], "steering": share} for name, share in sides]
        else:
            found.append(each | turned if each["channel"] == STEERING else each)
    return found


def _worked_out(draft: Aircraft) -> tuple[Survey, Derived]:
    """Once in a process for each model, since a campaign reads its aircraft for every flight."""
    files = draft.model_files or {
        str(path): path.read_bytes() for path in sorted(model_folder(draft).rglob("*.xml"))
    }
    keys = draft.model_dump_json(include={"layout", "launch", "actuators", "strike_points"})
    key = (keys, "pitot" in draft.sensors.without, *files.values())
    if key not in _kept:
        survey = Survey(draft)
        survey.refuse_if_too_fast_to_throw()
        survey.refuse_if_too_weak(draft.build.motor_w if draft.build else None)
        derived = derive_parameters(survey)
        if not derived.tuning.is_stable:
            remedy = "give it more fin, more throw or quicker servos, or move the balance forward"
            raise Unflyable("layout", f"no gains were found that keep it steady: {remedy}")
        if len(_kept) == _MOST_KEPT:
            _kept.clear()
        _kept[key] = survey, derived
    return _kept[key]


def _aircraft(
    file: DataFile,
    table: dict[str, Any],
    model_files: dict[str, bytes] | None,
    params: dict[str, float] | None = None,
) -> Aircraft:
    return file.validate(Aircraft, table).made(file, model_files or {}, params or {})


def _merged(usual: dict[str, Any], given: dict[str, Any]) -> dict[str, Any]:
    """A table that both have is merged key by key."""
    both = (
        key for key in given if isinstance(given[key], dict) and isinstance(usual.get(key), dict)
    )
    return usual | given | {key: usual[key] | given[key] for key in both}
