"""A plane's ADS-B receiver: a report of each other aircraft once a second, a little late."""

import math
import random
from collections.abc import Sequence
from functools import partial

from firmware.link import wire
from groundstation.client.geo import displace
from groundstation.client.protocol.framing import Packet, mavlink
from hil.plants.plant import Truth
from hil.rig.aircraft import RiggedAircraft
from hil.scenario.faults import Faults
from hil.sensors.models import GPS_GRADES, Wander
from hil.sensors.suite import Suite

FAULTS: Faults = {"traffic": ("silent", "stuck"), "beacon": ()}
"""Its receiver, and its transmitter. A stuck receiver repeats its last reports, with their age."""

_PERIOD_US = 1_000_000
_LATENCY_US = 300_000
_LOST_SHARE = 0.02
_HEADING_STEP_DEG = 360 / 128  # as a surface position message carries it
_SPEED_NOISE_MPS = 0.05
_FLAGS = (
    mavlink.ADSB_FLAGS_VALID_COORDS
    | mavlink.ADSB_FLAGS_VALID_ALTITUDE
    | mavlink.ADSB_FLAGS_VALID_HEADING
    | mavlink.ADSB_FLAGS_VALID_VELOCITY
    | mavlink.ADSB_FLAGS_VALID_CALLSIGN
    | mavlink.ADSB_FLAGS_SIMULATED
)
_pack = mavlink.MAVLink_adsb_vehicle_message.unpacker.pack


class _Beacon:
    """One aircraft's transmitter. Every receiver gets the same report."""

    def __init__(self, sender: RiggedAircraft) -> None:
        plan = sender.plan
        grade = GPS_GRADES[plan.sensors.gps]
        sizes = (grade.horizontal_m, grade.horizontal_m, grade.vertical_m)
        self._sender = sender
        share_us = sender.fleet.index(sender) * _PERIOD_US // len(sender.fleet)
        self.turn_us = share_us - share_us % plan.tick_us
        """When in each period it reports."""
        self.report = b""
        """The latest ADSB_VEHICLE, less its last byte, which is its age. Empty if it is silent."""
        self._noise = partial(random.Random(f"beacon {plan.seed}").gauss, 0, 1)
        self._wander = Wander(self._noise, sizes, 120, _PERIOD_US / 1e6)
        self._callsign = plan.name.upper().replace("AIRCRAFT ", "AC").encode("ascii", "ignore")[:8]

    def __call__(self, time_us: int) -> None:
        if time_us % _PERIOD_US == self.turn_us:
            payload = _pack(*self._measure(), 0)
            self.report = b"" if "beacon" in self._sender.rig.faults else payload[:-1]

    def _measure(self) -> tuple[int | bytes, ...]:
        """The autopilot configures its transmitter."""
        truth, params = self._sender.truth, self._sender.vehicle.params
        north, east, up = self._wander.step()
        lat_deg, lon_deg = displace(truth.lat_deg, truth.lon_deg, north, east)
        course = truth.heading if truth.on_ground else math.atan2(truth.east_mps, truth.north_mps)
        heading_deg = round(math.degrees(course) / _HEADING_STEP_DEG) * _HEADING_STEP_DEG % 360
        speed_mps = math.hypot(truth.north_mps, truth.east_mps) + _SPEED_NOISE_MPS * self._noise()
        return (
            int(params.get("ADSB_ICAO_ID", 0)) or self._sender.rig.vehicle_system,
            round(lat_deg * 1e7),
            round(lon_deg * 1e7),
            round((truth.altitude_m + up) * 1000),
            round(heading_deg * 100),
            min(round(abs(speed_mps) * 100), 0xFFFF),
            0,
            _FLAGS,
            0,
            mavlink.ADSB_ALTITUDE_TYPE_GEOMETRIC,
            self._callsign,
            int(params.get("ADSB_EMIT_TYPE", mavlink.ADSB_EMITTER_TYPE_NO_INFO)),
        )


class WithTraffic:
    """Adds the reports to a plane's sensors. The aircraft take turns, so a tick has one at most."""

    def __init__(self, sensors: Suite, rigged: RiggedAircraft) -> None:
        self.failures = sensors.failures
        self._sensors = sensors
        self._rigged = rigged
        self._luck = random.Random(f"reception {rigged.plan.seed}")
        self._turns: dict[int, _Beacon] = {}
        self._heard: dict[_Beacon, tuple[bytes, int]] = {}

    def sense(
        self, truth: Truth, outputs: Sequence[float], time_us: int, reset: bool
    ) -> list[Packet]:
        packets = self._sensors.sense(truth, outputs, time_us, reset)
        if reset:
            self._tune_in()
        elif (beacon := self._turns.get(time_us % _PERIOD_US)) and self._receive(beacon, time_us):
            report, heard_us = self._heard[beacon]
            age_s = min((time_us - heard_us) // _PERIOD_US, 0xFF)
            kind, payload = mavlink.MAVLINK_MSG_ID_ADSB_VEHICLE, report + bytes([age_s])
            return [Packet(kind, wire.SENSOR_SYSTEM, 1, payload), *packets]
        return packets

    def _tune_in(self) -> None:
        beacons = [_beacon_of(other) for other in self._rigged.fleet if other is not self._rigged]
        self._turns = {(beacon.turn_us + _LATENCY_US) % _PERIOD_US: beacon for beacon in beacons}

    def _receive(self, beacon: _Beacon, time_us: int) -> bool:
        """Whether there is a report to pass on, be it an old one."""
        is_lost = self._luck.random() < _LOST_SHARE
        if manner := self._rigged.rig.faults.get("traffic"):
            return manner == "stuck" and beacon in self._heard
        if is_lost or not beacon.report:
            return False
        self._heard[beacon] = beacon.report, time_us
        return True


def _beacon_of(rigged: RiggedAircraft) -> _Beacon:
    if not isinstance(rigged.rig.beacon, _Beacon):
        rigged.rig.beacon = _Beacon(rigged)
    return rigged.rig.beacon
