"""The window's pages, in the order of their tabs."""

from groundstation.ui.blackbox.page import BlackboxPage
from groundstation.ui.controls.page import ControlsPage
from groundstation.ui.fly.page import FlyPage
from groundstation.ui.logs.page import LogsPage
from groundstation.ui.page import Page
from groundstation.ui.params.page import ParamsPage
from groundstation.ui.plan.page import PlanPage
from groundstation.ui.simulator.page import SimulatorPage
from groundstation.ui.tune.page import TunePage
from groundstation.ui.vehicles.kind import kinds

PAGES: list[type[Page]] = [
    FlyPage,
    TunePage,
    PlanPage,
    ParamsPage,
    ControlsPage,
    SimulatorPage,
    LogsPage,
    BlackboxPage,
    *(page for kind in kinds().values() for page in kind.pages),
]
