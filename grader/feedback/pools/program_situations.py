"""Finds the examples on which a Python program meets something that it meets in no case.

It runs a marked copy of the reference, which prints its situations after its own output.
"""

import inspect
import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from grader.authoring import Case
from grader.feedback.snippets.builder.situations import marked
from grader.feedback.snippets.guest import situations
from grader.model.ending import Ending
from grader.model.outcome import Outcome
from grader.model.suite import Part, Suite
from grader.parts.builder import Context

_HEADING = "@situations "
_MAIN_FILE = """\
__noting__ = {{}}
exec({noting!r}, __noting__)
__met__ = __noting__["start_noting"]()
try:
    exec({program!r})
finally:
    import json
    print({heading!r} + json.dumps(sorted(__met__)), flush=True)
"""

Situations = set[tuple[int, str]]


def can_be_watched(context: Context[Any], suite: Suite) -> bool:
    return suite.file.endswith(".py") and suite.file in context.assignment.reference()


def unfamiliar(
    context: Context[Any], suite: Suite, part: Part, tested: Sequence[Case], examples: list[Case]
) -> set[str]:
    """The names of those examples. There are none if no tested case could be watched."""
    if not examples or not can_be_watched(context, suite):
        return set()
    files = dict(marked(context.assignment.reference()))
    noting = inspect.getsource(situations)
    files[suite.file] = _MAIN_FILE.format(
        noting=noting, program=files[suite.file], heading=_HEADING
    )
    # Cases come last, since a large one may use up the part's time.
    cases = [case._replace(name=f"case-{number}") for number, case in enumerate(tested)]
    watched = replace(part, public=(*examples, *cases), hidden=(), examples=(), groups=(), needs=())
    outcomes = context.runner.run(replace(suite, parts=(watched,)), files).parts[part.id]
    met = _situations_by_case(outcomes)
    in_cases = [met[case.name] for case in cases if case.name in met]
    if not in_cases:
        return set()
    usual = set().union(*in_cases)
    return {case.name for case in examples if met.get(case.name, set()) - usual}


def _situations_by_case(outcomes: Mapping[str, Outcome]) -> dict[str, Situations]:
    """A run that ended before it printed its situations is left out."""
    met = {}
    for name, outcome in outcomes.items():
        stdout = outcome.value["stdout"] if outcome.ending is Ending.RETURNED else ""
        if lists := re.findall(_HEADING + r"(\[.*\])$", stdout, re.MULTILINE):
            met[name] = {(place, event) for place, event in json.loads(lists[-1])}
    return met
