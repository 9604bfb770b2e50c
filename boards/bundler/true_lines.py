"""Writes a tree as text with its statements on their lines, so that tracebacks stay true.

Each line takes a byte of a board's RAM. So a statement that cannot fail joins the one before it.
"""

import ast
from collections.abc import Iterator
from itertools import pairwise
from typing import TypeGuard

_SIMPLE = (ast.Assign, ast.AugAssign, ast.Expr)


def on_true_lines(tree: ast.Module) -> str:
    text = ast.unparse(tree)
    reparsed = ast.parse(text)
    written = list(_statements(reparsed))
    pairs = zip(written, _statements(tree), strict=True)
    true_line = {new.lineno: old.lineno for new, old in pairs}
    parallel = {node.lineno: node.value for node in written if _is_parallel(node)}
    joints = dict(_joints(reparsed, true_line))
    lines: list[str] = []
    for number, line in enumerate(text.split("\n"), 1):
        if number in parallel:  # with these brackets, MicroPython would build the tuple
            line = line.removesuffix(value := ast.unparse(parallel[number])) + value[1:-1]
        if number in joints:
            lines[-1] += joints[number] + line.lstrip()
        elif line:
            lines += [""] * (true_line.get(number, 0) - 1 - len(lines)) + [line]
    return "\n".join(lines) + "\n"


def _joints(tree: ast.Module, true_line: dict[int, int]) -> Iterator[tuple[int, str]]:
    """The lines that go behind the one before, each with what stands between."""
    functions = [node for node in _statements(tree) if isinstance(node, ast.FunctionDef)]
    for node in (node for function in functions for node in _statements(function)):
        if isinstance(node, ast.If) and all(map(_cannot_fail, node.body)):
            yield node.body[0].lineno, " "
        for block in (getattr(node, "body", []), getattr(node, "orelse", [])):
            for before, each in pairwise(block):
                is_split = true_line[each.lineno] == true_line[before.lineno]
                is_split &= isinstance(each, _SIMPLE)
                if isinstance(before, _SIMPLE) and (is_split or _cannot_fail(each)):
                    yield each.lineno, "; "


def _cannot_fail(node: ast.AST | None) -> bool:
    """But for want of memory, or a name that was never bound."""
    match node:
        case ast.Assign(targets, value):
            return all(map(_cannot_fail, [*targets, value]))
        case ast.Return(value):
            return value is None or _cannot_fail(value)
        case ast.Attribute(ast.Name("self"), ctx=ast.Store()):
            return True
    return isinstance(node, ast.Name | ast.Constant | ast.Break | ast.Continue)


def _is_parallel(node: ast.stmt) -> TypeGuard[ast.Assign]:
    """As in `a, b = c, d`."""
    sides = [*node.targets, node.value] if isinstance(node, ast.Assign) else [node]
    return all(isinstance(side, ast.Tuple) and side.elts for side in sides)


def _statements(node: ast.AST) -> Iterator[ast.stmt]:
    if isinstance(node, ast.stmt):
        yield node
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, ast.expr):
            yield from _statements(child)
