"""The Tune page on the quad and the helicopter, of which it knows nothing."""

import re
from pathlib import Path

import pytest
from PySide6.QtWidgets import QScrollArea

from groundstation import tuning
from groundstation.tuning.experiment import Shape
from groundstation.ui import tune
from groundstation.ui.tune.page import TunePage
from tests.groundstation.ui.handling import fits_a_small_screen, scenario
from tests.groundstation.ui.test_tune_page import figure, run


# With no noise the quad's margin reads 45°. Noise moves a reading by 1.4° rms, and the tick in
# which the chirp begins depends on the wall clock, so its band is four sigma to either side.
@pytest.mark.parametrize(
    ("aircraft", "loops", "loop", "band_deg"),
    [("quad", 12, "ROLL", (39, 51)), ("heli", 9, "HEADING", (45, 90))],
)
def test_a_chirp_gives_margins_and_a_lower_gain_a_slower_step(
    new_cockpit, tmp_path, aircraft, loops, loop, band_deg
):
    text = f'aircraft = "{aircraft}"\nsensors = {{ gps = "rtk" }}\nstart = {{ height_m = 50 }}'
    cockpit = new_cockpit(scenario(tmp_path, text), pages=[TunePage])
    page = cockpit.window.show_page(TunePage)
    cockpit.click(page.diagram.buttons[loop])
    cockpit.fly(2)
    assert [button.in_use for button in page.diagram.buttons.values()] == [True] * loops
    cockpit.draw()
    assert fits_a_small_screen(cockpit.window)
    assert not page.findChild(QScrollArea).horizontalScrollBar().maximum(), "a control is hidden"
    run(cockpit, page, Shape.CHIRP)
    assert band_deg[0] < figure(page.bode.tiles["phase_deg"]) < band_deg[1]
    cockpit.fly(3)
    run(cockpit, page, Shape.STEP, duration_s="2")
    first_s = figure(page.step.tiles["rise_time_s"])
    cockpit.type(page.gains.fields["P"], "3")
    cockpit.fly(3)
    run(cockpit, page, Shape.STEP)
    assert figure(page.step.tiles["rise_time_s"]) > 1.5 * first_s


def test_the_tuner_s_code_names_neither():
    sources = [path for part in (tuning, tune) for path in Path(part.__file__).parent.glob("*.py")]
    named = re.compile(r"\b(quad|quadcopter|heli|helicopter|rotorcraft)\b", re.IGNORECASE)
    assert len(sources) > 10
    assert [path.name for path in sources if named.search(path.read_text("utf-8"))] == []
