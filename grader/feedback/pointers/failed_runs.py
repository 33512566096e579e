"""Lines on which a failing run of Python puts the fault by itself, with no edit tried."""

from __future__ import annotations

import ast
import re
from collections.abc import Collection, Iterator, Sequence

from grader.feedback.pointers.misconceptions import PINNED, SYMPTOM, Misconception
from grader.feedback.pointers.python_source import (
    FUNCTIONS,
    LOOPS,
    PythonSource,
    last_line,
    names_in,
    variables_in,
)
from grader.model.source import parse
from grader.model.verdict import CaseResult, Verdict

ENDLESS_LOOP, ONLY_STEP = "A loop that cannot end", "The only step"

_Found = Iterator[Misconception]
_NO_ITEM = (
    "An item that is not there",
    "This line fails when there is no item for it to take. What should happen then?",
)
# By the first pattern that fits. Left out are errors whose cause is mostly on an earlier line: an
# index that a loop has taken too far, a None that was passed on, and endless recursion.
_PINNED = {
    r"ZeroDivisionError": (
        "A division by zero",
        "This line leads to a division by zero. When can the divisor be 0, and what should happen "
        "then?",
    ),
    r"(Index|Key)Error: .?pop(item\(\)| from)": _NO_ITEM,
    r"KeyError": (
        "A key that is not there",
        "This line leads to a look-up of a key that is not there. Is it the right key? What should "
        "happen the first time that a key is met, or if it never is?",
    ),
    r"ValueError: (max\(|min\(|.*not in list|.*not found)": _NO_ITEM,
    r"UnboundLocalError": (
        "A variable with no value yet",
        "This line uses a variable that has no value yet. Is there a way to get here without "
        "assigning it?",
    ),
    r"ValueError: (invalid literal|could not convert)": (
        "Text that is no number",
        "This line turns a value into a number, and the value is not one number of that type. "
        "What is in it?",
    ),
    r"TypeError: .*\(\) (missing \d|takes .*argument|got .*(keyword|multiple values))": (
        "Arguments that do not fit",
        "This line leads to a call whose arguments do not fit the function. Which does it take?",
    ),
    r"ValueError: .* to unpack": (
        "Another number of values",
        "This line unpacks more or fewer values than there are names for. How many are there?",
    ),
    r"(TypeError|AttributeError): (?!.*NoneType)": (
        "A value of another type",
        "This line asks something of a value that it cannot do. Which type does each value have?",
    ),
}
_SYMPTOMS = {"A division by zero", "A value of another type", _NO_ITEM[0]}
_FIXED_INDEX = re.compile(r"\[ *(-?\d+|len\(\w+\) *(- *\d+)?) *\]")
_ANY_INDEX = re.compile(r"[\w\])]\[[^\[\]:]+\]")


def crashes(text: str, failures: Sequence[CaseResult]) -> _Found:
    """A failure has frames only if its last one is in this file."""
    if tree := parse(text):
        source = PythonSource(text, tree)
        for failure in failures:
            for rule in (_from_the_error, _never_ends, _pinned):
                yield from rule(source, failure)


def only_step(text: str, reached: Collection[int], sound: Collection[str]) -> _Found:
    """The failing runs went through one line and no other, but for functions that are sound."""
    ran: list[ast.stmt] = []
    for outer in (parse(text) or ast.Module([], [])).body:
        if getattr(outer, "name", "") not in sound:
            ran += [n for n in ast.walk(outer) if isinstance(n, ast.stmt) and n.lineno in reached]
    match [node for node in ran if not isinstance(node, FUNCTIONS)]:
        case [only] if last_line(only) == only.lineno:
            advice = "Work this line out by hand for a small input. Does it give the right answer?"
            yield Misconception(only.lineno, ONLY_STEP, advice)


def _pinned(source: PythonSource, failure: CaseResult) -> _Found:
    if failure.verdict is not Verdict.EXCEPTION or not failure.frames:
        return
    line = failure.frames[-1].line
    row = "".join(source.rows[line - 1 : line])
    for pattern, (title, text) in _PINNED.items():
        if re.match(pattern, failure.message) and not row.lstrip().startswith("raise"):
            yield Misconception(line, title, text, SYMPTOM if title in _SYMPTOMS else PINNED)
            break
    has_only_fixed = len(_FIXED_INDEX.findall(row)) >= max(len(_ANY_INDEX.findall(row)), 1)
    if re.match(r"IndexError: .*index out of range", failure.message) and has_only_fixed:
        yield Misconception(line, *_NO_ITEM, SYMPTOM)


def _never_ends(source: PythonSource, failure: CaseResult) -> _Found:
    """The run was stopped in a `while` loop, and a pass of it cannot change its condition."""
    line = failure.frames[-1].line if failure.frames and failure.verdict is Verdict.TIMEOUT else 0
    for loop in source.statements():
        if not isinstance(loop, ast.While) or not loop.lineno <= line <= last_line(loop):
            continue
        if not all(map(_is_plain, ast.walk(loop.test))):
            continue
        inside = [node for statement in loop.body for node in ast.walk(statement)]
        leaving = [n.lineno for n in inside if isinstance(n, (ast.Break, ast.Return, ast.Raise))]
        changing = _lines_that_may_change(names_in(loop.test), inside)
        if not leaving and not changing:
            yield Misconception(
                loop.lineno,
                ENDLESS_LOOP,
                "This loop assigns no variable that its condition tests, and has no `break` or "
                "`return`. Once it has begun, what would make it end?",
            )
        for jump in (node for node in inside if isinstance(node, ast.Continue)):
            own_loop = next(each for each in source.ancestors(jump) if isinstance(each, LOOPS))
            if own_loop is loop and changing and jump.lineno < min(changing):
                yield Misconception(
                    jump.lineno,
                    "A continue that skips the loop's step",
                    "`continue` goes straight back to the loop's condition. So this pass skips "
                    "the lines below it that may change what the condition tests.",
                )


def _is_plain(node: ast.AST) -> bool:
    """Whether this piece of a condition depends on its variables alone, and changes none."""
    if isinstance(node, ast.Call):
        return ast.unparse(node.func) in ("len", "abs", "int", "str", "min", "max", "sum")
    return not isinstance(node, (ast.Attribute, ast.Subscript, ast.NamedExpr))


def _lines_that_may_change(names: Collection[str], nodes: Sequence[ast.AST]) -> list[int]:
    """Those that assign one of these variables or a piece of it, or that give it to a call."""
    lines = []
    for node in nodes:
        is_assigned = isinstance(getattr(node, "ctx", None), (ast.Store, ast.Del))
        # `seen[i] = True` changes `seen`, and not `i`.
        changed = node.value if is_assigned and isinstance(node, ast.Subscript) else node
        if (is_assigned or isinstance(node, ast.Call)) and set(names_in(changed)) & set(names):
            lines.append(getattr(node, "lineno", 0))
    return lines


def _from_the_error(source: PythonSource, failure: CaseResult) -> _Found:
    """F821 and A001, where the run has proved them."""
    if not failure.frames:
        return
    line = failure.frames[-1].line
    if unknown := re.match(r"NameError: name '(\w+)'", failure.message):
        yield Misconception(
            line,
            "A name that is not defined",
            f"This line cannot see anything named `{unknown[1]}` when it runs. A name must be "
            "assigned, defined or imported first, with exactly the same spelling.",
            PINNED,
        )
    for node in source.parents if "object is not callable" in failure.message else ():
        match node:
            case ast.Call(ast.Name(name), lineno=at) if at == line and name in variables_in(
                source.scope_of(node)
            ):
                yield Misconception(
                    line,
                    "A variable that is called",
                    f"`{name}` is one of your variables here: does it hold a function? A variable "
                    "hides any function of the same name, and round brackets do not index.",
                )
