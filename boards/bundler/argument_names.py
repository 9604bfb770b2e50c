"""Numbers the arguments that no call names, since a board keeps every argument's name in RAM."""

import ast
from collections.abc import Iterable

_SCOPES = (ast.FunctionDef, ast.Lambda, ast.ClassDef)


def number_arguments(trees: Iterable[ast.Module], callers: Iterable[ast.Module]) -> None:
    """`callers` is the code, left as it is, that may use these modules too."""
    own = [node for tree in trees for node in ast.walk(tree)]
    nodes = own + [node for tree in callers for node in ast.walk(tree)]
    keywords = {node.arg for node in nodes if isinstance(node, ast.keyword)} | _texts_in(nodes)
    for node in own:
        if isinstance(node, ast.FunctionDef):
            _number_in(node, keywords)


def _texts_in(nodes: list[ast.AST]) -> set[str]:
    """Any of them may be a name for `**`."""
    return {n.value for n in nodes if isinstance(n, ast.Constant) and isinstance(n.value, str)}


def _number_in(function: ast.FunctionDef, keywords: set[str | None]) -> None:
    inside = [node for statement in function.body for node in ast.walk(statement)]
    if any(isinstance(node, (*_SCOPES, ast.Nonlocal, ast.ExceptHandler)) for node in inside):
        return  # these bind names in ways of their own
    numbered = {}
    for place, argument in enumerate(function.args.args):
        if argument.arg != "self" and argument.arg not in keywords:
            numbered[argument.arg] = f"_{place}"
            argument.arg = f"_{place}"
    for node in inside:
        if isinstance(node, ast.Name):
            node.id = numbered.get(node.id, node.id)
