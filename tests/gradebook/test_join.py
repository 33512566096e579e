import pytest

from grader.gradebook.join import id_key, join
from grader.gradebook.roster import Person

PEOPLE = {
    2: Person("Givén Family-Other", {"username": "gfo", "id": "12", "email": "g.f@example.edu"}),
    3: Person("Same Name", {"username": "same1", "id": "13"}),
    4: Person("Same Name", {"username": "same2", "id": "14"}),
}


def downloaded(name, **ids):
    return Person(name, {"brightspace": "1", **ids})


@pytest.mark.parametrize(
    ("id", "student"),
    [
        ("x", downloaded("FAMILY OTHER, Given")),
        ("x", downloaded("gfo Given Family-Other")),
        ("x", Person("Changed Name", {"id": "0012"})),
        ("x", Person("", {"id": "12.0"})),
        ("GFO", Person("", {})),
        ("g.f", Person("", {})),
        ("given_family_other", Person("", {})),
    ],
)
def test_a_student_is_joined_by_any_id_or_by_a_unique_name(id, student):
    joined = join({id: student}, PEOPLE)
    assert (joined.lines, joined.absent) == ({id: 2}, [3, 4])


def test_a_shared_name_is_neither_guessed_nor_called_absent():
    joined = join({"a": downloaded("Same Name")}, PEOPLE)
    assert joined.unjoined == {"a": "could be Same Name (same1) or Same Name (same2)"}
    assert (joined.lines, joined.absent) == ({}, [2])


def test_two_submissions_never_share_a_row():
    joined = join(dict.fromkeys("ab", downloaded("Given Family-Other")), PEOPLE)
    assert (joined.lines, list(joined.unjoined)) == ({}, ["a", "b"])


def test_a_marker_s_id_settles_a_shared_name():
    assert join({"a": downloaded("Same Name", given="#14")}, PEOPLE).lines == {"a": 4}


def test_a_name_does_not_join_those_whose_ids_differ():
    assert not join({"a": Person("Given Family-Other", {"username": "other"})}, PEOPLE).lines


def test_a_moodle_team_is_not_the_participant_with_its_number():
    people = {2: Person("Given Family", {"moodle": "7"})}
    assert not join({"a": Person("Team A", {"moodle": "7"})}, people).lines
    assert join({"a": Person("Participant", {"moodle": "7"})}, people).lines == {"a": 2}


def test_an_id_survives_a_spreadsheet_s_number_format():
    assert set(map(id_key, ["#900000", "900,000", "900.000", "900\xa0000", "0900000"])) == {
        "900000"
    }
