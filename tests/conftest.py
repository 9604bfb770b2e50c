import os
import statistics
from collections import defaultdict

import pytest
from hypothesis import settings

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
os.environ.setdefault("SDL_VIDEODRIVER", "dummy")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # the workers already fill the processors

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption(
        "--seeds", type=int, default=0, help="fly this many seeds a case, and print their figures"
    )


def pytest_configure(config):
    config.addinivalue_line("markers", "seeds(usual, times): seeds without and with --seeds")
    config.addinivalue_line("markers", "long: a slow relative of other cases, run with --seeds")


def pytest_runtest_setup(item):
    if item.get_closest_marker("long") and not item.config.getoption("seeds"):
        pytest.skip("it is long, and runs with --seeds")


def pytest_generate_tests(metafunc):
    if marker := metafunc.definition.get_closest_marker("seeds"):
        wanted = metafunc.config.getoption("seeds") * marker.kwargs.get("times", 1)
        metafunc.parametrize("seed", range(round(wanted) or marker.args[0]))


def pytest_terminal_summary(terminalreporter, config):
    """With --seeds: the least, mean and greatest of each figure that the flights recorded."""
    figures = defaultdict(list)
    for kind in ("passed", "failed", "xfailed"):
        for report in terminalreporter.getreports(kind):
            for name, value in report.user_properties:
                figures[name].append(value)
    if config.getoption("seeds"):
        for name, values in sorted(figures.items()):
            spread = f"{min(values):8.2f}{statistics.mean(values):8.2f}{max(values):8.2f}"
            terminalreporter.write_line(f"{name:64}{len(values):4}{spread}")


@pytest.fixture
def record_property(record_property):
    """As plain floats, since numpy's cannot pass between the processes of `-n`."""
    return lambda name, value: record_property(name, float(value))


@pytest.fixture(autouse=True, scope="session")
def _own_home(tmp_path_factory):
    """The ground station's settings and logs never go to the user's folders."""
    os.environ["HILPILOT_HOME"] = str(tmp_path_factory.mktemp("home"))
