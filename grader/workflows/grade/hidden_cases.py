"""Writes reports and a handout in which the hidden cases are explained like the public ones.

The outcomes are those that the marks rest on, judged again as if they were public, so no mark can
differ.
"""

from dataclasses import replace

from grader.course import bundles
from grader.feedback.findings import findings
from grader.files import write_atomically
from grader.kinds.table import host_of
from grader.marking.score import mark
from grader.model.suite import Material, Suite
from grader.record.record import Record
from grader.reports.feedback import Feedback, pictures
from grader.workflows.grade.runner import SubmissionRunner, without_data
from grader.workflows.publishing import report_of


def open_hidden_cases(record: Record, runner: SubmissionRunner) -> None:
    folder, suite = record.folder, _opened(runner.built.suite)
    bundle = bundles.handout(replace(runner.built, suite=suite))
    bundles.write_folder(bundle, folder.opened / "handout")
    bundles.write_zip(bundle, folder.opened / "handout.zip")
    void_cases, done = record.course().void_cases, set()
    for each in record.marks():
        if each.run_key and (each.score is None or not each.can_be_run):
            continue
        if each.run_key not in done and (sealed := record.runs.feedback(each.run_key)):
            record.runs.save_opened(each.run_key, _explained(sealed, suite, runner, void_cases))
            done.add(each.run_key)
        report = report_of(record, each, opened=True)
        write_atomically(folder.opened_report(each.student.id), report)


def _opened(suite: Suite) -> Suite:
    """The suite with nothing hidden."""
    parts = []
    for part in suite.parts:
        opened = replace(part, public=(*part.public, *part.hidden), hidden=())
        parts.append(opened if host_of(part.kind).can_be_opened else part)
    materials = {}
    for kind, material in suite.materials.items():
        whole = {**material.public, **material.files}
        materials[kind] = Material(whole, whole)
    return replace(suite, parts=tuple(parts), materials=materials, hidden_results="verdicts")


def _explained(
    sealed: Feedback, suite: Suite, runner: SubmissionRunner, void_cases: tuple[str, ...]
) -> Feedback:
    _, outcomes = runner.runs.mark(sealed.files, void_cases)
    judged = mark(suite, sealed.files, outcomes, void_cases).parts
    pairs = zip(sealed.marks.parts, judged, strict=True)
    parts = tuple(replace(part, cases=again.cases) for part, again in pairs)
    marks = replace(sealed.marks, parts=parts)
    found = findings(suite, sealed.files, marks, sealed.diagnoses, pointers=sealed.pointers)
    drawn = pictures(suite, found, outcomes.parts)
    return replace(sealed, marks=marks, found=tuple(map(without_data, found)), pictures=drawn)
