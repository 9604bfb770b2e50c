"""Serves a live link on the wall clock, for the commands that have no window."""

import contextlib
import time
from collections.abc import Callable

from groundstation.client.blackbox import Recording
from groundstation.client.live.links import Link
from groundstation.client.tracking.station import Station
from groundstation.client.tracking.vehicle import Vehicle
from groundstation.errors import InputError

_NAP_S = 0.002
_LONGEST_STEP_S = 0.25  # a process that was held up must not take that for a silent link
_PATIENCE_S = 15.0
_DOWNLOAD_PATIENCE_S = 5.0
_ROLL_CALL_S = 1.2  # every vehicle's heartbeat comes within this


class NoVehicle(Exception):
    """None answers on the link."""


class LiveLink:
    def __init__(self, link: Link, sends_heartbeats: bool = True) -> None:
        self.station = Station(link.write)
        self._sends_heartbeats = sends_heartbeats
        self._link = link
        self._served_s = time.monotonic()

    def serve(self, until: Callable[[], object], timeout_s: float = float("inf")) -> bool:
        """False if the time ran out."""
        station = self.station
        deadline_s = station.now_s + timeout_s
        while not until():
            if station.now_s > deadline_s:
                return False
            before_s, self._served_s = self._served_s, time.monotonic()
            station.now_s += min(self._served_s - before_s, _LONGEST_STEP_S)
            frames = self._link.read()
            for frame in frames:
                station.receive(frame)
            for vehicle in station.vehicles.values():
                vehicle.sends_heartbeats = self._sends_heartbeats
            station.poll(station.now_s)
            if not frames:
                time.sleep(_NAP_S)
        return True

    def meet(self) -> dict[int, Vehicle]:
        """The vehicles on the link, once their descriptions and parameters have been read."""
        vehicles = self.station.vehicles
        if not self.serve(lambda: vehicles, _PATIENCE_S):
            raise NoVehicle(f"no vehicle was heard on {self._link.name} in {_PATIENCE_S:g} s")
        self.serve(lambda: False, _ROLL_CALL_S)
        self.serve(lambda: all(f.done for each in vehicles.values() for f in each.fetches))
        return vehicles


def download_blackbox(link: Link, system: int | None = None) -> Recording:
    """From that vehicle, or the first that is heard. The link is closed afterwards."""
    live = LiveLink(link, sends_heartbeats=False)  # or the vehicle would miss us when we have gone

    def heard() -> list[Vehicle]:
        return [each for each in live.station.vehicles.values() if system in (None, each.system_id)]

    with contextlib.closing(link):
        if not live.serve(heard, _DOWNLOAD_PATIENCE_S):
            who = "no vehicle" if system is None else f"no system {system}"
            raise InputError(f"{who} was heard on {link.name} in {_DOWNLOAD_PATIENCE_S:g} s")
        vehicle = heard()[0]
        live.serve(lambda: all(request.done for request in vehicle.fetches))
        download = vehicle.download_blackbox()
        live.serve(lambda: download.done)
    if download.error:
        raise InputError(download.error)
    download.recording.params = dict(vehicle.params)
    return download.recording
