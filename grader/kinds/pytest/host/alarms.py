"""Makes a test's own `signal.alarm` count the submission's time, and not the clock's.

`link.py` calls this in the process of the tests. The alarm is held while a call is in the sandbox,
so its handler never breaks into a message, and a busy machine cannot set it off.
"""

from __future__ import annotations

import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def alarm_held(sandbox_seconds: Callable[[], float]) -> Iterator[None]:
    """Afterwards the alarm is nearer by the sandbox's own seconds. If it is due, it goes off."""
    if not hasattr(signal, "setitimer"):
        yield
        return
    left, interval = signal.setitimer(signal.ITIMER_REAL, 0)
    before = sandbox_seconds()
    yield
    if not left:
        return
    left -= sandbox_seconds() - before
    signal.setitimer(signal.ITIMER_REAL, left if left > 0 else interval, interval)
    if left <= 0:
        signal.raise_signal(signal.SIGALRM)
