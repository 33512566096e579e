"""Finds the names in a solution's module that are the author's, and not the student's work.

`given_names.py` calls this while an assignment is built, in the process of the tests. The sources
are the reference's and the template's, and are only parsed.
"""

from __future__ import annotations

import ast
import copy
import re
from collections.abc import Collection, Iterator

from grader.model.source import parse
from grader.model.statements import FUNCTIONS, free_names

_TOLERANCE = re.compile(r"(?:\w*_)?(?:eps(?:ilon)?|[ar]?tol(?:erance)?|precision)(?:_\w*)?", re.I)
_COMPARING_CALL = re.compile(r"all|any|bool|isinstance|\w*(?:close|equals?)|assert\w*")
_DEFINITIONS = (*FUNCTIONS, ast.ClassDef)
_IMPORTS = (ast.Import, ast.ImportFrom)


class GivenCode:
    """One module. `statements` has the source that defines each of the author's names.

    Those are what it imports from anywhere but the student's own modules, the checking functions
    that the template has just as the reference does, and the numbers that those functions read.
    """

    def __init__(self, reference: str, template: str, students_modules: Collection[str]) -> None:
        self._tree = parse(reference) or ast.Module([], [])
        self._students = students_modules
        self._bindings = bindings_of(self._tree)
        self._in_template = bindings_of(parse(template) or ast.Module([], []))
        self.statements: dict[str, str] = {}
        self._add_imports()
        self._add_checkers_and_numbers()

    def starred_modules(self, name: str) -> list[str]:
        """The modules whose `import *` could have brought the name, the last one first."""
        if name in self._bindings or not self._is_only_imported(name):
            return []
        modules: list[str] = []
        for node in self._bindings.get("*", ()):
            if isinstance(node, ast.ImportFrom) and node.module and not self._is_students(node):
                modules.insert(0, node.module)
        return modules

    def _add_imports(self) -> None:
        for name, nodes in self._bindings.items():
            if name == "*" or not self._is_only_imported(name):
                continue
            if not any(map(self._is_students, nodes)):
                self.statements[name] = "\n".join(_imports_of(name, nodes))

    def _add_checkers_and_numbers(self) -> None:
        read_by_checkers: set[str] = set()
        for name in self._bindings:
            node = self._unchanged(name)
            if isinstance(node, ast.FunctionDef) and self._is_checker(node):
                self.statements[name] = _source_of(node)
                read_by_checkers |= free_names(node)
        for name in self._bindings:
            node = self._unchanged(name)
            if (
                node
                and _sets_a_number(node)
                and (name in read_by_checkers or _TOLERANCE.fullmatch(name))
            ):
                self.statements[name] = _source_of(node)

    def _is_only_imported(self, name: str) -> bool:
        nodes = [*self._bindings.get(name, ()), *self._in_template.get(name, ())]
        return all(isinstance(node, _IMPORTS) for node in nodes)

    def _is_students(self, node: ast.stmt) -> bool:
        """Whether an import statement could bring something that the student writes."""
        if isinstance(node, ast.ImportFrom):
            return bool(node.level) or (node.module or "").partition(".")[0] in self._students
        assert isinstance(node, ast.Import)
        return any(alias.name.partition(".")[0] in self._students for alias in node.names)

    def _unchanged(self, name: str) -> ast.stmt | None:
        """The one statement that defines the name, if the template has the same."""
        ours, theirs = self._bindings[name], self._in_template.get(name, [])
        if len(ours) == len(theirs) == 1 and _source_of(ours[0]) == _source_of(theirs[0]):
            return ours[0]
        return None

    def _is_checker(self, function: ast.FunctionDef) -> bool:
        """Whether it gives a verdict on its arguments, and works as well outside its module."""
        if function.decorator_list or not _gives_a_verdict(function):
            return False
        for node in ast.walk(function):
            if isinstance(node, (ast.Global, ast.Yield, ast.YieldFrom)):
                return False
        if free_names(function) & {"random", "input"}:
            return False
        others = [node for node in self._tree.body if node is not function]
        for node in (each for other in others for each in ast.walk(other)):
            if isinstance(node, ast.Attribute) and ast.unparse(node.value) == function.name:
                return False  # it keeps state in an attribute of its own
        # With one argument, it may be part of a data type that the student is free to change.
        is_used = any(function.name in free_names(node) for node in others)
        return len(function.args.args) >= (2 if is_used else 1)


def bindings_of(tree: ast.Module) -> dict[str, list[ast.stmt]]:
    """The statements that could give each global name a value. `*` is a name too."""
    bindings: dict[str, list[ast.stmt]] = {}
    for name, statement in _bound_in(tree, None):
        bindings.setdefault(name, []).append(statement)
    for node in ast.walk(tree):
        if isinstance(node, ast.Global):
            for name in node.names:
                bindings.setdefault(name, []).append(node)
    return bindings


def _bound_in(node: ast.AST, statement: ast.stmt | None) -> Iterator[tuple[str, ast.stmt]]:
    if isinstance(node, ast.stmt):
        statement = node
    if isinstance(node, _DEFINITIONS):
        yield node.name, node
    elif statement and isinstance(node, ast.alias):
        yield _name_bound_by(node), statement
    elif statement and isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
        yield node.id, statement
    elif not isinstance(node, (ast.Lambda, ast.comprehension)):
        for child in ast.iter_child_nodes(node):
            yield from _bound_in(child, statement)


def _name_bound_by(alias: ast.alias) -> str:
    return alias.asname or alias.name.partition(".")[0]


def _imports_of(name: str, nodes: list[ast.stmt]) -> Iterator[str]:
    """Each statement, without the other names that it imports."""
    for node in nodes:
        assert isinstance(node, _IMPORTS)
        alone = copy.copy(node)
        alone.names = [alias for alias in node.names if _name_bound_by(alias) == name]
        yield ast.unparse(alone)


def _source_of(node: ast.stmt) -> str:
    """Without a docstring, which may hold hidden examples, or annotations, which may not run."""
    if not isinstance(node, ast.FunctionDef):
        return ast.unparse(node)
    function = copy.deepcopy(node)
    if ast.get_docstring(function) is not None:
        function.body = function.body[1:] or [ast.Pass()]
    function.returns = None
    for argument in ast.walk(function.args):
        if isinstance(argument, ast.arg):
            argument.annotation = None
    return ast.unparse(function)


def _sets_a_number(node: ast.stmt) -> bool:
    match node:
        case ast.Assign([ast.Name()], value) | ast.AnnAssign(ast.Name(), _, ast.expr() as value):
            constants = [each.value for each in ast.walk(value) if isinstance(each, ast.Constant)]
            is_arithmetic = isinstance(value, (ast.Constant, ast.BinOp, ast.UnaryOp))
            is_numeric = all(type(constant) in (int, float) for constant in constants)
            return is_arithmetic and is_numeric and not free_names(value)
    return False


def _gives_a_verdict(function: ast.FunctionDef) -> bool:
    """Whether it compares something, and returns nothing but the outcome."""
    nodes = list(ast.walk(function))
    for node in nodes:
        if isinstance(node, ast.Return) and node.value and not _is_verdict(node.value):
            return False
    return any(isinstance(node, (ast.Compare, ast.Assert)) or _compares(node) for node in nodes)


def _is_verdict(value: ast.expr) -> bool:
    if isinstance(value, ast.IfExp):
        return _is_verdict(value.body) and _is_verdict(value.orelse)
    if isinstance(value, ast.UnaryOp):
        return isinstance(value.op, ast.Not)
    is_text_or_truth = isinstance(value, (ast.Constant, ast.JoinedStr, ast.Compare, ast.BoolOp))
    return is_text_or_truth or _compares(value)


def _compares(node: ast.AST) -> bool:
    if not isinstance(node, ast.Call):
        return False
    return _COMPARING_CALL.fullmatch(ast.unparse(node.func).rpartition(".")[2]) is not None
