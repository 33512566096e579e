"""Works out what the names in a submission stand for, from its syntax trees alone.

`function_rules.py` calls this, wherever marking runs. Nothing here runs the student's code.
"""

from __future__ import annotations

import ast
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property

from grader.model.source import parse
from grader.model.suite import Files
from grader.runner.modules import module_name

MAX_ALIASES = 20  # in one chain, such as `a = sorted`, `b = a`
MAX_BINDINGS = 20  # of one name; with more, it is not known what it stands for
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)


@dataclass(eq=False)
class Scope:
    """A module, a class or a function."""

    file: str
    name: str  # such as Stack.push; empty for a module
    node: ast.AST
    parent: Scope | None
    nodes: list[ast.AST] = field(default_factory=list)  # without those of the scopes inside it
    bindings: dict[str, list[Binding]] = field(default_factory=lambda: defaultdict(list))
    starred: list[str] = field(default_factory=list)  # the modules in `from ... import *`

    @cached_property
    def statements(self) -> set[ast.AST]:
        """What always runs: the nodes directly inside it."""
        return set(ast.iter_child_nodes(self.node))

    @property
    def is_class(self) -> bool:
        return isinstance(self.node, ast.ClassDef)

    @property
    def is_function(self) -> bool:
        return isinstance(self.node, _FUNCTIONS)


# What a name is given: a definition, an import's dotted name, an expression, or something unknown.
Binding = Scope | str | ast.expr | None
# What an expression surely is: a definition of the student's, or a library's dotted name.
Target = Scope | str | None


class Program:
    """The scopes of a submission. A file that cannot be parsed has none."""

    def __init__(self, files: Files) -> None:
        self.modules: dict[str, Scope] = {}
        self.scopes: list[Scope] = []
        self.by_node: dict[ast.AST, Scope] = {}
        for path, text in files.items():
            if tree := parse(text):
                self.modules[module_name(path)] = self._add(Scope(path, "", tree, None))
        for scope in self.scopes:  # the list grows as inner scopes are found
            self._read(scope)

    def bindings_of(self, name: str, scope: Scope) -> tuple[Scope, list[Binding]]:
        """The scope that a name is looked up in, and all that it is given there."""
        home = scope
        while home.parent and (name not in home.bindings or (home.is_class and home is not scope)):
            home = home.parent
        return home, home.bindings.get(name, [])

    def resolve(self, node: ast.expr, scope: Scope, depth: int = 0) -> Target:
        """What an expression stands for, or None if that is not sure."""
        if depth > MAX_ALIASES:
            return None
        if isinstance(node, ast.Lambda):
            return self.by_node.get(node)
        if isinstance(node, ast.Name):
            home, bindings = self.bindings_of(node.id, scope)
            if bindings:
                return self._only(bindings, home, depth)
            return self._unbound(node.id, home, depth)
        if isinstance(node, ast.Attribute):
            return self.member(self._owner(node.value, scope, depth), node.attr, depth)
        return None

    def member(self, owner: Target, name: str, depth: int = 0) -> Target:
        """An attribute of a module or a class."""
        if isinstance(owner, str):
            return self._imported(f"{owner}.{name}", depth)
        if owner is None or owner.is_function:
            return None
        return self._only(owner.bindings.get(name, []), owner, depth)

    def _owner(self, node: ast.expr, scope: Scope, depth: int) -> Target:
        """The module or class whose attribute is read, also through `self` or a new instance."""
        if isinstance(node, ast.Call):
            made = self.resolve(node.func, scope, depth + 1)
            return made if isinstance(made, Scope) and made.is_class else None
        if isinstance(node, ast.Name) and node.id in ("self", "cls"):
            method, bindings = self.bindings_of(node.id, scope)
            if len(bindings) == 1 and method.parent and method.parent.is_class:
                return method.parent
        return self.resolve(node, scope, depth + 1)

    def _only(self, bindings: list[Binding], home: Scope, depth: int) -> Target:
        """The one thing that a name is bound to, or None if that is not sure.

        If it has several unconditional definitions, the last counts.
        """
        if not bindings or len(bindings) > MAX_BINDINGS or depth > MAX_ALIASES:
            return None
        last = bindings[-1]
        if any(each != last for each in bindings):
            for each in bindings:
                if not isinstance(each, Scope) or each.node not in home.statements:
                    return None
        if isinstance(last, str):
            return self._imported(last, depth + 1)
        if isinstance(last, ast.expr):
            return self.resolve(last, home, depth + 1)
        return last

    def _imported(self, dotted: str, depth: int) -> Target:
        if dotted in self.modules:
            return self.modules[dotted]
        module, _, name = dotted.rpartition(".")
        if module in self.modules:
            return self.member(self.modules[module], name, depth + 1)
        return dotted

    def _unbound(self, name: str, module: Scope, depth: int) -> Target:
        """A name that the file never binds is built in, or came with `import *`."""
        for source in reversed(module.starred):
            if source in self.modules and name in self.modules[source].bindings:
                return self.member(self.modules[source], name, depth + 1)
        return f"builtins.{name}"

    def _add(self, scope: Scope) -> Scope:
        self.scopes.append(scope)
        self.by_node[scope.node] = scope
        return scope

    def _read(self, scope: Scope) -> None:
        """List a scope's own nodes in source order, and what they bind."""
        values: dict[ast.AST, ast.expr] = {}  # by the target of a plain assignment
        waiting = _inside(scope.node)[::-1]
        while waiting:
            node = waiting.pop()
            scope.nodes.append(node)
            if isinstance(node, (*_FUNCTIONS, ast.ClassDef)):
                name = getattr(node, "name", "<lambda>")
                full_name = f"{scope.name}.{name}".lstrip(".")
                scope.bindings[name].append(self._add(Scope(scope.file, full_name, node, scope)))
                continue
            if isinstance(node, ast.Assign):
                values |= dict.fromkeys(node.targets, node.value)
            elif isinstance(node, ast.AnnAssign) and node.value:
                values[node.target] = node.value
            _bind(node, scope, values)
            waiting += _inside(node)[::-1]


def _inside(node: ast.AST) -> list[ast.AST]:
    """A node's children, without annotations and decorators, which are not its own work."""
    skipped = {getattr(node, "annotation", None), getattr(node, "returns", None)}
    skipped.update(getattr(node, "decorator_list", ()))
    return [child for child in ast.iter_child_nodes(node) if child not in skipped]


def _bind(node: ast.AST, scope: Scope, values: dict[ast.AST, ast.expr]) -> None:
    if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
        scope.bindings[node.id].append(values.get(node))
    elif isinstance(node, ast.arg):
        scope.bindings[node.arg].append(None)
    elif isinstance(node, (ast.ExceptHandler, ast.MatchAs, ast.MatchStar)) and node.name:
        scope.bindings[node.name].append(None)
    elif isinstance(node, (ast.Global, ast.Nonlocal)):
        outer = scope.parent
        while outer:  # it may be given anything from here
            for name in node.names:
                outer.bindings[name].append(None)
            outer = outer.parent
    elif isinstance(node, ast.Import):
        for alias in node.names:
            top = alias.name.partition(".")[0]
            scope.bindings[alias.asname or top].append(alias.name if alias.asname else top)
    elif isinstance(node, ast.ImportFrom):
        package = scope.file.split("/")[: -node.level] if node.level else []
        module = ".".join(filter(None, [*package, node.module]))
        for alias in node.names:
            if alias.name == "*":
                scope.starred.append(module)
            else:
                scope.bindings[alias.asname or alias.name].append(f"{module}.{alias.name}")
