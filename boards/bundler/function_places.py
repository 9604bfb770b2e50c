"""The map that `crash.py` reads for code with no line numbers, which take a tenth of its RAM.

A traceback then has only the joined module and the function's short name.
"""

import ast
from collections import defaultdict
from typing import NamedTuple


class Function(NamedTuple):
    module: str
    node: ast.FunctionDef
    place: str


def function_places(linked: dict[str, ast.Module], places: str) -> list[Function]:
    """From what `link` returns, while the functions have their true names."""
    files = [row for row in map(str.split, places.splitlines()) if row[0] in linked]
    found = []
    for module, tree in linked.items():
        starts = [(int(offset), path) for name, offset, path in files if name == module]
        for node in ast.walk(tree):
            if isinstance(node, ast.FunctionDef):
                offset, path = max(start for start in starts if start[0] < node.lineno)
                place = f'"{path}", in {node.name} from line {node.lineno - offset}'
                found.append(Function(module, node, place))
    return found


def places_by_name(functions: list[Function]) -> str:
    """Once they have their short names. Some share one, and then all are given."""
    places = defaultdict(list)
    for module, node, place in functions:
        places[module, node.name].append(place)
    return "".join(
        f"{module} {name} {', or '.join(each)}\n" for (module, name), each in places.items()
    )
