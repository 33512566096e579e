"""One submission's way through the grader: run, mark, diagnose, and find a small failing input.

Nothing here knows of students, decisions or the record. A job and its run are plain data.
"""

import json
import logging
import threading
from collections.abc import Mapping
from dataclasses import dataclass, replace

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
from grader.model.pool import Counterexample
from grader.model.suite import Files, digest
from grader.model.text import printable
from grader.model.verdict import Verdict
from grader.record.runs import Run
from grader.reports.feedback import Feedback, pictures
from grader.results import Provenance, ShownCounterexample
from grader.sandbox.cache import Cache, CacheFault
from grader.sandbox.executor import CachedRuns
from grader.sandbox.shipped_files import whole_grader_hash

_LOG = logging.getLogger(__name__)


@dataclass(frozen=True)
class RunJob:
    key: str  # that of the run to be made
    files: Files
    void_cases: tuple[str, ...] = ()  # left out of the mark; each is PART/CASE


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
        """Whatever goes wrong is this run's fault, unless the cache cannot be written."""
        try:
            feedback = self._feedback(job)
        except CacheFault:
            raise
        except (GraderFault, InputError) as error:
            return Run(job.key, RunScores(fault=printable(str(error)) or "The grader failed."))
        except Exception as error:
            _LOG.info("The grader failed on a submission.", exc_info=True)
            fault = f"The grader failed: {type(error).__name__}: {error}"
            return Run(job.key, RunScores(fault=printable(fault, 500)))
        return Run(job.key, self._scores(feedback), feedback)

    def _feedback(self, job: RunJob) -> Feedback:
        suite, files = self._suite, job.files
        marks, outcomes = self.runs.mark(files, job.void_cases)
        failing = behaviour(suite, marks)
        diagnoses: list[Diagnosis] = []
        for part, observed in failing.items() if _fails_on_written_code(marks) else ():
            diagnoses += diagnose_part(part, observed, self._mistakes_in(part))
        searched = unexplained_parts(suite, marks)
        if pointer_runs(self.built):
            # Their pools are made for pointers anyway, and have a series for each function.
            tested = [part for part in faulty_parts(suite, marks) if part.kind == "tests"]
            searched += [part for part in tested if part not in searched]
        examples = self._pools.counterexamples(files, marks, self._cache, searched)
        pointers = pointers_for(self.built, self._pools, files, marks, examples, self._cache)
        examples = without_repeats(examples, pointers)
        found = findings(suite, files, marks, diagnoses, examples, pointers)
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
            pictures=pictures(suite, found, outcomes.parts),
            examples=tuple(map(_as_shown, examples)),
            pointers=pointers,
            inputs=self._inputs_of_failures(marks),
            behaviour={part: hashed(signs) for part, signs in failing.items()},
        )

    def _scores(self, feedback: Feedback) -> RunScores:
        marks, cluster = feedback.marks, ""
        if feedback.behaviour:
            failure = marks.import_failure
            cluster = digest(feedback.behaviour, failure and (failure.verdict, failure.sign))[:12]
        return replace(
            scores_of(marks),
            diagnoses=tuple(dict.fromkeys(each.mistake for each in feedback.diagnoses)),
            cluster=cluster,
            clusters=_clusters(feedback),
            is_unexplained=_fails_on_written_code(marks) and not feedback.diagnoses,
            left_out=self._left_out(feedback.files),
            made_by=self.made_by,
        )

    def _left_out(self, files: Files) -> tuple[str, ...]:
        """The submission's files that no part runs."""
        unused = set(files)
        for kind in {part.kind for part in self._suite.parts}:
            unused &= set(host_of(kind).files_left_out(self._suite, files))
        return tuple(sorted(unused))

    def _mistakes_in(self, part: str) -> list[KnownMistake]:
        """They are run once, when someone first fails the part. Only that part waits for it."""
        with self._locks[part]:
            if part not in self._known:
                self._known[part] = known_mistakes(self.built, [part])
            return self._known[part]

    def _inputs_of_failures(self, marks: Marks) -> Mapping[str, str]:
        inputs = {}
        for part, result in zip(self._suite.parts, marks.parts, strict=True):
            failed = {case.name for case in result.failures if _was_tried(case.verdict)}
            for case in (*part.public, *part.hidden):
                if case.name in failed:
                    inputs[f"{part.id}/{case.name}"] = _describe_input(case)
        return inputs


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


def _clusters(feedback: Feedback) -> dict[str, str]:
    """For each part: a hash of its pointer's cause, or its known mistakes, or how it fails."""
    if feedback.marks.import_failure:
        return {}
    clusters = {}
    for part, signs in feedback.behaviour.items():
        causes = [each.cause for each in feedback.pointers if each.part == part and each.cause]
        mistakes = sorted(each.mistake for each in feedback.diagnoses if each.part == part)
        clusters[part] = digest(part, causes[:1] or mistakes or signs)[:12]
    return clusters


def _was_tried(verdict: Verdict) -> bool:
    return verdict not in (Verdict.NOT_WRITTEN, Verdict.NOT_RUN)


def _fails_on_written_code(marks: Marks) -> bool:
    return any(_was_tried(case.verdict) for part in marks.parts for case in part.failures)


def _describe_input(case: Case) -> str:
    text = printable(case.code, 1500) if case.code else f"input: {_brief(case.input)}"
    if case.expected is not None:
        text += f"\nreference: {_brief(case.expected)}"
    return text


def _brief(value: object) -> str:
    return printable(json.dumps(value, ensure_ascii=False), 600)


def _as_shown(example: Counterexample) -> ShownCounterexample:
    wording = example.wording
    return ShownCounterexample(
        part=example.part, code=wording.code, expected=wording.expected, got=wording.got
    )
