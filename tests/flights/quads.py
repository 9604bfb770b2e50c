"""What the quad's flight tests share. From the pad, `along_m` is north and `right_m` east."""

import contextlib

from groundstation.client.protocol import osd
from tests.flights.support import accepted, flying

QUAD = 'aircraft = "quad"\nsensors = { gps = "rtk" }\n'


def hovering(folder, more="", height_m=10, settle_s=1, **options):
    """`more` goes on from inside the `[start]` table."""
    text = f"{QUAD}[start]\nheight_m = {height_m}\n{more}"
    return flying(folder, text, settle_s, log=False, **options)


@contextlib.contextmanager
def on_the_pad(folder, more="", **options):
    """Ready to be armed."""
    with flying(folder, QUAD + more, 2.5, log=False, **options) as flight:
        yield flight


def hold_sticks(flight, **sticks):
    flight.fleet[0].sticks.hold(**sticks)
    flight.step()


def by_hand(flight, mode, **sticks):
    hold_sticks(flight, **sticks)
    accepted(flight, flight.vehicle.set_mode(mode))


def trace(flight, seconds, signal):
    """At each tick."""
    values = []
    for _ in range(round(seconds * flight.plan.rate_hz)):
        flight.step()
        values.append(flight.read(signal))
    return values


def until_down(flight, timeout_s=60):
    """Until it has disarmed itself, and the judge has seen it land."""
    flight.run_until(lambda: flight.judge.outcome, timeout_s)
    assert (flight.judge.outcome, flight.vehicle.phase) == ("landed", "idle"), flight.judge.detail
    return flight.judge.touchdown


def screen(flight):
    return osd.decode(osd.PAYLOAD_TYPE, flight.vehicle.tunnel(osd.PAYLOAD_TYPE))


def warnings(flight):
    return [text.text for text in screen(flight).texts if text.warning]
