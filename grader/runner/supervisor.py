"""The sandbox's first process. It hands each request to a worker, times it and cleans up.

It runs no student code, so the host trusts what it measures.
"""

from __future__ import annotations

import gc
import os
import sys
import time
from typing import TYPE_CHECKING, NoReturn

from grader.model.ending import Ending
from grader.runner import messages, wire
from grader.runner.child import Child, run_as
from grader.runner.inbox import Inbox
from grader.runner.messages import Batch, Begin, Finish, Job, Kill, Renew, Request, Restart, Status
from grader.runner.scratch import Scratch, make_readable, remove
from grader.runner.startup import prepare
from grader.runner.usage import proc

if TYPE_CHECKING:
    from grader.runner.origin import Origin

BATCH_SECONDS, BATCH_BYTES = 0.5, 1 << 20  # after either, the host hears how a batch is going
JOB_VARIABLE = "GRADER_JOB_DESCRIPTOR"  # where a Python that was started afresh finds its job


class Supervisor:
    """Gives each case a clean worker, keeping the last one only if it left no trace."""

    def __init__(self, job: Job) -> None:
        self.is_finished = False  # whether the next request is another job
        self._job = job
        self._uid = job.surroundings.uid
        self._scratch = Scratch(job)
        self._child: Child | None = None
        self._origin: Origin | None = None  # if set, each case's worker is forked from it
        # This file ends with the newest process id, which shows whether a case started any.
        self._load = os.open("/proc/loadavg", os.O_RDONLY) if job.surroundings.container else None

    def answer(self, line: bytes, inbox: Inbox) -> bytes:
        """Carry out one request, or a batch from the inbox, and return the bytes to send."""
        request = messages.read_request(line)
        if isinstance(request, Restart):
            return self._restart()
        if not isinstance(request, Batch):
            return messages.write_answer(*self._handle(request, line))
        answers, done, deadline = bytearray(), 0, time.monotonic() + BATCH_SECONDS
        while done < request.cases:
            line = inbox.take()
            status, reply = self._handle(messages.read_request(line), line)
            answers += messages.write_answer(status, reply)
            done += 1
            is_long = time.monotonic() > deadline or len(answers) > BATCH_BYTES
            if status.ending or status.spent or is_long:
                break
        for _ in range(request.cases - done):
            inbox.discard()
        return b"%d\n" % done + answers

    def _handle(self, request: Request, line: bytes) -> tuple[Status, bytes]:
        """Our own status for a request, and the worker's reply to it."""
        if isinstance(request, Begin):
            return self._begin(request, line)
        if self._child is None:
            return Status(spent=not self.clean_up()), b""
        if isinstance(request, Kill):
            return self._end_case(self._child, None, b""), b""
        if isinstance(request, Renew):
            if self._child.was_late:
                return self._end_case(self._child, None, b""), b""
            self._child.finish()
            self._child.begin(request.limits)
        # A reply's first byte says whether the worker can be used again. The host gets the rest.
        ending, reply = self._child.exchange(line)
        if isinstance(request, Finish) and ending is None and self._child is self._origin:
            return self._keep(self._origin), reply[1:]
        if isinstance(request, Finish) or ending is not None:
            return self._end_case(self._child, ending, reply), reply[1:]
        return Status(None, self._child.cpu(), waited_seconds=self._child.waited()), reply[1:]

    def clean_up(self, keep_files: bool = False) -> bool:
        """End the worker and remove what it left. False if this sandbox cannot be made clean."""
        if self._child is not None:
            self._child.kill(offspring=self._load is None or self._has_offspring(self._child))
            self._child = None
        if leftovers := self._scratch.leftovers():
            kept = {}
            if keep_files:
                run_as(self._uid, lambda: list(map(make_readable, leftovers)))
                kept = self._scratch.read_leftovers()
            run_as(self._uid, lambda: list(map(remove, leftovers)))
            self._scratch.add(kept)  # now as the supervisor's, so no case can change them
        if self._origin is not None and not self._origin.is_alive():
            return False
        return not self._scratch.leftovers() and not self._scratch.holds_ipc()

    def close(self) -> None:
        origin, self._origin = self._origin, None
        is_running_its_case = origin is self._child
        self.clean_up()
        if origin is not None and not is_running_its_case:
            origin.kill(offspring=True)

    def _restart(self) -> bytes:
        """Leave the container as new, for another of the course's own solutions, if it can be."""
        self.close()
        if not (self.clean_up() and self._scratch.remove_given()):
            return messages.write_answer(Status(spent=True))
        if self._load is not None:
            os.close(self._load)
        self.is_finished = True
        return messages.write_answer(Status(), messages.RESTARTED)

    def _keep(self, origin: Origin) -> Status:
        """Keep the origin, whose case has finished, as the process that forks every worker."""
        if origin.was_late:
            return self._end_case(origin, None, b"")
        self._child = None
        is_fit = origin.settle() and self.clean_up()
        return Status(None, origin.cpu(), origin.peak_mb(), not is_fit, origin.waited())

    def _new_worker(self, request: Begin) -> Child | None:
        if request.keep_worker:
            from grader.runner.origin import Origin  # few sandboxes need it, and it loads slowly

            self._origin = Origin(self._job, request.limits)
            return self._origin
        if self._origin is not None:
            return self._origin.fork(request.limits)
        return Child(self._job, request.limits)

    def _begin(self, request: Begin, line: bytes) -> tuple[Status, bytes]:
        """Start a case, in the last worker if that was kept, and wait for its first reply."""
        if self._child is not None and self._child.limits.memory_mb != request.limits.memory_mb:
            self.clean_up()
        if self._child is None:
            self._child = self._new_worker(request)
        if self._child is None:
            return Status(Ending.SANDBOX_LOST, spent=True), b""
        child = self._child
        child.begin(request.limits)
        ending, reply = child.exchange(line)
        if ending in (Ending.GARBLED, Ending.EXITED) and child.requests > 1:
            # An earlier case may have spoilt this worker, so a new one decides.
            if self.clean_up():
                return self._begin(request, line)
            return Status(ending, spent=True), b""
        if request.live and ending is None:
            return Status(None, child.cpu(), waited_seconds=child.waited()), reply[1:]
        return self._end_case(child, ending, reply, request.keep_files), reply[1:]

    def _end_case(
        self, child: Child, ending: Ending | None, reply: bytes, keep_files: bool = False
    ) -> Status:
        """Measure the case, and end its worker unless that is fit to run the next one."""
        cpu_seconds = child.cpu()
        if ending is None and child.was_late:
            ending = Ending.OVERLOADED  # on a quiet machine it might have finished in time
        reusable = ending is None and reply[:1] == wire.REUSABLE and not child.has_grown()
        child.finish()
        if reusable and self._is_alone(child) and not self._scratch.leftovers():
            return Status(ending, cpu_seconds, waited_seconds=child.waited())
        is_clean = self.clean_up(keep_files)
        return Status(ending, cpu_seconds, child.peak_mb(), not is_clean, child.waited())

    def _has_offspring(self, child: Child) -> bool:
        """Whether any process or thread has been started in the container since the worker."""
        return self._newest_process() not in (None, child.pid)

    def _is_alone(self, child: Child) -> bool:
        """Whether all that the worker started, such as a student's program, has gone."""
        newest = self._newest_process()
        if newest in (None, child.pid):
            return True
        processes = {int(name) for name in os.listdir("/proc") if name.isdigit()}
        has_one_thread = b"Threads:\t1\n" in proc(child.pid, "status")
        is_empty = processes == {1, child.pid} and has_one_thread and not self._scratch.holds_ipc()
        # A process could slip past the listing by forking and exiting, but not without a new id.
        return is_empty and self._newest_process() == newest

    def _newest_process(self) -> int | None:
        """The id of the container's newest process, or None outside a container."""
        return None if self._load is None else int(os.pread(self._load, 128, 0).split()[-1])


def main() -> None:
    inbox = Inbox(0)
    first = job = messages.read_job(_handed_on() or inbox.take())
    prepare(first)
    while _serve(job, inbox) and (line := inbox.take()):
        job = messages.read_job(line)
        # This process runs no solution's code, so only what `prepare` has done could carry over.
        if (job.surroundings, job.preload) != (first.surroundings, first.preload):
            _start_afresh(line)
    os._exit(0)


def _serve(job: Job, inbox: Inbox) -> bool:
    """Answer one job's requests. True if another job may follow, and False if the host has gone."""
    supervisor, answers = Supervisor(job), sys.stdout.buffer
    gc.freeze()  # so that a forked worker copies fewer pages
    try:
        answers.write(messages.write_answer(Status()))
        answers.flush()
        while not supervisor.is_finished and (line := inbox.take()):
            answers.write(supervisor.answer(line, inbox))
            answers.flush()
    finally:
        supervisor.close()
    return supervisor.is_finished


def _start_afresh(job: bytes) -> NoReturn:
    """Replace this process with a new Python, and hand it the job."""
    with open(os.memfd_create("job", flags=0), "wb") as file:
        file.write(job)
        file.seek(0)
        command = proc(os.getpid(), "cmdline").split(b"\0")[:-1]
        os.execvpe(command[0], command, {**os.environ, JOB_VARIABLE: str(file.fileno())})


def _handed_on() -> bytes:
    if JOB_VARIABLE not in os.environ:
        return b""
    with open(int(os.environ.pop(JOB_VARIABLE)), "rb") as file:
        return file.read()
