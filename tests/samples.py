"""Small suites and submissions for tests of the engine."""

import csv
import os
import socket
import subprocess
import sys
import time
from contextlib import closing
from textwrap import dedent, indent

from grader import Case
from grader.marking.run import run_submission
from grader.marking.score import mark
from grader.model.suite import Group, Limits, Part, Suite
from grader.sandbox.containers import LABEL, connect

LIMITS = Limits(cpu_seconds=0.3, wall_seconds=0.3, memory_mb=64, processes=8, scratch_mb=2)
RIGHT = (
    "def double(number):\n    return 2 * number\n\n\ndef total(numbers):\n    return sum(numbers)\n"
)
SKIPS_FIRST = RIGHT.replace("sum(numbers)", "sum(numbers[1:])")


def doubling(id="f", public=(1, 2, 3), hidden=()):
    """A part in which `id(n)` must return 2n."""
    shown, secret = (
        [Case(f"n{n}", [n], expected=2 * n) for n in kind] for kind in (public, hidden)
    )
    groups = tuple(Group((case.name,)) for case in shown + secret)
    return Part(id, id, 10, public=tuple(shown), hidden=tuple(secret), groups=groups)


def suite_of(*parts, **settings):
    return Suite("t", "T", "work.py", parts or (doubling(),), **{"limits": LIMITS} | settings)


def misbehaving(body):
    """A right `f`, but for what it first does in its second case."""
    return f"def f(n):\n    if n == 2:\n{indent(dedent(body).strip(), ' ' * 8)}\n    return 2 * n\n"


def marked(sandbox, source, suite=None):
    suite = suite or suite_of()
    files = {suite.file: source}
    return mark(suite, files, run_submission(sandbox, suite, files))


def verdicts(marks):
    return [case.verdict.value for part in marks.parts for case in part.cases]


def write(folder, files):
    """Write texts or bytes, by their paths from the folder."""
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return folder


def write_class(folder, sources, file="sums.py"):
    for student, source in sources.items():
        (folder / student).mkdir(parents=True, exist_ok=True)
        (folder / student / file).write_text(source, encoding="utf-8")
    return folder


def distinct(count):
    """A class in which no two submissions are the same, and every third has a mistake."""
    return {f"student-{n:02}": f"{RIGHT if n % 3 else SKIPS_FIRST}# {n}\n" for n in range(count)}


def grades(out):
    with (out / "grades.csv").open(encoding="utf-8-sig") as file:
        return {row["student"]: (row["score"], row["status"]) for row in csv.DictReader(file)}


def start(*arguments, env=None, **options):
    """Start the command and leave it running."""
    return subprocess.Popen(
        [sys.executable, "-m", "grader", *map(str, arguments)],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        env=os.environ | (env or {}),
        **options,
    )


def containers_of(process):
    with closing(connect()) as client:
        owner = f"{LABEL}={socket.gethostname()}:{process.pid}"
        return client.api.containers(all=True, filters={"label": owner})


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
