"""What a hand-in is told before it is marked."""

from contextlib import closing, contextmanager

import pytest

from grader.course.build import building
from grader.course.folder import find_course
from grader.errors import GraderFault
from grader.intake.download import open_downloads
from grader.record.class_files import read_class_files
from grader.record.opening import scratch_record
from grader.sandbox.cache import Cache
from grader.sandbox.executor import SandboxType
from grader.workflows.early_feedback import PublicChecker, early_feedback
from grader.workflows.grade.intake import take_in
from grader.workflows.grade.outline import draft_outline
from tests.samples import RIGHT, SKIPS_FIRST, write

pytestmark = pytest.mark.lengthy
FAILS_WHEN_LARGE = RIGHT.replace("2 * number", "2 * number if number < 40 else 0")


@contextmanager
def answering(course, settings=""):
    """Yields a function from a student and their files to the answer, and the built assignment."""
    with (course / "assignments/sums/assignment.toml").open("a") as file:
        file.write(f"\n[early_feedback]\n{settings}\n")
    assignment = find_course(course).assignment("sums")
    outline = draft_outline(assignment)
    with (
        building(assignment, SandboxType.LOCAL) as built,
        closing(Cache(course / "cache.sqlite")) as cache,
        scratch_record(None) as record,
    ):
        checker = PublicChecker(built, cache)

        def answer(student, files):
            folder = course / f"upload-{record.last_change()}" / student
            write(folder.with_name("student-99"), {"sums.py": RIGHT})
            with open_downloads([write(folder, files).parent], outline.wanted) as downloads:
                take_in(record, outline, downloads, read_class_files(record))
            return early_feedback(record, checker, record.attempts.of([student])[-1])

        yield answer, built


def test_an_answer_is_the_same_whatever_the_hidden_cases_would_say(course):
    with answering(course) as (answer, _):
        right = answer("student-01", {"sums.py": RIGHT})
        assert right.text == "4 of 4 public cases pass.\n\nThis is not your mark."
        assert answer("student-02", {"sums.py": FAILS_WHEN_LARGE}).text == right.text
        wrong = answer("student-03", {"sums.py": SKIPS_FIRST})
        assert (wrong.passed, wrong.total) == (2, 4)
        assert "print(total([2, 2, 3]))" in wrong.text
        assert "idden" not in wrong.text


def test_the_author_may_allow_a_small_input(course):
    with answering(course, "small_input = true") as (answer, _):
        text = answer("student-01", {"sums.py": FAILS_WHEN_LARGE}).text
    assert "print(double(40))" in text
    assert "idden" not in text
    assert "700" not in text


def test_only_work_that_was_run_counts_against_a_students_limit(course, monkeypatch):
    def docker_is_down(*_):
        raise GraderFault("Docker is down.")

    with answering(course, "per_day = 1") as (answer, built):
        missing = answer("student-01", {"notes.txt": "None yet"})
        assert "sums.py" in missing.text
        assert not missing.was_run
        with monkeypatch.context() as patch, pytest.raises(GraderFault):
            patch.setattr(built.executor, "run", docker_is_down)
            answer("student-01", {"sums.py": SKIPS_FIRST})
        first = answer("student-01", {"sums.py": SKIPS_FIRST})
        assert first.was_run
        assert answer("student-01", {"sums.py": SKIPS_FIRST}) == first
        assert answer("student-01", {"sums.py": SKIPS_FIRST, "notes.txt": "More"}).was_run
        second = answer("student-01", {"sums.py": RIGHT})
        assert second.is_over_limit
        assert "public" not in second.text
        assert answer("student-02", {"sums.py": RIGHT}).was_run
