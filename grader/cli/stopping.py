"""Ends any command promptly on Ctrl-C or SIGTERM.

The signal becomes a KeyboardInterrupt, so that the command cleans up. If that takes too long, the
process ends as if it were killed. Every command can resume after that, and a sandbox ends with us.
"""

import logging
import os
import signal
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from queue import SimpleQueue

INTERRUPTED = 130  # the exit code
CLEAN_UP_SECONDS = 4

_signals: list[int] = []  # those that have come
_alarm: SimpleQueue[None] = SimpleQueue()  # unlike a lock, it is safe in a signal's handler
_once = threading.Lock()


class Interrupted(KeyboardInterrupt):
    """A plain one that has passed through `exec` would make Python ignore our exit code."""


def stop_on_signals() -> None:
    signal.signal(signal.SIGTERM, _interrupt)
    if signal.getsignal(signal.SIGINT) is not signal.SIG_IGN:  # as it is in a background job
        signal.signal(signal.SIGINT, _interrupt)
    threading.Thread(target=_end_if_slow, daemon=True).start()


def was_interrupted() -> bool:
    return bool(_signals)


def wind_up() -> None:
    """End the programs that other threads are waiting for, and say how to go on."""
    _kill_descendants()
    if _once.acquire(blocking=False):
        with suppress(OSError):  # past any lock that a stuck thread holds on sys.stderr
            os.write(2, b"Stopped. Run the same command again to go on.\n")


def _interrupt(number: int, _frame: object) -> None:
    if _signals:
        return  # a second one would only cut the clean-up short
    _signals.append(number)
    _alarm.put(None)
    # Other threads now fail as their sandboxes and files are closed, which is no news.
    threading.excepthook = lambda _: None
    sys.unraisablehook = lambda _: None
    logging.disable()
    raise Interrupted


def _end_if_slow() -> None:
    _alarm.get()
    time.sleep(CLEAN_UP_SECONDS)
    wind_up()
    os._exit(INTERRUPTED)


def _kill_descendants() -> None:
    """Kill the descendants that a terminal's Ctrl-C would reach: those in our process group.

    A browser that we opened is not among them. Without /proc, none is found.
    """
    children: dict[int, list[int]] = {}
    for path in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError, ValueError):
            _state, parent, group = path.read_bytes().rpartition(b")")[2].split()[:3]
            if int(group) == os.getpgrp():
                children.setdefault(int(parent), []).append(int(path.parent.name))
    descendants = list(children.get(os.getpid(), ()))
    for process in descendants:
        descendants += children.get(process, ())
        with suppress(OSError):
            os.kill(process, signal.SIGKILL)
