"""One submission's way through the grader: run, mark, diagnose, and find a small failing input.

Nothing here knows of students, decisions or the record. A job and its run are plain data.
"""

import json
import logging
import threading
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Protocol

from grader import __version__
from grader.authoring import Case
from grader.course.build import BuiltAssignment
from grader.course.known_mistakes import known_mistakes
from grader.course.pointers import pointer_runs, pointers_for
from grader.course.pools import Pools
from grader.course.saved_mistakes import saved_mistakes
from grader.errors import GraderFault, InputError
from grader.feedback.counterexamples import faulty_parts, unexplained_parts, without_repeats
from grader.feedback.diagnosis import Diagnosis, KnownMistake, behaviour, diagnose_part
from grader.feedback.findings import Finding, findings
from grader.feedback.saved_behaviour import hashed
from grader.feedback.sentences import tool_for
from grader.gradebook.runs import RunScores, scores_of
from grader.kinds.table import host_of
from grader.model.marks import Marks
from grader.model.outcome import Outcome
from grader.model.pointer import Pointer
from grader.model.pool import Counterexample
from grader.model.suite import Files, Part, digest
from grader.model.text import printable
from grader.model.verdict import Verdict
from grader.record.database import pack
from grader.record.runs import Run
from grader.reports.feedback import Feedback, pictures
from grader.results import Provenance, ShownCounterexample
from grader.sandbox.cache import Cache, CacheFault
from grader.sandbox.executor import CachedRuns
from grader.sandbox.shipped_files import whole_grader_hash
from grader.workflows.student_pages import PagesJob, StudentPages, render_pages

_LOG = logging.getLogger(__name__)
_KINDS_MADE_OF_TESTS = ("tests", "command", "mutants")  # a case's input means nothing to a reader


@dataclass(frozen=True)
class RunJob:
    key: str  # that of the run to be made
    files: Files
    void_cases: tuple[str, ...] = ()  # left out of the mark; each is PART/CASE
    explains: bool = True  # else the run lacks diagnoses, small examples and pointers


class Runner(Protocol):
    """Makes runs and their pages, on this machine or on a cluster."""

    made_by: str  # what `RunScores.made_by` is for a run that lacks nothing

    def run(self, job: RunJob) -> Run: ...

    def render(self, jobs: Iterable[PagesJob]) -> Iterator[StudentPages]:
        """The pages, in any order."""


class SubmissionRunner:
    """Makes runs on one built assignment. Threads may share it."""

    def __init__(self, built: BuiltAssignment, cache: Cache) -> None:
        self.built, self._cache, self._suite = built, cache, built.suite
        self.runs = CachedRuns(built.executor, cache, built.suite)
        self._pools = Pools(built)
        self._suite_hash = digest(built.suite.to_json())
        self._known: dict[str, list[KnownMistake]] = {}  # by the part that they lose
        self._locks = {part.id: threading.Lock() for part in built.suite.parts}
        assignment = built.assignment
        hints = repr((assignment.mistakes(), saved_mistakes(assignment), pointer_runs(built)))
        accepted = assignment.accepted()  # they decide which examples are fair
        self.made_by = digest(self._suite_hash, self.runs.key, hints, accepted, whole_grader_hash())

    def run(self, job: RunJob) -> Run:
        """Run, mark and explain one submission.

        An exception becomes the run's `fault`. Only CacheFault is raised, since it stops every run.
        """
        try:
            feedback = self._feedback(job)
        except CacheFault:
            raise
        except (GraderFault, InputError) as error:
            return failed_run(job, error)
        except Exception as error:
            _LOG.info("The grader failed on a submission.", exc_info=True)
            fault = f"The grader failed: {type(error).__name__}: {error}"
            return Run(job.key, RunScores(fault=printable(fault, 500)))
        scores = self._scores(feedback)
        if job.explains or not feedback.behaviour:
            scores = replace(scores, made_by=self.made_by)
        return Run(job.key, scores, pack(feedback))

    def render(self, jobs: Iterable[PagesJob]) -> Iterator[StudentPages]:
        return map(render_pages, jobs)

    def _feedback(self, job: RunJob) -> Feedback:
        suite, files = self._suite, job.files
        marks, outcomes = self.runs.mark(files, job.void_cases)
        failing = behaviour(suite, marks)
        diagnoses: list[Diagnosis] = []
        examples: list[Counterexample] = []
        pointers: tuple[Pointer, ...] = ()
        unmentioned = None
        if job.explains:
            if _fails_on_written_code(marks):
                for part, observed in failing.items():
                    diagnoses += diagnose_part(part, observed, self._mistakes_in(part))
            # Where a test was wrong, so may the solution be, and examples take its answers.
            doubted = {name.partition("/")[0] for name in job.void_cases}
            searched = [part for part in self._searched(marks) if part.id not in doubted]
            examples = self._pools.counterexamples(files, marks, self._cache, searched)
            pointers = pointers_for(self.built, self._pools, files, marks, examples, self._cache)
            pointers = tuple(each for each in pointers if each.part not in doubted)
            examples = without_repeats(examples, pointers)
            unmentioned = self._pools.unmentioned(files, marks, examples, searched)
        found = findings(suite, files, marks, diagnoses, examples, pointers, unmentioned)
        return Feedback(
            files=files,
            marks=marks,
            produced_by=Provenance(
                version=__version__,
                sandbox=self.built.executor.identity,
                suite=self._suite_hash,
                submission=digest(files),
                python=suite.python,
                compiler=tool_for(suite, files),
            ),
            diagnoses=tuple(diagnoses),
            found=tuple(map(without_data, found)),
            pictures=pictures(suite, found, outcomes.parts) if job.explains else {},
            examples=tuple(map(_as_shown, examples)),
            pointers=pointers,
            inputs=self._inputs_of_failures(marks),
            behaviour={part: hashed(signs) for part, signs in failing.items()},
        )

    def _searched(self, marks: Marks) -> list[Part]:
        searched = unexplained_parts(self._suite, marks)
        if pointer_runs(self.built):
            # Their pools are made for pointers anyway, and have a series for each function.
            tested = [part for part in faulty_parts(self._suite, marks) if part.kind == "tests"]
            searched += [part for part in tested if part not in searched]
        return searched

    def _scores(self, feedback: Feedback) -> RunScores:
        marks, cluster = feedback.marks, ""
        if feedback.behaviour:
            failure = marks.import_failure
            cluster = digest(feedback.behaviour, failure and (failure.verdict, failure.sign))[:12]
        return replace(
            _with_causes(scores_of(marks), feedback),
            diagnoses=tuple(dict.fromkeys(each.mistake for each in feedback.diagnoses)),
            cluster=cluster,
            is_unexplained=_fails_on_written_code(marks) and not feedback.diagnoses,
            left_out=self._left_out(feedback.files),
        )

    def _left_out(self, files: Files) -> tuple[str, ...]:
        """The submission's files that no part runs."""
        unused = set(files)
        for kind in {part.kind for part in self._suite.parts}:
            unused &= set(host_of(kind).files_left_out(self._suite, files))
        return tuple(sorted(unused))

    def _mistakes_in(self, part: str) -> list[KnownMistake]:
        """The known mistakes that fail this part.

        They are run once, when someone first fails the part. Only those who fail it wait for that.
        """
        with self._locks[part]:
            if part not in self._known:
                self._known[part] = known_mistakes(self.built, [part])
            return self._known[part]

    def _inputs_of_failures(self, marks: Marks) -> Mapping[str, str]:
        """For staff: each failed case's input and expected output as text, by PART/CASE."""
        inputs = {}
        for part, result in zip(self._suite.parts, marks.parts, strict=True):
            failed = {case.name for case in result.failures if _was_tried(case.verdict)}
            for case in (*part.public, *part.hidden):
                if case.name in failed:
                    inputs[f"{part.id}/{case.name}"] = _describe_input(part.kind, case)
        return inputs


def failed_run(job: RunJob, error: GraderFault | InputError) -> Run:
    return Run(job.key, RunScores(fault=printable(str(error)) or "The grader failed."))


def without_data(finding: Finding) -> Finding:
    """The finding without its cases' inputs, tables and answers, which pages do not show."""
    failures = []
    for failure in finding.failures:
        case = failure.case and Case(failure.case.name, None, code=failure.case.code)
        example = failure.example
        if case and example:
            example = replace(example, case=case, outcome=Outcome(example.outcome.ending))
        failures.append(replace(failure, case=case, example=example))
    return replace(finding, failures=tuple(failures))


def _with_causes(scores: RunScores, feedback: Feedback) -> RunScores:
    """Add each part's cause: that of its pointer, or else its known mistakes, or how it fails."""
    if feedback.marks.import_failure:
        return replace(scores, causes={"": "Could not be run"})
    clusters, causes, symptoms, located = {}, {}, {}, []
    results = {part.id: part for part in feedback.marks.parts}
    for part, signs in feedback.behaviour.items():
        slips = [each.cause for each in feedback.pointers if each.part == part and each.cause][:1]
        diagnoses = [each for each in feedback.diagnoses if each.part == part]
        mistakes = sorted(each.mistake for each in diagnoses)
        examples = [(each.code, each.got) for each in feedback.examples if each.part == part][:1]
        clusters[part] = digest(part, slips or mistakes or signs)[:12]
        titles = slips or [each.title for each in diagnoses]
        causes[part] = "; ".join(titles) or results[part].failures[0].verdict.label
        seen = filter(None, (mistakes, signs, examples))
        symptoms[part] = tuple(digest(part, each)[:12] for each in seen)
        if slips:
            located.append(part)
    return replace(
        scores, clusters=clusters, causes=causes, symptoms=symptoms, located=tuple(located)
    )


def _was_tried(verdict: Verdict) -> bool:
    return verdict not in (Verdict.NOT_WRITTEN, Verdict.NOT_RUN)


def _fails_on_written_code(marks: Marks) -> bool:
    """Whether any case fails for another cause than being unwritten or not run."""
    return any(_was_tried(case.verdict) for part in marks.parts for case in part.failures)


def _describe_input(kind: str, case: Case) -> str:
    if kind in _KINDS_MADE_OF_TESTS:
        return printable(case.code, 1500)
    text = printable(case.code, 1500) if case.code else f"input: {_brief(case.input)}"
    if case.expected is not None:
        text += f"\nright result: {_brief(case.expected)}"
    return text


def _brief(value: object) -> str:
    return printable(json.dumps(value, ensure_ascii=False), 600)


def _as_shown(example: Counterexample) -> ShownCounterexample:
    wording = example.wording
    return ShownCounterexample(
        part=example.part, code=wording.code, expected=wording.expected, got=wording.got
    )
