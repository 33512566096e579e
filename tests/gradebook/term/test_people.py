"""Finding one student in several folders, when the term file names no roster."""

from pathlib import Path

import pytest

from grader.errors import InputError
from grader.gradebook.roster import read_roster
from grader.gradebook.term.graded import GradedAssignment
from grader.gradebook.term.people import enrol
from grader.gradebook.term.settings import TermFile
from grader.results import StudentRow


def row(student, name="", **ids):
    return StudentRow(student=student, name=name, ids=ids, score=1, max_score=1, status="graded")


def members(*folders, rosters=(), **keys):
    file = TermFile(assignments=[{"folder": "a", "weight": 1}], **keys)
    graded = [
        GradedAssignment(
            f"a{n}", "", Path(f"a{n}"), None, {each.student: each for each in rows}, None
        )
        for n, rows in enumerate(folders)
    ]
    found = enrol(Path("term.toml"), file, graded, [read_roster(path) for path in rosters])
    return {member.id: [each.student for each in member.rows.values()] for member in found.members}


def test_moodles_numbers_are_not_taken_from_one_assignment_to_the_next():
    first = [row("a-a-1", "A A", moodle="1"), row("b-b-2", "B B", moodle="2")]
    second = [row("b-b-1", "B B", moodle="1"), row("a-a-2", "A A", moodle="2")]
    assert list(members(first, second).values()) == [["a-a-1", "a-a-2"], ["b-b-2", "b-b-1"]]


def test_a_folders_name_is_joined_to_a_username_an_email_or_a_name():
    first = [row("U1"), row("u2"), row("student-03")]
    second = [
        row("u1", username="u1"),
        row("902", email="u2@example.edu"),
        row("student-03-7", "Student 03", brightspace="7"),
    ]
    assert [len(rows) for rows in members(first, second).values()] == [2, 2, 2]


def test_one_name_under_two_usernames_is_refused_until_the_term_file_joins_them():
    folders = [row("old", "A A", username="old")], [row("new", "A A", username="new")]
    with pytest.raises(InputError, match="old in a0 and new in a1 have one name"):
        members(*folders)
    assert members(*folders, students=[{"id": "new", "also": ["old"]}]) == {"new": ["old", "new"]}


def test_namesakes_in_one_folder_stay_apart():
    rows = [row("u1", "A A", username="u1"), row("u2", "A A", username="u2")]
    assert members(rows, rows[:1]) == {"u1": ["u1", "u1"], "u2": ["u2"]}


def test_downloads_with_no_id_in_common_ask_for_a_roster():
    with pytest.raises(InputError, match="Give the term file a `roster`"):
        members([row("aa-501", canvas="501")], [row("u1", username="u1")])


def test_the_rosters_of_two_systems_make_one_class(tmp_path):
    (tmp_path / "1.csv").write_text("Student,ID,SIS Login ID\nA A,501,u1\nB B,502,u2\n")
    (tmp_path / "2.csv").write_text("Email,Name\nu1@example.edu,A Other\nu3@example.edu,C C\n")
    folders = [row("aa-501", canvas="501")], [row("901", email="u1@example.edu")]
    found = members(*folders, rosters=sorted(tmp_path.iterdir()))
    assert found == {"u1": ["aa-501", "901"], "u2": [], "u3@example.edu": []}
