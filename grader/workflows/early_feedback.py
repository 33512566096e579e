"""Answers a hand-in before it is marked. `grade --watch` and the site both call this.

An answer covers missing files, the public cases and the coding rules. It has no mark, and says
nothing of the hidden cases.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from grader.course.build import BuiltAssignment
from grader.course.pools import Pools
from grader.errors import GraderFault
from grader.feedback.findings import Finding, findings
from grader.feedback.text import feedback_text, rules_text
from grader.gradebook.attempts import Attempt, in_order
from grader.gradebook.runs import scores_of
from grader.gradebook.submission import choose_submission
from grader.marking.score import mark
from grader.model.suite import Files, digest
from grader.model.text import counted, printable, wanted_file
from grader.record.answers import Answer
from grader.record.record import Record
from grader.sandbox.cache import Cache
from grader.sandbox.executor import CachedRuns

MAX_TEXT = 20_000  # characters in one answer
_NOT_A_MARK = "This is not your mark."


@dataclass(frozen=True)
class PublicResult:
    text: str
    passed: int
    total: int


class PublicChecker:
    """Runs the public cases of one built assignment. Threads may share it."""

    def __init__(self, built: BuiltAssignment, cache: Cache) -> None:
        self.settings = built.assignment.settings.early_feedback
        self._built, self._cache, self._pools = built, cache, Pools(built)
        public = built.suite.public_only()
        self._suite = replace(public, parts=tuple(part for part in public.parts if part.public))
        self._runs = CachedRuns(built.executor, cache, self._suite)

    def check(self, files: Files) -> PublicResult:
        """Raises GraderFault if the sandbox fails, since that says nothing about the work."""
        marks = mark(self._suite, files, self._runs.run(files))
        if fault := scores_of(marks).fault:
            raise GraderFault(fault)
        total = sum(len(part.cases) for part in marks.parts)
        passed = total - sum(len(part.failures) for part in marks.parts)
        found = [*findings(self._suite, files, marks), *self._small_inputs(files)]
        blocks = [f"{passed} of {total} public cases pass." if total else ""]
        # What breaking a rule costs is part of the mark, so the rules are listed without it.
        blocks.append(feedback_text(found, files, replace(marks, violations=())))
        if marks.violations:
            blocks.append(f"Coding rules:\n{rules_text(marks, files)}")
        return PublicResult("\n\n".join(filter(None, blocks)), passed, total)

    def _small_inputs(self, files: Files) -> list[Finding]:
        """For each part that passes its public cases but fails a small example, that example."""
        suite = self._built.suite
        if not (self.settings.small_input and suite.shows_examples):
            return []
        marks, _ = CachedRuns(self._built.executor, self._cache, suite).mark(files)
        examples = self._pools.counterexamples(files, marks, self._cache)
        shown = []
        for finding in findings(suite, files, marks, (), examples):
            if failures := tuple(failure for failure in finding.failures if failure.example):
                shown.append(Finding(finding.title, finding.part, failures))
        return shown


def early_feedback(record: Record, checker: PublicChecker, attempt: Attempt) -> Answer:
    """The answer to a stored attempt, within the author's limit for each student and day.

    It is made once and stored. If the sandbox fails, this raises GraderFault and stores nothing.
    """
    if stored := record.answers.get(attempt.id):
        return stored
    attempts, day = _attempts_beside(record, attempt), _day_of(record, attempt)
    files, notes = _examine(record, attempt, attempts)
    limit = checker.settings.per_day

    def is_over_limit() -> bool:
        """The same code again is free, as when a draft is submitted or a document is added."""
        checked = record.answers.checked_on(day, (each.id for each in attempts))
        return limit is not None and len(checked) >= limit and digest(files) not in checked

    result = None
    if files and not is_over_limit():
        result = checker.check(files)
    with record.transaction():  # another process may have answered meanwhile
        if stored := record.answers.get(attempt.id):
            return stored
        attempts = _attempts_beside(record, attempt)
        if result and not is_over_limit():
            text = _joined(*notes, result.text, _NOT_A_MARK)
            answer = Answer(text, day, result.passed, result.total, checked=digest(files))
        elif files:
            refusal = (
                "Your work has arrived, but it was not checked: this assignment allows "
                f"{counted(limit or 0, 'check')} a day. It will still be marked."
            )
            answer = Answer(_joined(*notes, refusal), day, is_over_limit=True)
        else:
            answer = Answer(_joined(*notes) or "Your work has arrived.", day)
        record.answers.save(attempt.id, answer)
    return answer


def _attempts_beside(record: Record, attempt: Attempt) -> list[Attempt]:
    """All the attempts of the student or team that made this one."""
    senders = {attempt.sender}
    named = record.students.named_by(f"/{attempt.sender}")
    for student in filter(None, map(record.students.get, named)):
        senders.update(student.senders)
    return record.attempts.of(sorted(senders))


def _day_of(record: Record, attempt: Attempt) -> str:
    """The date of the attempt, in the policy's time zone or else in this machine's."""
    time, policy = attempt.time or datetime.now().astimezone(), record.course().policy
    local = policy.local(time) if policy else time.astimezone()
    return local.date().isoformat()


def _examine(
    record: Record, attempt: Attempt, attempts: Sequence[Attempt]
) -> tuple[Files, list[str]]:
    """The texts to run, and what the student must be told about their files."""
    outline = record.outline
    so_far = in_order(each for each in attempts if each.id <= attempt.id and not each.carried)
    evidence = record.evidence(outline)
    submission = choose_submission("", so_far, (), None, outline.wanted, evidence)
    reading = evidence.reading(attempt)
    missing = []
    for pattern in submission.missing_documents:
        missing.append(f"You have not handed in {wanted_file(pattern)} yet.")
    notes = [*reading.notes, *missing]
    if submission.counted.attempt.id == attempt.id or reading.files:
        files = record.texts(submission.files) if outline.runs_code else {}
        return files, notes
    # This attempt has no code, so an earlier one counts. It may still bring documents.
    number, added = submission.counted.number, []
    for documents in reading.documents.values():
        added += [file.path for file in documents if file in submission.documents]
    if added and not reading.may_hold_work:
        return {}, [f"Added to the code of your attempt {number}: {', '.join(added)}.", *missing]
    return {}, [*notes, f"Your attempt {number} is still the one that counts."]


def _joined(*blocks: str) -> str:
    return printable("\n\n".join(filter(None, blocks)), MAX_TEXT)
