"""A board drops the code that only builds a flight, and keeps all that a flight may run."""

import ast
import sys
from types import ModuleType

import pytest

from boards.bundler.build_code import BUILD_MODULE, find_builders, set_apart
from boards.bundler.function_places import function_places
from boards.bundler.lean_classes import name_bases
from boards.bundler.linking import link
from boards.bundler.shared_names import share_names
from boards.bundler.true_lines import on_true_lines

PARTS = """
SCALE = [10]
class Base:
    def __init__(self, size=SCALE[0]):
        self.size = size + len(SCALE)
class Built(Base):
    def __init__(self):
        super().__init__()
        self.fit()
        self.handler = self.handle
    def fit(self):
        self.size *= SCALE[0]
    def handle(self):
        return self.size
class Task:
    def __init__(self):
        self.size = 1
class Leg(Task):
    pass
class Listed:
    def __init__(self):
        self.size = 2
class Later:
    def __init__(self):
        self.size = 3
class Aliased:
    def __init__(self):
        self.size = 4
class Imported:
    def __init__(self):
        self.size = 6
class Named:
    def __init__(self):
        self.make = lambda: Later()
    def by_text(self):
        return 5
KINDS = (Listed,)
"""
WHOLE = """
from parts import KINDS, Aliased, Built, Leg, Named
class Whole:
    part_class = Built
    task_class = Aliased
    def __init__(self):
        self.built, self.named = self.part_class(), Named()
    def fly(self):
        tasks = Leg(), KINDS[0](), self.named.make(), self.task_class()
        sizes = [task.size for task in tasks]
        return sizes + [getattr(self.named, "by_text")(), self.built.handler()]
    def load(self):
        return __import__("parts").Imported()
def start(heap):
    heap.begin_building()
    whole = Whole()
    heap.end_building()
    return whole
"""
CALLER = ast.parse("start(heap).fly().load()")


class Heap:
    """Loads and drops as a board does."""

    def __init__(self, text):
        self._text, self._names = text, {}

    def begin_building(self):
        exec(self._text, self._names)

    def end_building(self):
        self._names["drop"]()


@pytest.fixture
def program(monkeypatch):
    trees = {"parts": ast.parse(PARTS), "whole": ast.parse(WHOLE)}
    linked, places = link(trees, {name: f"{name}.py" for name in trees}, ["parts"])
    name_bases(linked.values())
    builders = find_builders(linked, function_places(linked, places), [CALLER])
    names = {f"{builder.owner.name}.{builder.function.name}" for builder in builders}
    share_names(linked, [CALLER])
    build_code, moved = set_apart(builders)
    for name, tree in linked.items():
        monkeypatch.setitem(sys.modules, name, ModuleType(name))
        exec(on_true_lines(tree), vars(sys.modules[name]))
    return names, on_true_lines(build_code), moved


def test_only_what_no_flight_can_reach_is_set_apart(program):
    assert program[0] == {"Base.__init__", "Built.__init__", "Built.fit", "Whole.__init__"}


def test_each_flight_is_built_and_then_flies_without_that_code(program):
    heap = Heap(program[1])
    for _ in range(2):
        whole = sys.modules["whole"].start(heap)
        assert whole.fly() == [1, 2, 3, 4, 5, 110]
        assert type(whole.load()).__name__ == "Imported"
        assert type(whole).__init__ is None


def test_a_moved_function_can_be_traced_to_its_true_lines(program):
    _, text, moved = program
    (fit,) = (function for function in moved if function.name == "fit")
    assert (fit.module, fit.path) == (BUILD_MODULE, "parts.py")
    assert PARTS.splitlines()[fit.line - 1] == "    def fit(self):"
    assert "*=" in text.splitlines()[fit.node.lineno]
