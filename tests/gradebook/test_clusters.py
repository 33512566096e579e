"""Who is in a cluster, and how long its points last."""

import pytest

from grader.gradebook.clusters import Clusters, Failing
from grader.gradebook.decisions.failures import failed_by_all, failure_in, points_now, still_fails
from grader.gradebook.runs import RunScores
from tests.records import outline_for


def failing(student, key, symptoms, is_located=False, left=()):
    run = RunScores(
        clusters={"part": key},
        causes={"part": f"Cause {key}"},
        located=("part",) if is_located else (),
        symptoms={"part": symptoms},
    )
    return Failing(student, run, frozenset([student]), frozenset(left))


def listed(*students):
    return [
        (each.title, "".join(each.members)) for each in Clusters(students).listed(outline_for())
    ]


def test_work_with_no_pointer_joins_those_who_have_one_and_fail_alike():
    assert listed(
        failing("a", "own", ("cases", "input")),
        failing("b", "slip", ("cases", "input"), is_located=True),
        failing("c", "other", ("more cases", "input")),
        failing("d", "third", ("other cases", "other input")),
        failing("e", "slip", ("cases", "input"), is_located=True, left=["part"]),
    ) == [("Part: the likely fault is cause slip", "abc")]


def test_a_symptom_that_two_slips_share_equally_joins_neither():
    slips = [failing(id, id, ("cases",), is_located=True) for id in "ab"]
    assert listed(*slips, failing("c", "own", ("cases",))) == []


def run_failing(cases, lost):
    return RunScores(failed={"p": tuple(cases)}, losses={"p": f"{cases} {lost}"}, lost={"p": lost})


@pytest.mark.parametrize(
    ("cases", "lost", "points"),
    [("abc", 15, 8), ("abcd", 20, 8), ("ab", 10, 8), ("ab", 6, 6), ("ac", 10, None)],
)
def test_points_last_while_the_shared_cases_fail_and_never_outgrow_the_loss(cases, lost, points):
    ours, theirs, later = run_failing("abc", 15), run_failing("ab", 10), run_failing(cases, lost)
    failure = failure_in(ours, "p", failed_by_all([ours, theirs]))
    assert (points_now(8, later, failure) if still_fails(later, failure) else None) == points
    assert points_now(-8, later, failure) == -8
