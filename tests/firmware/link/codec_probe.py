"""Runs the firmware's codec under either interpreter: jobs from a file in, results out."""

import sys
from struct import pack

sys.path.insert(0, sys.argv[1])

if sys.implementation.name == "micropython":  # as bundled for a board
    from hp_link_framing import Parser, frame
    from hp_link_outbound import OUTBOUND
else:
    from firmware.link.framing import Parser, frame
    from firmware.link.outbound import OUTBOUND


def parsed(chunks):
    found = []
    parser = Parser(lambda *accepted: found.append(accepted))
    for chunk in chunks:
        parser.feed(chunk)
    return found


def framed(message, fields, tag, sequence, system):
    return bytes(frame(message, pack(OUTBOUND[message][1], *fields), tag, sequence, system))


with open(sys.argv[2]) as jobs:
    for job in jobs:
        print(repr(eval(job)))
