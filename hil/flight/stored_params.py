"""Storing an aircraft's parameters on a board, so that it flies as it did in the simulator."""

import time
from collections import defaultdict
from pathlib import Path

from boards.errors import TargetError
from boards.targets.console import await_heartbeat
from boards.targets.serial_target import SerialTarget
from groundstation.client.commanding.client import Client, R
from groundstation.client.commanding.requests import single
from groundstation.client.protocol.description import Description
from groundstation.client.protocol.framing import Packet, Splitter, encode, mavlink
from groundstation.errors import InputError
from hil.flight.plan import own_params, read_settings
from hil.scenario.plan import Setting, check_settings
from hil.vehicles.lookup import load_aircraft

# These belong to the one board, its servos and its field, whatever aircraft's file it is given.
_OWN_PREFIXES = ("SYSID_", "SERVO", "MAG_")
_USUAL_PATIENCE_S = 3.0


def settings_for(
    description: Description, aircraft: str | None, params: Path | None
) -> dict[str, float]:
    """Checked, so that a mistake in either file leaves the board as it is."""
    settings: dict[str, Setting] = {}
    if aircraft is not None:
        airframe = load_aircraft(aircraft)
        if airframe.vehicle != description.vehicle:
            raise InputError(f"--aircraft: {airframe.name} needs --vehicle {airframe.vehicle}")
        settings |= own_params(airframe)
    settings |= read_settings(params) if params else {}
    check_settings(settings.items(), description)
    return {name: setting.value for name, setting in settings.items()}


def store_settings(
    target: SerialTarget, settings: dict[str, float], defaults: dict[str, float]
) -> dict[str, tuple[float, float]]:
    """Those in `defaults` go back to them, unless they are the board's own or in `settings`.

    Returns the old and the new value of each that had been set before, and has changed.
    """
    session = _Session(target)
    client = session.client
    session.insist(client.fetch_params())
    wanted = {name: v for name, v in defaults.items() if not name.startswith(_OWN_PREFIXES)}
    held, replaced = dict(client.params), {}
    for name, value in (wanted | settings).items():
        if held[name] != single(value):
            session.insist(client.set_param(name, value))
            if held[name] != single(defaults.get(name, value)):
                replaced[name] = (held[name], value)
    session.insist(client.command(mavlink.MAV_CMD_PREFLIGHT_STORAGE, 1))
    return replaced


class _Session:
    def __init__(self, target: SerialTarget) -> None:
        heartbeat = await_heartbeat(target, target.patience_s)
        if heartbeat is None:
            raise TargetError(f"{target.label} sends no heartbeat, so no parameter was stored.")
        self._target = target
        self._splitter = Splitter()
        self._sequences: dict[int, int] = defaultdict(int)
        self.client = Client(self._send, heartbeat.system)
        self.client.sends_heartbeats = False  # or it would miss this station once that has gone

    def insist(self, request: R) -> R:
        """A board that is slow, or stalls in a save, gets as much longer to answer."""
        pace = _USUAL_PATIENCE_S / self._target.patience_s
        while not request.done:
            for frame in self._splitter.feed(self._target.read(0.05)):
                self.client.receive(frame)
            self.client.poll(time.monotonic() * pace)
        if request.error:
            raise TargetError(f"{request.what} failed on {self._target.label}: {request.error}")
        return request

    def _send(self, packet: Packet) -> None:
        self._sequences[packet.system] += 1
        self._target.write(encode(packet, self._sequences[packet.system]))
