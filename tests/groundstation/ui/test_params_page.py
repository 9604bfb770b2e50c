import pytest
from PySide6.QtCore import QLocale, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog

from groundstation.client.files.params import read_params
from groundstation.client.parameters.table import Only
from groundstation.ui.params.page import ParamsPage
from tests.groundstation.ui.handling import (
    click_cell,
    fits_a_small_screen,
    is_plain,
    open_cell,
    tap,
    type_in_cell,
)


@pytest.fixture
def cockpit(new_cockpit, stack):
    stack.callback(QLocale.setDefault, QLocale())
    QLocale.setDefault(QLocale("de_DE"))
    return new_cockpit(pages=[ParamsPage], sensors="ideal", set={"BANK_MAX": 21.5})


@pytest.fixture
def page(cockpit):
    cockpit.draw()
    return cockpit.window.show_page(ParamsPage)


def test_search_edit_undo_and_default(cockpit, page):
    aboard = cockpit.flight.vehicle.params
    assert page.model.names == sorted(aboard)
    assert fits_a_small_screen(cockpit.window)
    QTest.keyClicks(page.search, "STEEPEST bank")
    assert page.model.names == ["BANK_MAX"]
    info = next(p for p in cockpit.session.vehicle.description.params if p.name == "BANK_MAX")
    cells = [page.model.text(0, column) for column in ("Value", "Unit", "Least", "Most", "Help")]
    assert cells == ["21.5", "deg", f"{info.min:g}", f"{info.max:g}", info.help]

    type_in_cell(page, 0, "Value", "12.34")
    assert page.model.text(0, "State") == "pending"
    cockpit.settle()
    assert (aboard["BANK_MAX"], page.model.text(0, "State")) == (pytest.approx(12.34), "confirmed")
    for text, reason in (("999", "BANK_MAX must be"), ("steep", "is not a number")):
        type_in_cell(page, 0, "Value", text)
        cockpit.settle()
        assert reason in page.message.text()
        assert page.model.text(0, "Value") == "12.34"
    cockpit.click(page.undo)
    cockpit.settle()
    assert aboard["BANK_MAX"] == 21.5

    page.search.clear()
    cockpit.click(page.filters[Only.NOT_DEFAULT])
    click_cell(page, page.model.names.index("BANK_MAX"), "Name")
    cockpit.click(page.default)
    cockpit.settle()
    assert aboard["BANK_MAX"] == info.default
    assert "BANK_MAX" not in page.model.names


def test_opening_a_cell_sends_nothing_and_a_listing_does_not_disturb_typing(cockpit, page):
    sent, row = tap(cockpit), page.model.names.index("CLIMB_P")
    type_in_cell(page, row, "Value", "")
    assert not sent
    cockpit.click(page.reread)
    editor = open_cell(page, row, "Value")
    QTest.keyClicks(editor, "0.06")
    cockpit.settle()
    assert editor.text() == "0.06"
    QTest.keyClick(editor, Qt.Key.Key_Escape)
    assert {message.get_type() for message in sent} == {"PARAM_REQUEST_LIST"}


def test_a_file_is_compared_first_and_applied_as_one_step(cockpit, page, tmp_path, monkeypatch):
    aboard, sent = cockpit.flight.vehicle.params, tap(cockpit)
    before = dict(aboard)
    path = tmp_path / "<b>mine.param"
    path.write_text("BANK_MAX,21.5\nROLL_P,1.75\nCLIMB_MAX,1.25\nSINK_MAX,-4\nNO_SUCH,1\n")
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(path), ""))
    cockpit.click(page.load)
    assert page.model.names == ["CLIMB_MAX", "ROLL_P", "SINK_MAX"]
    assert page.message.text().startswith("<b>mine.param: 3 of its 5 values differ")
    assert "does not have NO_SUCH" in page.message.text()
    assert is_plain(page)
    assert not sent
    cockpit.click(page.apply)
    cockpit.settle()
    assert aboard == before | {"ROLL_P": 1.75, "CLIMB_MAX": 1.25}
    assert page.message.text().startswith("2 of 3 confirmed. SINK_MAX must be")
    cockpit.click(page.undo)
    cockpit.settle()
    assert aboard == before


def test_what_is_saved_differs_in_nothing_when_opened(cockpit, page, tmp_path, monkeypatch):
    monkeypatch.setattr(QFileDialog, "exec", lambda d: d.selectFile(str(tmp_path / "all")) or 1)
    cockpit.click(page.save)
    assert read_params(tmp_path / "all.param") == pytest.approx(cockpit.flight.vehicle.params)
    page.open_file(tmp_path / "all.param")
    assert page.model.names == []
    assert not page.apply.isEnabled()


def test_a_bad_file_or_an_unfinished_listing_is_explained(cockpit, page, tmp_path):
    path = tmp_path / "bad.param"
    path.write_text("ROLL_P,1\nROLL_I,much\n")
    page.open_file(path)
    assert "line 2" in page.message.text()
    assert not page.apply.isEnabled()
    del cockpit.session.vehicle.params["ROLL_P"]
    page.save_file(path)
    assert page.message.text().startswith("Not saved: only")
    assert "much" in path.read_text()
