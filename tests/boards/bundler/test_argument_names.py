import ast

from boards.bundler.argument_names import number_arguments
from boards.bundler.folding import on_true_lines

SOURCE = """
class Part:
    def __init__(self, size):
        self.size = size


def scaled(value, factor=2):
    return [value * factor for value in (value, value + 1)]


def adder(amount):
    return lambda value: value + amount


def fails(reason):
    raise ValueError(reason)
"""
CALLER = """
results = Part(3).size, Part(**{"size": 5}).size, scaled(1, factor=10), adder(4)(5), fails
"""


def numbered():
    tree = ast.parse(SOURCE)
    number_arguments([tree], [ast.parse(CALLER)])
    return on_true_lines(tree)


def test_what_is_used_works_as_before():
    names = {}
    exec(numbered() + CALLER, names)
    assert names["results"][:4] == (3, 5, [10, 20], 9)


def test_only_an_argument_that_no_call_names_loses_its_name():
    assert "reason" not in numbered() and "factor" in numbered()


def test_statements_keep_their_lines():
    line = SOURCE.splitlines().index("    raise ValueError(reason)")
    assert numbered().splitlines()[line] == "    raise ValueError(_0)"
