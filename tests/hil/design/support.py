"""Aircraft files for the tests of builds."""

import json

WING = {
    "layout": "wing",
    "span_m": 1.2,
    "wing_area_m2": 0.28,
    "mass_kg": 0.95,
    "motor_w": 250,
    "battery_wh": 24,
    "launch": "hand",
}
X8_DIMENSIONS = WING | {
    "span_m": 2.1,
    "wing_area_m2": 0.75,
    "mass_kg": 3.364,
    "motor_w": 700,
    "battery_wh": 118,
}


def write_build(folder, before="", after="", **keys):
    """The wing's seven lines, with those keys changed or added, and text around them."""
    lines = "".join(f"{key} = {json.dumps(value)}\n" for key, value in (WING | keys).items())
    path = folder / "mine.toml"
    path.write_text(f"{before}[build]\n{lines}{after}", encoding="utf-8")
    return path
