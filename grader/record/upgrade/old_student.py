"""Turns what an old folder holds of one student into an attempt and a run."""

from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property

from grader.gradebook.attempts import Attempt, CarriedMark, Reading, as_stored, hash_of
from grader.gradebook.join import GIVEN
from grader.gradebook.policy import Policy
from grader.gradebook.runs import scores_of
from grader.gradebook.students import RETURNING_SYSTEMS, Sender
from grader.marking.handed_in.contents import SubmittedFile
from grader.model.cells import SUFFIX
from grader.model.marks import Marks, PartResult
from grader.model.reason import Reason, ReasonCode
from grader.record.database import pack
from grader.record.folder import OutputFolder
from grader.record.runs import CARRIED, Run
from grader.record.upgrade import sentences
from grader.record.upgrade.formats import OldHandedIn, OldResult, OldRow, OldWork, read_old
from grader.reports.feedback import Feedback

ANY_DOCUMENT = "*"  # in place of the pattern, which the old folder does not hold


@dataclass(frozen=True)
class OldStudent:
    folder: OutputFolder
    row: OldRow  # what the last finished run said
    work: OldWork | None
    result: OldResult | None  # of the same run as the row, before the marking page's decisions
    is_overtaken: bool  # a run that did not finish has seen other work of theirs

    @classmethod
    def read(cls, folder: OutputFolder, row: OldRow) -> "OldStudent":
        name = f"{row.student}.{row.submission_code}.json"
        work = read_old(folder.root / "work" / name, OldWork)
        written = read_old(folder.result(row.student), OldResult)
        is_overtaken = written is not None and written.submission_code != row.submission_code
        result = None  # unless one is of the same run as the row
        if work:
            if work.result.assignment_version == row.assignment_version:
                result = work.result
        elif written and written.score == row.score and written.steps == row.steps:
            result = written
        return cls(folder, row, work, result, is_overtaken)

    @property
    def files(self) -> dict[str, str]:
        return self.work.to_grade.submission.files if self.work else {}

    @property
    def notes(self) -> tuple[str, ...]:
        return tuple(map(sentences.as_worded_now, self.result.notes)) if self.result else ()

    @property
    def report(self) -> str:
        if self.work:
            return self.work.report
        path = self.folder.report(self.row.student)
        return path.read_text("utf-8", "replace") if path.is_file() else ""

    @property
    def run_key(self) -> str:
        return CARRIED + self.row.student

    def sender(self, decided_ids: set[str]) -> Sender:
        """The sender under which the carried attempt is filed.

        It lacks any id that is in `decided_ids`, so that a marker can still take that decision
        back.
        """
        row, ids = self.row, dict(self.row.ids)
        if ids.get(GIVEN) in decided_ids:
            del ids[GIVEN]
        lms = next((name for name in RETURNING_SYSTEMS if name in ids), "")
        if ids.pop("brightspace group", None):
            lms = "brightspace"
        if row.group and lms == "moodle":
            lms = ""  # whether a member's path is safe depends on the download
        return Sender(row.student, "", row.name, ids, lms, row.feedback_path, row.group)

    def run(self, manual: set[str], points: dict[str, float]) -> Run:
        """The run that the old scores stand for, with its feedback if the folder has that.

        `manual` are the ids of the manual parts, and `points` is what each part is out of.
        """
        row, result = self.row, self.result
        parts: list[PartResult] = []
        if result:
            parts += result.parts
        else:
            for id, score in row.parts.items():
                parts.append(PartResult(id, id, score, points.get(id, score), cases=()))
        marks = Marks(
            parts=tuple(part for part in parts if part.id not in manual),
            violations=result.violations if result else (),
            deduction=self.work.deduction if self.work else self._deduction,
            import_failure=result.import_failure if result else None,
            import_title="The file could not be run",
        )
        scores = replace(
            scores_of(marks),
            diagnoses=row.diagnoses,
            cluster=row.failure_group or row.pattern,
            is_unexplained=bool(row.pattern),
        )
        if row.score is None:
            scores = replace(scores, fault=row.review[0] if row.review else "The grader failed.")
        if result is None or not marks.parts:
            return Run(self.run_key, scores)
        feedback = Feedback(
            files=self.files,
            marks=marks,
            produced_by=result.produced_by,
            examples=result.counterexamples,
            behaviour=self.work.behaviour if self.work else {},
            carried_findings=sentences.findings_in(self.report),
        )
        return Run(self.run_key, scores, pack(feedback))

    def attempt(self, version: str, policy: Policy | None, chosen_file: str) -> Attempt:
        """The carried attempt. `chosen_file` is the path that a marker chose, or empty."""
        reasons = self._reasons
        codes = {reason.code for reason in reasons}
        time = self._time(policy)
        if not any(note.startswith(sentences.FILE_WAS_CHOSEN) for note in self.notes):
            chosen_file = ""
        # These are worked out afresh from the attempt, so that a time given later settles them.
        afresh = {ReasonCode.LMS_LATE, ReasonCode.TIME_UNKNOWN}
        if time:
            afresh.add(ReasonCode.AFTER_CUTOFF)
        hashes = {path: hash_of(text.encode()) for path, text in self.files.items()}
        sources = {file.path: hash_of(file.content or b"") for file in self._alternatives}
        documents = tuple(map(as_stored, self._documents))
        reading = Reading(
            files=hashes,
            documents={ANY_DOCUMENT: documents} if documents else {},
            notes=sentences.notes_on_the_work(self.notes),
            reasons=tuple(reason for reason in reasons if reason.code not in afresh),
            fates=tuple((path, "") for path in (*hashes, *(file.path for file in documents))),
            sources=sources | ({chosen_file: ""} if chosen_file else {}),
        )
        attempts = self._handed_in.attempts
        carried = CarriedMark(
            code=self.row.submission_code,
            number=self._number,
            attempts=len(attempts) or 1,
            team=self.row.group,
            reading=reading,
            chosen_file=chosen_file,
            run=self.run_key,
            stands_for="",
            can_be_run=self._can_be_run,
            has_cut_off_work=any(a.not_graded == sentences.AFTER_THE_CUT_OFF for a in attempts),
            penalty=None if time else sentences.penalty_in(self.row.steps, self.row.max_score),
            version=version,
        )
        return Attempt(
            sender=self.row.student,
            source="an earlier version of the grader",
            origin=self.row.student,
            time=time,
            undated="in the download" if ReasonCode.TIME_UNKNOWN in codes else "",
            late=ReasonCode.LMS_LATE in codes,
            carried=carried,
        )

    def tree(self) -> list[SubmittedFile]:
        graded = [_file(path, text.encode()) for path, text in self.files.items()]
        return [*graded, *self._documents, *self._alternatives]

    @property
    def _can_be_run(self) -> bool:
        """Whether the old folder holds the graded files. Of a notebook it has only the code."""
        has_notebook = any(path.endswith(SUFFIX) for path in self.files)
        return self.work is not None and not has_notebook and not self.is_overtaken

    @property
    def _handed_in(self) -> OldHandedIn:
        return self.work.to_grade.handed_in if self.work else OldHandedIn()

    @property
    def _number(self) -> int:
        for attempt in self._handed_in.attempts:
            if not attempt.not_graded:
                return attempt.number
        return sentences.attempt_in(self.notes)

    @property
    def _deduction(self) -> float:
        return -sum(step.points for step in self.row.steps if step.label == sentences.CODING_RULES)

    @property
    def _reasons(self) -> list[Reason]:
        review = self.work.to_grade.submission.review if self.work else self.row.review
        return sentences.reasons_in(review, self._number)

    @property
    def _alternatives(self) -> list[SubmittedFile]:
        return [
            _file(each.path, each.text.encode())
            for each in self._handed_in.alternatives
            if each.attempt == self._number and each.path not in self.files
        ]

    @cached_property
    def _documents(self) -> list[SubmittedFile]:
        files = []
        for document in self._handed_in.documents:
            path = self.folder.root / "documents" / document.hash
            if document.hash.isalnum() and path.is_file():
                files.append(_file(document.path, path.read_bytes()))
        return files

    def _time(self, policy: Policy | None) -> datetime | None:
        """The attempt's own time, if the folder has it and the policy can explain its penalty."""
        timing = self.row.timing
        was_entered = any(note.startswith(sentences.TIME_WAS_ENTERED) for note in self.notes)
        if timing and timing.cut_off and not (policy and policy.cutoff):
            return None
        if timing and timing.handed_in and not was_entered:
            return datetime.fromisoformat(timing.handed_in)
        for attempt in self._handed_in.attempts:
            if not attempt.not_graded and attempt.time[:4].isdecimal() and attempt.time[4:5] == "-":
                return datetime.fromisoformat(attempt.time.replace(" +", "+").replace(" -", "-"))
        return None


def _file(path: str, content: bytes) -> SubmittedFile:
    return SubmittedFile(path, len(content), content=content)
