"""Derives a pool of small examples from a part's generated cases, on the author's machine.

It can only where a case is a plain call: a driver's input, or a judge's table, is the author's.
"""

import ast
import json
from collections.abc import Iterable, Iterator
from typing import Any

from grader.authoring import Case
from grader.feedback.snippets.builder import Recording, derive, to_import
from grader.feedback.snippets.builder.scripts import Step
from grader.feedback.snippets.guest.trees import tree_of
from grader.feedback.variations.cases import answered, as_series
from grader.model.pool import Series
from grader.model.source import functions
from grader.model.suite import Part, Suite
from grader.parts.builder import Context
from grader.runner.modules import module_name
from grader.runner.type_tags import as_python

MAX_INPUT = 20_000  # characters


def pool_of(context: Context[Any], suite: Suite, part: Part, for_audit: bool) -> list[Series]:
    cases = (*part.public, *part.hidden)
    has_driver = part.id in functions(suite.driver) or f"{part.id} = " in suite.driver
    if has_driver or any(case.table is not None for case in cases):
        return []
    scripts = {}
    for case in cases:
        if len(str(case.input)) <= MAX_INPUT:
            form = part.id + "({all})"
            step = Step(part.id, form, tuple(case.input), result=tree_of(as_python(case.expected)))
            scripts[case.name] = [(step,)]
    homes = to_import({part.id: module_name(suite.file)}, suite)
    recording = Recording(scripts, {part.id: {"spoil": True}}, homes)
    public = [case.name for case in part.public]
    derived = derive(context, suite, part, recording, {n: n for n in scripts}, public, for_audit)
    doubts = {case.name: series.doubt for series in derived for case in series.examples.public}
    calls = [call for series in derived for call in _as_calls(series.examples.public)]
    return as_series(part, answered(context, suite, part, calls), doubts)


def _as_calls(snippets: Iterable[Case]) -> Iterator[Case]:
    """A case of the part's own kind for each snippet that is a single call."""
    for snippet in snippets:
        lines = ast.parse(snippet.code).body
        line, *more = (each for each in lines if not isinstance(each, ast.ImportFrom))
        if not more and isinstance(line, ast.Expr) and isinstance(line.value, ast.Call):
            arguments = json.loads(json.dumps([ast.literal_eval(a) for a in line.value.args]))
            yield Case(snippet.name, arguments, code=snippet.code)
