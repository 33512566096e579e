"""Times opening and saving a submission on the marking page, in classes of 200 and of 2,000.

python -m benchmarks.review [SMALL_CLASS]

Each generated class is graded, and half of it is marked. A real `grader review` then serves each,
and gets a mark and a request for the next submission every two seconds, while it keeps the class's
files up to date. It fails if a median is over 1.5 times the small class's.
"""

import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from urllib.parse import urlencode
from urllib.request import HTTPCookieProcessor, ProxyHandler, Request, build_opener

from grader.course.folder import find_course
from grader.files import write_atomically
from grader.record.inputs import InputPaths
from grader.sandbox.executor import SandboxType
from grader.workflows.grade import grade
from grader.workflows.grade.run import RunOptions
from grader.workflows.review import marking
from grader.workflows.review.desk import MarkingDesk

COURSE = Path(__file__).parents[1] / "tests" / "sample_course"
MANUAL_PART = """
[[parts]]
id = "style"
kind = "manual"
points = 20
rubric = [{ id = "names", text = "Unclear names", points = -3 }]
"""
SOLUTION = """# Version {version}
def double(number):
    return 2 * number


def total(numbers):
    return sum(numbers) + {error}
"""
VERSIONS = 40  # distinct submissions, so that making a large class runs little code
ROUNDS = 3
RUN = 8  # submissions that are timed in a round, in each class
READING = 2.0  # seconds between opening a submission and marking it
MOST = 1.5


def half_marked_class(root: Path, students: int) -> Path:
    course = shutil.copytree(COURSE, root / "course", ignore=shutil.ignore_patterns(".grader"))
    settings = course / "assignments/sums/assignment.toml"
    settings.write_text(settings.read_text() + MANUAL_PART)
    for number in range(students):
        source = SOLUTION.format(version=number % VERSIONS, error=number % 4)
        write_atomically(root / f"class/student-{number:04}/sums.py", source)
    assignment, out = find_course(course).assignment("sums"), root / "marks"
    grade(assignment, [root / "class"], out, InputPaths(), RunOptions(SandboxType.LOCAL))
    desk = MarkingDesk(out, "earlier")
    for number, student in enumerate(desk.order[: students // 2]):
        marking.toggle_item(desk, desk.open(student), "style", "names")
        marking.comment(desk, desk.open(student), f"Comment {number % 30}", "", ("", 0, ""))
    desk.publish()
    return out


class Marker:
    """Makes the requests that the page's script does, and keeps their times."""

    def __init__(self, address: str) -> None:
        self.times: dict[str, list[float]] = {"open": [], "save": []}
        self._browser = build_opener(ProxyHandler({}), HTTPCookieProcessor())
        self._origin = address.partition("/?")[0]
        self._browser.open(address).read()
        with self._browser.open(f"{self._origin}/next") as response:
            self._here, self._page = response.url, response.read().decode()

    def mark_and_go_on(self) -> None:
        time.sleep(READING)
        fields = {"code": re.findall(r'data-code="(\w+)"', self._page)[0], "part": "style"}
        page = self._timed("save", f"{self._here}/full", urlencode(fields).encode())
        assert 'class="part marked"' in page
        self._page = self._timed("open", f"{self._here}/next", None)

    def _timed(self, name: str, address: str, form: bytes | None) -> str:
        started = time.perf_counter()
        with self._browser.open(Request(address, form, {"Origin": self._origin})) as response:
            page: str = response.read().decode()
        self.times[name].append(1000 * (time.perf_counter() - started))
        self._here = response.url
        return page


@contextmanager
def served(out: Path) -> Iterator[Marker]:
    command = [sys.executable, "-m", "grader", "review", str(out), "--no-browser", "--marker", "m"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            yield Marker(server.stdout.readline().strip())
        finally:
            server.kill()


def main(small: str = "200") -> int:
    sizes = (int(small), 10 * int(small))
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as stack:
        folders = [half_marked_class(Path(scratch, str(size)), size) for size in sizes]
        markers = [stack.enter_context(served(folder)) for folder in folders]
        # In runs, so that one server's writing does not slow the other's answers.
        for marker in markers * ROUNDS:
            for _ in range(min(RUN, (sizes[0] // 2 - 1) // ROUNDS)):
                marker.mark_and_go_on()
            time.sleep(2 * READING)
    print("| students | open, median ms | save, median ms | open, worst | save, worst |")
    print("| --- | --- | --- | --- | --- |")
    rows = []
    for size, marker in zip(sizes, markers, strict=True):
        rows.append(
            [of(times) for of in (statistics.median, max) for times in marker.times.values()]
        )
        print(f"| {size} |", *(f"{figure:.1f} |" for figure in rows[-1]))
    ratios = [large / little for little, large in zip(*rows, strict=True)]
    print("| ratio |", *(f"{ratio:.2f} |" for ratio in ratios))
    return int(max(ratios[:2]) > MOST)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
