"""Shows that a command is still at work, during steps that have nothing to count."""

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

FIRST_SECONDS = 0.8  # a step that is quicker than this shows nothing
LOG_SECONDS = 1.8  # between two lines of a log


@contextmanager
def showing_work(activity: str) -> Iterator[None]:
    """While the block runs, show a spinner on a terminal, or else write lines to standard error."""
    is_done = threading.Event()
    show = _spin if sys.stderr.isatty() else _log
    thread = threading.Thread(target=show, args=(activity, is_done), daemon=True)
    thread.start()
    try:
        yield
    finally:
        is_done.set()
        thread.join()


def _log(activity: str, is_done: threading.Event) -> None:
    started, pause = time.monotonic(), FIRST_SECONDS
    while not is_done.wait(pause):
        print(f"{activity} ... {time.monotonic() - started:.0f} s", file=sys.stderr, flush=True)
        pause = LOG_SECONDS


def _spin(activity: str, is_done: threading.Event) -> None:
    from rich.console import Console
    from rich.progress import Progress, SpinnerColumn, TimeElapsedColumn

    columns = (SpinnerColumn(), "{task.description}", TimeElapsedColumn())
    console = Console(stderr=True)
    progress = Progress(*columns, console=console, transient=True, redirect_stdout=False)
    progress.add_task(activity, total=None)
    if not is_done.wait(FIRST_SECONDS):
        with progress:
            is_done.wait()
