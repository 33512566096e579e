"""`grade --watch`: fetches each hand-in and answers it, for as long as it is left running.

Fetching needs no sandbox, and an answer is stored before it is posted. So an outage of the one
system does not hold up work on the other, and a restart takes up where this left off.
"""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from datetime import datetime

from filelock import FileLock, Timeout

from grader.course.build import building
from grader.course.folder import Assignment, find_course
from grader.errors import GraderFault, InputError
from grader.gradebook.attempts import Attempt, in_order
from grader.gradebook.outline import Outline
from grader.intake.live.source import Note
from grader.model.suite import digest
from grader.record.answers import Answer
from grader.record.class_files import read_class_files, take_in_lists
from grader.record.hand_ins import HandInStore
from grader.record.inputs import InputPaths, input_paths, read_listed_files, write_inputs_file
from grader.record.record import Record
from grader.sandbox.cache import Cache
from grader.sandbox.executor import SandboxType
from grader.sandbox.parallel import in_parallel
from grader.workflows.early_feedback import PublicChecker, early_feedback
from grader.workflows.grade.fetching import Fetcher
from grader.workflows.grade.outline import draft_outline
from grader.workflows.progress import Caution, Notice, OnProgress, ignore_progress
from grader.workflows.systems import open_source

READ_CLASS_SECONDS = 3600  # between readings of the whole class
MAX_FAILURES_IN_A_ROW = 3  # of posting, after which the rest wait for the next round
_MARKED = "not answered, since they have a mark in the LMS"


class Watcher:
    def __init__(
        self,
        record: Record,
        assignment: Assignment,
        address: str,
        given: InputPaths,
        sandbox: SandboxType,
        jobs: int | None,
        on_progress: OnProgress,
    ) -> None:
        self._record, self._assignment, self._address = record, assignment, address
        self._given, self._sandbox, self._jobs = given, sandbox, jobs
        self._on_progress = on_progress
        self._draft = draft_outline(assignment)
        self._fetcher: Fetcher | None = None
        self._class_read_at = 0.0
        self._checker: PublicChecker | None = None
        self._sandbox_stack = ExitStack()
        self._troubles: dict[str, str] = {}  # what was last said about each activity
        self._failed_posts: dict[int, float] = {}  # when, by attempt

    def close(self) -> None:
        self._checker = None
        self._sandbox_stack.close()

    def run(self, seconds: float) -> None:
        """It ends only when it is interrupted, or if what it was given is wrong from the start."""
        with _one_watcher(self._record):
            self.poll(is_first=True)
            while True:
                time.sleep(seconds)
                self.poll()

    def poll(self, is_first: bool = False) -> None:
        for activity, step in (("Fetching", self._fetch), ("Answering", self._answer)):
            with self._outliving(activity, is_first):
                step()

    @contextmanager
    def _outliving(self, activity: str, is_first: bool = False) -> Iterator[None]:
        """Say each trouble once, and say when it is over."""
        try:
            yield
        except (GraderFault, InputError, OSError) as error:
            if is_first and isinstance(error, InputError):
                raise
            if self._troubles.get(activity) != str(error):
                self._say(Caution, f"{activity} has failed, and will be tried again. {error}")
            self._troubles[activity] = str(error)
        else:
            if self._troubles.pop(activity, None):
                self._say(Notice, f"{activity} works again.")

    def _fetch(self) -> None:
        record, fetcher, before = (
            self._record,
            self._fetcher,
            self._record.settings.live_class.get(),
        )
        self._fetcher = None  # after a failure, the token and the class are read again
        is_recent = fetcher and time.monotonic() < self._class_read_at + READ_CLASS_SECONDS
        if fetcher and is_recent:
            added = fetcher.fetch_recent()
        else:
            fetcher = self._connect()
            added = fetcher.fetch_all()
            self._class_read_at = time.monotonic()
        live = record.settings.live_class.get()
        if added or live != before or not is_recent:
            self._enrol()
        self._fetcher = fetcher
        known = before.unfetched if before else ()
        for each in live.unfetched if live else ():
            if each not in known:
                self._say(
                    Caution, f"The work of {each.owner.label} cannot be fetched. {each.cause}"
                )

    def _connect(self) -> Fetcher:
        record = self._record
        class_list = read_listed_files(record, input_paths(record, self._given))
        source = open_source(self._address, class_list)
        if why := source.why_notes_are_unseen():
            self._say(Caution, f"Students will not see the early feedback. {why}")
        return Fetcher(record, source, self._draft.wanted, ignore_progress)

    def _has_outline(self) -> bool:
        stored = self._record.settings.outline.get()
        return stored is not None and stored.wanted == self._draft.wanted

    def _enrol(self) -> None:
        record = self._record
        with record.transaction():
            if not self._has_outline():
                # It has no version, since nothing is marked on it.
                course = record.folder.path_to(self._assignment.course.root)
                record.settings.outline.set(replace(self._draft, version="", course=course))
            take_in_lists(record, read_class_files(record, self._given), set())
        write_inputs_file(record)
        self._given = InputPaths()  # the folder remembers them now
        for notice in record.take_notices():
            self._say(Caution, notice)

    def _answer(self) -> None:
        stored, unanswered = [], []
        for each in self._waiting() if self._has_outline() else ():
            if self._record.answers.get(each[1].id):
                stored.append(each)
            else:
                unanswered.append(each)
        self._post_all(sorted(stored, key=lambda each: self._failed_posts.get(each[1].id, 0)))
        if unanswered or self._checker is None:  # so a fault in the assignment shows at once
            self._post_all(self._make_answers(unanswered))

    def _waiting(self) -> list[tuple[str, Attempt]]:
        """Each owner's latest attempt, unless it has had its answer. Earlier ones get none."""
        store, waiting = HandInStore(self._record, self._address), []
        for owner in store.owners():
            for latest in in_order(store.attempts_of(owner))[-1:]:
                answer = self._record.answers.get(latest.attempt.id)
                if not (answer and answer.is_posted):
                    waiting.append((owner, latest.attempt))
        return waiting

    def _make_answers(self, waiting: list[tuple[str, Attempt]]) -> Iterator[tuple[str, Attempt]]:
        """Yield each once its answer is stored. One that fails does not hold up the others."""
        checker, faults = self._ready_checker(), []

        def make(each: tuple[str, Attempt]) -> tuple[str, Attempt] | None:
            try:
                early_feedback(self._record, checker, each[1])
            except Exception as error:  # whatever one submission causes must not end the watch
                faults.append(f"{each[1].sender}: {error}")
                return None
            return each

        yield from filter(None, in_parallel(make, waiting, self._jobs))
        if faults:
            self.close()  # Docker may have been restarted, so the next round connects anew
            raise GraderFault(min(faults))

    def _ready_checker(self) -> PublicChecker:
        """It is built again when the author has changed the assignment."""
        assignment = find_course(self._assignment.course.root).assignment(self._assignment.id)
        draft = draft_outline(assignment)
        if _state(assignment, draft) != _state(self._assignment, self._draft):
            self.close()
            self._assignment, self._draft = assignment, draft
            if not self._has_outline():
                self._enrol()
        if self._checker is None:
            self.close()
            stack = self._sandbox_stack
            built = stack.enter_context(building(assignment, self._sandbox, self._jobs))
            cache = stack.enter_context(closing(Cache(self._record.folder.cache)))
            self._checker = PublicChecker(built, cache)
        return self._checker

    def _post_all(self, answered: Iterable[tuple[str, Attempt]]) -> None:
        failures_in_a_row = 0
        for owner, attempt in answered:
            answer = self._record.answers.get(attempt.id)
            if answer and self._fetcher and failures_in_a_row < MAX_FAILURES_IN_A_ROW:
                failures_in_a_row += 1
                self._failed_posts[attempt.id] = time.monotonic()
                with self._outliving(f"Posting to {attempt.sender}"):
                    has_it = self._fetcher.source.answer(owner, _note(attempt, answer))
                    self._record.answers.note_posted(attempt.id)
                    del self._failed_posts[attempt.id]
                    failures_in_a_row = 0
                    outcome = _outcome(answer) if has_it else _MARKED
                    self._say(Notice, f"{attempt.sender}: {outcome}")

    def _say(self, kind: Callable[[str], Notice | Caution], text: str) -> None:
        self._on_progress(kind(f"{datetime.now():%Y-%m-%d %H:%M} {text}"))


def _note(attempt: Attempt, answer: Answer) -> Note:
    """The receipt is the same in any folder, so even a new one repeats no answer from an LMS."""
    text = "\n\n".join(filter(None, (attempt.doubt, answer.text)))
    time = "" if attempt.claimed_time else str(attempt.time)
    return Note(text, digest(attempt.origin, time)[:12])


def _outcome(answer: Answer) -> str:
    if answer.was_run:
        return f"{answer.passed} of {answer.total} public cases pass"
    return "over the day's limit" if answer.is_over_limit else "nothing to run"


def _state(assignment: Assignment, draft: Outline) -> object:
    return draft.version, assignment.settings.early_feedback


@contextmanager
def _one_watcher(record: Record) -> Iterator[None]:
    """Two would both post each answer. Other commands may use the folder meanwhile."""
    path = record.folder.cache.with_name("watch-lock")
    path.parent.mkdir(exist_ok=True)
    try:
        held = FileLock(path).acquire(timeout=0)
    except Timeout as error:
        raise InputError(f"Another `grade --watch` is using {record.folder.root}.") from error
    with held:
        yield
