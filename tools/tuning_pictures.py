"""Flies the walk-throughs of the Tune, Plan and Parameters pages, and saves their pictures.

python -m tools.tuning_pictures [FOLDER]
"""

import os
import sys
import tempfile
from pathlib import Path

from PySide6.QtWidgets import QApplication

from groundstation.client.files.params import write_params
from groundstation.client.geo import displace
from groundstation.client.parameters.table import Only
from groundstation.tuning.experiment import Shape
from groundstation.ui.params.page import ParamsPage
from groundstation.ui.plan.page import PlanPage
from groundstation.ui.tune.page import TunePage
from tools.cockpit import Cockpit, open_cockpit


def save(cockpit: Cockpit, path: Path) -> None:
    cockpit.draw()
    cockpit.draw()
    if not cockpit.window.grab().save(str(path)):
        raise SystemExit(f"cannot write {path}")


def run_test(cockpit: Cockpit, page: TunePage, shape: Shape) -> None:
    cockpit.click(page.signal.shapes[shape])
    cockpit.click(page.signal.run)
    cockpit.until(lambda: page.experiment and page.experiment.done)


def tune(cockpit: Cockpit, folder: Path) -> None:
    page = cockpit.window.show_page(TunePage)
    for loop, shape, proportional, dampings in (
        ("ROLL", Shape.STEP, "5", ("0.1", "0.8")),
        ("PITCH", Shape.CHIRP, "4", ("0.6", "1.3")),
    ):
        cockpit.click(page.diagram.buttons[loop])
        cockpit.type(page.gains.fields["P"], proportional)
        for damping in dampings:
            cockpit.type(page.gains.fields["D"], damping)
            cockpit.fly(20)
            run_test(cockpit, page, shape)
        save(cockpit, folder / f"tune-{shape.name.lower()}.png")


def tune_automatically(cockpit: Cockpit, folder: Path) -> None:
    page = cockpit.window.show_page(TunePage)
    page.auto.executor = None  # so that the flight waits for the arithmetic
    cockpit.click(page.diagram.buttons["ROLL"])
    cockpit.fly(10)
    cockpit.click(page.auto.one)
    cockpit.until(lambda: page.auto.tuning and not page.auto.tuning.is_busy)
    cockpit.fly(0.5)
    save(cockpit, folder / "tune-automatic.png")


def plan(cockpit: Cockpit, folder: Path) -> None:
    """The circuit with a detour, which ends in a dive that the aircraft cannot fly."""
    page = cockpit.window.show_page(PlanPage)
    cockpit.draw()
    start = page.draft.items[4]
    for after, offset_m in enumerate(((-600, -2200), (-2500, -2500), (-3000, -700)), 4):
        page.map.add(after, displace(start.lat_deg, start.lon_deg, *offset_m))
    page.model.take(5, "Command", "Circle to height")
    for row in (5, 6):
        page.model.take(row, "Height", "1500")
    page.view.select(5)
    cockpit.click(page.fit)
    save(cockpit, folder / "plan.png")


def parameters(cockpit: Cockpit, folder: Path, scratch: Path) -> None:
    page = cockpit.window.show_page(ParamsPage)
    path = scratch / "gentle.parm"
    write_params(path, {"BANK_MAX": 20, "CLIMB_MAX": 2.5, "ROLL_P": 3, "RATE_ROLL": 12})
    page.open_file(path)
    cockpit.click(page.filters[Only.ALL])
    save(cockpit, folder / "parameters.png")


def main() -> None:
    folder = Path(sys.argv[1] if len(sys.argv) > 1 else "docs/images")
    folder.mkdir(parents=True, exist_ok=True)
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    QApplication([])
    with tempfile.TemporaryDirectory() as scratch, open_cockpit(Path(scratch), "holds") as cockpit:
        tune(cockpit, folder)
        parameters(cockpit, folder, Path(scratch))
    weak = {"ROLL_P": 1, "ROLL_I": 0.25, "ROLL_D": 0.15}
    with (
        tempfile.TemporaryDirectory() as scratch,
        open_cockpit(Path(scratch), "holds", set=weak) as cockpit,
    ):
        tune_automatically(cockpit, folder)
    with tempfile.TemporaryDirectory() as scratch, open_cockpit(Path(scratch)) as cockpit:
        plan(cockpit, folder)


if __name__ == "__main__":
    main()
