import ast

import pytest

from boards.bundler.keyword_calls import pass_by_position
from boards.bundler.true_lines import on_true_lines

SOURCE = """
class Loop:
    def update(self, a, *, b=2, c=None):
        return a, b, c

    def tune(self, *, a=1, b=2):
        return a, b


class Other:
    def update(self, dt):
        return dt

    def tune(self, *, b=3, a=4):
        return a, b


loop, other, table, turns = Loop(), Other(), {}, iter(range(9))
"""


@pytest.mark.parametrize(
    ("call", "is_rewritten"),
    [
        ("loop.update(1, b=5, c=6)", True),
        ("loop.update(1, c=6)", True),
        ("loop.update(1, b=5)", True),
        ("loop.update(1, c=next(turns), b=next(turns))", False),
        ("loop.update(*(1,), c=6)", False),
        ("loop.update(a=1, c=6)", False),
        ("loop.update(1, **{'c': 6})", False),
        ("other.update(dt=1)", False),
        ("other.tune(b=7)", False),
        ("(table.update(key=1), table)", False),
    ],
)
def test_a_call_means_what_it_did(call, is_rewritten):
    source, before, after = f"{SOURCE}result = {call}\n", {}, {}
    tree = ast.parse(source)
    pass_by_position([tree])
    exec(source, before)
    exec(on_true_lines(tree), after)
    assert after["result"] == before["result"]
    assert (ast.unparse(tree.body[-1].value) != call) == is_rewritten
