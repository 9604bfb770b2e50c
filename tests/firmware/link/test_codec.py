"""The firmware's codec against pymavlink, on every message in its tables."""

import ast
import itertools
import random
import struct
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pymavlink.dialects.v20 import all as mavlink

from firmware.link.framing import Parser
from firmware.link.inbound import INBOUND
from firmware.link.outbound import OUTBOUND
from tests.boards.rack import compiled_apart, need_micropython
from tests.firmware.link.bench import make
from tools import generate_messages

ROOT = Path(__file__).parents[3]
CODES = {"float": "f", "double": "d", "int8_t": "b", "int16_t": "h", "int32_t": "i", "int64_t": "q"}
CODES |= {f"u{name}": code.upper() for name, code in CODES.items() if name.startswith("int")}


@pytest.fixture(params=["cpython", "micropython"])
def codec(request, tmp_path):
    """Gives the results of calls in codec_probe.py."""
    program, code = sys.executable, ROOT
    if request.param == "micropython":
        (program, arch), code = need_micropython(), tmp_path
        for name, data in compiled_apart("firmware.link.framing", arch).items():
            (code / name).write_bytes(data)

    def run(jobs):
        (tmp_path / "jobs").write_text("\n".join(jobs))
        command = [program, Path(__file__).with_name("codec_probe.py"), code, tmp_path / "jobs"]
        done = subprocess.run(command, capture_output=True, text=True, timeout=60)
        assert done.returncode == 0, done.stdout[-400:] + done.stderr
        return [ast.literal_eval(line) for line in done.stdout.splitlines()]

    return run


def number(code, rng):
    if code in "fd":
        return rng.randint(-(2**20), 2**20) / 16
    span = 256 ** struct.calcsize("<" + code)
    low = -span // 2 if code.islower() else 0
    return rng.choice([low, low + span - 1, rng.randrange(low, low + span)])


def examples(table):
    """Each message as pymavlink holds it and as the firmware does: full, and with zero tails."""
    rng = random.Random(1)
    for message_id in table:
        kind = mavlink.mavlink_map[message_id]
        types = dict(zip(kind.fieldnames, kind.fieldtypes, strict=True))
        count = len(types)
        for filled in [*range(count + 1), count, count, count]:
            theirs, ours = {}, []
            layout = zip(kind.ordered_fieldnames, kind.array_lengths, strict=True)
            for place, (name, length) in enumerate(layout):
                if types[name] == "char":
                    size = rng.choice([length, rng.randrange(length)]) * (place < filled)
                    theirs[name] = bytes(rng.choices(range(33, 127), k=size))
                    ours.append(theirs[name].ljust(length, b"\0"))
                    continue
                code = CODES[types[name]]
                values = [number(code, rng) if place < filled else 0 for _ in range(length or 1)]
                theirs[name] = values if length else values[0]
                ours += [struct.pack(f"<{length}{code}", *values)] if length > 4 else values
            yield kind(**theirs), tuple(ours)


def packed(message, system=255, component=190, sequence=0):
    sender = mavlink.MAVLink(None, system, component)
    sender.seq = sequence
    return bytes(message.pack(sender))


def test_it_reads_every_inbound_message_that_pymavlink_writes(codec):
    cases = list(examples(INBOUND))
    results = codec([f"parsed([{packed(message)!r}])" for message, _ in cases])
    assert results == [
        [(0, message.get_msgId(), fields, 255 << 8 | 190)] for message, fields in cases
    ]


def test_it_writes_every_outbound_message_byte_for_byte_as_pymavlink_does(codec):
    cases = list(enumerate(examples(OUTBOUND)))
    results = codec(
        [f"framed({m.get_msgId()}, {fields!r}, 0, {n % 256}, 7)" for n, (m, fields) in cases]
    )
    assert results == [packed(message, 7, 1, n % 256) for n, (message, _) in cases]


def test_pymavlink_reads_every_outbound_message_with_a_tag(codec):
    cases = list(examples(OUTBOUND))
    results = codec([f"framed({m.get_msgId()}, {fields!r}, 0xC3, 9, 7)" for m, fields in cases])
    read = mavlink.MAVLink(None).parse_buffer(b"".join(results))
    assert [message.to_dict() for message in read] == [message.to_dict() for message, _ in cases]
    assert {message.get_header().compat_flags for message in read} == {0xC3}


def test_the_addressee_is_the_field_that_pymavlink_calls_the_target():
    for message_id, (*_, addressee) in INBOUND.items():
        kind = mavlink.mavlink_map[message_id]
        targets = {"target_system", "target"} & set(kind.fieldnames)
        message = make(kind.msgname, **dict.fromkeys(targets, 77))
        ((_, _, fields, _),) = parsed([packed(message)])
        assert addressee == (fields.index(77) if targets else -1), kind.msgname


def test_the_generated_files_are_up_to_date():
    remedy = "run tools/generate_messages.py"
    link = ROOT / "firmware" / "link"
    for name, text in generate_messages.tables().items():
        assert (link / name).read_text("utf-8") == text, remedy
    assert (link / "mavlink.py").read_text("utf-8") == generate_messages.constants(), remedy


def parsed(chunks):
    found = []
    parser = Parser(lambda *accepted: found.append(accepted))
    for chunk in chunks:
        parser.feed(chunk)
    return found


FRAMES = [packed(message) for message, _ in examples(INBOUND)]
PADDING = bytes(280)  # a false start can wait for one frame's length, and no longer


def cut(data, places):
    edges = [0, *sorted(place % (len(data) + 1) for place in places), len(data)]
    return [data[a:b] for a, b in itertools.pairwise(edges)]


noise = st.one_of(
    st.binary(max_size=300),
    st.lists(st.sampled_from([0, 0, 1, 9, 76, 107, 110, 0xFD, 0xFE, 255]), max_size=40).map(bytes),
    st.builds(lambda frame, size: frame[:-3][:size], st.sampled_from(FRAMES), st.integers(1, 80)),
)


@given(st.lists(st.tuples(noise, st.sampled_from(FRAMES))), st.lists(st.integers(0, 9999)))
def test_every_frame_is_found_between_noise_however_the_bytes_are_cut(pieces, places):
    stream = b"".join(junk + frame for junk, frame in pieces) + PADDING
    assert parsed(cut(stream, places)) == [parsed([frame])[0] for _, frame in pieces]


def test_both_interpreters_find_every_frame_between_damaged_ones(codec):
    rng = random.Random(2)
    jobs, wanted = [], []
    for frame in FRAMES:
        damaged = bytearray(rng.choice(FRAMES))
        damaged[rng.randrange(len(damaged))] ^= rng.randrange(1, 256)
        stream = rng.randbytes(50) + bytes(damaged) + b"\xfd" * rng.randrange(3) + frame + PADDING
        jobs.append(f"parsed({cut(stream, rng.choices(range(999), k=6))!r})")
        wanted.append(parsed([frame]))
    assert codec(jobs) == wanted
