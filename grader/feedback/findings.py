"""Decides what a student is told about their marks, and in which order.

Reports, `check.py` and Gradescope all start from these findings, so this is the one place where
hidden cases are filtered out. It runs wherever marking does, and never in the sandbox.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from grader.authoring import Case
from grader.feedback.diagnosis import Diagnosis
from grader.feedback.search import sort_of_failure
from grader.kinds.table import host_of
from grader.marking.follow_through import inherited_failures
from grader.model.cells import place_name
from grader.model.marks import Marks, PartResult
from grader.model.pointer import Pointer
from grader.model.pool import Counterexample
from grader.model.source import functions
from grader.model.suite import Files, Part, Suite
from grader.model.verdict import CaseResult, Verdict

MAX_FAILURES = 3  # different ways of failing that are spelled out for one part

_TRY_EDGES = (
    "Try the edges of what the task allows: nothing, one item, zero, a tie, a value exactly on a "
    "boundary, and a large input."
)
_TRY_CALLS = (
    "Make several calls in one run, on the same input and on others. Does a default value, a table "
    "or a cache carry something from one call to the next?"
)


@dataclass(frozen=True)
class Failure:
    """A failed case that may be shown, and the others that failed in the same way."""

    result: CaseResult
    case: Case | None
    where: str  # such as "solution.py, line 14"
    alike: tuple[str, ...] = ()  # the names of the others
    example: Counterexample | None = None  # if the case is a small example, and earns no marks


@dataclass(frozen=True)
class Finding:
    """What is wrong with one part, or with the whole file when `part` is None."""

    title: str
    part: str | None
    failures: tuple[Failure, ...]
    diagnoses: tuple[Diagnosis, ...] = ()
    hidden: tuple[tuple[Verdict, int], ...] = ()  # how many hidden cases got each verdict
    not_run: str = ""  # which cases were not run, and why
    fix_first: tuple[str, ...] = ()  # failing parts that this one relies on
    undefined: tuple[str, ...] = ()  # names that hidden cases need, and the code lacks
    pointers: tuple[Pointer, ...] = ()  # without their edits
    hidden_total: int = 0  # how many hidden cases the part has, if `hidden` counts any
    unmentioned: tuple[str, ...] = ()  # functions of failed hidden cases that have no example
    repeats_calls: bool = False  # some of the part's cases come after other calls
    fails_only_after_calls: bool = False  # no other case fails, and the student may know that
    has_driver: bool = False  # the author's own code calls the student's

    @property
    def basis(self) -> str:
        """Follows the hints, which an author wrote for a known mistake and not for this code."""
        return "This is a guess: your code fails much as a known mistake does."

    @property
    def advice(self) -> str:
        """What to try, for a student who has been shown nothing else."""
        verdicts = {verdict for verdict, _ in self.hidden}
        has_a_lead = self.failures or self.diagnoses or self.pointers or self.fix_first
        if has_a_lead or self.undefined or not verdicts:
            return ""
        if verdicts == {Verdict.NOT_WRITTEN}:
            return "Check that each function in the template is written, under its own name."
        if self.fails_only_after_calls:
            return f"Each case that fails comes after other calls. {_TRY_CALLS} {_TRY_EDGES}"
        if verdicts <= {Verdict.TIMEOUT, Verdict.OUT_OF_MEMORY}:
            return "Try a large input. Look for a loop that may not end, or work that is repeated."
        return f"{_TRY_EDGES} {_TRY_CALLS}" if self.repeats_calls else _TRY_EDGES

    @property
    def also_failing(self) -> str:
        """Names the functions that the rest of the finding leaves out, if there are any."""
        names = [name for name in self.unmentioned if name not in self.undefined]
        if not names:
            return ""
        if not self.failures:
            return f"The hidden cases that fail use {', '.join(names)}."
        return (
            f"Hidden cases that use {', '.join(names)} fail too, and no example of that is shown. "
            "Check the edges of what the task allows, such as a value exactly on a boundary."
        )

    @property
    def unwritten(self) -> bool:
        return [failure.result.verdict for failure in self.failures] == [Verdict.NOT_WRITTEN]


def findings(
    suite: Suite,
    files: Files,
    marks: Marks,
    diagnoses: Sequence[Diagnosis] = (),
    examples: Sequence[Counterexample] = (),
    pointers: Sequence[Pointer] = (),
    unmentioned: Mapping[str, tuple[str, ...]] | None = None,
) -> list[Finding]:
    """The findings in the order to fix them. `unmentioned` is from `unmentioned_subjects`."""
    found = []
    if marks.import_failure is not None:
        where = _where(suite, files, None, marks.import_failure)
        failure = Failure(marks.import_failure, None, where)
        found.append(Finding(marks.import_title, None, (failure,)))
    tells_hidden_verdicts = suite.hidden_results == "verdicts"
    failing = {result.id for result in marks.parts if _is_seen_to_fail(suite, result)}
    for part, result in zip(suite.parts, marks.parts, strict=True):
        if part.id not in failing or part.id in marks.unprepared:
            continue
        visible = [case for case in result.failures if case.shown]
        shown = [_of_example(suite, files, part, e) for e in _examples_of(part, examples)]
        causes: tuple[Diagnosis, ...] = ()
        if visible or tells_hidden_verdicts:
            causes = tuple(diagnosis for diagnosis in diagnoses if diagnosis.part == part.id)
        hidden = _hidden_verdicts(result) if tells_hidden_verdicts else ()
        undefined: list[str] = []
        if Verdict.NOT_WRITTEN in dict(hidden):
            undefined = host_of(part.kind).undefined_names(suite, part, files)
        finding = Finding(
            title=part.title,
            part=part.id,
            failures=(*_grouped(suite, files, part, visible), *shown),
            diagnoses=causes,
            hidden=hidden,
            hidden_total=sum(not case.shown for case in result.cases) if hidden else 0,
            pointers=tuple(replace(p, edit="") for p in pointers if p.part == part.id),
            undefined=tuple(undefined),
            unmentioned=unmentioned.get(part.id, ()) if unmentioned and hidden else (),
            not_run=_not_run(result, tells_hidden_verdicts),
            has_driver=bool(suite.driver),
            repeats_calls=bool(part.earlier_inputs),
            fails_only_after_calls=suite.shows_examples and _fails_only_after_calls(part, result),
            fix_first=inherited_failures(suite, part, result, failing),
        )
        found.append(finding)
    # Parts that may only inherit a failure come last.
    return sorted(found, key=lambda finding: bool(finding.fix_first))


def _examples_of(part: Part, examples: Sequence[Counterexample]) -> list[Counterexample]:
    """One that follows other calls suggests kept state, so it is shown only if no other fails."""
    own = [example for example in examples if example.part == part.id]
    return [example for example in own if example.case.name not in part.earlier_inputs] or own


def _fails_only_after_calls(part: Part, result: PartResult) -> bool:
    """One such failure is no evidence: its own input may be the cause."""
    failures = result.failures
    return len(failures) > 1 and all(case.name in part.earlier_inputs for case in failures)


def _is_seen_to_fail(suite: Suite, result: PartResult) -> bool:
    """Whether the part has a failure that the student may know of."""
    if suite.hidden_results == "none":
        return any(case.shown for case in result.failures)
    return bool(result.failures)


def _hidden_verdicts(result: PartResult) -> tuple[tuple[Verdict, int], ...]:
    counts = Counter(case.verdict for case in result.failures if not case.shown)
    del counts[Verdict.NOT_RUN]
    return tuple(counts.most_common())


def _grouped(
    suite: Suite, files: Files, part: Part, failed: list[CaseResult]
) -> tuple[Failure, ...]:
    """One Failure for each distinct way of failing, up to MAX_FAILURES.

    A wrong format comes last, as it is the least that is wrong.
    """
    groups: dict[object, list[CaseResult]] = {}
    for result in sorted(failed, key=lambda result: result.format_only):
        if result.verdict is not Verdict.NOT_RUN:
            groups.setdefault(sort_of_failure(result), []).append(result)
    cases = {case.name: case for case in part.public}
    failures = []
    for first, *others in list(groups.values())[:MAX_FAILURES]:
        where = _where(suite, files, part, first)
        alike = tuple(other.name for other in others)
        failures.append(Failure(first, cases.get(first.name), where, alike))
    return tuple(failures)


def _of_example(suite: Suite, files: Files, part: Part, example: Counterexample) -> Failure:
    where = _where(suite, files, part, example.result)
    if example.trace and example.trace[-1].line and not example.result.frames:
        where = place_name(files, example.trace[-1].file, example.trace[-1].line)
    return Failure(example.result, example.case, where, example=example)


def _where(suite: Suite, files: Files, part: Part | None, result: CaseResult) -> str:
    """The line at which a case failed, or else the part's function, or else the file."""
    if result.frames:
        file, line, function = result.frames[-1]
        if function.startswith("<"):  # such as <module> or <lambda>
            return place_name(files, file, line)
        return f"{place_name(files, file, line)}, in {function}"
    if part is not None and part.id in functions(files.get(suite.file, "")):
        return f"{suite.file}, in {part.id}"
    return suite.main_file_in(files)


def _not_run(result: PartResult, count_hidden: bool) -> str:
    """A sentence on the cases that were not run, or nothing. Hidden ones are only counted."""
    skipped = [case for case in result.cases if case.verdict is Verdict.NOT_RUN]
    if not count_hidden:
        skipped = [case for case in skipped if case.shown]
    if not skipped:
        return ""
    names = [case.name for case in skipped if case.shown]
    hidden = len(skipped) - len(names)
    if hidden == 1:
        names.append("1 hidden case")
    elif hidden > 1:
        names.append(f"{hidden} hidden cases")
    # The host wrote this reason: a worker cannot claim that its case was not run.
    return f"{skipped[0].message} So these were not run: {', '.join(names)}."
