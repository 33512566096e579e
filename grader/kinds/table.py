"""The one list of the kinds of part. All other code reaches a kind through it.

It runs on the host, in `check.py` and on Gradescope, so it imports a kind only when asked.
"""

from __future__ import annotations

from importlib import import_module

from grader.parts.host import Host

# Each kind's package, by the name that `kind` has in assignment.toml. A part that leaves `kind`
# out gets the first kind that recognises its keys.
KINDS = {
    "tests": "grader.kinds.pytest",
    "program": "grader.kinds.program",
    "mutants": "grader.kinds.mutants",
    "cases": "grader.kinds.cases",
    "command": "grader.kinds.command",
    "manual": "grader.kinds.manual",
}
# The same for parts that mark nothing, and of which small examples are made.
EXAMPLE_KINDS = {"snippets": "grader.feedback.snippets"}


def host_of(kind: str) -> Host:
    """What runs and judges parts of a kind."""
    host: Host = import_module(f"{(KINDS | EXAMPLE_KINDS)[kind]}.host").HOST
    return host
