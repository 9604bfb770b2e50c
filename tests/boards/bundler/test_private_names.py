import re

from boards.bundler.folding import Folded
from boards.bundler.private_names import share_private_names

FIRST = """
_TABLE = [1]
class Base:
    _shared = 2
    def __init__(self):
        self._inherited, self._by_text, self._by_friend, self._by_caller = 3, 4, 5, 6
    def total(self):
        return self._hook() + self._inherited + self._shared + _TABLE[0]
class Other:
    def __init__(self):
        self._unrelated = 7
def mixed_into(base):
    class Mixed(base):
        def extra(self):
            self._mixed = 1000
            return self.total()
    return Mixed
"""
SECOND = """
from first import Base as Renamed
class Child(Renamed):
    def _hook(self):
        self._own = 100
        return self._own
def peek(part):
    return getattr(part, "_by_text"), part._by_friend
"""
CALLER = "results = Child().total(), peek(Child()), Child()._by_caller, mixed_into(Child)().extra()"


def shared():
    texts = {"first": FIRST, "second": SECOND}
    modules = {name: Folded(name, text, (), {}, set()) for name, text in texts.items()}
    return [module.text for module in share_private_names(modules, [CALLER]).values()]


def results(first, second):
    names = {}
    exec(
        first + "\n" + second.replace("from first import Base as Renamed", "Renamed = Base"), names
    )
    exec(CALLER, names)
    return names["results"]


def test_the_program_does_as_before():
    assert results(*shared()) == results(FIRST, SECOND) == (106, (4, 5), 6, 106)


def test_only_names_that_are_reached_from_outside_stay_and_the_rest_share():
    names = set(re.findall(r"\b_[a-zA-Z]\w*", "".join(shared())))
    kept = {"_by_text", "_by_friend", "_by_caller", "_mixed"}
    assert kept <= names
    assert {len(name) for name in names - kept} == {2}
    assert len(names - kept) < 6


def test_each_statement_stays_on_its_line():
    assert shared()[1].splitlines()[5].strip().startswith("return self._")
