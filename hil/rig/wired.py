"""The rig with a wiring: the firmware runs on its own clock, and meets the plant only at its pins.

The plant steps first, and the board then runs through that same stretch of time, so a flight still
repeats bit for bit. No simulator frame goes down the link.
"""

import math
import random
import struct
import traceback
from collections import defaultdict

from boards.errors import TargetError
from boards.targets.target import Target
from boards.targets.wired import WiredBoard
from firmware.link import wire
from groundstation.client.geo import displace
from groundstation.client.protocol.framing import Packet, Splitter, decode, encode, mavlink, peek
from hil.chips.harness import Harness
from hil.chips.radio import Radio
from hil.chips.receivers import Transmitter
from hil.plants.plane_outputs import THROTTLE
from hil.plants.plant import Plant, Truth
from hil.rig.rig import Rig
from hil.rig.safety_pilot import SafetyPilot
from hil.rig.world import World
from hil.sensors.suite import Suite

FAULTS = {"i2c": ("shorted", "jammed"), "reset": (), "receiver": ("silent", "failsafe")}
"""What else can fail with a wiring. Clocking frees a jammed bus, and a reset is over at once."""

STORING_SYSTEM = 203
"""The script's with a wiring and no `--storage`: what it sets is stored, and outlasts a reset."""

_CHIP_OF_SENSOR = {
    "gyro": "imu",
    "baro": "barometer",
    "mag": "compass",
    "pitot": "pitot",
    "gps": "gps",
}
_SCRIPTS = (wire.SCRIPT_SYSTEM, STORING_SYSTEM)
_START_S = 30
_LEAD_IN_S = 4
_GRAVITY = 9.80665
_SERVOS = struct.Struct("<QQ16fB")
_SERVOS_EVERY_US = 100_000  # to the ground


class _NoLockstep(Target):
    patience_s = 0.0

    def write(self, data: bytes) -> None:
        raise TargetError("a wired board takes no simulator frames")

    def read(self, timeout_s: float) -> bytes:
        return b""

    def close(self) -> None:
        pass


class WiredRig(Rig):
    def __init__(
        self, world: World, plant: Plant, sensors: Suite, board: WiredBoard, harness: Harness
    ) -> None:
        seed = harness.surroundings.seed
        super().__init__(world, plant, sensors, _NoLockstep(), seed, None)
        self.board = board
        self.harness = harness
        self.held: Truth | None = None
        """What the sensors feel in place of the plant's truth, as when it is turned by hand."""
        self.sensed_us = 0
        """The sensors' time. It runs on before the flight, while the world's stands at zero."""
        self.transmitter: Transmitter = harness.chips["receiver"].transmitter
        self.pilot = SafetyPilot(self.transmitter)
        self.expects_crash = False
        """Otherwise the flight ends if the autopilot raises, or the watchdog fires."""
        self._radio: Radio | None = None
        # Nothing ties the board's ticks to the plant's steps.
        self._lag_us = random.Random(f"phase {seed}").randrange(world.tick_us)
        self._splitter = Splitter()
        self._sequences: dict[int, int] = defaultdict(int)
        self._has_beaten = False

    @property
    def board_us(self) -> int:
        """The time on the board's pins."""
        return self.sensed_us + self._lag_us

    def set_fault(self, what: str, manner: str | None) -> None:
        """A silent sensor is a chip that is unplugged."""
        super().set_fault(what, manner)
        if what in _CHIP_OF_SENSOR:
            self.harness.set_plugged(_CHIP_OF_SENSOR[what], manner != "silent", self.board_us)
        elif what == "i2c":
            self.harness.i2c_is_shorted = manner == "shorted"
            if manner == "jammed":
                self.harness.jam_i2c()
        elif what == "receiver":
            self.harness.chips["receiver"].loss = manner
        elif what == "reset" and manner:
            self.board.reset()
            self.pilot.must_cycle = True

    def use_radio(self) -> None:
        """From now on, ground stations reach it through that. The script stays on USB."""
        self._radio = radio = self.harness.chips["telemetry"]
        radio.is_on = True

    def calibration(self) -> dict[str, float]:
        """The models have no flaws until a test gives them some, and so need none undone."""
        return {f"{sensor}_SCALE_{axis}": 1.0 for sensor in ("ACC", "MAG") for axis in "XYZ"}

    def unplug(self, sensor: str) -> None:
        """For good, and as no fault: it is not fitted."""
        self.harness.set_plugged(_CHIP_OF_SENSOR.get(sensor, sensor), False, 0)

    def open_flight(self) -> None:
        """Switch on, and wait for a heartbeat. A start in the air has no fix until `lead_in`."""
        self.harness.surroundings.sees_sky = self.plant.truth.on_ground
        while not self._has_beaten:
            if self.sensed_us > _START_S * 1e6:
                raise TargetError(f"the firmware sent no heartbeat in {_START_S} s")
            self.converse()
        self.publish_truth()

    def lead_in(self) -> None:
        """The sensors feel a straight flight up to the start, on which the estimator aligns."""
        truth, surroundings = _steady(self.plant.truth), self.harness.surroundings
        count = 0 if surroundings.sees_sky else round(_LEAD_IN_S / self.world.tick_s)
        if count:
            self.pilot.cycle_switch()
        for ticks in reversed(range(count)):
            ago_s = (ticks + 4) * self.world.tick_s  # the orders to fly take a few more
            moved = (-truth.north_mps * ago_s, -truth.east_mps * ago_s)
            lat, lon = displace(truth.lat_deg, truth.lon_deg, *moved)
            surroundings.sees_sky = ago_s < _LEAD_IN_S - 0.5  # once the GPS's delay has passed
            self._run(truth._replace(lat_deg=lat, lon_deg=lon))

    def converse(self) -> None:
        """The board's time passes, and the plant stands still."""
        self._run(_steady(self.plant.truth))

    def ask(self) -> None:
        pass

    def listen(self, deadline: float) -> None:
        self._run(self.plant.truth)
        world, payload = self.world, _SERVOS.pack(self.world.time_us, 0, *self.outputs[:16], 0)
        self.trace.update(payload[16:])
        if world.log or world.router:  # where the servos stand, as a simulator would be told
            kind = mavlink.MAVLINK_MSG_ID_HIL_ACTUATOR_CONTROLS
            frame = encode(Packet(kind, self.vehicle_system, wire.AUTOPILOT_COMPONENT, payload), 0)
            world.unlogged.append(frame)
            if world.is_due(_SERVOS_EVERY_US):
                world.ground.forward(self, frame)

    def relay(self, timeout_s: float) -> None:
        """A pause stops the board's clock too, so it cannot answer."""

    def _run(self, truth: Truth) -> None:
        truth, harness = self.held or truth, self.harness
        is_first, self.sensed_us = not self.sensed_us, self.sensed_us + self.world.tick_us
        packets = self.sensors.sense(truth, self.outputs, self.sensed_us, is_first)
        harness.surroundings.throttle = self.outputs[THROTTLE]
        harness.surroundings.feel(self.board_us, truth, packets)
        usb, radio = b"", self._radio
        for packet in self.pilot.pass_on(self._operator_packets()):
            if radio and packet.system not in _SCRIPTS:
                radio.send_up(self._framed(packet), self.board_us - self.world.tick_us)
            else:
                usb += self._framed(packet)
        sent = self.board.run(self.board_us, usb)
        self.outputs = harness.servos.commands(self.board_us)
        for frame in self._splitter.feed(sent) if sent else ():
            self._hear(frame)
        for frame in radio.landed(self.board_us) if radio else ():
            self.world.ground.forward(self, frame)

    def _framed(self, packet: Packet) -> bytes:
        self._sequences[packet.system] += 1
        frame = encode(packet, self._sequences[packet.system])
        self.world.unlogged.append(frame)
        return frame

    def _hear(self, frame: bytes) -> None:
        if not self._has_beaten and peek(frame).message == mavlink.MAVLINK_MSG_ID_HEARTBEAT:
            self._has_beaten, self.vehicle_system = True, peek(frame).system
        if frame[7] == mavlink.MAVLINK_MSG_ID_STATUSTEXT and not self.expects_crash:
            self._refuse_crash(decode(frame).text)
        self.world.unlogged.append(frame)
        if not self._radio:
            self.world.ground.forward(self, frame)
        self.witness(frame)
        if "link" not in self.faults:
            self.on_frame(frame)

    def _refuse_crash(self, text: str) -> None:
        if text.startswith((wire.CRASHED, wire.RESTARTED)):
            crash = getattr(getattr(self.board, "loop", None), "crash", None)
            text = "".join(traceback.format_exception(crash)) if crash else text
            raise TargetError(f"the firmware failed at {self.world.t_s:.2f} s:\n{text.rstrip()}")


def _steady(truth: Truth) -> Truth:
    """As it would feel if nothing changed, which is not so of a plane that starts out of trim."""
    level = _GRAVITY * math.cos(truth.pitch)
    x, y, z = _GRAVITY * math.sin(truth.pitch), math.sin(truth.roll), math.cos(truth.roll)
    return truth._replace(p=0, q=0, r=0, accel_x=x, accel_y=-level * y, accel_z=-level * z)
