"""A made-up flight whose truth is known, as readings and as other autopilots' log files."""

import struct

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.spatial.transform import Rotation

from groundstation.client.blackbox import Recording, Topic
from groundstation.client.files.ulog import write_ulog
from hil.estimation.recorded import Recorded

G = 9.80665
DT = 0.02
FIELD = (0.22, 0.0, 0.44)
DEGREES_A_METRE = 1 / 111_130  # of latitude, at 45 degrees


def flight(*, seconds=70, speed_mps=18, turn_dps=None, gps_hz=5, delay_s=0.2, gyro_bias=(0, 0, 0)):
    """A plane stands for 8 s, takes off towards 120 degrees, and turns hard each way.

    `turn_dps` is a list of times and one of rates. No two sensors are in step.
    """
    t = np.arange(1, seconds, DT)

    def course(times, values):
        return gaussian_filter1d(np.interp(t, times, values), 20)

    speed, climb = course([8, 13], [0, speed_mps]), course([13, 15, 25, 27], [0, 3, 3, 0])
    climb *= speed_mps > 0
    turns = ([25, 26, 38, 40, 52, 53], [0, 35, 35, -45, -45, 0])
    turning = np.radians(course(*(turn_dps or turns)))
    heading = np.radians(120) + np.cumsum(turning) * DT
    angles = [heading, climb / 18, np.arctan(turning * speed / G)]
    attitude = Rotation.from_euler("ZYX", np.column_stack(angles))
    velocity = np.column_stack([speed * np.cos(heading), speed * np.sin(heading), -climb])
    north, east, down = np.cumsum(velocity, axis=0).T * DT
    rates = np.vstack([[0, 0, 0], (attitude[:-1].inv() * attitude[1:]).as_rotvec() / DT])
    force = attitude.inv().apply(np.gradient(velocity, DT, axis=0) - (0, 0, G))
    random = np.random.default_rng(1)

    def sampled(every_s, at_s, noise, columns, late_s=0.0):
        times = np.arange(1 + at_s, seconds - DT, every_s)
        values = np.column_stack([np.interp(times - late_s, t, column) for column in columns])
        return np.column_stack([times, values + random.normal(0, noise, values.shape)])

    place = (45 + north * DEGREES_A_METRE, 7 + east * DEGREES_A_METRE * 1.4095, 300 - down)
    fixes = (*place, *(velocity * (1, 1, -1)).T, t * 0 + 3)
    sensors = {
        "imu": sampled(DT, 0, [0.003] * 3 + [0.1] * 3, (*(rates + gyro_bias).T, *force.T)),
        "gps": sampled(1 / gps_hz, 0.13, [0, 0, 0.2, 0.15, 0.15, 0.15, 0], fixes, delay_s),
        "mag": sampled(0.1, 0.07, 0.002, attitude.inv().apply(FIELD).T),
        "baro": sampled(0.1, 0.01, 0.2, [-down]),
        "pitot": sampled(0.1, 0.05, 0.01, [speed**2 * 0.006]),
    }
    truth = np.column_stack([t, attitude.as_euler("ZYX", degrees=True)[:, ::-1]])[::5]
    return Recorded("plane", sensors, {"MAG_DECLINATION": 0.0}, truth)


def during(rows, start_s, end_s=np.inf):
    return (rows[:, 0] >= start_s) & (rows[:, 0] < end_s)


def write_dataflash(path, recorded, old=False):
    """`old` is the layout of 2015. Today's has a second IMU here, which reads nonsense."""
    s = recorded.sensors
    t, lat, lon, altitude, north, east, up, status = s["gps"].T
    track = (np.hypot(north, east), np.degrees(np.arctan2(east, north)) % 360)
    tables = {
        "IMU": ("GyrX,GyrY,GyrZ,AccX,AccY,AccZ", s["imu"]),
        "GPS": (
            "Lat,Lng,Alt,Spd,GCrs,VZ,Status",
            np.c_[t, lat, lon, altitude, *track, -up, status],
        ),
        "MAG": ("MagX,MagY,MagZ", s["mag"] * (1, 1e3, 1e3, 1e3)),
        "BARO": ("Alt", s["baro"]),
        "ARSP": ("DiffPress", s["pitot"] * (1, 100)),
        "ATT": ("Roll,Pitch,Yaw", recorded.attitude),
    }

    def define(number, name, codes, columns, size):
        texts = (text.encode() for text in (name, codes, columns))
        return b"\xa3\x95\x80" + struct.pack("<BB4s16s64s", number, size + 3, *texts)

    head = define(128, "FMT", "BBnNZ", "Type,Length,Name,Format,Columns", 86)
    head += define(9, "PARM", "Nf", "Name,Value", 20)
    head += b"\xa3\x95\x09" + struct.pack("<16sf", b"COMPASS_DEC", 1e-6)
    messages = []
    for number, (name, (columns, rows)) in enumerate(tables.items(), 10):
        codes = ("I" if old else "QB") + "d" * (rows.shape[1] - 1)
        clock = "TimeUS,I" if not old else "T" if name == "GPS" else "TimeMS"
        head += define(number, name, codes, f"{clock},{columns}", struct.calcsize("<" + codes))
        for t_s, *values in rows.tolist():
            stamps = [(round(t_s * 1e3), *values)] if old else [(round(t_s * 1e6), 0, *values)]
            if name == "IMU" and not old:
                stamps.insert(0, (round(t_s * 1e6), 1, *[1.0] * 6))
            prefix = bytes((0xA3, 0x95, number))
            messages += [(t_s, prefix + struct.pack("<" + codes, *each)) for each in stamps]
    path.write_bytes(head + b"".join(data for _, data in sorted(messages, key=lambda m: m[0])))
    return path


def write_px4(path, recorded, old=False):
    """`old` has the position in integers, as before PX4 1.15."""
    s = recorded.sensors

    def axes(name, count=3):
        return [f"{name}[{axis}]" for axis in range(count)]

    place = ["lat", "lon", "alt"] if old else ["latitude_deg", "longitude_deg", "altitude_msl_m"]
    scale = (1e7, 1e7, 1e3) if old else (1, 1, 1)
    turned = Rotation.from_euler("ZYX", recorded.attitude[:, :0:-1], degrees=True)
    airspeed = np.sqrt(np.abs(s["pitot"][:, 1]) * 200 / 1.225)
    tables = {
        "sensor_combined": (axes("gyro_rad") + axes("accelerometer_m_s2"), s["imu"]),
        "vehicle_gps_position": (
            [*place, "vel_n_m_s", "vel_e_m_s", "vel_d_m_s", "fix_type"],
            s["gps"] * (1, *scale, 1, 1, -1, 1),
        ),
        "vehicle_magnetometer": (axes("magnetometer_ga"), s["mag"]),
        "vehicle_air_data": (["baro_alt_meter"], s["baro"]),
        "airspeed": (["indicated_airspeed_m_s"], np.c_[s["pitot"][:, 0], airspeed]),
        "vehicle_attitude": (
            axes("q", 4),
            np.c_[recorded.attitude[:, 0], turned.as_quat()[:, [3, 0, 1, 2]]],
        ),
    }

    def message(kind, body):
        return struct.pack("<HB", len(body), ord(kind)) + body

    def param(key, layout, value):
        return message("P", bytes([len(key)]) + key.encode() + struct.pack(layout, value))

    data = b"ULog\x01\x12\x35\x01" + bytes(8)
    data += param("int32_t MAV_TYPE", "<i", 1) + param("float EKF2_MAG_DECL", "<f", 1e-6)
    for name, (columns, _) in tables.items():
        # Of an array, the last element's index gives the length.
        sizes = {c.split("[")[0]: f"[{int(c[-2]) + 1}]" if "[" in c else "" for c in columns}
        fields = "".join(f"double{size} {field};" for field, size in sizes.items())
        data += message("F", f"{name}:uint64_t timestamp;{fields}".encode())
    samples = []
    for number, (name, (columns, rows)) in enumerate(tables.items()):
        data += message("A", struct.pack("<BH", 0, number) + name.encode())
        for t_s, *values in rows.tolist():
            body = struct.pack(f"<HQ{len(columns)}d", number, round(t_s * 1e6), *values)
            samples.append((t_s, message("D", body)))
    path.write_bytes(data + b"".join(sample for _, sample in sorted(samples)))
    return path


def write_blackbox(path):
    write_ulog(path, Recording({"gyro": Topic(np.arange(3.0), {"x": np.zeros(3, np.float32)})}))
    return path
