"""Diagnosis, on one part whose cases are written as a string: `.` passes, a letter is a sign."""

from dataclasses import replace

import pytest

from grader.feedback.diagnosis import KnownMistake, behaviour, diagnose
from grader.model.marks import Marks, PartResult
from grader.model.suite import Part, Suite
from grader.model.verdict import CaseResult, Verdict

SUITE = Suite("t", "T", "work.py", (Part("f", "f", 10), Part("g", "g", 10, needs=("f",))))
SPECIAL = {
    ".": (Verdict.PASSED, ""),
    "-": (Verdict.NOT_RUN, ""),
    "T": (Verdict.TIMEOUT, ""),
    "M": (Verdict.OUT_OF_MEMORY, ""),
    "R": (Verdict.EXCEPTION, "RecursionError"),
    "K": (Verdict.EXCEPTION, "KeyError"),
    "A": (Verdict.WRONG_METHOD, "a"),
}


def marks(f, g="...", message=""):
    def part(id, cases):
        endings = (SPECIAL.get(letter, (Verdict.WRONG_ANSWER, letter)) for letter in cases)
        results = (
            CaseResult(f"case-{n}", False, verdict, message, sign=sign)
            for n, (verdict, sign) in enumerate(endings)
        )
        return PartResult(id, id, 0, 10, tuple(results))

    return Marks((part("f", f), part("g", g)))


def mistake(id, *cases, **rest):
    return KnownMistake(id, f"Title {id}", f"Hint {id}", behaviour(SUITE, marks(*cases, **rest)))


def named(seen, **known):
    mistakes = [mistake(id, cases) for id, cases in known.items()]
    found = {diagnosis.mistake for diagnosis in diagnose(SUITE, marks(seen), mistakes)}
    assert found == {each.mistake for each in diagnose(SUITE, marks(seen), mistakes[::-1])}
    return found


def test_a_diagnosis_carries_the_part_and_the_mistakes_words():
    (found,) = diagnose(SUITE, marks("...", "aaa"), [mistake("one", "...", "aaa")])
    assert vars(found) == {"part": "g", "mistake": "one", "title": "Title one", "hint": "Hint one"}


def test_a_correct_solution_gets_none():
    assert named("......", one="aaa...") == set()


def test_mistakes_that_fail_the_same_cases_are_told_apart_by_their_signs():
    assert named("bbbb..", one="aaaa..", other="bbbb..") == {"other"}


def test_mistakes_with_one_sign_are_told_apart_by_their_cases():
    assert named("aaaa....", narrow="aaaa....", wide="aaaaaaaa") == {"narrow"}


def test_a_few_cases_may_pass_or_fail_by_luck():
    assert named("aaaaaaa..a", one="aaaaaaaa..") == {"one"}


def test_failing_in_another_way_counts_for_less_than_passing():
    assert named("aaaaaaa...", one="aaaaaaaaaa") == {"one"}
    assert named("aaaaaaabbb", one="aaaaaaaaaa") == set()


@pytest.mark.parametrize("seen", ["bbbb......", "aaaaaaaaaa", "....aaaa..", "aa........"])
def test_an_unknown_mistake_is_not_taken_for_the_nearest_known_one(seen):
    assert named(seen, one="aaaa......") == set()


def test_two_failing_cases_are_too_few_to_go_on():
    assert named("aa....", one="aa....") == set()


def test_nothing_is_said_when_two_mistakes_fit_equally():
    assert named("aaaa..", one="aaaa..", twin="aaaa..") == set()


def test_two_mistakes_in_one_part_are_both_named():
    assert named("aaaxbbb.", one="aaaa....", two="...bbbb.", three="cccccccc") == {"one", "two"}


def test_a_second_mistake_is_not_named_on_a_small_share_of_its_failures():
    assert named("a" * 17 + "bbb", one="a" * 20, two="b" * 20) == {"one"}


def test_a_second_mistake_needs_cases_that_the_first_does_not_explain():
    assert named("aaaaaa..", wide="aaaaaa..", narrow="aaa.....") == {"wide"}


@pytest.mark.parametrize("seen", ["RRR.", "MMM.", "TRM."])
def test_a_loop_and_an_endless_recursion_are_one_behaviour(seen):
    assert named(seen, loops="TTT.", crashes="KKK.") == {"loops"}


def test_one_sign_is_one_behaviour_whether_or_not_the_answer_was_right():
    assert named("AAaA.", one="aaaa.") == {"one"}


def test_cases_that_either_side_did_not_run_count_for_nothing():
    assert named("aaa-----", one="aaaaaaaa") == {"one"}
    assert named("aaabbbbb", one="aaa-----") == {"one"}


def test_a_crash_on_every_case_matches_only_with_the_same_message():
    known = [mistake("one", "KKKK", message="KeyError: 12")]
    assert diagnose(SUITE, marks("KKKK", message="KeyError: 7"), known)
    assert not diagnose(SUITE, marks("KKKK", message="KeyError: 'typo'"), known)


def test_a_part_is_not_diagnosed_while_one_that_it_needs_fails():
    known, seen = [mistake("one", "...", "aaa")], marks("b..", "aaa")
    independent = replace(SUITE, parts=tuple(replace(part, needs=()) for part in SUITE.parts))
    assert not diagnose(SUITE, seen, known)
    assert [found.mistake for found in diagnose(independent, seen, known)] == ["one"]


def test_two_mistakes_that_rewrite_the_same_code_are_never_both_named():
    one, other = mistake("one", "aaaa...."), mistake("other", "....bbbb")
    assert len(diagnose(SUITE, marks("aaaabbbb"), [one, other])) == 2
    rivals = [replace(one, rivals=["other"]), replace(other, rivals=["one"])]
    assert diagnose(SUITE, marks("aaaabbbb"), rivals) == ()
