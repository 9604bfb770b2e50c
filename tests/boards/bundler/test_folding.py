"""The bundler changes how source is written, and never what it does."""

import ast
import traceback

import pytest
from hypothesis import given
from hypothesis import strategies as st

from boards.bundler.bundle import compile_program, load_order
from boards.bundler.description import declared
from boards.bundler.folding import Sources
from boards.bundler.true_lines import on_true_lines
from boards.errors import SetupError


def sources_of(root, machine_code=True, **modules):
    (root / "boards").mkdir(exist_ok=True)
    for name, text in modules.items():
        (root / "boards" / f"{name}.py").write_text(text)
    return Sources(machine_code, root)


def run(text):
    names = {}
    exec(compile(text, "folded", "exec"), names)
    return names


def test_constants_become_literals_and_a_module_of_them_is_left_out(tmp_path):
    sources = sources_of(
        tmp_path,
        units="from math import pi\nTURN = 2 * pi\nLOW, HIGH = -2, 3\n",
        main="from boards import units\nfrom boards.units import LOW\n"
        "def f(x):\n    return LOW**x + units.HIGH, units.TURN, LATE\nLATE = 'a' + 'b'\n",
    )
    assert load_order(sources, ["boards.main"]) == ["boards.main"]
    names = run(sources.fold("boards.main").text)
    assert names["f"](2) == (7, 6.283185307179586, "ab")
    assert set(names) == {"__builtins__", "f"}


expressions = st.recursive(
    st.sampled_from(["A", "B", "C", "x", "2", "-1.5", "2.0", "-3.0"]),
    lambda inner: st.one_of(
        st.builds("({} {} {})".format, inner, st.sampled_from(["+", "-", "*", "<", "or"]), inner),
        st.builds("(-{})".format, inner),
        st.builds("({} ** 2)".format, inner),
        st.builds("({} / 4.0)".format, inner),
        st.builds("({} if {} else {})".format, inner, inner, inner),
    ),
    max_leaves=6,
)


@given(expression=expressions, x=st.integers(-3, 3))
def test_folding_keeps_the_value_of_any_expression(tmp_path_factory, expression, x):
    text = f"A = -3\nB = 0.25\nC = A * 0\ndef f(x):\n    return {expression}\n"
    folded = sources_of(tmp_path_factory.getbasetemp(), main=text).fold("boards.main").text
    assert repr(run(folded)["f"](x)) == repr(run(text)["f"](x))


def test_a_name_that_changes_is_not_taken_for_a_constant(tmp_path):
    text = "N = 1\ndef bump():\n    global N\n    N += 1\n    return N\n"
    assert run(sources_of(tmp_path, main=text).fold("boards.main").text)["bump"]() == 2


def test_statements_stay_on_their_lines(tmp_path):
    text = '''"""A module.

With more to say."""
TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any
SIZE = (
    3
)
class Thing:
    """Only a docstring."""
def f(
    x: "Any",
) -> int:
    """Fails."""
    if x:
        return 1
    # a comment
    elif x is None:

        return [][SIZE]
'''
    with pytest.raises(IndexError) as failure:
        run(sources_of(tmp_path, main=text).fold("boards.main").text)["f"](None)
    assert traceback.extract_tb(failure.tb)[-1].lineno == len(text.splitlines())


def test_declarations_fold_to_their_indices_and_leave_no_help_text():
    sources = Sources(machine_code=True)
    modules = load_order(sources, ["firmware.vehicles.plane.vehicle"])
    params = declared("plane")["params"]
    cruise = sources.fold("firmware.vehicles.plane.airframe").constants["SPEED_CRUISE"]
    assert params[cruise]["name"] == "SPEED_CRUISE"
    text = "".join(sources.fold(module).text for module in modules)
    assert not [param["name"] for param in params if param["help"] in text]


def test_without_machine_code_a_viper_function_is_plain_python(tmp_path):
    text = "import micropython\n@micropython.viper\ndef f(b) -> int:\n    return ptr8(b)[1]\n"
    folded = sources_of(tmp_path, machine_code=False, main=text).fold("boards.main")
    assert run(folded.text)["f"](b"ab") == 98


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("x = 1\ndef f(:\n", "boards/main.py, line 2"),
        ("def f():\n    from boards.other import g\n", "line 2: .* only at the top level"),
        ("from boards.other import N\ndef f(N): return N\n", "line 1: the constant N is given"),
        ("from boards.nowhere import g\n", "no module boards.nowhere"),
        ("from boards.main import f\n", "imports itself"),
        (
            "def f(x):\n\n    match x:\n        case 1: pass\n",
            '(?s)cannot compile.*main.py", line 3',
        ),
    ],
)
def test_source_that_cannot_be_bundled_is_refused_with_its_place(tmp_path, text, complaint):
    sources = sources_of(tmp_path, main=text, other="N = 1\ndef g(): pass\n")
    with pytest.raises(SetupError, match=complaint):
        compile_program({"hp_main": sources.fold("boards.main")}, None)


@pytest.mark.parametrize("line", ["a, b = b, a", "a, b = ('é', 1), (2, 3)", "a, = b,"])
def test_a_parallel_assignment_gets_no_brackets_that_would_make_a_board_build_a_tuple(line):
    assert on_true_lines(ast.parse(line)) == f"{line}\n"


places = st.sampled_from(["a", "b", "shared", "self.x", "self.y", "rows[0]", "rows[a % 2]"])
values = places | st.sampled_from(
    ["7", "self.twice", "self.bump()", "peek()", "0 < a < self.bump()", "b < self.bump() < 9"]
)
STATEMENTS = """
class Thing:
    x, y = 3, 4
    twice = property(lambda self: 2 * self.x)
    def bump(self):
        self.y += self.x
        return self.y
    def f(self, a, b, shared, rows):
        peek = lambda: shared
        {targets} = {values}
        if a is not b and 7 not in rows:
            b = 0
            return a, b, shared, rows, self.x, self.y
        if a:
            self.x = 1
            a = b
        return a, b, shared, rows, self.x, self.y
"""


@given(pairs=st.lists(st.tuples(places, values), min_size=2, max_size=4))
def test_an_assignment_that_is_taken_apart_does_the_same(tmp_path_factory, pairs):
    targets, given_values = map(", ".join, zip(*pairs, strict=True))
    text = STATEMENTS.format(targets=targets, values=given_values)
    folded = sources_of(tmp_path_factory.getbasetemp(), main=text).fold("boards.main").text
    before, after = (run(each)["Thing"]().f(1, 2, 5, [6, 8]) for each in (text, folded))
    assert after == before


def test_only_what_cannot_fail_leaves_its_line(tmp_path):
    text = "def f(self, a):\n a.x, b = 0, 1\n self.y = b\n c = a.z\n if 0 < c < 2:\n  return b\n"
    assert sources_of(tmp_path, main=text).fold("boards.main").text.splitlines()[1:] == [
        "    a.x = 0; b = 1; self.y = b",
        "",
        "    c = a.z",
        "    if 0 < c and c < 2: return b",
    ]
