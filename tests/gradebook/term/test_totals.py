"""Late days, weights and dropped marks, on rows that the real policy and steps have made."""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from fractions import Fraction
from itertools import combinations
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.gradebook.decisions.assessment import Assessment
from grader.gradebook.policy import Allowance, Deadline, Policy
from grader.gradebook.steps import steps_to_the_mark, total
from grader.gradebook.term.graded import GradedAssignment
from grader.gradebook.term.people import enrol
from grader.gradebook.term.settings import TermFile
from grader.gradebook.term.totals import add_up, best_to_keep, in_order, spend_late_days
from grader.gradebook.term.trends import fall, missed_lately
from grader.model.reason import ReasonCode
from grader.results import Step, StudentRow

NOTHING = Allowance()
START = datetime(2025, 1, 7, 23, 59)


@dataclass(frozen=True)
class Work:
    points: int = 100
    hours_late: float = 0
    weight: int = 1
    week: int = 0
    extension: int = 0  # hours
    added: int = 0
    per: str = "day"
    of: str = "maximum"
    cap: int = 100
    grace: int = 0
    reasons: tuple = ()

    @property
    def policy(self):
        return Policy(
            timezone="UTC",
            due=START + timedelta(weeks=self.week),
            grace_minutes=self.grace,
            penalty_percent=10 if self.per == "day" else 1,
            penalty_per=self.per,
            penalty_of=self.of,
            max_penalty_percent=self.cap,
        )

    def row(self, allowance=NOTHING):
        deadline = Deadline(self.policy, timedelta(hours=self.extension), allowance=allowance)
        time = self.policy.due + timedelta(hours=self.hours_late)
        penalty, parts = deadline.penalty(time), {"p": self.points}
        added = [Step(label="Adjustment", points=self.added)] if self.added else []
        steps = steps_to_the_mark(parts, 0, penalty, Assessment(added=added), 100)
        return StudentRow(
            student="s",
            score=total(parts, steps),
            max_score=100,
            status="needs_review" if self.reasons else "graded",
            reasons=self.reasons,
            steps=steps,
            timing=deadline.timing(time),
            days_late=penalty.days_late if penalty else 0,
            late_days_used=penalty.late_days_used if penalty else 0,
        )

    def row_with(self, student, allowance):
        return self.row(allowance)


def term_of(works, order=None, own=None, **keys):
    tables = [{"folder": f"a{n}", "weight": work.weight} for n, work in enumerate(works)]
    file = TermFile(assignments=tables, students=[{"id": "s", **(own or {})}], **keys)
    graded = []
    for n in order or range(len(works)):
        row, id = works[n].row(), f"a{n}"
        table, due = file.assignments[n], row.timing.class_due
        graded.append(GradedAssignment(id, id, Path(id), table, {"s": row}, works[n].row_with, due))
    graded = in_order(graded)
    return file, graded, enrol(Path("term.toml"), file, graded, [])


def student(works, order=None, own=None, **keys):
    return add_up(*term_of(works, order, own, **keys)).students[0]


def percents(found):
    return [mark.percent for mark in found.marks]


def test_three_late_days_cover_two_days_and_then_one_of_two():
    found = student([Work(hours_late=30, week=1), Work(hours_late=48)], late_days=3)
    assert [(m.assignment, m.percent) for m in found.marks] == [("a1", 100), ("a0", 90)]
    assert (found.late_days_used, found.total) == (3, 95)


@pytest.mark.parametrize(
    ("code", "is_uncertain"),
    [
        (ReasonCode.TIME_UNKNOWN, True),
        (ReasonCode.SEEN_LATER, True),
        (ReasonCode.ORDER_UNKNOWN, True),
        (ReasonCode.BLANK_ATTEMPT, True),
        (ReasonCode.DRAFT, True),
        (ReasonCode.NOT_FETCHED, True),
        (ReasonCode.NOT_MARKED, False),
        (ReasonCode.ONLY_SLOW, False),
    ],
)
def test_late_days_left_are_uncertain_while_an_earlier_time_or_attempt_is(code, is_uncertain):
    works = [Work(hours_late=48, reasons=(code,)), Work(hours_late=24, week=1)]
    file, graded, enrolment = term_of(works, late_days=2)
    first, second = (each[1] for each in spend_late_days(file, graded, enrolment.members[0]))
    assert first == Allowance(2)
    assert second == Allowance(0, is_uncertain=is_uncertain)


@pytest.mark.parametrize(
    ("work", "percent", "used"),
    [
        (Work(hours_late=0.2, grace=15), 100, 0),
        (Work(hours_late=0.3, grace=15), 100, 1),
        (Work(hours_late=49, extension=24), 90, 1),
        (Work(hours_late=26.5, per="hour"), 97, 1),
        (Work(50, hours_late=72, of="earned"), 40, 1),
        (Work(hours_late=200, cap=30), 70, 1),
        (Work(15, hours_late=48, added=-3), 2, 1),
        (Work(15, hours_late=72, added=4), 4, 1),
    ],
)
def test_days_beyond_the_budget_take_the_assignments_own_penalty(work, percent, used):
    found = student([work], late_days=1)
    assert (found.total, found.late_days_used) == (percent, used)


def test_one_student_may_have_more_days_an_extension_and_an_excuse():
    works = [Work(0, 72), Work(80, 72, week=1), Work(60, 72, week=2, extension=48)]
    found = student(works, own={"late_days": 2, "extension": "1\xa0day", "excused": ["a0"]})
    assert percents(found) == [None, 80, 50]
    assert found.total == 65


def test_a_fall_is_told_from_one_bad_week_long_ago():
    def term(*points):
        return student([Work(each, week=n) for n, each in enumerate(points)])

    assert fall(term(90, 90, 60, 50)).lately == 55
    assert fall(term(90, 40, 90, 85)) is None
    assert missed_lately(term(90, 0)) == []


HOURS = st.integers(0, 130)
WORKS = st.lists(
    st.builds(
        Work,
        points=st.integers(0, 100),
        hours_late=HOURS,
        weight=st.integers(1, 20),
        week=st.integers(0, 2),
        extension=st.sampled_from([0, 0, 30]),
        added=st.sampled_from([0, -20, 5]),
        per=st.sampled_from(["day", "hour"]),
        of=st.sampled_from(["maximum", "earned"]),
        cap=st.sampled_from([100, 25]),
        grace=st.sampled_from([0, 90]),
    ),
    min_size=3,
    max_size=5,
)
KEYS = st.fixed_dictionaries({"late_days": st.integers(0, 6), "drop_lowest": st.integers(0, 2)})


@settings(max_examples=40)
@given(WORKS, KEYS, st.data())
def test_the_order_of_the_folders_does_not_matter(works, keys, data):
    order = data.draw(st.permutations(range(len(works))))
    assert student(works, order, **keys) == student(works, **keys)


@settings(max_examples=60)
@given(WORKS, KEYS, HOURS)
def test_more_late_days_or_an_extension_never_lowers_a_total(works, keys, hours):
    total = student(works, **keys).total
    assert student(works, own={"late_days": keys["late_days"] + 1}, **keys).total >= total
    assert student(works, own={"extension": f"{hours} hours"}, **keys).total >= total
    extended = [replace(works[0], extension=works[0].extension + hours), *works[1:]]
    assert student(extended, **keys).total >= total


def test_a_late_day_does_not_lower_a_total_by_changing_which_mark_is_lowest():
    works = [Work(55, 24, weight=10), Work(50, week=1), Work(100, week=2, weight=10)]
    totals = [student(works, late_days=days, drop_lowest=1).total for days in (0, 1)]
    assert totals == [95.45, 95.45]


@settings(max_examples=50)
@given(st.lists(st.tuples(st.integers(0, 100), st.integers(1, 30)), min_size=3, max_size=6))
def test_the_marks_kept_are_the_best_of_all_choices(marks):
    def mean(places):
        return Fraction(
            sum(marks[n][0] * marks[n][1] for n in places), sum(marks[n][1] for n in places)
        )

    values, weights = ({n: Fraction(mark[k]) for n, mark in enumerate(marks)} for k in (0, 1))
    count = len(marks) - 2
    best = max(map(mean, combinations(values, count)))
    assert mean(best_to_keep(values, weights, count)) == best
