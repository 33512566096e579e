"""Makes some cases come after other calls, to catch state that one call leaves for the next.

The builder calls this for an assignment with `independent_calls`, on the author's machine.
"""

import re
from collections.abc import Sequence
from dataclasses import replace

from grader.authoring import Case
from grader.model.suite import Part

MAX_EXAMPLES = 6


def with_repeated_calls(part: Part) -> Part:
    """The part, with calls before each case of its last hidden group and before some new examples.

    One group is enough, so the mistake costs as much as any other edge case. The calls are those of
    a similar case, which fills a stale cache, and then the case's own, which fills a closed list.
    """
    earlier = {}
    for case in part.hidden:
        if case.name in part.groups[-1].cases:
            earlier[case.name] = [_similar(case, part.hidden).input, case.input]
    last_of_family = {_family(case): case for case in part.examples}
    examples = []
    for case in list(last_of_family.values())[-MAX_EXAMPLES:]:
        similar = _similar(case, part.examples)
        code = _joined([similar.code, case.code, case.code])
        name = f"{case.name}+again"  # the generators' names cannot hold a +
        examples.append(case._replace(name=name, code=code))
        earlier[examples[-1].name] = [similar.input, case.input]
    return replace(part, examples=(*part.examples, *examples), earlier_inputs=earlier)


def _family(case: Case) -> str:
    """The name that the generator gave, without the number that tells its cases apart."""
    return re.sub(r"-\d+$", "", case.name)


def _similar(case: Case, cases: Sequence[Case]) -> Case:
    """The nearest earlier case of the same family, or else of any. The first case gets itself."""
    before = cases[: cases.index(case)]
    family = [other for other in before if _family(other) == _family(case)]
    return (family or before or [case])[-1]


def _joined(scripts: Sequence[str]) -> str:
    """The scripts one after another, with the imports only in the first."""
    first, *others = scripts
    bodies = [re.sub(r"\A((from|import) .*\n+)+", "", script) for script in others]
    return "\n\n".join([first, *bodies]).strip()
