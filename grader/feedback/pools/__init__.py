"""Derives a part's pool of small examples from its cases or tests, on the author's machine."""

from collections.abc import Callable, Sequence
from typing import Any

from grader.feedback.pools import from_cases, from_program, from_pytest
from grader.model.pool import Series
from grader.model.suite import Part, Suite
from grader.parts.builder import Context

_DERIVERS: dict[str, Callable[[Context[Any], Suite, Part, bool], Sequence[Series]]] = {
    "cases": from_cases.pool_of,
    "program": from_program.pool_of,
    "tests": from_pytest.pool_of,
}


def derive_pool(
    context: Context[Any], suite: Suite, part: Part, for_audit: bool
) -> Sequence[Series]:
    """Small examples for a part whose author gave none. None of them gives a hidden case away.

    An audit's pool also has series that are in doubt, which may. A kind of part that is not
    listed here has no pool.
    """
    if part.kind not in _DERIVERS:
        return ()
    return _DERIVERS[part.kind](context, suite, part, for_audit)
