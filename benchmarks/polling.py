"""Counts the calls in a poll of `grade --watch` that finds nothing new, for two sizes of class.

    python -m benchmarks.polling

It uses the tests' Moodle and Canvas on loopback, and fails if the counts differ.
"""

import os
import sys
from contextlib import closing
from unittest.mock import patch

from grader.gradebook.students import ClassList
from grader.marking.handed_in.wanted_files import WantedFiles
from grader.record.opening import scratch_record
from grader.workflows.grade.fetching import Fetcher
from grader.workflows.progress import ignore_progress
from grader.workflows.systems import open_source
from tests.live.canvas import Canvas
from tests.live.moodle import Moodle

SIZES = (30, 300)


def calls_in_a_quiet_poll(system: type[Moodle | Canvas], students: int) -> int:
    with (
        closing(system(students)) as lms,
        scratch_record(None) as record,
        patch.dict(os.environ, GRADER_TOKEN="teacher-token"),
    ):
        for student in lms.users:
            lms.hand_in(student, {"work.py": f"# {student}"})
        source = open_source(lms.address, ClassList())
        fetcher = Fetcher(record, source, WantedFiles("work.py", {}, {}), ignore_progress)
        assert fetcher.fetch_all() == students
        fetcher.fetch_recent()  # the first poll after any news looks back a few minutes
        before = lms.calls()
        assert fetcher.fetch_recent() == 0
        return lms.calls() - before


def main() -> int:
    differs = False
    for system in (Moodle, Canvas):
        counts = [calls_in_a_quiet_poll(system, size) for size in SIZES]
        for size, count in zip(SIZES, counts, strict=True):
            print(f"{system.__name__}, {size} students: {count} in a poll with nothing new")
        differs |= len(set(counts)) > 1
    return int(differs)


if __name__ == "__main__":
    sys.exit(main())
