"""Finds the tests that pass only because each starts with fresh modules.

Under plain pytest, a list in a default argument or on a class carries over from one test to the
next, and fails them. Here it does not, so such a pass is given to a person. `TestsHost` calls this,
beside the judge.
"""

from __future__ import annotations

import ast
from dataclasses import replace

from grader.kinds.pytest.host.messages import CaseInput
from grader.kinds.pytest.host.run import run_tests
from grader.model.ending import Ending
from grader.model.outcome import Outcome
from grader.model.source import parse
from grader.model.suite import Files, Part
from grader.session.budget import Budget
from grader.session.session import Session

CARRIES_OVER = (
    "Some tests pass alone, which is how they are marked, but fail after the earlier ones, as they "
    "would under plain pytest. A default argument, class attribute or global keeps old data."
)
MAX_TESTS = 40  # each repeats all those before it, so the time grows with the square

_CONTAINERS = (ast.List, ast.Dict, ast.Set, ast.ListComp, ast.DictComp, ast.SetComp, ast.Call)
_CHANGING_METHODS = frozenset(
    {"add", "append", "appendleft", "clear", "discard", "extend", "insert", "pop", "popleft"}
    | {"remove", "reverse", "setdefault", "sort", "update"}
)


def noting_carry_over(
    session: Session, part: Part, shown: bool, outcomes: dict[str, Outcome]
) -> dict[str, Outcome]:
    """The outcomes, with CARRIES_OVER as the message of each pass that fails in sequence."""
    cases = part.public if shown else part.hidden
    passed = [case for case in cases if outcomes[case.name].ending is Ending.RETURNED]
    if len(passed) < 2 or CaseInput(*passed[0].input).in_sequence:
        return outcomes
    if not may_keep_state(session.files):
        return outcomes
    in_sequence = tuple(
        case._replace(input=CaseInput(*case.input)._replace(in_sequence=True))
        for case in passed[:MAX_TESTS]
    )
    again = replace(part, public=in_sequence, hidden=in_sequence)
    noted = dict(outcomes)
    for name, outcome in run_tests(session, again, shown, Budget(session)).items():
        if outcome.ending in (Ending.REJECTED, Ending.RAISED):
            noted[name] = outcomes[name]._replace(message=CARRIES_OVER)
    return noted


def may_keep_state(files: Files) -> bool:
    """Whether the source looks as if one call could leave data for the next."""
    trees = [parse(text) for name, text in files.items() if name.endswith(".py")]
    return any(_keeps_state(tree) for tree in trees if tree)


def _keeps_state(module: ast.Module) -> bool:
    shared = _containers_in(module.body)
    for node in ast.walk(module):
        if isinstance(node, ast.Global):
            return True
        if isinstance(node, ast.ClassDef) and not node.decorator_list and _containers_in(node.body):
            return True
        if isinstance(node, ast.FunctionDef):
            defaults = [*node.args.defaults, *node.args.kw_defaults]
            if any(isinstance(default, _CONTAINERS) for default in defaults):
                return True
            if any(_name_changed_by(inner) in shared for inner in ast.walk(node)):
                return True
    return False


def _containers_in(body: list[ast.stmt]) -> set[str]:
    """The names that these statements bind to something that can be changed."""
    names = set()
    for statement in body:
        match statement:
            case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), _, value):
                if isinstance(value, _CONTAINERS):
                    names.add(name)
    return names


def _name_changed_by(node: ast.AST) -> str | None:
    match node:
        case ast.Subscript(ast.Name(name), _, ast.Store() | ast.Del()):
            return name
        case ast.Attribute(ast.Name(name), method) if method in _CHANGING_METHODS:
            return name
    return None
