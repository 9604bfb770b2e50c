"""Linking and shortening change how a program is spelt, and never what it does."""

import ast
import re
import sys
from types import ModuleType

import pytest

from boards.bundler.linking import link
from boards.bundler.shared_names import share_names
from boards.bundler.true_lines import on_true_lines
from boards.errors import SetupError

FIRST = """
from math import floor as down
TABLE = [1]
count = 0
def size(): return 20
def bump():
    global count
    count += 1
    return count
class Base:
    shared = TABLE[0] + 1
    def __init__(self):
        self.inherited, self.by_text, self.by_caller = 3, 4, 6
    def size(self, down=down(20.5)):
        return down
    def total(self):
        return self.hook() + self.inherited + self.shared + down(1.5) + size()
class Other:
    def __init__(self):
        self.unrelated, self.label = 7, 8
    def append(self): return 9
def mixed_into(base):
    class Mixed(base):
        def extra(self):
            self.mixed = 1000
            return self.total()
    return Mixed
"""
SECOND = """
import first as one
from first import Base as Renamed, Other, mixed_into
TABLE = [50]
def size(): return 7
class Child(Renamed):
    def hook(self):
        self.own = 100
        return self.own
class Wrapper:
    def __init__(self, inner):
        self.inner, self.spare = inner, 0
    def __getattr__(self, name):
        return getattr(self.inner, name)
def results():
    child, down, bump = Child(), [], 5
    child.label = 11
    down.append(Other().append())
    sizes = [size for size in (size(), one.size(), child.size())]
    wrapped = Wrapper(Other())
    return (
        child.total(), getattr(child, "by_text"), mixed_into(Child)().extra(), child.label,
        child.inherited, down, sizes, TABLE, one.bump() + one.bump() + bump,
        wrapped.unrelated, wrapped.label,
    )
"""
CALLER = "answer = results(), Child().by_caller"
ANSWER = (126, 4, 126, 11, 3, [9], [7, 20, 20], [50], 8, 7, 8), 6


def bundled(last_ones=(), **texts):
    trees = {name: ast.parse(text) for name, text in texts.items()}
    linked, _ = link(trees, {name: f"{name}.py" for name in texts}, last_ones)
    share_names(linked, [ast.parse(CALLER)])
    return {name: on_true_lines(tree) for name, tree in linked.items()}


def answer(texts, monkeypatch):
    for name, text in texts.items():
        module = ModuleType(name)
        monkeypatch.setitem(sys.modules, name, module)
        exec(text, vars(module))
    exec(CALLER, vars(module))
    return module.answer


@pytest.mark.parametrize("last_ones", [(), ("first",)])
def test_the_program_does_as_before(monkeypatch, last_ones):
    assert answer({"first": FIRST, "second": SECOND}, monkeypatch) == ANSWER
    texts = bundled(last_ones, first=FIRST, second=SECOND)
    assert list(texts) == [*last_ones, "second"]
    assert answer(texts, monkeypatch) == ANSWER


def test_only_names_that_are_reached_from_outside_stay():
    words = set(re.findall(r"\w+", bundled(first=FIRST, second=SECOND)["second"]))
    assert {"by_text", "by_caller", "results", "Child", "append"} <= words
    assert not {"inherited", "unrelated", "label", "Base", "TABLE", "hook"} & words


def test_modules_with_many_constants_stay_apart():
    texts = {f"m{n}": f"x{n} = [{', '.join(f'{n}.{k}5' for k in range(20))}]" for n in range(4)}
    assert list(bundled(**texts)) == ["hp_0", "m3"]


@pytest.mark.parametrize(
    ("use", "complaint"),
    [
        ("x = first", "only as `first.NAME`"),
        ("x = first.count", "first.count changes"),
        ("class A: first = first", "first is a global too"),
    ],
)
def test_what_linking_would_alter_is_refused_with_its_place(use, complaint):
    with pytest.raises(SetupError, match=f"second.py, line 2: .*{complaint}"):
        bundled(first=FIRST, second=f"import first\n{use}")


def test_names_that_never_meet_share_a_few_short_ones():
    classes = (
        f"class Kind{n}:\n    def act{n}(self):\n        self.own{n} = 1\n" for n in range(3)
    )
    (text,) = bundled(only="".join(classes)).values()
    assert not re.search(r"Kind|act|own", text)
    assert 0 < len(set(re.findall(r"\b[VW]\w\w\b", text))) < 6  # for nine names
