"""Rewrites source files for a board, keeping each statement on its line so tracebacks stay true.

Constants and declarations become literals, which cost no RAM and no look-up. Code that is for
the host or the type checker goes, and so does any import that is then unused.
"""

import ast
import importlib
import math
import re
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from boards.bundler.plain_statements import make_plain
from boards.bundler.true_lines import on_true_lines
from boards.errors import SetupError

ROOT = Path(__file__).parents[2]

_PACKAGES = ("firmware", "boards")
_MACHINE_CODE = ("micropython.native", "micropython.viper")
_POINTER_CASTS = ("ptr8", "ptr16", "ptr32")
_COMMON_BUILTINS = {"bytearray", "bytes", "complex", "float", "int"}
_COMMON_BUILTINS |= {"abs", "len", "max", "min", "next", "round"}
_SYS = SimpleNamespace(implementation=SimpleNamespace(name="micropython"))
_UNKNOWN = object()
_LARGEST_WHOLE = 1 << 24  # that a float holds exactly on every board


def board_name(module: str) -> str:
    """Modules lie side by side on a board, since a package costs RAM and a folder 8 KB.

    A long name costs RAM too, so the board's one vehicle is `v`.
    """
    inner = re.sub(r"^vehicles\.\w+\.", "v.", module.partition(".")[2])
    return "hp_" + inner.replace(".", "_")


@dataclass(frozen=True)
class Folded:
    path: str
    text: str
    imports: tuple[str, ...]
    constants: dict[str, Any]
    declarers: set[str]
    """The names that hold a `Declarations`."""


class Sources:
    """The project's modules, folded on demand. Without `machine_code`, all stays bytecode.

    With `wide_words`, for a 64-bit processor, so do the `fixed_point` functions.
    """

    def __init__(self, machine_code: bool, root: Path = ROOT, wide_words: bool = False) -> None:
        self.machine_code = machine_code
        self.wide_words = wide_words
        self._root = root
        self._folded: dict[str, Folded | None] = {}

    def path(self, module: str) -> Path | None:
        stem = self._root.joinpath(*module.split("."))
        return next(
            (p for p in (stem.with_suffix(".py"), stem / "__init__.py") if p.exists()), None
        )

    def provide(self, module: str, folded: Folded) -> None:
        """In the place of that module's file."""
        self._folded[module] = folded

    def keep_as_bytecode(self, modules: tuple[str, ...]) -> None:
        """Their `@native` functions, to spare the heap."""
        for module in modules:
            folded = self.fold(module)
            text = folded.text.replace("@micropython.native", "")
            self.provide(module, replace(folded, text=text))

    def fold(self, module: str) -> Folded:
        if module not in self._folded:
            self._folded[module] = None
            self._folded[module] = self._fold(module)
        folded = self._folded[module]
        if folded is None:
            raise SetupError(f"{module} imports itself through others, which a bundle cannot do.")
        return folded

    def _fold(self, module: str) -> Folded:
        path = self.path(module)
        if path is None:
            raise SetupError(f"there is no module {module} to bundle.")
        shown = path.relative_to(self._root).as_posix()
        try:
            tree = ast.parse(path.read_bytes())
        except SyntaxError as error:
            raise SetupError(f"{shown}, line {error.lineno}: {error.msg}") from None
        folder = _Folder(self, module, shown, tree)
        folder.visit(tree)
        make_plain(tree)
        imports = folder.settle_imports()
        return Folded(shown, on_true_lines(tree), imports, folder.constants, folder.declarers)


class _Folder(ast.NodeTransformer):
    def __init__(self, sources: Sources, module: str, shown: str, tree: ast.Module) -> None:
        self.constants: dict[str, Any] = {}
        self._sources = sources
        self._module = module
        self._shown = shown
        self._tree = tree
        self._known: dict[str, Any] = {}
        self.declarers: set[str] = set()
        self._depth = 0
        self._in_viper = False
        self._bindings = Counter(
            node.arg if isinstance(node, ast.arg) else node.id
            for node in ast.walk(tree)
            if isinstance(node, ast.arg)
            or (isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load))
        )

    def visit_Module(self, node: ast.Module) -> ast.AST:
        # Functions come last, since they may use a constant that is defined below them.
        done = {id(s): self.visit(s) for s in node.body if not _is_definition(s)}
        results = [self.visit(s) if _is_definition(s) else done[id(s)] for s in node.body]
        node.body = [s for r in results if r for s in (r if isinstance(r, list) else [r])]
        return node

    def visit(self, node: ast.AST) -> Any:
        if isinstance(node, ast.expr) and (value := self._value(node)) is not _UNKNOWN:
            return ast.copy_location(_literal(value), node)
        result = super().visit(node)
        if getattr(result, "body", None) == [] and not isinstance(result, ast.Module):
            result.body = [ast.copy_location(ast.Pass(), node)]
        return result

    def visit_Import(self, node: ast.Import) -> ast.AST:
        for alias in node.names:
            if alias.name.startswith(_PACKAGES):
                raise self._error(node, "write `from PACKAGE import MODULE`")
            self._learn(alias, {"sys": _SYS, "math": math}.get(alias.name, _UNKNOWN))
        return node

    def visit_ImportFrom(self, node: ast.ImportFrom) -> ast.AST:
        if node.level or node.names[0].name == "*":
            raise self._error(node, "a bundle takes no relative or starred import")
        for alias in node.names:
            if node.module == "math":
                self._learn(alias, getattr(math, alias.name))
            elif _is_ours(node):
                self._import_ours(node, alias)
        return node

    def _import_ours(self, node: ast.ImportFrom, alias: ast.alias) -> None:
        if self._depth:
            raise self._error(node, "a bundle imports its own modules only at the top level")
        module, name = str(node.module), alias.asname or alias.name
        if self._sources.path(f"{module}.{alias.name}"):
            constants = self._sources.fold(f"{module}.{alias.name}").constants
            self._known[name] = SimpleNamespace(**constants)
        elif alias.name in (constants := self._sources.fold(module).constants):
            if self._bindings[name]:
                raise self._error(node, f"the constant {name} is given another value in this file")
            self._known[name] = constants[alias.name]
        elif alias.name in self._sources.fold(module).declarers:
            self.declarers.add(name)

    def _learn(self, alias: ast.alias, value: object) -> None:
        name = alias.asname or alias.name
        if value is not _UNKNOWN and not self._bindings[name]:
            self._known[name] = value

    def visit_Expr(self, node: ast.Expr) -> ast.AST | None:
        if isinstance(node.value, ast.Constant) or self._declares(node.value):
            return None
        return self.generic_visit(node)

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.AST | None:
        if node.value is None:
            return None
        return self.visit_Assign(ast.copy_location(ast.Assign([node.target], node.value), node))

    def visit_Assign(self, node: ast.Assign) -> ast.AST | None:
        target, value = node.targets[0], node.value
        if self._depth or len(node.targets) > 1:
            return self.generic_visit(node)
        if isinstance(value, ast.Call) and ast.unparse(value.func) == "Declarations":
            self.declarers.add(ast.unparse(target))
            live = _live(self._module, ast.unparse(target))
            packed = f"Declarations.packed{live.param_table, live.readout_count, live.output_count}"
            node.value = ast.parse(packed, mode="eval").body
            return node
        pairs = [(target, value)]
        if isinstance(target, ast.Tuple) and isinstance(value, ast.Tuple):
            pairs = list(zip(target.elts, value.elts, strict=False))
        found = {ast.unparse(name): self._constant(name, source) for name, source in pairs}
        if _UNKNOWN in found.values():
            return self.generic_visit(node)
        self.constants.update(found)
        self._known.update(found)
        return None

    def _constant(self, name: ast.expr, source: ast.expr) -> object:
        if not (isinstance(name, ast.Name) and name.id.isupper() and self._bindings[name.id] == 1):
            return _UNKNOWN
        return _live(self._module, name.id) if self._declares(source) else self._value(source)

    def _declares(self, node: ast.expr) -> bool:
        if not (isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute)):
            return False
        if ast.unparse(node.func.value) not in self.declarers:
            return False
        if self._depth:
            raise self._error(node, "declare at the top level of the file")
        return True

    def visit_Call(self, node: ast.Call) -> Any:
        if self._declares(node):
            raise self._error(node, "give each declaration a line: `NAME = declare...(...)`")
        if not self._in_viper and ast.unparse(node.func) in _POINTER_CASTS:
            return self.visit(node.args[0])
        return self.generic_visit(node)

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        self.generic_visit(node)
        if isinstance(node.op, ast.Div):
            node.left, node.right = map(self._whole, (node.left, node.right))
        return node

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        self.generic_visit(node)
        node.left, *node.comparators = map(self._whole, [node.left, *node.comparators])
        return node

    def _whole(self, node: ast.expr) -> ast.expr:
        """In a comparison or a division, 3 does as well as 3.0, and takes no heap."""
        match node:
            case ast.Constant(float(value)) if value.is_integer() and 0 < value < _LARGEST_WHOLE:
                return node if self._in_viper else ast.Constant(int(value))
            case ast.UnaryOp(ast.USub()):
                node.operand = self._whole(node.operand)
        return node

    def visit_If(self, node: ast.If) -> Any:
        test = self._value(node.test)
        if test is _UNKNOWN:
            return self._nested(node)
        taken = ast.Module(node.body if test else node.orelse, [])
        self.generic_visit(taken)
        return taken.body

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST | None:
        if "host_only" in map(ast.unparse, node.decorator_list):
            return None
        for decorator in node.decorator_list:
            if isinstance(decorator, ast.Name) and decorator.id == "native":
                decorator.id = "micropython.native"
            elif isinstance(decorator, ast.Name) and decorator.id == "fixed_point":
                emitter = "native" if self._sources.wide_words else "viper"
                decorator.id = f"micropython.{emitter}"
        if not self._sources.machine_code:
            kept = [d for d in node.decorator_list if ast.unparse(d) not in _MACHINE_CODE]
            node.decorator_list = kept
        self._in_viper = "micropython.viper" in map(ast.unparse, node.decorator_list)
        node.returns = self._annotation(node.returns)
        for argument in ast.walk(node.args):
            if isinstance(argument, ast.arg):
                argument.annotation = self._annotation(argument.annotation)
        return self._nested(node)

    def _annotation(self, node: ast.expr | None) -> ast.expr | None:
        """Viper needs its own types named, and refuses any other. Other code needs none."""
        is_vipers = node and ast.unparse(node) in ("int", "uint", *_POINTER_CASTS)
        return node if self._in_viper and is_vipers else None

    def _nested(self, node: ast.AST) -> ast.AST:
        self._depth += 1
        self.generic_visit(node)
        self._depth -= 1
        return node

    visit_ClassDef = visit_For = visit_While = visit_Try = visit_With = _nested

    def _value(self, node: ast.expr) -> object:
        """The number or text that an expression always has, if it has one."""
        for part in ast.walk(node):
            if isinstance(part, ast.Name) and part.id not in self._known:
                return _UNKNOWN
            if not isinstance(getattr(part, "ctx", ast.Load()), ast.Load):
                return _UNKNOWN
        try:
            code = compile(ast.fix_missing_locations(ast.Expression(node)), self._shown, "eval")
            value = eval(code, {"__builtins__": {}}, self._known)
        except Exception:
            return _UNKNOWN  # it is for the board to work out, or to fail on
        if isinstance(value, int | str | bytes) or (type(value) is float and math.isfinite(value)):
            return value
        return _UNKNOWN

    def settle_imports(self) -> tuple[str, ...]:
        """Drop unused imports and give ours their board names. Returns ours."""
        used = {node.id for node in ast.walk(self._tree) if isinstance(node, ast.Name)}
        used -= set(_POINTER_CASTS)  # any that are left are viper's own
        body: list[ast.stmt] = []
        ours = []
        for node in self._tree.body:
            if not isinstance(node, ast.Import | ast.ImportFrom):
                body.append(node)
                continue
            node.names = [alias for alias in node.names if (alias.asname or alias.name) in used]
            if isinstance(node, ast.ImportFrom) and _is_ours(node):
                for alias in list(node.names):
                    if self._sources.path(module := f"{node.module}.{alias.name}"):
                        ours.append(module)
                        node.names.remove(alias)
                        renamed = ast.alias(board_name(module), alias.asname or alias.name)
                        body.append(ast.copy_location(ast.Import([renamed]), node))
                if node.names:
                    ours.append(str(node.module))
                    node.module = board_name(str(node.module))
            if node.names:
                body.append(node)
        # As globals, they spare each use a vain search and a walk along the built-ins.
        if common := sorted(used & _COMMON_BUILTINS - set(self._bindings)):
            names = [ast.alias(name) for name in common]
            body.insert(0, ast.ImportFrom("builtins", names, 0, lineno=1))
        self._tree.body = body
        return tuple(ours)

    def _error(self, node: ast.stmt | ast.expr, remedy: str) -> SetupError:
        return SetupError(f"{self._shown}, line {node.lineno}: {remedy}.")


def _is_definition(node: ast.stmt) -> bool:
    return isinstance(node, ast.FunctionDef | ast.ClassDef)


def _is_ours(node: ast.ImportFrom) -> bool:
    return str(node.module).partition(".")[0] in _PACKAGES


def _live(module: str, name: str) -> Any:
    """What the name holds when the module runs on the host."""
    return getattr(importlib.import_module(module), name, None)


def _literal(value: Any) -> ast.expr:
    # Parsed back, so that a negative number gets the brackets that it needs.
    return ast.parse(repr(value), mode="eval").body
