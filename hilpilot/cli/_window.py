"""What passes between the simulator's commands and the ground station's window."""

import contextlib
import os
import socket
import subprocess
import sys
import tempfile
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from boards.targets.connect import TARGETS
from groundstation.client.live.simulation import Catalog, Origin, Setup
from hil.built_in import built_in
from hil.scenario.fitting import GPS_GRADE_NAMES, OPTIONAL_SENSORS

_HILPILOT = (sys.executable, "-P", "-m", "hilpilot")
_ONE_FLIGHT_ONLY = {"gcs", "out", "storage", "fail"}


def catalog(origin: str | None = None) -> Catalog:
    def tables(folder: str) -> dict[str, dict[str, Any]]:
        return {n: tomllib.loads(path.read_text("utf-8")) for n, path in built_in(folder).items()}

    def described(folder: str) -> dict[str, str]:
        return {name: table.get("description", "") for name, table in tables(folder).items()}

    return Catalog(
        (*_HILPILOT, "sim", "--until-input-ends"),
        {
            name: (table.get("description", ""), table.get("aircraft", "c172p"))
            for name, table in tables("scenarios").items()
        },
        described("aircraft"),
        {name: table.get("vehicle", "plane") for name, table in tables("aircraft").items()},
        TARGETS,
        GPS_GRADE_NAMES,
        OPTIONAL_SENSORS,
        described("wirings"),
        Origin.model_validate_json(origin) if origin else None,
    )


def prepare(flags: dict[str, Any], cleanup: contextlib.ExitStack) -> None:
    """Give a flight with a window a port, and a storage that lasts as long as the window."""
    if not flags["gcs"]:
        with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as probe:
            probe.bind(("127.0.0.1", 0))
            flags["gcs"] = probe.getsockname()
    if not flags["storage"]:
        folder = tempfile.TemporaryDirectory(prefix="hilpilot-", ignore_cleanup_errors=True)
        flags["storage"] = Path(cleanup.enter_context(folder))


def origin_of(scenario: str, flags: dict[str, Any]) -> Origin:
    texts = {
        name: [str(each) for each in (value if isinstance(value, tuple) else [value])]
        for name, value in flags.items()
        if value is not None and name not in _ONE_FLIGHT_ONLY
    }
    chosen = {name: ",".join(texts.pop(name)) for name in Setup.model_fields if name in texts}
    return Origin(
        setup=Setup.model_validate({"scenario": scenario, **chosen}),
        more=[f"--{name.replace('_', '-')}={text}" for name in texts for text in texts[name]],
        storage=Path(os.path.abspath(flags["storage"])),
    )


@contextlib.contextmanager
def open_window(host: str, port: int, origin: Origin) -> Iterator[subprocess.Popen[bytes]]:
    """The ground station, in a process of its own so that drawing never delays a tick."""
    command = [*_HILPILOT, "gcs", f"udp:{host}:{port}", f"--origin={origin.model_dump_json()}"]
    with subprocess.Popen(command, stdout=sys.stderr) as process:
        try:
            yield process
        finally:
            process.terminate()
