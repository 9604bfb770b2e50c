import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pymavlink import mavparm

from groundstation.client.files.params import (
    EXTENSIONS,
    read_param_lines,
    read_params,
    write_params,
)
from groundstation.errors import InputError

VALUES = {"ROLL_P": 12.34, "ALT_I": -0.00001, "MASK": 16777217.0}
FORMAT_1 = {
    ".param": "ALT_I,-0.00001\nMASK,16777217\nROLL_P,12.34\n",
    ".parm": "ALT_I            -0.00001\nMASK             16777217\nROLL_P           12.34\n",
    ".params": "1\t1\tALT_I\t-0.00001\t9\n1\t1\tMASK\t16777217\t9\n1\t1\tROLL_P\t12.34\t9\n",
}


@pytest.mark.parametrize("extension", EXTENSIONS)
def test_format_1_is_written_and_read(tmp_path, saved, extension):
    text = "# hilpilot parameters, format 1\n" + FORMAT_1[extension]
    write_params(tmp_path / f"p{extension}", VALUES)
    assert (tmp_path / f"p{extension}").read_text() == text
    assert read_params(saved(text)) == VALUES


@pytest.mark.parametrize("name", ["p.param", "p.parm"])
def test_pymavlink_reads_what_we_write(tmp_path, name):
    write_params(tmp_path / name, VALUES)
    theirs = mavparm.MAVParmDict()
    theirs.load(str(tmp_path / name))
    assert theirs == VALUES


@settings(max_examples=30)
@given(
    values=st.dictionaries(
        st.text("AZ_", min_size=1, max_size=16), st.floats(-3e38, 3e38), max_size=5
    ),
    extension=st.sampled_from(EXTENSIONS),
)
def test_values_survive_exactly(tmp_path_factory, values, extension):
    path = tmp_path_factory.getbasetemp() / f"p{extension}"
    write_params(path, values)
    assert read_params(path) == values


@pytest.mark.parametrize(
    "line",
    [
        "ROLL_P = 12.34",
        "  ROLL_P\t12.34  # tuned, twice",
        "ROLL_P , 1.234E+1,,",
        '"ROLL_P","12.34"',
        "ROLL_P;12,34",
        "ROLL_P 12,34",
        "1.0\t1.0\tROLL_P\t12.34\t9.0",
        'ROLL_P,"12,34"',
        "ROLL_P 12.34 @READONLY",
        "ROLL_P,12.34\nROLL_P,12.340",
    ],
)
def test_a_line_reads_alike_however_it_was_typed(saved, line):
    assert read_param_lines(saved(f"Name,Value\r\n\r\n{line}")) == {"ROLL_P": (12.34, 3)}


def test_the_autopilots_value_wins_over_another_components(saved):
    notes = []
    text = "1\t154\tRATE\t5\t9\n1\t1\tRATE\t7\t9\n1\t154\tTILT\t0x10\t6\n"
    assert read_params(saved(text), notes.append) == {"RATE": 7, "TILT": 16}
    assert "line 1: component 154's own RATE is left out" in notes[-1]


BAD = {
    "is empty": "",
    "is a mission": "QGC WPL 110\n",
    "format 2, newer": "# hilpilot parameters, format 2\nA,1\n",
    "line 2: expected a name and a value": "A,1\nB\n",
    "line 1: .*decimal point": "ROLL_P,12,34\n",
    "line 1: .*ambiguous": "ROLL_P 1,234\n",
    "line 1: .*'1_0', which is not a number": "A 1_0\n",
    "line 1: A is nan": "A nan\n",
    "line 1: .*too large": "A 1e39\n",
    "line 1: '=A1' is not a parameter's name": '"=A1",1\n',
    "line 1: .*up to 16": "SEVENTEEN_LETTERS 1\n",
    "line 3: A is 2 here and 1 on line 1": "A 1\nB 1\nA 2\n",
}


@pytest.mark.parametrize("cause", BAD)
def test_a_bad_file_is_refused_with_its_line_and_cause(saved, cause):
    with pytest.raises(InputError, match=rf"file\.dat.*{cause}"):
        read_params(saved(BAD[cause]))


@pytest.mark.parametrize("values", [{"A,B": 1.0}, {"A": float("inf")}])
def test_what_could_not_be_read_back_is_not_written(tmp_path, values):
    with pytest.raises(InputError):
        write_params(tmp_path / "p.param", values)
    assert not list(tmp_path.iterdir())


def test_other_tools_files_read_as_expected(samples):
    for path, expected in samples("params"):
        values = read_params(path)
        assert len(values) == int(expected["count"]), path.name
        if "misreads" not in expected["how counted"]:
            theirs = mavparm.MAVParmDict()
            theirs.load(str(path), use_excludes=False)
            assert values == theirs, path.name
