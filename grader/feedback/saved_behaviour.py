"""Recognises a mistake that a marker saved from a class, by its behaviour alone.

There is no solution that makes such a mistake, so it cannot be run on new cases. It holds only for
the cases whose inputs are unchanged. This runs wherever diagnosis does.
"""

from __future__ import annotations

from collections.abc import Mapping

from grader.model.suite import Part, digest


def case_hashes(part: Part) -> dict[str, str]:
    return {c.name: digest(c.input, c.expected)[:8] for c in (*part.public, *part.hidden)}


def hashed(signs: Mapping[str, str]) -> dict[str, str]:
    """A sign may quote what a student's code said. Its hash does not."""
    return {name: digest(sign)[:8] if sign else "" for name, sign in signs.items()}


def fails_alike(observed: Mapping[str, str], saved: Mapping[str, str]) -> bool:
    """Whether every saved case passes or fails just as it did. There is no near match."""
    signs = hashed(observed)
    return all(signs.get(name) == sign for name, sign in saved.items())
