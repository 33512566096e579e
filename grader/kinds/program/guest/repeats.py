"""Runs a quick program several times in one case, to see whether its answer changes.

It runs in the worker process. A case for each run would cost more than the program does. But
nothing is cleaned up between these runs, so the host makes any that could have met old files.
"""

from __future__ import annotations

import os
import time
from collections.abc import Callable

from grader.kinds.program.guest.requests import Answer
from grader.runner.scratch import IPC_LISTINGS, SHARED_FOLDERS
from grader.runner.usage import measure

SECONDS = 0.1  # by the clock. After this long, the remaining runs are left to the host


def run_repeatedly(run: Callable[[], Answer | None], repeats: int) -> dict[str, object]:
    """The first `answer`, how many later ones were `alike`, and any `other` that came next."""
    deadline, before = time.monotonic() + SECONDS, _surroundings()
    first, alike, other = run(), 0, None
    while first and not first.exceeded and alike < repeats and time.monotonic() < deadline:
        again = run()
        if again is None or again._replace(cpu_seconds=first.cpu_seconds) != first:
            other = again
            break
        alike += 1
    if other and (_surroundings() != before or measure(os.getpid()).threads):
        alike, other = 0, None  # what an earlier run has left may explain the difference
    return {"answer": first, "alike": alike, "other": other}


def _surroundings() -> list[object]:
    """All the places in which a program can leave something, with what they hold."""
    found: list[object] = []
    for root in (".", *SHARED_FOLDERS):
        found += os.walk(root)
    for listing in filter(os.path.exists, IPC_LISTINGS):
        with open(listing, "rb", buffering=0) as file:
            found.append(file.read(4096))
    return found
