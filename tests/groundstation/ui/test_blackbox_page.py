import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from groundstation.client.blackbox import Recording, Topic
from groundstation.client.files.tlog import Log
from groundstation.client.files.ulog import read_ulog, write_ulog
from groundstation.client.logs.replay import Replay
from groundstation.ui.blackbox.page import BlackboxPage
from tests.groundstation.ui.handling import scenario

ROLLING = 'aircraft = "quad"\nstart = { height_m = 60, rates_dps = [200, 0, 0] }\n'


def drawn(window):
    """Once any file has been read, and the plots have had their turns."""
    page = window.pages[0]
    window.refresh()
    while page.busy:
        QTest.qWait(5)
        window.refresh()
    for _ in range(8):
        window.refresh()
    return page


def test_the_ring_the_stream_and_the_log_each_show_the_flights_gyro(new_cockpit, tmp_path):
    cockpit = new_cockpit(scenario(tmp_path, ROLLING), [BlackboxPage])
    window, session, page = cockpit.window, cockpit.session, cockpit.window.pages[0]
    assert not drawn(window).save.isEnabled()
    cockpit.click(page.ring)
    cockpit.settle()
    t_s, roll_dps = drawn(window).traces.curves["gyro.x"].getOriginalDataset()
    assert t_s[0] < 0.1 and roll_dps.max() == pytest.approx(200, abs=20)
    assert page.state.text().startswith("The vehicle's ring") and "100 Hz" in page.state.text()

    cockpit.click(page.stream)
    cockpit.fly(3)
    assert drawn(window).state.text().startswith("Live: 3.0 s")
    page.picker.traces["ROLL_RATE.d"].setCheckState(0, Qt.CheckState.Checked)
    assert list(drawn(window).spectra.curves) == ["gyro.x", "gyro.y", "gyro.z", "ROLL_RATE.d"]
    assert page.spectra.curves["gyro.x"].getData()[0][-1] == pytest.approx(50, abs=0.5)

    cockpit.click(page.freeze)
    frozen = page.recording.trace("gyro.x")[1]
    cockpit.fly(0.5)
    drawn(window).save_file(tmp_path / "frozen.ulg")
    assert np.array_equal(read_ulog(tmp_path / "frozen.ulg").trace("gyro.x")[1], frozen)

    session.connection.recorder.write([], flush=True)
    session.show_replay(Replay(Log.open(session.connection.recorder.path), "<b>kept</b>"))
    logged = drawn(window).recording.trace("gyro.x")[1]
    assert set(frozen) < set(logged) and page.state.text().startswith("<b>kept</b>: ")
    assert not page.stream.isEnabled()


def test_the_spectrum_is_that_of_the_stretch_in_view(new_window, tmp_path):
    t_s = np.arange(4000) / 1000
    hum = np.sin(2 * np.pi * np.where(t_s < 2, 125, 310) * t_s).astype(np.float32)
    write_ulog(tmp_path / "hum.ulg", Recording({"gyro": Topic(t_s, {"x": hum})}))
    window = new_window([BlackboxPage])
    drawn(window).open_file(tmp_path / "hum.ulg")
    page = drawn(window)
    for span_s, peak_hz in (((0, 1.9), 125), ((2.1, 4), 310)):
        page.traces.show_span(*span_s)
        hz, decibels = drawn(window).spectra.curves["gyro.x"].getData()
        assert hz[decibels.argmax()] == pytest.approx(peak_hz, abs=2)

    (tmp_path / "bad.ulg").write_text("not a log")
    page.open_file(tmp_path / "bad.ulg")
    assert "hum.ulg" in drawn(window).state.text() and "bad.ulg" in window.status.notice.text()
