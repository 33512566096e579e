"""Starts the clerk and the worker as processes of their own, and starts them again if they die.

They are given the term file's path and nothing secret. Each ends when its standard input closes,
which happens however the server ends.
"""

import json
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from filelock import FileLock

from grader.record.site.folder import SiteFolder
from grader.sandbox.executor import SandboxType
from grader.workflows.site.clerk import Clerk
from grader.workflows.site.worker import Worker, WorkerOptions

RESTART_AFTER = 2.0  # seconds
TIME_TO_FINISH = 2.0  # seconds; what is unfinished then is taken up at the next start
NICENESS = 3  # a receipt comes first, but a busy machine must not starve the grading


@contextmanager
def in_background(term_file: Path, options: WorkerOptions) -> Iterator[None]:
    course = str(options.course or "")
    given = json.dumps([str(term_file), course, options.sandbox, options.jobs, options.scheduler])
    stop = threading.Event()
    keepers = []
    for job in ("clerk", "worker"):
        keepers.append(threading.Thread(target=_keep_running, args=(job, given, stop), daemon=True))
        keepers[-1].start()
    try:
        yield
    finally:
        stop.set()
        for keeper in keepers:
            keeper.join()


def _keep_running(job: str, given: str, stop: threading.Event) -> None:
    environment = {name: value for name, value in os.environ.items() if name != "GRADER_TOKEN"}
    while not stop.is_set():
        with subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, job, given],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            env=environment,
            process_group=0,  # Ctrl-C is for the server, which then ends this in good order
        ) as process:
            while process.poll() is None and not stop.wait(RESTART_AFTER / 4):
                pass
        stop.wait(RESTART_AFTER)


def _main(job: str, given: str) -> None:
    term_file, course, sandbox, jobs, scheduler = json.loads(given)
    options = WorkerOptions(Path(course) if course else None, SandboxType(sandbox), jobs, scheduler)
    if hasattr(os, "nice"):
        os.nice(NICENESS)
    stop = threading.Event()

    def end_with_the_server() -> None:
        os.read(sys.stdin.fileno(), 1)
        stop.set()
        threading.Event().wait(TIME_TO_FINISH)
        if hasattr(os, "killpg") and os.getpgrp() == os.getpid():
            os.killpg(0, signal.SIGKILL)  # with any program that it is waiting for
        os._exit(1)

    threading.Thread(target=end_with_the_server, daemon=True).start()
    # The process of a server that was killed may still be finishing.
    with FileLock(SiteFolder(Path(term_file)).cache / f"{job}.lock"):
        if job == "clerk":
            with closing(Clerk(Path(term_file), options.course)) as clerk:
                clerk.run(stop)
        else:
            with closing(Worker(Path(term_file), options)) as worker:
                worker.run(stop)


if __name__ == "__main__":
    _main(*sys.argv[1:])
