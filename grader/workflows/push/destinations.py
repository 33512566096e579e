"""Where the marks of an assignment's folder go, or those of a term's assignments."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

from grader.errors import InputError
from grader.gradebook.term.results import TermResults
from grader.intake.live.destination import Destination
from grader.intake.live.tokens import VARIABLE
from grader.record.folder import OutputFolder
from grader.record.opening import open_record
from grader.record.record import Record
from grader.record.term_folder import TermFolder
from grader.workflows.progress import OnProgress
from grader.workflows.push.plan import Plan, plan_push
from grader.workflows.site.lti.gradebook import lti_destination
from grader.workflows.systems import open_destination
from grader.workflows.term import current_term
from grader.workflows.up_to_date import check_assignments

_NOWHERE = (
    "was not graded from a Moodle or Canvas address, and is in no term with an [lti] table. "
    "Use `grader export`."
)


@dataclass
class Plans:
    by_record: list[tuple[Record, Plan]] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)


def destination_of(record: Record) -> Destination | None:
    """Where the record's marks are posted: the LMS that its work came from, or else by LTI."""
    live = record.settings.live_class.get()
    if live and live.system != "git":
        return open_destination(live.address)
    return lti_destination(record)


@contextmanager
def planned(
    path: Path, zero_missing: bool, on_progress: OnProgress, as_graded: bool = False
) -> Iterator[Plans]:
    """Plan what to post from an assignment's folder, a term's folder or a term file.

    The folders stay locked until the `with` block ends. With `as_graded`, it does not matter that
    an assignment has changed since grading.
    """
    term, folders = None, {"": path}
    if TermFolder(path).exists() or path.suffix == ".toml":
        term, folders = current_term(path)
    plans = Plans()
    with ExitStack() as stack:
        records = [
            stack.enter_context(closing(open_record(OutputFolder(f)))) for f in folders.values()
        ]
        _refuse_one_token_for_several_hosts(records)
        if not as_graded:
            check_assignments(records)
        for id, record in zip(folders, records, strict=True):
            stack.enter_context(record.folder.locked())
            destination = destination_of(record)
            if destination is None:
                plans.remarks.append(f"{record.folder.root} {_NOWHERE}")
                continue
            withheld = _withheld_by_term(term, id, destination) if term else {}
            plan = plan_push(record, destination, zero_missing, withheld, on_progress)
            plans.by_record.append((record, plan))
            plans.remarks += record.take_notices()
        if not plans.by_record:
            raise InputError("\n".join(plans.remarks))
        if term:
            plans.remarks.append("The term's total is not posted. `grader export` writes it.")
        yield plans


def _withheld_by_term(
    term: TermResults, assignment: str, destination: Destination
) -> dict[str, str]:
    """The recipients whose marks in this assignment must not be posted, and why."""
    withheld = {}
    for student in term.students:
        mark = next(each for each in student.marks if each.assignment == assignment)
        why = "the term file excuses them" if mark.state == "excused" else mark.doubt
        if why:
            withheld[destination.recipient(student.ids)] = why
    return withheld


def _refuse_one_token_for_several_hosts(records: list[Record]) -> None:
    sources = filter(None, (record.settings.live_class.get() for record in records))
    hosts = {urlsplit(each.address).netloc for each in sources if each.system != "git"}
    if len(hosts) > 1 and os.environ.get(VARIABLE):
        raise InputError(
            f"{VARIABLE} is for one site, but this term uses {' and '.join(sorted(hosts))}. "
            "Use `grader login` for each, or push each assignment's folder alone."
        )
