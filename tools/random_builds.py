"""Flies the circuit on random builds, each with the parameters that are worked out for it.

python -m tools.random_builds [--builds 60] [--first 0] [--turbulence light]
"""

import math
import random
import tempfile
from pathlib import Path
from typing import Any

import click

import hilpilot
from groundstation.errors import InputError
from hil.airfield import Runway
from hil.flight.flight import Flight
from hil.scenario.weather import TURBULENCE

LAYOUTS = ("conventional", "vtail", "wing")
_MOST_BY_HAND_KG, _MOST_BY_HAND_LOADING = 4.0, 55.0


def random_build(number: int) -> str:
    """An aircraft file. Every six numbers go through the layouts and both launches."""
    draw = random.Random(number)
    layout, by_hand = LAYOUTS[number % 3], number % 6 < 3
    while True:
        span_m = draw.uniform(0.8, 3.0)
        area_m2 = span_m**2 / (draw.uniform(4, 8) if layout == "wing" else draw.uniform(5, 13))
        loading = draw.uniform(25, _MOST_BY_HAND_LOADING if by_hand else 90)  # g/dm²
        mass_kg = loading * area_m2 / 10
        if mass_kg <= (_MOST_BY_HAND_KG if by_hand else math.inf):
            break
    return (
        f'[build]\nlayout = "{layout}"\nspan_m = {span_m:.2f}\nwing_area_m2 = {area_m2:.3f}\n'
        f"mass_kg = {mass_kg:.2f}\nmotor_w = {mass_kg * draw.uniform(100, 300):.0f}\n"
        f"battery_wh = {mass_kg * 25:.0f}\n"
        f'launch = "{"hand" if by_hand else "wheels"}"\n'
    )


def random_weather(number: int, turbulence: str = "light") -> dict[str, Any]:
    """Up to 10 kt from anywhere ahead, with shear, and gusts of half the wind."""
    draw = random.Random(f"weather {number}")
    source_deg, wind_kt = Runway().heading_deg + draw.uniform(-90, 90), draw.uniform(0, 10)
    wind = (source_deg % 360, wind_kt)
    return {"wind": wind, "turbulence": turbulence, "shear": True, "gusts": wind_kt / 2}


def why_it_fails(number: int, folder: Path, turbulence: str) -> str:
    """Nothing if it lands within its limits at the first try."""
    path = folder / f"build{number}.toml"
    path.write_text(random_build(number), encoding="utf-8")
    weather = random_weather(number, turbulence)
    try:
        with hilpilot.start("circuit", aircraft=str(path), seed=number, **weather) as flight:
            result = flight.finish(_end_at_a_go_around)
    except InputError as error:
        return f"refused: {error}"
    if result.outcome != "landed":
        return f"{result.outcome} at {result.sim_s:.0f} s: {result.detail}"
    return "; ".join(f"{check.name}: {check.value}" for check in result.checks if not check.passed)


def _end_at_a_go_around(flight: Flight) -> None:
    for message in flight.fleet[0].events.messages:
        if message.text.startswith("Going around"):
            flight.abandon("interrupted", message.text)


@click.command()
@click.option("--builds", default=60, help="How many.")
@click.option("--first", default=0, help="The number of the first.")
@click.option("--turbulence", type=click.Choice(TURBULENCE), default="light")
def main(builds: int, first: int, turbulence: str) -> None:
    landed = 0
    with tempfile.TemporaryDirectory() as folder:
        for number in range(first, first + builds):
            if why := why_it_fails(number, Path(folder), turbulence):
                click.echo(f"{number}: {', '.join(random_build(number).splitlines()[1:])}\n  {why}")
            landed += not why
    click.echo(f"{landed} of {builds} landed at the first try")


if __name__ == "__main__":
    main()
