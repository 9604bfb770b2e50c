"""Lets private names share a few short ones, since a board keeps every different name in RAM.

Two names may share one unless they meet in a module, or in classes that inherit from each other.
A traceback still has the true file and line.
"""

import ast
import builtins
import itertools
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from string import ascii_letters

from boards.bundler.folding import Folded, on_true_lines


def share_private_names(modules: dict[str, Folded], callers: Iterable[str]) -> dict[str, Folded]:
    """`callers` is the code, left as it is, that may use these modules too."""
    trees = {name: ast.parse(module.text) for name, module in modules.items()}
    nodes = [node for tree in trees.values() for node in ast.walk(tree)]
    kept = {name for text in callers for node in ast.walk(ast.parse(text)) for name in _names(node)}
    kept.update(name for node in nodes if not _is_renamed(node) for name in _names(node))
    family = _families(nodes)
    scopes: dict[str, set[str]] = defaultdict(set)
    for module, tree in trees.items():
        for name, scope in _uses(tree, module, None, family):
            if scope is None:
                kept.add(name)
            elif name.startswith("_") and not name.startswith("__"):
                scopes[name].add(scope)

    taken: dict[str, set[str]] = defaultdict(set)
    short = {}
    for name in sorted(scopes.keys() - kept):
        free = (each for each in _short_names() if each not in kept)
        short[name] = next(each for each in free if not taken[each] & scopes[name])
        taken[short[name]] |= scopes[name]
    for node in nodes:
        if isinstance(node, ast.Name):
            node.id = short.get(node.id, node.id)
        elif isinstance(node, ast.Attribute):
            node.attr = short.get(node.attr, node.attr)
        elif isinstance(node, ast.FunctionDef):
            node.name = short.get(node.name, node.name)
    return {name: replace(modules[name], text=on_true_lines(trees[name])) for name in modules}


def _is_renamed(node: ast.AST) -> bool:
    return isinstance(node, ast.Name | ast.FunctionDef) or (
        isinstance(node, ast.Attribute) and getattr(node.value, "id", "") == "self"
    )


def _names(node: ast.AST) -> Iterator[str]:
    """Every text that the node holds: a name, or a constant that `getattr` might take for one."""
    for _, value in ast.iter_fields(node):
        yield from (
            v for v in (value if isinstance(value, list) else [value]) if isinstance(v, str)
        )


def _families(nodes: list[ast.AST]) -> dict[str, str | None]:
    """For each class a name that its relatives share. None if some base is unknown."""
    classes = [node for node in nodes if isinstance(node, ast.ClassDef)]
    links = [(c.name, ast.unparse(base).split(".")[-1]) for c in classes for base in c.bases]
    aliases = [(n.asname, n.name) for n in nodes if isinstance(n, ast.alias) and n.asname]
    known = {c.name for c in classes} | {alias for alias, _ in aliases} | set(dir(builtins))
    groups = {c.name: {c.name} for c in classes}
    for pair in links + aliases:
        joined = set().union(*(groups.get(name, {name}) for name in pair))
        groups.update(dict.fromkeys(joined, joined))
    return {c.name: min(groups[c.name]) if groups[c.name] <= known else None for c in classes}


def _uses(
    node: ast.AST, module: str, owner: str | None, family: dict[str, str | None]
) -> Iterator[tuple[str, str | None]]:
    """Each name with a scope that it is in, or with None if that cannot be told."""
    if isinstance(node, ast.ClassDef):
        owner = family[node.name]
        for statement in node.body:  # what it defines is an attribute too
            if isinstance(statement, ast.FunctionDef):
                yield statement.name, owner
            else:
                yield from ((n.id, owner) for n in ast.walk(statement) if isinstance(n, ast.Name))
    elif isinstance(node, ast.Name):
        yield node.id, module
    elif isinstance(node, ast.Attribute):
        yield node.attr, owner
    elif isinstance(node, ast.FunctionDef):
        yield node.name, module
    for child in ast.iter_child_nodes(node):
        yield from _uses(child, module, owner, family)


def _short_names() -> Iterator[str]:
    for length in itertools.count(1):
        for letters in itertools.product(ascii_letters, repeat=length):
            yield "_" + "".join(letters)
