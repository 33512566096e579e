"""Tables in workbooks, pasted from Markdown, or with headings that are not English."""

from datetime import date, datetime, timedelta

import openpyxl
import pytest

from grader.errors import InputError
from grader.gradebook.decisions.log import typed_value
from grader.gradebook.decisions.spreadsheet import read_adjustments
from grader.gradebook.export_formats.table import FORMATS
from grader.gradebook.roster import read_roster
from tests.intake.downloads import zipped


def workbook(path, formats=(), **sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
        for cell, number_format in formats:
            sheet[cell].number_format = number_format
    book.save(path)
    return path


def people(path):
    return [(person.name, dict(person.ids)) for person in read_roster(path).people.values()]


def test_ids_keep_their_digits_and_their_zeros(tmp_path):
    rows = [
        ["Class list"],
        [],
        ["Student ID", "Name"],
        ["007", "A"],
        [42, "B"],
        [123456789012, "C"],
    ]
    path = workbook(tmp_path / "r.xlsx", [("A5", "00000")], Notes=[["Hello"]], Class=rows)
    assert [ids["id"] for _, ids in people(path)] == ["007", "00042", "123456789012"]


def test_dates_are_never_ambiguous_and_a_day_ends_at_its_end(tmp_path):
    values = [date(2025, 3, 4), datetime(2025, 3, 4), datetime(2025, 3, 4, 9, 5), timedelta(1.5)]
    rows = [["student", "action", "value"], *([1, "extend", value] for value in values)]
    path = workbook(tmp_path / "a.xlsx", [("C2", "dd/mm/yy")], A=[*rows, [1, "add", -2.5]])
    decisions = [row.decision for row in read_adjustments(path)]
    found = [each.points or typed_value(each.action, each.value) for each in decisions]
    assert found == [datetime(2025, 3, 4, 23, 59), *values[1:], -2.5]


@pytest.mark.parametrize(
    ("sheets", "message"),
    [
        ({"A": [["Student ID"], [12345678901234567]]}, "line 2: a spreadsheet has rounded the id"),
        ({"A": [["Username"], ["=B2"]]}, "cell A2 has a formula that was never worked out"),
        ({"A": [["Username"], ["u1"]], "B": [["Username"], ["u2"]]}, "several sheets: A, B"),
        ({"A": [["Username", *"x" * 2000], ["u1"]]}, "2,000 columns"),
    ],
)
def test_what_would_be_a_guess_is_refused(tmp_path, sheets, message):
    with pytest.raises(InputError, match=message):
        read_roster(workbook(tmp_path / "r.xlsx", **sheets))


@pytest.mark.parametrize(
    ("members", "message"),
    [({"a.txt": ""}, "cannot be read as an .xlsx"), ({"a": bytes(51 << 20)}, "more than 50 MB")],
    ids=["other", "huge"],
)
def test_another_zip_or_a_huge_one_is_refused(tmp_path, members, message):
    (tmp_path / "r.xlsx").write_bytes(zipped(members))
    with pytest.raises(InputError, match=message):
        read_roster(tmp_path / "r.xlsx")


def test_the_error_says_how_to_name_columns_and_that_works(tmp_path):
    item = "Labor 1 Punkte <Max:10>"
    rows = [["Matrikelnummer", "Vorname", "Nachname", item], [7, "Zoë", "Eins"]]
    path = workbook(tmp_path / "r.xlsx", Alt=rows[:1], Neu=rows)
    with pytest.raises(InputError, match=r'columns\.toml.*student_id = "YOUR HEADING"'):
        read_roster(path)
    names = 'student_id = "matrikelnummer"\nfirst_name = ["Prénom", "Vorname"]\nsheet = "Neu"\n'
    names += f'last_name = "Nachname"\n[items]\n"{item}" = "Lab 1 Points Grade <MaxPoints:10>"\n'
    (tmp_path / "columns.toml").write_text(names, encoding="utf-8")
    assert people(path) == [("Zoë Eins", {"id": "7"})]
    sheet = read_roster(path).sheet
    assert [(i.column, i.maximum) for i in FORMATS["brightspace"].find_items(sheet)] == [(3, "10")]
    assert sheet.header == rows[0]


@pytest.mark.parametrize(
    "text",
    [
        "```csv\nUsername,Name\nu1,A\n```\nThat is everyone.\n",
        "Username,Name\nu1,A\n~~~\n",
        "| Username | Name |\n|:---|---|\n| u1 | A |\n",
    ],
)
def test_markdown_around_a_table_is_nobody(tmp_path, text):
    (tmp_path / "r.csv").write_text(text)
    assert people(tmp_path / "r.csv") == [("A", {"username": "u1"})]
