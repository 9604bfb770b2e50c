"""Rewrites some idioms that MicroPython compiles poorly, wherever the meaning stays the same.

For `a, b = 0, 1` it keeps a tuple on the heap, and for other values it shuffles its stack. It does
that for `low < x < high` too.
"""

import ast

_SCOPES = (ast.FunctionDef, ast.Lambda, ast.GeneratorExp)
_MAY_RUN_CODE = (ast.Call, ast.Attribute, ast.Yield, ast.YieldFrom, ast.NamedExpr)


def make_plain(tree: ast.Module) -> None:
    for node in tree.body:
        for member in node.body if isinstance(node, ast.ClassDef) else [node]:
            if isinstance(member, ast.FunctionDef):
                _Rewriter(member).generic_visit(member)


class _Rewriter(ast.NodeTransformer):
    def __init__(self, function: ast.FunctionDef) -> None:
        inside = [node for statement in function.body for node in ast.walk(statement)]
        closures = [part for n in inside if isinstance(n, _SCOPES) for part in ast.walk(n)]
        self._shared = {node.id for node in closures if isinstance(node, ast.Name)}
        self._shared |= {name for n in inside if isinstance(n, ast.Global) for name in n.names}

    def visit_Try(self, node: ast.Try) -> ast.AST:
        return node  # its handler would see half of an assignment

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        self.generic_visit(node)
        match node:
            case ast.Compare(left, [first, second], [ast.Name(name) as middle, right]):
                again = ast.Name(name, ast.Load())
                halves = ast.Compare(left, [first], [middle]), ast.Compare(again, [second], [right])
                return ast.BoolOp(ast.And(), list(halves))
        return node

    def visit_If(self, node: ast.If) -> ast.AST:
        self.generic_visit(node)
        node.test = _as_a_jump(node.test)
        return node

    def visit_Assign(self, node: ast.Assign) -> ast.AST | list[ast.Assign]:
        self.generic_visit(node)
        match node:
            case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)) if len(targets) == len(values):
                if ast.Starred not in map(type, targets + values) and not any(
                    self._may_see(value, target)
                    for at, target in enumerate(targets, 1)
                    for value in values[at:]
                ):
                    pairs = zip(targets, values, strict=True)
                    return [ast.copy_location(ast.Assign([t], value), node) for t, value in pairs]
        return node

    def _may_see(self, value: ast.expr, target: ast.expr) -> bool:
        """Whether it could matter to work out the value only after storing the target."""
        parts = list(ast.walk(value))
        if isinstance(target, ast.Name) and target.id not in self._shared:
            return any(getattr(part, "id", "") == target.id for part in parts)
        if isinstance(target, ast.Attribute):
            return any(isinstance(part, _MAY_RUN_CODE) for part in parts)
        return not isinstance(value, ast.Constant)


def _as_a_jump(test: ast.expr) -> ast.expr:
    """A `not` in front only turns the jump round, while `is not` takes an instruction."""
    match test:
        case ast.BoolOp(op, values):
            return ast.BoolOp(op, list(map(_as_a_jump, values)))
        case ast.Compare(left, [ast.IsNot() | ast.NotIn() as op], right):
            opposite = ast.Is() if isinstance(op, ast.IsNot) else ast.In()
            return ast.UnaryOp(ast.Not(), ast.Compare(left, [opposite], right))
    return test
