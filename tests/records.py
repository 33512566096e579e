"""Records that are filled in without a course or a sandbox, for tests of what is made of a run."""

from contextlib import closing

from grader.gradebook.outline import Outline, PartOutline
from grader.gradebook.runs import RunScores
from grader.intake.download import open_downloads
from grader.record.class_files import read_class_files
from grader.record.folder import OutputFolder
from grader.record.inputs import InputPaths
from grader.record.opening import open_record, scratch_record
from grader.record.runs import Run
from grader.workflows.grade.intake import take_in
from tests.intake.downloads import WANTED

EIGHTY = RunScores({"part": 80}, 100)


def outline_for(wanted=WANTED):
    return Outline("sums", "Sums", "1", "seed", wanted, (PartOutline("part", "Part", 100),))


def fill(record, sources, given=None, wanted=WANTED, scores=EIGHTY):
    """Take the sources in, and give every submission the same scores."""
    with open_downloads(sources, wanted) as downloads:
        files = read_class_files(record, given or InputPaths())
        take_in(record, outline_for(wanted), downloads, files)
    for mark in list(record.marks()):
        if mark.run_key:
            record.runs.save(Run(mark.run_key, scores), [mark.student.id])
    record.bind_decisions()


def marks_of(sources, given=None, **options):
    """Each student's mark, with the texts that are graded."""
    with scratch_record(None) as record:
        fill(record, sources, given, **options)
        return [(mark, record.texts(mark.submission.files)) for mark in record.marks()]


def opened(out, create=False):
    return closing(open_record(OutputFolder(out), create))
