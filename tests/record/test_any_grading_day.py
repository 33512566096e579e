"""Whatever happens on a grading day, a folder's past has no bearing on its marks.

The oracle is a new folder, which is given all the work in one download, the course as it is now,
and copies of the markers' files and the adjustments.
"""

import shutil
import tempfile
from contextlib import suppress
from itertools import count
from pathlib import Path

import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from grader.course.folder import find_course
from grader.gradebook.decisions.assessment import Cause
from grader.gradebook.export_formats import FormatName
from grader.record.inputs import InputPaths
from grader.sandbox.executor import SandboxType
from grader.workflows.export import export
from grader.workflows.grade import grade
from grader.workflows.grade.run import RunOptions
from grader.workflows.progress import StudentsGraded
from grader.workflows.review import clusters, marking, settling
from grader.workflows.review.desk import MarkingDesk
from tests.conftest import ROOT
from tests.intake.downloads import FORTY, RIGHT, SIXTY, brightspace, write
from tests.marking_by_hand import HEADER
from tests.records import opened as opened_record

ROSTER = "Username,Name,Sums Points Grade\n" + "".join(f"u{n},Student 0{n},\n" for n in range(1, 5))
POLICY = 'timezone = "UTC"\ndue = 2025-03-04\ncutoff = 2025-03-07\npenalty_percent = 10\n'
TEAMS = ("A,u1\n", "A,u1\nA,u2\n", "A,u1\nA,u2\nB,u3\nB,u4\n", "A,u2\nA,u3\nA,u4\n")
WORK = (
    {"sums.py": RIGHT},
    {"sums.py": FORTY},
    {"sums.py": SIXTY},
    {"sums.py": FORTY, "sums-2.py": RIGHT},  # which needs review
)
LENIENT_JUDGE = "def total(case, output):\n    assert output in (0, case.expected)\n"
NUMBERS = st.integers(0, 11)
ENDINGS = st.sampled_from(["all", "all", "one", "interrupted"])


def interrupt(progress):
    if isinstance(progress, StudentsGraded):
        raise KeyboardInterrupt


class GradingDay(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.here = here = Path(tempfile.mkdtemp())
        self.out, self.minutes = here / "out", count(10)
        shutil.copytree(ROOT / "tests/sample_course", here / "course")
        write(here, {"roster.csv": ROSTER, "late.toml": POLICY})
        write(here, {"teams.csv": f"Group,Username\n{TEAMS[0]}"})
        for number in (1, 2, 3):
            write(here / "all", {f"{brightspace(number, 'Mar 3, 2025 900 AM')}/sums.py": FORTY})
        self.grade([here / "all"], self.out)
        self.desk = MarkingDesk(self.out, "ana")
        self.is_interrupted = False
        self.steps = []  # for each that can be undone: whose comment it is and its text, or None

    def teardown(self):
        self.desk.record.close()
        shutil.rmtree(self.here)

    def grade(self, sources, out, on_progress=lambda progress: None):
        here = self.here
        given = InputPaths(here / "roster.csv", here / "late.toml", (), here / "teams.csv")
        assignment = find_course(here / "course").assignment("sums")
        grade(assignment, sources, out, given, RunOptions(SandboxType.LOCAL), on_progress)

    def regrade(self, ending, sources=()):
        self.is_interrupted = ending == "interrupted"
        if ending == "one" and not sources:
            sources = [min((self.here / "all").iterdir())]
        with suppress(KeyboardInterrupt):
            self.grade(sources, self.out, *([interrupt] if self.is_interrupted else []))

    def pick(self, number):
        self.desk.refresh()
        return self.desk.open(self.desk.order[number % len(self.desk.order)])

    def took_a_step(self, before, comment=None):
        if self.desk.last_step() != before:
            self.steps.append(comment)
            settling.grade_again(self.desk, self.desk.order)

    @rule(
        number=st.integers(1, 4), day=st.integers(3, 8), work=st.sampled_from(WORK), ending=ENDINGS
    )
    def hand_in(self, number, day, work, ending):
        folder = brightspace(number, f"Mar {day}, 2025 10{next(self.minutes)} AM")
        files = {f"{folder}/{name}": text for name, text in work.items()}
        write(self.here / "all", files)
        download = write(self.here / f"{folder[-10:]}.zip", files)
        self.regrade(ending, [download])
        download.unlink()

    @rule(changes_points=st.booleans(), ending=ENDINGS)
    def edit_the_assignment(self, changes_points, ending):
        folder = self.here / "course/assignments/sums"
        text = (folder / "assignment.toml").read_text()
        if changes_points:
            old, new = ("= 40", "= 30") if "= 40" in text else ("= 30", "= 40")
            (folder / "assignment.toml").write_text(text.replace(old, new))
        elif (folder / "judge.py").exists():
            (folder / "judge.py").unlink()
        else:
            (folder / "judge.py").write_text(LENIENT_JUDGE)
        self.regrade(ending)

    @rule(teams=st.sampled_from(TEAMS), ending=ENDINGS)
    def change_teams(self, teams, ending):
        write(self.here, {"teams.csv": f"Group,Username\n{teams}"})
        self.regrade(ending)

    @rule(number=st.integers(1, 3), extends=st.booleans(), ending=ENDINGS)
    def add_a_row(self, number, extends, ending):
        self.desk.refresh()
        code = self.desk.rows[f"student-0{number}-4000{number}"].submission_code
        action = ",extend,2 days" if extends else f"{code},add,3"
        with (self.out / "adjustments.csv").open("a") as file:
            file.write(f"u{number},{action},Row {next(self.minutes)}\n")
        self.regrade(ending)

    @rule(number=NUMBERS, for_team=st.booleans())
    def comment(self, number, for_team):
        opened, text = self.pick(number), f"Comment {next(self.minutes)}"
        marking.comment(self.desk, opened, text, "-2", ("", 0, ""), for_team=for_team)
        self.took_a_step(None, (opened.mark.student.ids["username"], text))

    @rule(number=NUMBERS, action=st.sampled_from(["settle", "attempt", "extend", "cluster"]))
    def decide(self, number, action):
        desk, opened, before = self.desk, self.pick(number), self.desk.last_step()
        lapsed = [lapse.recorded.id for lapse in opened.assessment.to_confirm]
        keys = [reason.key for reason in opened.mark.reasons if reason.key]
        if action == "attempt":
            settling.choose(desk, opened, 1)
        elif action == "extend":
            settling.tell(desk, opened, "extend", "2 days")
        elif action == "cluster" and desk.clusters.keys_of(opened.student):
            cluster = clusters.cluster_of(desk, min(desk.clusters.keys_of(opened.student).values()))
            clusters.tell_cluster(desk, cluster, cluster.version, "A bad test", "10", [])
        elif lapsed:
            settling.confirm(desk, opened, lapsed)
        elif keys:
            settling.accept(desk, opened, keys[0])
        self.took_a_step(before)

    @precondition(lambda self: self.steps)
    @rule()
    def undo(self):
        settling.undo(self.desk)
        self.steps.pop()
        settling.grade_again(self.desk, self.desk.order)

    @invariant()
    def each_exported_mark_is_that_of_a_new_folder(self):
        new = self.here / "new"
        shutil.rmtree(new, ignore_errors=True)
        shutil.copytree(self.out, new, ignore=only_decisions_and_outcomes)
        self.grade([self.here / "all"], new)
        ours, theirs = exported(self.out), exported(new)
        if self.is_interrupted:
            theirs = {student: theirs.get(student) for student in ours}
        # A row does not say which attempt its marker saw. Only the folder that first read it knows.
        for student in waiting_on_a_row(self.out) | waiting_on_a_row(new):
            ours.pop(student, None)
            theirs.pop(student, None)
        assert ours == theirs

    @invariant()
    def no_decision_is_lost(self):
        self.desk.refresh()
        marks = {mark.student.ids["username"]: mark for mark in self.desk.marks.values()}
        for student, text in filter(None, self.steps):
            if mark := marks.get(student):
                lapsed = [lapse.recorded for lapse in mark.assessment.to_confirm]
                assert text in [each.decision.text for each in (*mark.assessment.applied, *lapsed)]
        rows = (self.out / "adjustments.csv").read_text().splitlines()
        assert rows[0] == HEADER.strip()
        assert len(self.desk.record.decisions.rows()) == len(rows) - 1


def only_decisions_and_outcomes(folder, names):
    """The cache of raw outcomes spares the oracle from running the same code again."""
    if Path(folder).name != "out":
        return []
    return set(names) - {"decisions", "adjustments.csv", ".cache"}


def waiting_on_a_row(out):
    with opened_record(out) as record:
        return {
            mark.student.ids["username"]
            for mark in record.marks()
            for lapse in mark.assessment.to_confirm
            if lapse.recorded.row and lapse.cause is Cause.OTHER_CODE
        }


def exported(out):
    filled = export(out, FormatName.BRIGHTSPACE).filled
    return {row.ids["username"]: (row.score, row.max_score) for row in filled.exported}


GradingDay.TestCase.settings = settings(
    max_examples=5,
    stateful_step_count=14,
    phases=[Phase.generate],
    suppress_health_check=list(HealthCheck),
)
TestGradingDay = pytest.mark.lengthy(GradingDay.TestCase)
