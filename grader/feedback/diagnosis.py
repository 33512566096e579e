"""Recognises known mistakes by how they fail, case by case, and never by their source.

A case's *sign* is a short text for how it failed, and a part's *behaviour* is the signs of its
cases. A submission is told of a known mistake whose behaviour is clearly the most like its own.
Grading and `verify` call this on the host, and Gradescope's entry point on Gradescope.
"""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

from grader.feedback.saved_behaviour import fails_alike
from grader.marking.follow_through import inherited_failures
from grader.model.marks import Marks, PartResult
from grader.model.suite import Suite
from grader.model.verdict import CaseResult, Verdict

MIN_SIMILARITY = 0.65  # how alike two behaviours must be, where 1 is the same
MIN_LEAD = 0.05  # how far the best match must lead the next
MIN_PAIR_SIMILARITY = 0.85  # higher, since two mistakes together explain more by chance
OTHER_FAILURE = -0.5  # passing a case may be luck, but failing it in another way counts against
MIN_MATCHING_CASES = 3  # the fewest cases that must fail exactly as a mistake does
MIN_OWN_SHARE = 0.3  # how much of a mistake's failures must show beside a second one
ENDLESS = "endless"  # the sign of a run that meets a limit; a judge may give it too

Behaviour = Mapping[str, str]  # for each case of a part that was run: how it failed, or ""
_Scores = dict[tuple[int, ...], float]  # the similarity of each choice of mistakes


@dataclass(frozen=True)
class KnownMistake:
    id: str
    title: str
    hint: str
    behaviour: Mapping[str, Behaviour]  # by part
    rivals: Sequence[str] = ()  # mistakes that rewrite the same code, so that nobody makes both
    is_saved: bool = False  # from a class, by a marker: its signs are hashes. See saved.py.


@dataclass(frozen=True)
class Diagnosis:
    part: str
    mistake: str
    title: str
    hint: str


def behaviour(suite: Suite, marks: Marks) -> dict[str, Behaviour]:
    """How each part fails, leaving out parts that only inherit the failure of one they need."""
    failing = {part.id for part in marks.parts if part.failures}
    by_part = {}
    for part, result in zip(suite.parts, marks.parts, strict=True):
        if part.id in failing and not inherited_failures(suite, part, result, failing):
            by_part[result.id] = _signs(result)
    return by_part


def diagnose(suite: Suite, marks: Marks, known: Sequence[KnownMistake]) -> tuple[Diagnosis, ...]:
    """The known mistakes that a submission makes; none where the evidence is unclear."""
    found = []
    for part, observed in behaviour(suite, marks).items():
        found += diagnose_part(part, observed, known)
    return tuple(found)


def diagnose_part(part: str, observed: Behaviour, known: Sequence[KnownMistake]) -> list[Diagnosis]:
    candidates = [mistake for mistake in known if part in mistake.behaviour]
    written = [mistake for mistake in candidates if not mistake.is_saved]
    saved = [m for m in candidates if m.is_saved and fails_alike(observed, m.behaviour[part])]
    matches = [written[index] for index in _best_match(observed, written, part)]
    return [Diagnosis(part, each.id, each.title, each.hint) for each in matches or saved[:1]]


def _signs(result: PartResult) -> Behaviour:
    run = [case for case in result.cases if case.verdict is not Verdict.NOT_RUN]
    if all(case.verdict is Verdict.EXCEPTION and not _never_ends(case) for case in run):
        # Any typo fails every case, so only the message tells one from another.
        return {case.name: re.sub(r"\d+", "0", case.message) for case in run}
    return {case.name: _sign(case) for case in run}


def _never_ends(case: CaseResult) -> bool:
    """A search that never ends meets one limit in a loop, and another in a recursion."""
    overflow = case.verdict is Verdict.EXCEPTION and case.sign == "RecursionError"
    return overflow or case.verdict in (Verdict.TIMEOUT, Verdict.OUT_OF_MEMORY)


def _sign(case: CaseResult) -> str:
    if case.verdict is Verdict.PASSED:
        return ""
    if _never_ends(case) or case.sign == repr(ENDLESS):
        return ENDLESS
    # Whether a wrong method also gives a wrong answer can be down to a tie-break.
    if case.verdict in (Verdict.WRONG_ANSWER, Verdict.WRONG_METHOD) and case.sign != "None":
        return f"judged {case.sign}"
    return f"{case.verdict.value} {case.sign}"


def _best_match(observed: Behaviour, mistakes: Sequence[KnownMistake], part: str) -> Sequence[int]:
    """The positions of the one or two mistakes that account for a part's failures."""
    known = [mistake.behaviour[part] for mistake in mistakes]
    candidates = []
    for index, mistake in enumerate(known):
        if len(_matching_cases(observed, mistake)) >= MIN_MATCHING_CASES:
            candidates.append(index)
    singles: _Scores = {(index,): _similarity(observed, [known[index]]) for index in candidates}
    pairs: _Scores = {}
    for first, second in combinations(candidates, 2):
        if mistakes[second].id in mistakes[first].rivals:
            continue  # their hints would contradict each other
        one, other = known[first], known[second]
        if _has_own_evidence(observed, one, other) and _has_own_evidence(observed, other, one):
            pairs[first, second] = _similarity(observed, [one, other])
    best_single = max(singles.values(), default=0.0)
    needed_by_pair = max(MIN_PAIR_SIMILARITY, best_single + 3 * MIN_LEAD)
    return _clear_winner(pairs, needed_by_pair) or _clear_winner(singles, MIN_SIMILARITY)


def _clear_winner(scores: _Scores, needed: float) -> Sequence[int]:
    """The best choice, if it scores what is needed and leads the next. Otherwise none."""
    if not scores:
        return ()
    best, *others = sorted(scores, key=lambda choice: scores[choice], reverse=True)
    runner_up = scores[others[0]] if others else 0.0
    if scores[best] >= max(needed, runner_up + MIN_LEAD):
        return best
    return ()


def _matching_cases(observed: Behaviour, mistake: Behaviour) -> set[str]:
    """The cases that fail just as they do with the mistake."""
    return {name for name, sign in observed.items() if sign and sign == mistake.get(name)}


def _has_own_evidence(observed: Behaviour, mistake: Behaviour, other: Behaviour) -> bool:
    """Whether enough failures match this mistake and not the other."""
    own = _matching_cases(observed, mistake) - _matching_cases(observed, other)
    failures = [sign for sign in mistake.values() if sign]
    return len(own) >= max(MIN_MATCHING_CASES, MIN_OWN_SHARE * len(failures))


def _similarity(observed: Behaviour, mistakes: list[Behaviour]) -> float:
    """The mean agreement over the cases that the submission or a mistake fails."""
    agreement, count = 0.0, 0
    for name, sign in observed.items():
        if any(name not in mistake for mistake in mistakes):
            continue
        predicted = [mistake[name] for mistake in mistakes if mistake[name]]
        if sign or predicted:
            agreement += _agreement(sign, predicted)
            count += 1
    return agreement / count if count else 0.0


def _agreement(sign: str, predicted: list[str]) -> float:
    """How well one case's sign fits the signs of the mistakes that fail it."""
    if not sign or not predicted:
        return 0.0
    if sign in predicted:
        return 1.0
    if len(predicted) > 1:  # where two mistakes meet in one case, any failure is to be expected
        return MIN_PAIR_SIMILARITY
    return OTHER_FAILURE
