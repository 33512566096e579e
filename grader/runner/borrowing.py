"""A guest that runs another guest's case, with some of the student's functions borrowed.

It runs in the student's worker. A call of a borrowed function goes to the host, where
`session/borrowing.py` passes it to the reference in another sandbox. Only data comes back.
Functions can also be watched instead: see `watching.py`.
"""

from __future__ import annotations

import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from importlib import import_module
from typing import Any

from grader.runner.lending import SharedState
from grader.runner.mirror import NotData
from grader.runner.watching import NOTE, watched
from grader.runner.worker import Worker

CALL = "grader.call"  # the only key of a reply that asks for a call, and is not yet an answer


def run(worker: Worker, request: tuple[list[str], list[str], str, Any, bool]) -> Any:
    """`request` is what to borrow, what to watch, the guest, its input, and whether it is live."""
    to_borrow, to_watch, guest, case_input, is_live = request
    student = vars(worker.load_student())
    shared, lock = SharedState(worker), threading.Lock()

    def borrowed(name: str, own: Callable[..., Any]) -> Callable[..., Any]:
        def call(*arguments: Any, **keywords: Any) -> Any:
            # Where the call or its result is not data, the student's own function has to do.
            with lock, suppress(NotData):
                answer = worker.exchange({CALL: [name, shared.send([arguments, keywords])]})
                if answer is not None:
                    error_name, result, _, _ = shared.receive(answer)
                    if error_name:
                        raise shared.error(error_name, result)
                    return result
            return own(*arguments, **keywords)

        return call

    def tell(name: str, arguments: str, fits: list[str]) -> None:
        with lock:
            worker.exchange({NOTE: [name, arguments, fits]})

    for name in (*to_borrow, *to_watch):
        if callable(own := student.get(name)):
            if name in to_borrow:
                stand_in = borrowed(name, own)
            else:
                stand_in = watched(own, partial(tell, name))
            aliases = [alias for alias, value in student.items() if value is own]
            student.update(dict.fromkeys(aliases, stand_in))
    answer = import_module(guest).run(worker, case_input)
    if is_live:
        return answer
    # Calls make every case a live one. If it waits to be ended, its worker may be used again.
    worker.answer_each(lambda _: None, first=answer)
    return None
