"""Measures the host's CPU time for each submission that a cluster runs, beside the release.

python -m benchmarks.cluster [--students 50]

The cluster is one worker on this machine, over loopback. A class of one shows the host's
fixed work, which is taken off.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from benchmarks.contestants import RELEASE, Contestant, copy_of_ours, copy_of_release
from benchmarks.speed import MIX, write_class
from grader.course.folder import find_course

ID = "strips"


@contextmanager
def cluster_of(contestant: Contestant) -> Iterator[str]:
    """The address of a scheduler whose worker has this contestant's grader."""
    file = contestant.root / "scheduler.json"
    environment = os.environ | {"PYTHONPATH": str(contestant.root)}
    shared = ["--scheduler-file", str(file), "--host", "127.0.0.1", "--no-dashboard"]
    shared += ["--dashboard-address", "127.0.0.1:0"]
    with ExitStack() as stack:
        for role in (["scheduler", "--port", "0"], ["worker", "--nthreads", "3", "--no-nanny"]):
            process = subprocess.Popen(
                [sys.executable, "-m", "dask", *role, *shared],
                cwd=contestant.root,
                env=environment,
                stderr=subprocess.DEVNULL,
            )
            stack.enter_context(process)
            stack.callback(process.terminate)
        while not (file.exists() and file.read_text().strip().endswith("}")):
            time.sleep(0.1)
        yield json.loads(file.read_text())["address"]


def cpu_for_each(contestant: Contestant, work: Path, count: int) -> float:
    with cluster_of(contestant) as address:

        def grade(name: str, out: str) -> float:
            options = ("--out", out, "--scheduler", address)
            return contestant("grade", ID, work / name, *options).cpu_seconds

        grade("first", "warm")  # builds the assignment, and runs its known mistakes
        fixed = grade("one", "one")
        return (grade("mixed", "mixed") - fixed) / (count - 1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=50)
    count = parser.parse_args().students
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        ours, release = copy_of_ours(work / "ours"), copy_of_release(work / "release")
        assignment = find_course(ours.root).assignment(ID)
        write_class(assignment, work / "first", 12, ["wrong"])
        write_class(assignment, work / "one", 1, ["right"])
        write_class(assignment, work / "mixed", count, MIX)
        now, then = cpu_for_each(ours, work, count), cpu_for_each(release, work, count)
    print(f"{now * 1000:.1f} ms each; {then * 1000:.1f} ms at {RELEASE}: {now / then:.2f} times")


if __name__ == "__main__":
    main()
