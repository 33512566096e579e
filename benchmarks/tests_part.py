"""Times a class on an imported pytest file, beside a container each with pytest inside.

python -m benchmarks.tests_part [--students 100]
"""

import argparse
import tempfile
from pathlib import Path

from benchmarks import baselines
from benchmarks.counterexamples import TESTS, import_suite
from benchmarks.side_by_side import compare
from grader.course.folder import find_course
from grader.model.suite import Limits


def measure(work: Path, count: int) -> None:
    assignment = find_course(import_suite(work, "docker")).assignment("lists")
    (work / "support").mkdir()
    (work / "support" / "test_cases.py").write_text(TESTS)
    usual_way = baselines.usual_way(Limits(), work / "support")
    print(f"{count} Python modules, on one file of pytest tests\n")
    compare(assignment, work, count, "#", usual_way, "a container each, with pytest inside")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=100)
    with tempfile.TemporaryDirectory() as work:
        measure(Path(work), parser.parse_args().students)


if __name__ == "__main__":
    main()
