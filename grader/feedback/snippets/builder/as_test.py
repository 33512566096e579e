"""Writes a small example as a pytest test that is as strict as the example's rule."""

import ast
import builtins
from textwrap import indent
from typing import Any

from grader.authoring import Case
from grader.feedback.snippets.host.comparison import Rule
from grader.feedback.snippets.host.observations import Observation, read_observation


class NoLiteral(ValueError):
    """The right answer cannot be written as plain Python data."""


def as_test(name: str, case: Case) -> str:
    """The source of a function that needs no import beside it. Raises NoLiteral."""
    *before, last = map(ast.unparse, ast.parse(case.input).body)
    rule, expected = Rule(*case.table), read_observation(case.expected)
    parameters = ""
    if expected.raised:
        check = _raises(last, expected, rule)
    elif rule.is_of_output:
        parameters, check = "capsys", ["capsys.readouterr()", last, *_prints(expected, rule)]
    elif rule.looks_at == "value":
        check = [f"result = {last}", f"assert {_equals(expected.value, rule)}"]
    elif rule.looks_at == "kind" and not isinstance(expected.value, (bool, type(None))):
        check = [f"assert ({last}) is not None"]
    else:
        check = [last]
    imports = ["import pytest"] if any("pytest." in line for line in check) else []
    return f"def {name}({parameters}):\n" + indent("\n".join([*imports, *before, *check]), "    ")


def _raises(call: str, expected: Observation, rule: Rule) -> list[str]:
    name = next(name for name in expected.raised if hasattr(builtins, name))
    lines = [f"with pytest.raises({'Exception' if rule.any_exception else name}) as raised:"]
    lines.append(f"    {call}")
    if not rule.any_message:
        lines.append(f"assert str(raised.value) == {expected.message!r}")
    return lines


def _prints(expected: Observation, rule: Rule) -> list[str]:
    printed, right = "capsys.readouterr().out", expected.printed
    if rule.any_case:
        printed, right = f"{printed}.lower()", right.lower()
    if rule.looks_at == "printed among more":
        wanted = [line.strip() for line in right.splitlines() if line.strip()]
        return [f"printed = {printed}", *(f"assert {line!r} in printed" for line in wanted)]
    if rule.any_spacing:
        return [f"assert {printed}.split() == {right.split()!r}"]
    return [f"assert {printed} == {right!r}"]


def _equals(tree: Any, rule: Rule) -> str:
    right, result = _value(tree), "result"
    if rule.any_truth and isinstance(right, (bool, type(None))):
        return "result" if right else "not result"
    if isinstance(right, str):
        if rule.any_spacing:
            result, right = f"{result}.strip()", right.strip()
        if rule.any_case:
            result, right = f"{result}.lower()", right.lower()
    elif isinstance(right, (list, tuple, set)):
        if rule.any_order or (isinstance(right, set) and rule.any_container):
            result, right = "sorted(result, key=repr)", sorted(right, key=repr)
        elif rule.any_container:
            result, right = "list(result)", list(right)
    if _has_floats(right):
        tolerance = f"rel={rule.tolerance}, abs={rule.tolerance}"
        return f"{result} == pytest.approx({right!r}, {tolerance})"
    return f"{result} == {right!r}"


def _has_floats(value: object) -> bool:
    """Raises NoLiteral for floats that lie too deep for `pytest.approx`."""
    if not isinstance(value, (list, tuple, set, dict)):
        return isinstance(value, float)
    items = list(value.values() if isinstance(value, dict) else value)
    if not any(map(_has_floats, items)):
        return False
    if isinstance(value, set) or any(isinstance(item, (list, tuple, set, dict)) for item in items):
        raise NoLiteral
    return True


def _value(tree: Any) -> Any:
    match tree:
        case ["list", *items]:
            return list(map(_value, items))
        case ["tuple", *items]:
            return tuple(map(_value, items))
        case ["set", *items]:
            return set(map(_value, items))
        case ["dict", *pairs]:
            return dict(map(_value, pairs))
        case [*_]:
            raise NoLiteral
    return tree
