"""A small log as ArduPilot writes it: ten seconds of steady flight, from 10 s."""

import struct

_PACKED = str.maketrans({"n": "4s", "N": "16s", "Z": "64s", "c": "h", "C": "H", "L": "i", "M": "B"})
_FORMATS = {
    "FMT": (128, "BBnNZ", "Type,Length,Name,Format,Columns"),
    "UNIT": (1, "QbZ", "TimeUS,Id,Label"),
    "MULT": (2, "Qbd", "TimeUS,Id,Mult"),
    "FMTU": (3, "QBNN", "TimeUS,FmtType,UnitIds,MultIds"),
    "PARM": (4, "Nf", "Name,Value"),
    "MSG": (5, "QZ", "TimeUS,Message"),
    "MODE": (6, "QM", "TimeUS,Mode"),
    "ATT": (7, "QccC", "TimeUS,Roll,Pitch,Yaw"),
    "GPS": (8, "QLLff", "TimeUS,Lat,Lng,Spd,GCrs"),
    "RFND": (9, "QBH", "TimeUS,Instance,Dist"),
}


def _message(name, *values):
    number, codes, _ = _FORMATS[name]
    values = (each.encode() if isinstance(each, str) else each for each in values)
    return bytes((0xA3, 0x95, number)) + struct.pack("<" + codes.translate(_PACKED), *values)


def write_bin(path):
    messages = [
        _message(
            "FMT", number, 3 + struct.calcsize("<" + codes.translate(_PACKED)), name, codes, columns
        )
        for name, (number, codes, columns) in _FORMATS.items()
    ]
    start = 10**7
    messages += [_message("UNIT", start, ord(k), text) for k, text in (("m", "m"), ("d", "deg"))]
    messages += [_message("MULT", start, ord("B"), 0.01)]
    messages += [
        _message("FMTU", start, 7, "sddd", "FBBB"),
        _message("FMTU", start, 9, "s#m", "F-B"),
    ]
    messages += [_message("MSG", start, "ArduPlane V4.5.0"), _message("PARM", "TRIM", 1.5)]
    specials = {0: ("MODE", 0), 50: ("MODE", 10), 70: ("MSG", "Stall\x1b[2J")}
    for step in range(100):
        time_us = start + step * 100_000
        messages += [_message("ATT", time_us, -1250, 300, 9000)]
        messages += [_message("GPS", time_us, 475_000_000, 85_000_000, 20, 90)]
        messages += [_message("RFND", time_us, which, 100 + which) for which in (0, 1)]
        if step in specials:
            messages += [_message(specials[step][0], time_us, specials[step][1])]
    path.write_bytes(b"".join(messages))
    return path
