"""Times `grader grade` on a JUnit class, beside a container each that runs the same commands.

python -m benchmarks.junit [--students 40] [--tests 20]
"""

import argparse
import shlex
import tempfile
from pathlib import Path

from benchmarks import baselines
from benchmarks.side_by_side import compare
from benchmarks.speed import grader
from grader.course.folder import Assignment, find_course
from grader.languages import JAVA
from grader.sandbox.containers import DockerSandbox
from grader.sandbox.image import DATA

SOURCE = """public class Sums {
    static int upTo(int n) {
        int total = 0;
        for (int i = 1; i <= n; i++) total += i;
        return total;
    }
}
"""
TESTS = """import org.junit.jupiter.api.*;
class SumsTest {{
{}
}}
"""
TEST = "    @Test void upTo{0}() {{ Assertions.assertEquals({1}, Sums.upTo({0})); }}"


def same_commands(assignment: Assignment) -> str:
    """The part's build and command, with the JVM's options that the grader gives them."""
    part = assignment.settings.parts[0].model_dump()
    variables = JAVA.environment(assignment.limits.build_memory_mb)
    lines = [f"export {name}={shlex.quote(value)}" for name, value in variables.items()]
    lines.append(f"cp /staff/* /submission/* . && ln -s {DATA}/* .")
    return "\n".join([*lines, f"({part['build']}) && {part['command']}"])


def measure(work: Path, count: int, tests: int) -> None:
    course, staff, solution = work / "course", work / "tests", work / "Sums.java"
    staff.mkdir()
    methods = [TEST.format(n, n * (n + 1) // 2) for n in range(1, tests + 1)]
    (staff / "SumsTest.java").write_text(TESTS.format("\n".join(methods)))
    solution.write_text(SOURCE)
    grader("init", course)
    grader("new", "sums", "--from", staff, "--solution", solution, "--course", course)
    assignment = find_course(course).assignment("sums")
    sandbox = DockerSandbox(assignment.recipe, assignment.limits)

    def plain(submission: Path) -> bool:
        binds = [f"{assignment.folder / 'staff'}:/staff:ro", f"{submission}:/submission:ro"]
        command = ["bash", "-c", same_commands(assignment)]
        return baselines.in_container(sandbox, command, binds) == 0

    print(f"{count} Java classes, {tests} tests for JUnit 5\n")
    compare(assignment, work, count, "//", plain, "a container each, with the same commands")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=40)
    parser.add_argument("--tests", type=int, default=20)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as work:
        measure(Path(work), given.students, given.tests)


if __name__ == "__main__":
    main()
