"""The `flight.tlog` of a simulated flight. Its attitude is the truth."""

from pathlib import Path

from firmware.link import wire
from groundstation.client.files.tlog import Log, Stream
from groundstation.client.logs.blackbox import logged_description
from groundstation.errors import InputError
from hil.estimation.recorded import Recorded, Table, attitude_table, table
from hil.replay.logged import flown_systems

# Each sensor's bit in HIL_SENSOR's `fields_updated`, and its fields.
_IN_HIL_SENSOR = {
    "imu": (0x8, "xgyro ygyro zgyro xacc yacc zacc"),
    "mag": (0x40, "xmag ymag zmag"),
    "pitot": (0x400, "diff_pressure"),
    "baro": (0x800, "pressure_alt"),
}


def read_own(path: Path) -> Recorded:
    """Of several aircraft, the first."""
    log = Log.open(path)
    systems = flown_systems(log)
    if not systems:
        raise InputError(
            f"{path} holds no sensor readings. Give an ArduPilot .bin, a PX4 .ulg, or the "
            "flight.tlog of `fly --out` or `sim --out`"
        )
    system, number = next(iter(systems.items()))

    def find(kind: str, fields: str, name: str = "") -> Table | None:
        stream = Stream(wire.SENSOR_SYSTEM, number, kind, name)
        if stream not in log.streams:
            return None
        return table(log.times(stream), *(log.series(stream, f)[1] for f in fields.split()))

    recorded = Recorded(logged_description(log, system).vehicle or None)
    for _, message in log.messages(
        streams=[Stream(system, wire.AUTOPILOT_COMPONENT, "PARAM_VALUE")]
    ):
        recorded.params[message.param_id] = message.param_value
    sensors = recorded.sensors
    for sensor, (bit, fields) in _IN_HIL_SENSOR.items():
        if (rows := find("HIL_SENSOR", f"{fields} fields_updated")) is not None:
            sensors[sensor] = rows[rows[:, -1].astype(int) & bit > 0, :-1]
    if (gps := find("HIL_GPS", "lat lon alt vn ve vd fix_type")) is not None:
        sensors["gps"] = gps * (1, 1e-7, 1e-7, 1e-3, 0.01, 0.01, -0.01, 1)
    if (ranges := find("DISTANCE_SENSOR", "current_distance max_distance")) is not None:
        sensors["rangefinder"] = ranges * (1, 0.01, 0.01)
    if (switch := find("NAMED_VALUE_INT", "value", "WOW")) is not None:
        sensors["wow"] = switch
    truth = Stream(wire.RIG_SYSTEM, number, "HIL_STATE_QUATERNION")
    if truth in log.streams:
        t_s, quaternion = log.series(truth, "attitude_quaternion")
        recorded.attitude = attitude_table(t_s, list(quaternion.T))
    return recorded
