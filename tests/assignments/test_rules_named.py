"""The first failure that a student sees names the rule that they broke, with a picture."""

import pytest

from grader import Case, WrongAnswer, WrongMethod
from grader.course.known_mistakes import known_mistakes
from grader.feedback.diagnosis import diagnose
from grader.feedback.findings import findings
from grader.marking.score import mark
from grader.model.marks import Marks, PartResult
from grader.model.pool import Counterexample
from grader.model.suite import Part, Suite
from grader.model.verdict import CaseResult, Verdict
from grader.reports.feedback import pictures
from tests.assignments.lab import opened

TOLD = {
    "strips": {
        "ucs_by_last_cost": "The least cost of {h} is 10, and of {b} only 8",
        "ucs_tests_goal_early": "Are children tested as they are made?",
        "ucs_closes_early": "keeps only the first path to each state",
        "dfs_uses_queue": "goes level by level",
        "no_closed_list": "It was stopped after it had expanded {q}",
        "depth_limit_short": "must still be tested for the goal",
    },
    "altnim": {
        "both_maximise": "check Sc, where Min should choose Sca",
        "misses_game_over": "It reached Sab, but never evaluated it",
        "bounds_swapped": "At Sab, alpha should be -infinity and beta 4",
    },
    "entailment": {
        "fc_counts_repeated_facts": "looked A up more than once",
        "bc_cycle_is_proof": "P needs R, which needs P",
        "bc_never_revisits": "The proof needs S more than once",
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
    for untrue in ("No clause ever fires", "Your answers are right", "Can a fact be skipped"):
        assert untrue not in " ".join(messages + hints)


@pytest.mark.lengthy
@pytest.mark.parametrize("children", ["lambda *given: expand(*given)", "expand"])
def test_a_ucs_that_also_tests_children_is_not_told_that_it_took_the_wrong_node(children):
    with opened("strips") as lab:
        messages, _ = told(lab, "ucs", f"children = {children}\n{TESTS_CHILDREN}")
    assert messages
    for message in messages:
        assert "as they are made" in message or "Only then may that node be tested" in message
        assert "calls of expand are out of turn" not in message


@pytest.mark.parametrize(
    ("visited", "expanded", "blames_the_test", "blames_the_fringe"),
    [
        ("qbc", {"q": 1, "b": 2}, False, True),
        ("qabdfec", {"q": 1, "d": 4, "a": 5, "e": 6, "f": 6, "b": 6}, True, False),
        ("qabdec", {"q": 1, "a": 4, "b": 5}, True, True),
    ],
)
def test_a_ucs_is_asked_about_its_goal_test_or_its_fringe_as_its_calls_show(
    visited, expanded, blames_the_test, blames_the_fringe
):
    output = {"plan": [2, 5], "visited": list(visited), "expanded": list(expanded.items())}
    with opened("strips") as lab, pytest.raises(WrongMethod) as failure:
        lab.judge.ucs(lab.case("ucs", "tree"), output)
    message = str(failure.value)
    assert ("leaves the fringe" in message or "Only then" in message) is blames_the_test
    assert ("the least g" in message) is blames_the_fringe


def test_a_leaf_that_may_be_pruned_is_not_given_as_the_reason_for_a_wrong_value():
    with opened("altnim") as lab:
        case = lab.case("alphabeta", "three-moves")
        deeper = case._replace(input=case.input | {"max_depth": 4})
        output = case.expected | {"value": 8, "reached": [*case.expected["seen"], "Sabb"]}
        with pytest.raises(WrongAnswer, match="check Sa, where Min should choose Saa"):
            lab.judge.alphabeta(deeper, output)


def test_an_example_that_follows_other_calls_is_shown_only_if_no_other_fails():
    def example(name):
        result = CaseResult(name, True, Verdict.WRONG_ANSWER)
        return Counterexample("f", Case(name, []), None, result, None, (), "f")

    def shown(*names):
        (finding,) = findings(suite, {}, marks, examples=list(map(example, names)))
        return [failure.result.name for failure in finding.failures]

    suite = Suite("t", "T", "work.py", (Part("f", "f", 1, earlier_inputs={"a+again": [[]]}),))
    marks = Marks((PartResult("f", "f", 0, 1, (CaseResult("h", False, Verdict.WRONG_ANSWER),)),))
    assert shown("a", "a+again") == ["a"]
    assert shown("a+again") == ["a+again"]


@pytest.mark.parametrize(
    ("failed", "settings", "is_told", "is_advised"),
    [
        (["late", "later"], {}, True, True),
        (["late"], {}, False, True),
        (["late", "alone"], {}, False, True),
        (["late", "later"], {"counterexamples": False}, False, True),
        (["late", "later"], {"hidden_results": "marks"}, False, False),
    ],
)
def test_failing_only_after_other_calls_is_told_if_it_may_be(failed, settings, is_told, is_advised):
    part = Part("f", "f", 1, earlier_inputs={"late": [[]], "later": [[]]})
    cases = tuple(CaseResult(name, False, Verdict.WRONG_ANSWER) for name in failed)
    marks = Marks((PartResult("f", "f", 0, 1, cases),))
    (finding,) = findings(Suite("t", "T", "work.py", (part,), **settings), {}, marks)
    assert ("comes after other calls" in finding.advice) is is_told
    assert ("several calls in one run" in finding.advice) is is_advised
