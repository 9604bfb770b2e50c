"""The flags that `fly` and `sim` share. `hil.scenario.options` reads their values."""

from collections.abc import Callable
from typing import Any

import click

from hil.scenario.faults import FAULTS
from hil.scenario.fitting import GPS_GRADE_NAMES, OPTIONAL_SENSORS
from hil.scenario.weather import TURBULENCE
from hilpilot.cli._common import PATH


def _flag(name: str, metavar: str, help: str, **more: Any) -> Callable[[Any], Any]:
    return click.option(name, metavar=metavar or None, help=help, **more)


_FLAGS = [
    click.argument("scenario", default="circuit"),
    _flag("--aircraft", "NAME|PATH", "In place of the scenario's."),
    _flag("--target", "T", "What runs the firmware: python (the default), micropython, pico-emu, "
          "stm32-emu, auto, a port's name or a pyserial URL.", default="python"),
    _flag("--sensors", "", "With ideal, the firmware is handed the truth.",
          type=click.Choice(["real", "ideal"]), default="real"),
    _flag("--gps", "", "The GPS grade.", type=click.Choice(GPS_GRADE_NAMES)),
    _flag("--without", "A,B", f"Sensors that are not fitted, of {', '.join(OPTIONAL_SENSORS)}. "
          "wow is the weight-on-wheels switch.", multiple=True),
    _flag("--start-height", "METRES", "Start in the air, this high above the ground.", type=float),
    _flag("--home", "LAT,LON[,ELEVATION_M[,HEADING_DEG]]", "Move the runway's threshold there, and "
          "the circuit with it."),
    _flag("--mission", "FILE", "Fly this mission, with the runway at its landing.", type=PATH),
    _flag("--params", "FILE", "Set these parameters for this flight.", type=PATH),
    _flag("--set", "NAME=VALUE", "Set one, likewise. Repeatable.", multiple=True),
    _flag("--plant", "NAME=VALUE", "Set a key of the scenario's plant table. Repeatable.",
          multiple=True),
    _flag("--controller", "FILE", "Fly with this MicroPython file of your own.", type=PATH),
    _flag("--wiring", "NAME|FILE", "Fly a plane on its drivers, against models of these chips: "
          "pico, nucleo-h743 or a file of your own."),
    _flag("--radio", "", "With --wiring: ground stations reach the plane by its telemetry radio, "
          "which carries 2.5 kB/s and loses 5%.", is_flag=True),
    _flag("--rate", "HZ", "Ticks a second, for a vehicle that offers a choice.", type=int),
    _flag("--wind", "FROM_DEG/KT", "Such as 80/15."),
    _flag("--turbulence", "", "In place of the scenario's.", type=click.Choice(TURBULENCE)),
    _flag("--shear", "", "The wind is that at 20 ft, and weakens towards the ground.",
          type=click.Choice(["on", "off"])),
    _flag("--gusts", "KT", "Single gusts add up to this much to the wind."),
    _flag("--seed", "N", "Of all randomness.", type=int, default=0),
    _flag("--fail", "WHAT@SECONDS[+DURATION]", f"One of {', '.join(FAULTS)}. A sensor goes silent, "
          "unless :stuck, :drift or :spike follows its name. A vehicle may have more. Repeatable.",
          multiple=True),
    _flag("--clock", "", "With free, the plant does not wait for a late answer.",
          type=click.Choice(["lockstep", "free"]), default="lockstep"),
    _flag("--speed", "FACTOR|max", "Times real time. The default is 1 if someone is watching, "
          "else max."),
    _flag("--gcs", "HOST:PORT", "Talk to a ground station there, by UDP."),
    _flag("--gui", "", "Open the ground station.", is_flag=True),
    _flag("--serial-loss", "SHARE", "Lose or corrupt this share of the serial link's frames.",
          default="0"),
    _flag("--gcs-loss", "SHARE", "Lose this share of a ground station's frames.",
          default="0"),
    _flag("--storage", "DIR", "Where a target with no board keeps its stored parameters and "
          "mission. Without it, it starts blank.", type=PATH),
    _flag("--out", "DIR", "Write flight.tlog, result.json and report.html there.", type=PATH),
    click.option("--json", "as_json", is_flag=True, help="Print the result and nothing else."),
]  # fmt: skip


def flight_flags(function: Callable[..., None]) -> Callable[..., None]:
    for flag in reversed(_FLAGS):
        function = flag(function)
    return function
