"""Supervisor and worker in one process, for systems with no fork and no resource limits."""

from __future__ import annotations

import faulthandler
import os
import sys
import threading
import time

from grader.model.ending import Ending
from grader.runner import messages, wire
from grader.runner.inbox import Inbox
from grader.runner.messages import Batch, Begin, Kill, Renew, Say, Status
from grader.runner.scratch import Scratch
from grader.runner.startup import prepare
from grader.runner.worker import Worker

TICK = 0.05
IDLE_SECONDS = 0.002  # of CPU time in a tick; a thread that computes has 0.005 before we can look


class Solo:
    """Speaks the supervisor's protocol. A spent process says so, and the host starts another."""

    def __init__(self) -> None:
        self._inbox, self._replies = Inbox(os.dup(0)), open(os.dup(1), "wb")  # noqa: SIM115
        self._null = os.open(os.devnull, os.O_RDWR)
        for standard in (0, 1, 2):
            os.dup2(self._null, standard)
        job = messages.read_job(self._inbox.take())
        prepare(job)
        self._scratch = Scratch(job)
        self._worker = Worker(job, self._receive, self._send, self._start_clock)
        self._wait_limit = 0.0
        self._keep_files = self._keep_worker = False
        self._cpu_limit = self._cpu_start = 0.0
        self._slept: float | None = None  # seconds; None while the host has the turn
        self._watching = threading.RLock()
        self._live = False

    def serve(self) -> None:
        threading.Thread(target=self._watch, args=[threading.get_ident()], daemon=True).start()
        self._write(Status(), b"")
        self._worker.serve()

    def _receive(self) -> bytes:
        line = self._inbox.take()
        request = messages.read_request(line) if line else Kill()
        if isinstance(request, Batch):  # none of it is run, so the host sends each case alone
            for _ in range(request.cases):
                self._inbox.discard()
            self._replies.write(b"0\n")
            self._replies.flush()
            return self._receive()
        if isinstance(request, Kill):
            self._write(Status(spent=True), b"")
            os._exit(0)
        self._live = isinstance(request, (Say, Renew))
        if isinstance(request, Begin):
            self._live, self._keep_files = request.live, request.keep_files
            self._keep_worker = request.keep_worker  # which cannot be done, so the host is told
        if isinstance(request, (Begin, Renew)):
            self._cpu_limit = request.limits.cpu_seconds
            self._wait_limit = request.limits.wait_seconds
        with self._watching:
            self._slept = 0.0
            self._put_off_exit()
        return line

    def _put_off_exit(self) -> None:
        """A loop in C never lets the watching thread run, but this timer needs no lock."""
        seconds = 2 * (self._wait_limit + self._cpu_limit)
        faulthandler.dump_traceback_later(seconds, exit=True, file=self._null)

    def _send(self, line: bytes) -> None:
        with self._watching:
            self._slept = None
            faulthandler.cancel_dump_traceback_later()
        if self._keep_files:
            self._scratch.keep_leftovers()
        used = line[:1] == wire.SPENT or self._keep_worker or bool(self._scratch.leftovers())
        cpu = time.process_time() - self._cpu_start
        self._write(Status(None, cpu, spent=used and not self._live), line[1:-1])

    def _write(self, status: Status, reply: bytes) -> None:
        self._replies.write(messages.write_answer(status, reply))
        self._replies.flush()

    def _start_clock(self, seconds: float) -> None:
        self._cpu_start, self._cpu_limit = time.process_time(), seconds

    def _watch(self, thread: int) -> None:
        """Sleep is counted in ticks that used no CPU time, so load does not add to it."""
        while True:
            before = time.process_time()
            time.sleep(TICK)
            with self._watching:
                if self._slept is None:
                    continue
                self._put_off_exit()
                if time.process_time() - before < IDLE_SECONDS:
                    self._slept += TICK
                has_overslept = self._slept > self._wait_limit + self._cpu_limit
            busy = time.process_time() - self._cpu_start > self._cpu_limit
            if busy or has_overslept:
                frames = self._worker.frames_at(sys._current_frames()[thread])
                self._live = False
                self._worker.stop(Ending.CPU_LIMIT if busy else Ending.WAIT_LIMIT, frames)


def main() -> None:
    Solo().serve()
