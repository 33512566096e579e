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

from grader.runner import wire
from grader.runner.lending import SharedState
from grader.runner.mirror import Message, NotData
from grader.runner.sealed_answers import extended, label_of, unseal
from grader.runner.watching import NOTE, watched
from grader.runner.worker import Worker

CALL = "grader.call"  # the only key of a reply that asks for a call, and is not yet an answer


class _Reference:
    """Answers a call from those that the host has sent ahead, or else by asking the host."""

    def __init__(self, worker: Worker, history: str, sealed: dict[str, str]) -> None:
        self._worker, self._history, self._sealed = worker, history, sealed

    def ask(self, name: str, arguments: Message) -> Any:
        with suppress(wire.WireError):  # `exchange` says what could not be sent
            asked = extended(self._history, wire.encode([name, arguments]))
            if sealed := self._sealed.get(label_of(asked)):
                encoded = unseal(asked, sealed)
                self._history = extended(asked, encoded)
                return wire.decode(encoded)
        answer, sent_ahead = self._worker.exchange({CALL: [name, arguments, self._history]})
        self._history, self._sealed = sent_ahead
        return answer


def run(worker: Worker, request: list[Any]) -> Any:
    """Run a guest's case. `BorrowingSession.begin` writes the request."""
    to_borrow, to_watch, guest, case_input, is_live, sent_ahead = request
    reference = _Reference(worker, *sent_ahead)
    student = vars(worker.load_student())
    shared, lock = SharedState(worker), threading.Lock()

    def borrowed(name: str, own: Callable[..., Any]) -> Callable[..., Any]:
        def call(*arguments: Any, **keywords: Any) -> Any:
            # Where the call or its result is not data, the student's own function has to do.
            with lock, suppress(NotData):
                answer = reference.ask(name, shared.send([arguments, keywords]))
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
