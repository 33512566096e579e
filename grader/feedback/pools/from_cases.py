"""Derives a pool of small examples from a part's generated cases, on the author's machine.

It can only where a case is a plain call: a driver's input, or a judge's table, is the author's.
"""

import ast
import json
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from grader.authoring import Case
from grader.feedback.snippets.builder import Recording, derive, to_import
from grader.feedback.snippets.builder.scripts import Step
from grader.feedback.snippets.guest.trees import tree_of
from grader.feedback.variations.cases import answered
from grader.model.pool import Series
from grader.model.source import functions
from grader.model.suite import Part, Suite
from grader.parts.builder import Context
from grader.runner.modules import module_name
from grader.runner.type_tags import as_python

MAX_INPUT = 20_000  # characters


def pool_of(context: Context[Any], suite: Suite, part: Part) -> list[Series]:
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
    pool = []
    for derived in derive(context, suite, part, recording, {n: n for n in scripts}, public):
        calls = list(_as_calls(derived.examples.public + derived.untested))
        untested_names = {case.name for case in derived.untested}
        for series in answered(context, suite, part, calls):
            shown = tuple(c for c in series.examples.public if c.name not in untested_names)
            untested = tuple(c for c in series.examples.public if c.name in untested_names)
            pool.append(Series(part.id, replace(series.examples, public=shown), (), untested))
    return pool


def _as_calls(snippets: Iterable[Case]) -> Iterator[Case]:
    """A case of the part's own kind for each snippet that is a single call."""
    for snippet in snippets:
        lines = ast.parse(snippet.code).body
        line, *more = (each for each in lines if not isinstance(each, ast.ImportFrom))
        if not more and isinstance(line, ast.Expr) and isinstance(line.value, ast.Call):
            arguments = json.loads(json.dumps([ast.literal_eval(a) for a in line.value.args]))
            yield Case(snippet.name, arguments, code=snippet.code)
