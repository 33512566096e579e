"""The guest that runs a submission's notebooks, before any case.

`parts/notebook.py` is the host's end. It asks for one step at a time, so that it knows which cell
was running if the worker has to be ended.
"""

from __future__ import annotations

from typing import Any

from grader.runner.worker import Worker

MAX_FAILURES = 5  # that are reported of one cell


def run(worker: Worker, _: None) -> None:
    """Each message asks for the next step. The answer is a list of its failures, as replies."""
    notebooks = worker.modules.notebooks

    def answer(_: None) -> list[dict[str, Any]]:
        errors = notebooks.run_step()[:MAX_FAILURES]
        return [worker.failure_of(error)._asdict() for error in errors]

    worker.answer_each(answer)
    worker.modules.keep()
