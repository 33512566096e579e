"""The first failure that a student sees names the rule that they broke, with a picture."""

import pytest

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
