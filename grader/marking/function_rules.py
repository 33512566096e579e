"""Checks the rules that forbid or require calls, loops or recursion in a function.

`rules.py` calls this, wherever marking runs. A rule also covers the helpers that the function
uses. Doubt favours the student: what is forbidden must surely be there, and what is required
need only possibly be.
"""

from __future__ import annotations

import ast
import builtins
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from graphlib import CycleError, TopologicalSorter

from grader.marking.scopes import Program, Scope, Target
from grader.model.function_rule import FunctionRule, phrase
from grader.model.marks import Violation
from grader.model.suite import Files, Suite

MAX_SCOPES = 1000  # functions and classes; in a larger submission, what is required is assumed
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_SYNTAX: dict[str, tuple[type[ast.AST], ...]] = {
    "loops": (ast.For, ast.AsyncFor, ast.While),
    "for": (ast.For, ast.AsyncFor),
    "while": (ast.While,),
    "comprehensions": _COMPREHENSIONS,
}
_CALL_THEIR_FIRST_ARGUMENT = ("builtins.map", "builtins.filter", "functools.reduce")
_DYNAMIC = {"eval", "exec", "getattr", "globals"}  # with these, anything may be called


def broken_function_rules(suite: Suite, files: Files) -> Iterator[Violation]:
    if not suite.rules.functions:
        return
    submission = _Submission(files, suite.template)
    for rule in suite.rules.functions:
        roots = submission.covered_by(rule)
        for thing in rule.forbid:
            yield from _forbidden(submission, rule, roots, thing)
        for thing in rule.require:
            yield from _required(submission, rule, roots, thing)


def _forbidden(
    submission: _Submission, rule: FunctionRule, roots: list[Scope], thing: str
) -> Iterator[Violation]:
    """Yield a violation wherever the functions in `roots`, or their helpers, surely use it."""
    scopes = _reached(roots, submission.sure_helpers)
    if thing == "recursion":
        found = submission.sure_recursion(scopes)
    else:
        found = [(scope, node) for scope in scopes for node in submission.sure_uses(scope, thing)]
    for scope, node in found:
        message = f"{rule.subject} must not {phrase(thing)}."
        if rule.function and scope not in roots and scope.name.isidentifier():
            message += f" That includes its helper {scope.name}."
        yield Violation(rule.id, scope.file, getattr(node, "lineno", 1), message)


def _required(
    submission: _Submission, rule: FunctionRule, roots: list[Scope], thing: str
) -> Iterator[Violation]:
    """Yield a violation if the functions in `roots`, and their helpers, cannot be using it."""
    # A function that is not written yet has lost its marks already.
    written = [root for root in roots if not submission.is_unwritten(root)]
    if written and not submission.may_use(roots, thing):
        line = getattr(written[0].node, "lineno", 1)
        yield Violation(rule.id, written[0].file, line, f"{rule.subject} must {phrase(thing)}.")


class _Submission:
    """What a submission's functions call, surely or possibly."""

    def __init__(self, files: Files, template: Files) -> None:
        self._program = Program(files)
        given = Program(template).scopes
        self._given = {(scope.file, scope.name): scope for scope in given if scope.is_function}
        self._by_name: defaultdict[str, list[Scope]] = defaultdict(list)
        for scope in self._program.scopes:
            self._by_name[scope.name.rpartition(".")[2]].append(scope)

    def covered_by(self, rule: FunctionRule) -> list[Scope]:
        """The scopes that a rule is about.

        They are the rule's function if it names one, or else all the template's functions, or else,
        for a script, its whole files.
        """
        modules = list(self._program.modules.values())
        names = [rule.function] if rule.function else [name for _, name in self._given]
        if not names:
            return modules
        found = []
        for module in modules:
            for name in names:
                target: Target = module
                for step in name.split("."):
                    target = self._program.member(target, step)
                if isinstance(target, Scope) and target.is_function and target not in found:
                    found.append(target)
        return found

    def is_unwritten(self, scope: Scope) -> bool:
        """Whether a function has the same shape as in the template, or only placeholders."""
        given = self._given.get((scope.file, scope.name))
        if given and [*map(type, given.nodes)] == [*map(type, scope.nodes)]:
            return True
        body = [node for node in scope.nodes if isinstance(node, ast.stmt)]
        return scope.is_function and bool(body) and all(map(_is_placeholder, body))

    def sure_helpers(self, scope: Scope) -> Iterator[Scope]:
        """The functions that the scope surely uses, among those that the template lacks."""
        for node in scope.nodes:
            if isinstance(node, (ast.Name, ast.Attribute)) and not isinstance(node.ctx, ast.Load):
                continue
            if isinstance(node, ast.expr):
                helper = self._function(self._program.resolve(node, scope))
                if helper and (helper.file, helper.name) not in self._given:
                    yield helper

    def sure_uses(self, scope: Scope, thing: str) -> Iterator[ast.AST]:
        if thing in _SYNTAX:
            yield from (node for node in scope.nodes if isinstance(node, _SYNTAX[thing]))
            return
        for called in self._called(scope):
            if self._is_surely(called, scope, thing.removesuffix("()")):
                yield called

    def sure_recursion(self, scopes: list[Scope]) -> list[tuple[Scope, ast.AST]]:
        """One call that is part of a cycle among these functions, if there is any."""
        calls: dict[Scope, dict[Scope, ast.AST]] = {scope: {} for scope in scopes}
        for scope in scopes:
            for called in self._called(scope):
                callee = self._function(self._program.resolve(called, scope))
                if callee and callee in calls:
                    calls[scope].setdefault(callee, called)
        if cycle := _cycle(scopes, calls.__getitem__):
            callee, caller = cycle[:2]
            return [(caller, calls[caller][callee])]
        return []

    def may_use(self, roots: list[Scope], thing: str) -> bool:
        """Whether the functions, or anything that they may call, could use the thing."""
        if len(self._program.scopes) > MAX_SCOPES:
            return True
        scopes = _reached(roots, self._possible_helpers)
        nodes = [node for scope in scopes for node in scope.nodes]
        names = {name for scope in scopes for name in self._mentioned(scope)}
        if names & _DYNAMIC:
            return True
        if thing == "recursion":
            if any(map(_may_recur_unnamed, scopes)):
                return True
            return bool(_cycle(scopes, self._possible_helpers))
        if thing in _SYNTAX:
            kinds = _SYNTAX[thing] + (_COMPREHENSIONS if thing in ("loops", "for") else ())
            return any(isinstance(node, kinds) for node in nodes)
        return thing.removesuffix("()").rpartition(".")[2] in names

    def _possible_helpers(self, scope: Scope) -> Iterator[Scope]:
        """Every definition with a name that it mentions, and the lambdas that it holds."""
        for name in self._mentioned(scope):
            for named in self._by_name.get(name, ()):
                yield named
                if named.is_class and (constructor := self._function(named)):
                    yield constructor
        for node in self._with_values(scope):
            if isinstance(node, ast.Lambda) and node in self._program.by_node:
                yield self._program.by_node[node]

    def _mentioned(self, scope: Scope) -> set[str]:
        """The attributes that it reads, and the names other than its plain variables."""
        names, read = set(), set()
        for node in self._with_values(scope):
            if isinstance(node, ast.Attribute):
                names.add(node.attr)
            elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
                read.add(node.id)
        for name in read:
            home, bindings = self._program.bindings_of(name, scope)
            if not home.is_function or any(isinstance(each, Scope) for each in bindings):
                names.add(name)
            names.update(each.rpartition(".")[2] for each in bindings if isinstance(each, str))
        return names

    def _with_values(self, scope: Scope) -> list[ast.AST]:
        """Its nodes, its decorators, and what is assigned elsewhere to the names that it reads."""
        nodes, seen = list(scope.nodes), set()
        for decorator in getattr(scope.node, "decorator_list", ()):
            nodes += ast.walk(decorator)
        for node in nodes:  # the list grows
            if isinstance(node, ast.Name) and node.id not in seen:
                seen.add(node.id)
                home, bindings = self._program.bindings_of(node.id, scope)
                if home is scope:
                    continue
                for value in bindings:
                    if isinstance(value, ast.expr):
                        nodes += ast.walk(value)
        return nodes

    def _called(self, scope: Scope) -> Iterator[ast.expr]:
        """What it calls, or gives to a call such as `map` that does."""
        for node in scope.nodes:
            if isinstance(node, ast.Call):
                yield node.func
                yield from (keyword.value for keyword in node.keywords if keyword.arg == "key")
                if self._program.resolve(node.func, scope) in _CALL_THEIR_FIRST_ARGUMENT:
                    yield from node.args[:1]

    def _is_surely(self, called: ast.expr, scope: Scope, name: str) -> bool:
        """Whether an expression is the function `sorted` or `math.sqrt`, or the method `.sort`."""
        target = self._program.resolve(called, scope)
        if name.startswith("."):
            return self._is_surely_method(called, target, name[1:])
        if isinstance(target, Scope):
            return target.name == name and (target.file, name) in self._given
        if target is None:
            return False
        module, _, function = name.rpartition(".")
        if hasattr(builtins, name):
            return target == f"builtins.{name}"
        if module:
            starred = self._program.bindings_of("*", scope)[0].starred
            # After `from math import *`, `sqrt` has no binding, and so resolves as a builtin.
            came_starred = module in starred and not hasattr(builtins, function)
            if came_starred and target == f"builtins.{function}":
                return True
            return target in (name, f"builtins.{name}")
        return target.rpartition(".")[2] == name

    def _is_surely_method(self, called: ast.expr, target: Target, method: str) -> bool:
        """Whether it is a built-in type's method. It may not be if a student's class has one."""
        if not isinstance(called, ast.Attribute) or called.attr != method:
            return False
        if isinstance(target, str):
            return target.startswith("builtins.")  # as in `list.sort(items)`
        is_own = any(each.parent and each.parent.is_class for each in self._by_name[method])
        return target is None and not is_own

    def _function(self, target: Target) -> Scope | None:
        """The student's function that a call of the target runs."""
        if isinstance(target, Scope) and target.is_class:
            target = self._program.member(target, "__init__")
        return target if isinstance(target, Scope) and target.is_function else None


def _reached(roots: list[Scope], step: Callable[[Scope], Iterable[Scope]]) -> list[Scope]:
    """The roots, and every scope that can be reached from them by taking `step` again and again."""
    found, seen = list(roots), set(roots)
    for scope in found:  # the list grows
        for other in step(scope):
            if other not in seen:
                seen.add(other)
                found.append(other)
    return found


def _cycle(scopes: list[Scope], callees: Callable[[Scope], Iterable[Scope]]) -> list[Scope]:
    """A cycle of calls, or an empty list. The next calls each, and the last is the first again."""
    try:
        TopologicalSorter({scope: list(callees(scope)) for scope in scopes}).prepare()
    except CycleError as error:
        return list(error.args[1])
    return []


def _may_recur_unnamed(scope: Scope) -> bool:
    """Whether it may recur without naming itself, as `__len__` does by `len`, or `f` by `f(f)`."""
    name = scope.name.rpartition(".")[2]
    if name.startswith("__") and name.endswith("__") and name != "__init__":
        return True
    for node in scope.nodes:
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Name):
            given = [each.id for each in node.args if isinstance(each, ast.Name)]
            if node.func.id in given:
                return True
    return False


def _is_placeholder(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.Expr):
        return isinstance(statement.value, ast.Constant)
    return isinstance(statement, (ast.Pass, ast.Raise))
