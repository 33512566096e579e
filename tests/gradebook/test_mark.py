import re
from dataclasses import replace

import pytest

from grader.errors import InputError
from grader.gradebook.runs import RunScores, scores_of
from grader.model.marks import Marks
from grader.model.reason import ReasonCode
from grader.model.verdict import CaseResult, Verdict
from grader.record.inputs import InputPaths
from grader.record.opening import scratch_record
from tests.intake.downloads import FORTY, RIGHT, SIXTY, TEMPLATE, WANTED, brightspace, write
from tests.records import fill, marks_of

POLICY = 'timezone = "UTC"\ndue = 2025-03-04\ncutoff = 2025-03-06\npenalty_percent = 10\n'
EARLY, ON_TIME, LATE, TOO_LATE = (brightspace(1, f"Mar {d}, 2025 926 PM") for d in (3, 4, 5, 7))
ID = "student-01-40001"


@pytest.fixture
def entry(tmp_path):
    """The mark of a download's first student, and the texts that are graded.

    Each of `sheets` is one marker's rows. Every submission earns 80, unless `scores` are given.
    """

    def make(files, *sheets, policy=POLICY, name="download.zip", **options):
        header = "student,submission,action,value,comment\n"
        code = make(files, **options)[0].submission.code if sheets else ""
        texts = {f"{n}.csv": header + rows.replace("CODE", code) for n, rows in enumerate(sheets)}
        write(tmp_path, texts | {"late.toml": policy})
        given = InputPaths(None, tmp_path / "late.toml", tuple(tmp_path / n for n in texts))
        return marks_of([write(tmp_path / name, files)], given, **options)[0]

    return make


def result(entry):
    mark, _ = entry
    assert mark.score == pytest.approx(80 + sum(step.points for step in mark.steps))
    return mark.score, mark.status


def test_the_latest_attempt_with_the_file_before_the_cut_off_is_graded(entry):
    files = {f"{EARLY}/sums.py": FORTY, f"{ON_TIME}/sums.py": RIGHT, f"{LATE}/essay.pdf": ""}
    found = entry(files | {f"{TOO_LATE}/sums.py": SIXTY})
    assert (found[1], result(found)) == ({"sums.py": RIGHT}, (80, "graded"))
    assert found[0].notes == (
        "Attempt 2 of 4, of 2025-03-04 21:26, was graded.",
        "Attempt 3 was not graded: it does not hold the assignment's file.",
        "Attempt 4 was not graded: it came after the cut-off.",
    )


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({f"{EARLY}/sums.py": RIGHT, f"{ON_TIME}/work.rar": "x"}, "Attempt 2 may be newer"),
        ({f"{EARLY}/sums.py": RIGHT, f"{ON_TIME}/sums.py": TEMPLATE}, "blank template"),
        ({"a/sums.py": RIGHT, "a.py": FORTY, "b/sums.py": ""}, "does not say which is later"),
        ({f"{brightspace(1, '2025年3月4日 926')}/sums.py": RIGHT}, "could not be read"),
        ({"familygiven_LATE_1_2_sums.py": RIGHT}, "marks it late, but gives no time"),
        ({f"{TOO_LATE}/sums.py": RIGHT}, "after the cut-off, so the mark is 0"),
    ],
)
def test_a_doubt_about_attempts_or_times_goes_to_a_person(entry, files, cause):
    found, _ = entry(files)
    assert found.status == "needs_review"
    assert cause in found.reasons[0].text


@pytest.mark.parametrize(
    ("stem", "sheets", "score"),
    [
        (LATE, [], 70),
        (LATE, [f"{ID},,extend,1 day,"], 80),
        (LATE, ["Student 01,,extend,5 March 2025,"], 80),
        (TOO_LATE, ["40001,,extend,48h,"], 70),
        (TOO_LATE, [f"{ID},CODE,accept,,"], 0),
        (TOO_LATE, [f"{ID},CODE,attempt,1,"], 50),
        (TOO_LATE, [f"{ID},CODE,submitted,2025-03-04 12:00,"], 80),
        (LATE, [f"{ID},CODE,add,5,Style", f"{ID},CODE,add,-1.5,Tests"], 73.5),
        (LATE, [f"{ID},CODE,add,5,Style", f"{ID},CODE,add,5,Style"], 75),
        (LATE, [f"{ID},CODE,add,-500,"], 0),
        (LATE, [f"{ID},CODE,Score,91,\n{ID},CODE,add,5,"], 91),
    ],
)
def test_the_steps_lead_from_the_parts_to_the_mark(entry, stem, sheets, score):
    assert result(entry({f"{stem}/sums.py": RIGHT}, *sheets)) == (score, "graded")


def test_a_penalty_may_be_a_share_of_what_was_earned(entry):
    found = entry({f"{LATE}/sums.py": RIGHT}, policy=POLICY + 'penalty_of = "earned"')
    assert result(found) == (72, "graded")


@pytest.mark.parametrize(
    ("row", "text"),
    [("attempt,1", SIXTY), ("file,sums (1).py", FORTY), ("repair,mended.py", RIGHT + "# mended")],
)
def test_a_marker_chooses_what_is_graded_and_that_settles_it(entry, tmp_path, row, text):
    write(tmp_path, {"mended.py": RIGHT + "# mended"})
    files = {
        f"{EARLY}/sums.py": SIXTY,
        f"{ON_TIME}/sums.py": RIGHT,
        f"{ON_TIME}/sums (1).py": FORTY,
    }
    assert result(entry(files))[1] == "needs_review"
    found = entry(files, f"{ID},CODE,{row},As you asked")
    assert (found[1], result(found)) == ({"sums.py": text}, (80, "graded"))
    assert found[0].notes[-1].endswith(": As you asked")


def test_an_adjustment_for_an_earlier_submission_is_flagged_and_not_applied(entry):
    files = {f"{EARLY}/sums.py": FORTY}
    row = f"{ID},{entry(files)[0].submission.code},score,55,"
    files[f"{ON_TIME}/sums.py"] = RIGHT
    assert result(entry(files, row)) == (80, "needs_review")
    assert result(entry(files, f"{row}\n{ID},CODE,score,66,")) == (66, "graded")


def test_the_code_is_the_same_zipped_unpacked_or_flat(entry):
    folders, flat = ({f"{LATE}{joint}sums.py": RIGHT} for joint in ("/", " - "))
    entries = (entry(folders), entry(flat), entry(folders, name="unpacked"))
    assert len({mark.submission.code for mark, _ in entries}) == 1


def test_a_marker_cannot_turn_a_fault_of_the_grader_into_a_mark(entry):
    failed = RunScores(fault="fault")
    found, _ = entry({f"{LATE}/sums.py": RIGHT}, f"{ID},CODE,score,5,", scores=failed)
    assert (found.score, found.status) == (None, "grader_error")


def test_an_imported_file_that_was_not_handed_in_again_is_carried_forward(entry):
    files = {f"{EARLY}/{name}.py": FORTY for name in ("sums", "extra", "unused")}
    files[f"{ON_TIME}/sums.py"] = f"import extra\n{RIGHT}"
    found = entry(files, wanted=replace(WANTED, extra_files=True))
    assert list(found[1]) == ["sums.py", "extra.py"]


@pytest.mark.parametrize(
    ("sheets", "cause"),
    [
        ([f"{ID},CODE,add,1,\n{ID},CODE,add,1,"], "repeats line 2"),
        ([f"{ID},,add,1,"], "column is empty.*submission code is [a-z]{7}"),
        (["student-1-40001,CODE,add,1,"], f"The closest is {ID}"),
        ([f"{ID},CODE,bonus,1,\n{ID},CODE,add,ten,"], "(?s)line 2.*one of.*line 3.*not a number"),
        ([f"{ID},CODE,attempt,2,"], "numbered 1 to 1"),
        ([f"{ID},CODE,file,other.py,"], "only: sums.py"),
        ([f"{ID},CODE,repair,gone.py,"], "no file at"),
        ([f"{ID},,extend,3/7/2025,"], "month first.*2 days"),
        ([f"{ID},,extend,2025-03-01,"], "before the due date"),
        ([f"{ID},,void,total/x,"], "leave the student column empty"),
    ],
)
def test_a_faulty_adjustment_is_refused_with_its_line(entry, sheets, cause):
    with pytest.raises(InputError, match=cause):
        entry({f"{LATE}/sums.py": RIGHT}, *sheets)


def test_rows_that_disagree_hold_that_student_back_and_neither_counts(entry):
    found = entry({f"{LATE}/sums.py": RIGHT}, f"{ID},CODE,score,1,", f"{ID},CODE,score,2,")
    assert result(found) == (70, "needs_review")
    assert re.search(r"0\.csv, line 2 says.*1\.csv, line 2 says", found[0].reasons[0].text)


def test_a_doubt_about_the_import_is_a_reason_for_review(entry):
    failure = CaseResult("import", True, Verdict.EXCEPTION, doubt="The grader lacks turtle.")
    scores = scores_of(Marks((), import_failure=failure))
    mark, _ = entry({f"{ON_TIME}/sums.py": RIGHT}, scores=scores)
    assert mark.status == "needs_review"
    assert [reason.text for reason in mark.reasons] == ["The grader lacks turtle."]


def test_a_document_that_comes_after_the_code_makes_the_work_late(entry):
    files = {f"{ON_TIME}/sums.py": RIGHT, f"{LATE}/essay.pdf": "%PDF-"}
    found = entry(files, wanted=replace(WANTED, documents=("*.pdf",)))
    assert result(found) == (70, "needs_review")
    assert [reason.code for reason in found[0].reasons] == [ReasonCode.LATE_DOCUMENT]


@pytest.mark.parametrize("folder", [ON_TIME, "a"])
def test_where_no_time_decides_the_download_given_last_counts(tmp_path, folder):
    with scratch_record(None) as record:
        for name, text in (("true", FORTY), ("edited", RIGHT), ("true", FORTY), ("true", FORTY)):
            fill(record, [write(tmp_path / name, {f"{folder}/sums.py": text}) / folder])
            (mark,) = record.marks()
            assert (record.texts(mark.submission.files), mark.reasons) == ({"sums.py": text}, ())
