import pytest

from grader.errors import InputError
from grader.gradebook.export import fill
from grader.gradebook.export_formats.table import FORMATS
from grader.gradebook.lms import open_gradebook
from grader.results import ClassResults, StudentRow

HEADER = "Username,Lab 1 Points Grade <Numeric MaxPoints:5>,End-of-Line Indicator"
TWO_ITEMS = "Username,Lab 1 Points Grade,Sums Points Grade\n#a,1,\n"


def row(student="a", score=50.0, status="graded", **ids):
    return StudentRow(student=student, score=score, max_score=100, status=status, ids=ids)


@pytest.fixture
def export(tmp_path):
    def run(text, *rows, lms="brightspace", item=None, zero=False):
        (path := tmp_path / "book.csv").write_text(text or "", "utf-8")
        results = ClassResults(assignment="sums", title="Sums", seed="1", rows=rows)
        roster, column = open_gradebook(FORMATS[lms], results, text and path, None, item)
        return fill(FORMATS[lms], roster, column, rows, zero)

    return run


def test_only_settled_marks_are_exported_even_with_zero_missing(export):
    book = f"{HEADER}\n#a,,#\n#b,,#\n#c,4,#\n#d,,#\n#e,3,#\n#f,EX,#\n"
    rows = [row("a", 52.5), row("b", 0, "needs_review"), row("c", None, "grader_error"), row("f")]
    filled = export(book, *rows, zero=True)
    cells = [line.split(",")[1] for line in filled.text.splitlines()[1:]]
    assert cells == ["2.63", "", "4", "0", "3", "EX"]
    assert list(filled.held) == ["b", "c", "f"]


@pytest.mark.parametrize("spelling", ["MaxPoints:5", "maxpoints: 5", "Max Points : 5,0"])
def test_marks_are_scaled_however_the_maximum_is_spaced(export, spelling):
    book = f"Username;Lab 1 Points Grade <Numeric {spelling}>\n#a;\n"
    assert export(book, row()).text.endswith("#a,2.5\r\n")


def test_no_zeros_are_given_while_a_submission_has_no_row(export):
    with pytest.raises(InputError, match="did submit: z"):
        export(f"{HEADER}\n#a,,#\n", row("z"), zero=True)
    assert "#a,0,#" in export(f"{HEADER}\n#a,,#\n", row("z", given="none"), zero=True).text


def test_a_replaced_or_excess_mark_is_pointed_out(export):
    filled = export(f"{HEADER}\n#a,1,#\n#b,2.50,#\n#c,,#\n", row("a"), row("b"), row("c", 110))
    assert [remark[:17] for remark in filled.remarks] == ["a: 2.5 replaces 1", "c: 5.5 is over th"]


def test_the_item_is_found_by_name_or_asked_for(export):
    assert export(TWO_ITEMS, row()).text.endswith("#a,1,50\r\n")
    assert export(TWO_ITEMS, row(), item="lab 1").text.endswith("#a,50,\r\n")
    with pytest.raises(InputError, match=r"--item.*Lab 1; Lab 2"):
        export(TWO_ITEMS.replace("Sums", "Lab 2"), row())


def test_canvas_s_points_are_found_after_sorting(export):
    book = "ID,Student,Sums (2)\n1,A,\n2,B,\n3,C,\n,Points Possible,10\nTotal,,\n"
    filled = export(book, row(canvas="1"), lms="canvas")
    assert (filled.maximum, list(map(str, filled.absent))) == (10, ["B (2)", "C (3)"])


def test_another_lms_s_gradebook_is_refused(export):
    with pytest.raises(InputError, match="the gradebook that Canvas exports"):
        export(TWO_ITEMS, row(), lms="canvas")


def test_canvas_keeps_its_semicolons_and_its_rows_under_the_header(export):
    top = "Student;ID;Section;Old (1);Sums (2)\r\n;;;;Manual Posting\r\n"
    top += "    Points Possible;;;5,00;10,00\r\n"
    filled = export(f"{top}Family, Given;7;A;4,50;\r\n", row(canvas="7"), lms="canvas")
    assert filled.text == f"{top}Family, Given;7;A;4,50;5\r\n"


@pytest.mark.parametrize(
    ("lms", "ids", "last"),
    [
        ("brightspace", {}, "#a,50,#"),
        ("brightspace", {"brightspace": "1", "username": "u"}, "#u,50,#"),
        ("blackboard", {"username": "u"}, "u,50"),
        ("canvas", {"canvas": "7"}, ",7,,50"),
        ("moodle", {"moodle": "7"}, "Participant 7,-,50"),
    ],
)
def test_without_a_gradebook_the_least_import_file_is_made(export, lms, ids, last):
    assert export(None, row(**ids), lms=lms).text.splitlines()[-1] == last


def test_a_brightspace_download_alone_cannot_be_imported(export):
    with pytest.raises(InputError, match="Give --gradebook"):
        export(None, row(brightspace="1"))


def test_a_student_listed_twice_gets_the_mark_in_both_rows(export):
    filled = export(f"{HEADER}\n#a,,#\n#b,,#\n#a,,#\n#b,,#\n", row(), zero=True)
    assert filled.text.splitlines()[1:] == ["#a,2.5,#", "#b,0,#", "#a,2.5,#", "#b,0,#"]


@pytest.mark.parametrize("respell", [str.upper, str.lower, lambda s: s.replace(" ", "\xa0")])
@pytest.mark.parametrize(
    ("lms", "header", "body"),
    [
        ("brightspace", "Username,Lab 1 Points Grade <Numeric MaxPoints:5>", "#a,"),
        ("canvas", "Student,SIS Login ID,Lab 1 (7)", "Points Possible,,5\nA,a,"),
        ("blackboard", "Username,Lab 1 [Total Pts: 5 Score] |7", "a,"),
        ("moodle", "Identifier,Maximum grade,Last modified (grade),Grade", "Participant 1,5,-,"),
    ],
)
def test_a_heading_s_case_and_spaces_do_not_matter(export, lms, header, body, respell):
    filled = export(f"{respell(header)}\n{body}\n", row(moodle="1"), lms=lms)
    assert filled.text.endswith(",2.5\r\n")


def test_neither_of_two_submissions_of_one_student_is_exported(export):
    book = "Username,Name,Sums Points Grade\n#a,Student 06,\n"
    uploaded = row("student-06-7", brightspace="7").model_copy(update={"name": "Student 06"})
    filled = export(book, row("a"), uploaded)
    assert not filled.exported and "student-06-7 may be their work too" in filled.held["a"]
    assert len(export(book, row("a", given="a"), uploaded).exported) == 1
