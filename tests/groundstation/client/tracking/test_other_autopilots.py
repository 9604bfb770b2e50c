"""Who may be commanded, and what is known of those who may not."""

import pytest
from click.testing import CliRunner

import hilpilot
from firmware.link import wire
from groundstation.client.live.connection import Connection
from groundstation.client.live.links import UdpLink
from groundstation.client.protocol.framing import decode, mavlink, peek
from hilpilot.cli import _tuning, main
from tests.groundstation.frames import frame
from tests.groundstation.stand_ins import HOME, READINGS, WAYPOINTS, ArduCopter, Px4

others = pytest.mark.parametrize("stand_in", [Px4, ArduCopter])


@pytest.fixture
def connect(tmp_path):
    made = []
    yield lambda link: made.append(Connection(link, tmp_path)) or made[-1]
    for connection in made:
        connection.close()


def serve(connection, seconds):
    for _ in range(round(seconds * 10)):
        connection.pump(connection.station.now_s + 0.1)
    return connection.station.selected


def kinds(link):
    return {message.get_type() for message in link.heard}


@others
def test_every_order_is_refused_and_only_readings_leave(stand_in, connect):
    vehicle = serve(connection := connect(link := stand_in()), 2)
    orders = [
        vehicle.disarm(force=True),
        vehicle.fly_to(*WAYPOINTS[0]),
        vehicle.set_param(link.params[0][0], 0),
        vehicle.upload_mission(vehicle.plan),
    ]
    vehicle.move_sticks(0, 0, 0, 0.5)
    vehicle.send(mavlink.MAVLink_mission_clear_all_message(1, 1))
    serve(connection, 60)
    assert all(order.error.startswith("Watching only") for order in orders)
    assert kinds(link) <= READINGS
    opcodes = [each.payload[3] for each in link.heard if each.get_type().startswith("FILE")]
    assert opcodes == [4]  # one try at opening the description, to read it


@others
def test_its_mode_parameters_and_mission_are_read_right(stand_in, connect):
    vehicle = serve(connect(link := stand_in()), 5)
    assert (vehicle.mode_name, vehicle.params) == (link.mode_name, dict(link.params))
    assert [item.lat_deg for item in vehicle.plan] == [HOME[0], *(at[0] for at in WAYPOINTS)]
    assert vehicle.current_row == 2
    assert sum(each.get_type() == "MISSION_REQUEST_LIST" for each in link.heard) == 1


@others
def test_tune_refuses_it(stand_in, monkeypatch):
    link = stand_in()
    monkeypatch.setattr(_tuning, "open_link", lambda *_: link)
    result = CliRunner().invoke(main, ["tune", "--link", "stand-in"])
    assert result.exit_code == 2 and "Watching only" in result.output
    assert kinds(link) <= READINGS


class AsArduPilot(UdpLink):
    """The vehicle's heartbeats name another autopilot."""

    def read(self):
        return [self._renamed(each) for each in super().read()]

    def _renamed(self, sent):
        if peek(sent)[:2] != (mavlink.MAVLINK_MSG_ID_HEARTBEAT, 1):
            return sent
        beat = decode(sent)
        beat.autopilot = ArduCopter.autopilot
        return frame(beat)


def fly(flight, connection, seconds):
    for _ in range(round(seconds / flight.world.tick_s)):
        flight.step()
        connection.pump(flight.t_s)
    return connection.station.selected


def test_the_description_decides_and_the_heartbeat_does_not(connect):
    connection = connect(link := AsArduPilot("127.0.0.1", 0))
    with hilpilot.start("circuit", gcs=link.address, scripted=False, speed=1000) as flight:
        vehicle = fly(flight, connection, 10)
        change = vehicle.set_param("ROLL_P", 1.25)
        fly(flight, connection, 1)
    assert (change.done, change.error, vehicle.params["ROLL_P"]) == (True, "", 1.25)
    assert vehicle.mode_name == flight.vehicle.mode_name


@pytest.mark.parametrize("silent_s", [0, 5])
def test_another_autopilot_that_takes_our_number_inherits_no_orders(silent_s, connect):
    connection = connect(link := AsArduPilot("127.0.0.1", 0))
    with hilpilot.start("quad-mission", gcs=link.address, scripted=False, speed=1000) as flight:
        ours = fly(flight, connection, 5)
    assert not ours.read_only
    serve(connection, silent_s or 0.1)
    link.close()
    connection.link = other = ArduCopter() if silent_s else Px4()
    serve(connection, 0.1)
    for _ in range(20):
        ours.move_sticks(0, 0, 0, 0.5)
        ours.disarm()
        serve(connection, 0.1)
    to_it = [m for m in other.heard if getattr(m, "target_system", 1) != wire.RIG_SYSTEM]
    assert {message.get_type() for message in to_it} <= READINGS
    assert connection.station.selected.params == dict(other.params)
