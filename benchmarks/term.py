"""Times `grader term` and its export on 10 assignments, for 200 and for 2,000 generated students.

python -m benchmarks.term [SMALL_CLASS]

It fails if ten times the students take more than 11 times as long. Start-up, which would flatter
the ratio, is left out of the second figure. No code is graded: the output folders are generated.
"""

import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path

from grader.gradebook.attempts import Attempt
from grader.gradebook.export_formats import FormatName
from grader.gradebook.outline import Outline, PartOutline
from grader.gradebook.runs import RunScores
from grader.gradebook.students import Sender
from grader.marking.handed_in.contents import SubmittedFile
from grader.marking.handed_in.wanted_files import WantedFiles
from grader.record.class_files import read_class_files, take_in_lists
from grader.record.folder import OutputFolder
from grader.record.inputs import InputPaths
from grader.record.opening import open_record
from grader.record.runs import Run
from grader.workflows.term import export_term, term

ASSIGNMENTS = 10
ROUNDS = 3
MOST = 11


def write_assignment(root: Path, number: int, students: int, chance: random.Random) -> None:
    folder, policy = OutputFolder(root / f"lab{number}"), root / f"late{number}.toml"
    due = datetime(2025, 1, 7, 23, 59) + timedelta(weeks=number)
    policy.write_text(f'timezone = "UTC"\ndue = {due}\npenalty_percent = 10\n')
    wanted, parts = WantedFiles("work.py", {}, {}), (PartOutline("all", "All", 100),)
    with closing(open_record(folder, create=True)) as record, record.transaction():
        record.settings.outline.set(
            Outline(f"lab{number}", f"Lab {number}", "1", "1", wanted, parts)
        )
        for id in (f"student-{n}" for n in range(students) if chance.random() > 0.05):
            handed_in = due + timedelta(hours=chance.randint(-200, 70))
            tree = [SubmittedFile("work.py", content=f"# {id}".encode())]
            record.attempts.save_sender(Sender(id, id))
            record.attempts.add(Attempt(id, "generated", id, time=handed_in), tree, wanted)
        take_in_lists(
            record, read_class_files(record, InputPaths(root / "roster.csv", policy)), set()
        )
        for mark in record.marks():
            scores = RunScores({"all": chance.randint(30, 100)}, 100)
            record.runs.save(Run(mark.run_key, scores), [mark.student.id])


def write_term(root: Path, students: int) -> Path:
    items = "".join(f",Lab {n} Points Grade <Numeric MaxPoints:10>" for n in range(ASSIGNMENTS))
    rows = [f"student-{n},Student {n}{',' * ASSIGNMENTS}\n" for n in range(students)]
    (root / "roster.csv").write_text(f"Username,Name{items}\n{''.join(rows)}")
    text, chance = "late_days = 3\ndrop_lowest = 2\n", random.Random(1)
    for number in range(ASSIGNMENTS):
        write_assignment(root, number, students, chance)
        text += f'[[assignments]]\nfolder = "lab{number}"\nweight = {1 + number % 3}\n'
    (root / "term.toml").write_text(text)
    return root / "term.toml"


def as_commands(file: Path, out: Path) -> None:
    for arguments in (("term", file, "--out", out), ("export", out, "--to", "brightspace")):
        command = [sys.executable, "-m", "grader", *map(str, arguments)]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)


def in_process(file: Path, out: Path) -> None:
    term(file, out)
    export_term(out, FormatName.BRIGHTSPACE)


def best_time(job: Callable[[], None]) -> float:
    times = []
    for _ in range(ROUNDS):
        started = time.perf_counter()
        job()
        times.append(time.perf_counter() - started)
    return min(times)


def main(small: str = "200") -> int:
    print("| students | term and export, s | without start-up, s |\n| --- | --- | --- |")
    times = []
    for students in (int(small), 10 * int(small)):
        with tempfile.TemporaryDirectory() as scratch:
            file, out = write_term(Path(scratch), students), Path(scratch) / "term"
            times.append([best_time(partial(job, file, out)) for job in (as_commands, in_process)])
        print(f"| {students} | {times[-1][0]:.2f} | {times[-1][1]:.2f} |")
    ratios = [large / little for little, large in zip(*times, strict=True)]
    print(f"| ratio | {ratios[0]:.1f} | {ratios[1]:.1f} |")
    return int(ratios[0] > MOST)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
