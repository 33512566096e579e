"""Times `grader grade` on C programs, beside a container each that runs them from a shell loop.

python -m benchmarks.programs [--students 100] [--cases 20]
"""

import argparse
import random
import tempfile
from pathlib import Path

from benchmarks import baselines
from benchmarks.side_by_side import compare
from benchmarks.speed import grader
from grader.course.folder import find_course
from grader.sandbox.containers import DockerSandbox

BUILD = "gcc -Wall main.c -o main"
SOURCE = """#include <stdio.h>
int main(void) {
    int count, largest = 0;
    if (scanf("%d", &count) != 1) return 1;
    for (int i = 0, number; i < count && scanf("%d", &number) == 1; i++)
        if (i == 0 || number > largest) largest = number;
    printf("%d\\n", largest);
    return 0;
}
"""
SHELL_LOOP = f"""{BUILD.replace("main.c", "/submission/main.c")} || exit 1
for input in /io/*/*.in; do
    read expected < "${{input%.in}}.out"
    [ "$(./main < "$input")" = "$expected" ] || failed=1
done
exit ${{failed:-0}}
"""


def write_cases(folder: Path, count: int) -> None:
    rng = random.Random(0)
    for number in range(count):
        numbers = [rng.randrange(-1000, 1000) for _ in range(rng.randrange(1, 50))]
        path = folder / ("sample" if number < 2 else "secret") / f"{number}.in"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"{len(numbers)}\n{' '.join(map(str, numbers))}\n")
        path.with_suffix(".out").write_text(f"{max(numbers)}\n")


def measure(work: Path, count: int, cases: int) -> None:
    course, io, solution = work / "course", work / "io", work / "main.c"
    write_cases(io, cases)
    solution.write_text(SOURCE)
    grader("init", course)
    options = ("--solution", solution, "--build", BUILD, "--run", "./main", "--course", course)
    grader("new", "largest", "--from-io", io, *options)
    assignment = find_course(course).assignment("largest")
    sandbox = DockerSandbox(assignment.recipe, assignment.limits)

    def shell_loop(submission: Path) -> bool:
        binds = [f"{io}:/io:ro", f"{submission}:/submission:ro"]
        return baselines.in_container(sandbox, ["sh", "-c", SHELL_LOOP], binds) == 0

    print(f"{count} C programs, {cases} cases\n")
    compare(assignment, work, count, "//", shell_loop, "a container each, with a shell loop")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=100)
    parser.add_argument("--cases", type=int, default=20)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as work:
        measure(Path(work), given.students, given.cases)


if __name__ == "__main__":
    main()
