"""The first failure that a student sees names the rule that they broke, with a picture."""

import pytest

from grader.course.known_mistakes import known_mistakes
from grader.feedback.diagnosis import diagnose
from grader.feedback.findings import findings
from grader.marking.score import mark
from grader.reports.feedback import pictures
from tests.assignments.lab import opened

TOLD = {
    "strips": {
        "ucs_by_last_cost": "UCS took {h}, at cost 10, while {b}, at cost 8, was waiting",
        "ucs_tests_goal_early": "tests children for the goal as they are made",
        "ucs_closes_early": "keeps only the first path to each state",
        "dfs_uses_queue": "goes level by level",
        "no_closed_list": "It never finished: it expanded {q}",
        "depth_limit_short": "is still tested for the goal",
    },
    "altnim": {
        "both_maximise": "through Sc, where Min should choose Sca",
        "misses_game_over": "It reached Sab, but never evaluated it",
        "bounds_swapped": "It never tried Sab, where alpha should be -infinity and beta 4",
    },
    "entailment": {
        "fc_counts_repeated_facts": "A turns up twice",
        "bc_cycle_is_proof": "P needs R, which needs P",
        "bc_never_revisits": "The proof needs S twice",
        "bc_no_path": "already on the path from the query",
    },
}


@pytest.mark.parametrize("id", TOLD)
def test_the_public_cases_name_the_broken_rule_without_any_hint(id):
    with opened(id) as lab:
        suite, mistakes = lab.suite.public_only(), lab.built.assignment.mistakes()
        for mistake in (mistake for mistake in mistakes if mistake.id in TOLD[id]):
            run = lab.built.runner.run(suite, mistake.files)
            first, *_ = findings(suite, mistake.files, mark(suite, mistake.files, run))
            assert TOLD[id][mistake.id] in first.failures[0].result.message
            assert pictures(lab.suite, [first], run.parts), mistake.id


SCANS = """
def fc_entails(kb, query):
    known, rules = set(kb.facts), {c.premises: c.conclusion for c in kb.clauses}
    for _ in rules:
        known |= {rules[premises] for premises in rules if known.issuperset(premises)}
    return query in known
"""
TESTS_CHILDREN = """
def ucs(problem, graph_search=False):
    fringe, closed = [Node(problem.initial_state)], set()
    while fringe:
        fringe.remove(node := min(fringe, key=lambda node: node.g))
        if problem.is_goal(node.state):
            return node
        if node.state not in closed:
            closed.add(node.state)
            for child in children(node, problem):
                problem.is_goal(child.state)
                fringe.append(child)
"""


def told(lab, part, source):
    """The messages of a part's failures, and the hints, when `source` follows the reference."""
    file = lab.suite.file
    files = {file: lab.built.assignment.reference()[file] + source}
    marks = mark(lab.suite, files, lab.built.runs.run(files))
    (failures,) = (result.failures for result in marks.parts if result.id == part)
    hints = diagnose(lab.suite, marks, known_mistakes(lab.built, [part]))
    return [case.message for case in failures], [each.hint for each in hints]


@pytest.mark.lengthy
def test_a_chainer_that_looks_nothing_up_is_not_told_which_step_it_missed():
    with opened("entailment") as lab:
        messages, hints = told(lab, "fc_entails", SCANS)
    assert any("never called" in message for message in messages)
    for untrue in ("No clause ever fires", "Your answers are right", "starts on the agenda"):
        assert untrue not in " ".join(messages + hints)


@pytest.mark.lengthy
@pytest.mark.parametrize("children", ["lambda *given: expand(*given)", "expand"])
def test_a_ucs_that_also_tests_children_is_not_told_that_it_took_the_wrong_node(children):
    with opened("strips") as lab:
        messages, _ = told(lab, "ucs", f"children = {children}\n{TESTS_CHILDREN}")
    assert messages
    for message in messages:
        assert "as they are made" in message or "tested one before its turn" in message
        assert " took " not in message
