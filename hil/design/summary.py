"""What is told of a worked-out aircraft, and the files that hold it for a user to edit."""

import json
import math
from collections.abc import Mapping
from pathlib import Path

from groundstation.client.files.params import render_params
from hil.design.aircraft import Design
from hil.design.gains import LEAST_MARGINS, assess_gains
from hil.design.sources import read_model
from hil.plants.jsbsim_model import is_stock, model_folder
from hil.units import KNOT_MPS

_USABLE_CHARGE = 0.8


def summary(design: Design, params: Mapping[str, float]) -> list[str]:
    """Lines of text. The margins are those of the gains among `params`."""
    survey, aircraft = design.survey, design.aircraft
    glide = survey.clean.at(survey.glide_mps).drag
    rows = [
        ("Stall", _speed(survey.stall_mps)),
        ("Approach", f"{_speed(params['LAND_SPEED'])}, down {params['LAND_SLOPE']:.1f}°"),
        ("Cruise", _speed(params["SPEED_CRUISE"])),
        ("Glide", f"1 in {1 / glide:.1f} at {_speed(survey.glide_mps)}"),
    ]
    if survey.has_engine:
        climb_mps, at_mps = survey.climb_mps(survey.climb_out_mps), survey.climb_out_mps
        rows.append(("Climb", f"{climb_mps:.1f} m/s at {_speed(at_mps)}"))
        rows.append(("Endurance", _endurance(design, params["SPEED_CRUISE"])))
    if design.built:
        found = design.built.aerodynamics
        where = f"{found.balance_m * 1000:.0f} mm behind the leading edge at the root"
        rows.append(("Balance", f"{where}: a static margin of {found.static_margin:.0%}"))
    ground = "Runway" if aircraft.launch == "wheels" else "Field"
    rows.append((ground, f"{aircraft.runway.length_m:g} by {aircraft.runway.width_m:g} m"))
    loading, mass_kg = survey.mass_kg / survey.area_m2 * 10, float(f"{survey.mass_kg:.3g}")
    lines = [f"{aircraft.name}: {survey.span_m:.3g} m, {mass_kg:,g} kg, {loading:,.0f} g/dm²"]
    lines += [f"  {name:<10} {text}" for name, text in rows]

    tuning = assess_gains(survey.points, params)
    lines += ["", "  Loop       Phase margin  Gain margin  Crossover"]
    for loop, (phase_deg, gain_db, crossover_hz) in tuning.margins.items():
        phase = f"{phase_deg:.0f}°" if math.isfinite(phase_deg) else "ample"
        is_thin = phase_deg < LEAST_MARGINS.phase_deg - 1 or gain_db < LEAST_MARGINS.gain_db - 0.5
        row = f"  {loop:<10} {phase:>12}  {min(gain_db, 99):8.0f} dB  {crossover_hz:6.2f} Hz"
        lines.append(row + "  thin" * is_thin)
    return lines + ["  On these gains it is unstable."] * (not tuning.is_stable)


def editable_files(design: Design, params: Mapping[str, float]) -> dict[str, bytes]:
    """A complete aircraft file, its parameters, and its model unless that is a stock one."""
    aircraft, name = design.aircraft, design.aircraft.name
    if design.built:
        model = {path: text.encode() for path, text in design.built.files(name).items()}
    elif aircraft.model_files or is_stock(aircraft):
        model = aircraft.model_files
    else:
        folder = model_folder(aircraft)
        model = read_model(folder / f"{folder.name}.xml", name)
    table = aircraft.model_dump(
        mode="json", exclude={"build"}, exclude_unset=True, exclude_none=True
    )
    table = {"format": 1} | table | {"params": f"{name}.parm"} | ({"model": name} if model else {})
    return {
        f"{name}.toml": _toml(table).encode(),
        f"{name}.parm": render_params(Path(f"{name}.parm"), params).encode(),
        **{f"{name}/{path}": content for path, content in model.items()},
    }


def _toml(table: Mapping[str, object]) -> str:
    """Laid out as the built-in files are: an actuator to a line, and then the tables."""

    def text(value: object) -> str:
        if isinstance(value, dict):
            return "{ " + ", ".join(f"{key} = {text(each)}" for key, each in value.items()) + " }"
        if isinstance(value, list) and value and isinstance(value[0], dict):
            return "[\n" + "".join(f"    {text(each)},\n" for each in value) + "]"
        return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")

    tables = {key: value for key, value in table.items() if isinstance(value, dict)}
    keys = "".join(f"{key} = {text(value)}\n" for key, value in table.items() if key not in tables)
    return keys + "".join(f"\n[{key}]\n{_toml(value)}" for key, value in tables.items())


def _speed(mps: float) -> str:
    return f"{mps:.1f} m/s ({mps / KNOT_MPS:.0f} kt)"


def _endurance(design: Design, speed_mps: float) -> str:
    engines, battery = design.survey.engines, design.aircraft.battery
    throttle = engines.throttle_for(speed_mps, design.survey.clean.at(speed_mps).drag)
    power = engines.at(speed_mps, throttle)
    if battery and power.amps > 0:
        watts = power.amps * battery.volts
        seconds = battery.capacity_wh * _USABLE_CHARGE / watts * 3600
        how = f"{watts:.0f} W, on {_USABLE_CHARGE:.0%} of the battery"
    elif power.fuel_per_s > 0:
        seconds, how = 1 / power.fuel_per_s, "to dry tanks"
    else:
        return "no limit: the model uses no fuel, and has no battery"
    return f"{seconds / 60:.0f} min and {seconds * speed_mps / 1000:,.0f} km at cruise, {how}"
