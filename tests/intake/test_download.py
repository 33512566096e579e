from datetime import UTC, datetime

import pytest

from grader.errors import InputError
from grader.intake.download import new_sender_ids, open_downloads
from tests.intake.downloads import FORTY, RIGHT, WANTED, brightspace, write, zipped

EVENING = datetime(2025, 3, 4, 21, 26)
BLACKBOARD = "Lab_1_{}_attempt_2025-03-04-21-26-00"


def read(*sources, skip=None):
    """The first download, and the names of each student's files in all of them."""
    with open_downloads(sources, WANTED, skip) as downloads:
        ids, files = new_sender_ids(downloads, {}), {}
        for download in downloads:
            for key, attempts in download.attempts.items():
                files[ids[key]] = [node.name for each in attempts for node in each.nodes]
        return downloads[0], dict(sorted(files.items()))


def first_attempts(download):
    return [attempts[0] for attempts in download.attempts.values()]


@pytest.fixture(params=["download", "download.zip"])
def source(request, tmp_path):
    return lambda files: write(tmp_path / request.param, files)


@pytest.mark.parametrize(
    ("path", "layout", "student", "file"),
    [
        (f"{brightspace(1)}/sums.py", "Brightspace", "student-01-40001", "sums.py"),
        (f"{brightspace(1)} - a - 2025.py", "Brightspace", "student-01-40001", "a - 2025.py"),
        (
            f"{brightspace(1, name='Famíly-Other, Givén')}/sums.py",
            "Brightspace",
            "family-other-given-40001",
            "sums.py",
        ),
        ("familygiven_501_9001_sums-1.py", "Canvas", "familygiven-501", "sums-1.py"),
        ("familygiven_LATE_501_9001_1_2_a.py", "Canvas", "familygiven-501", "1_2_a.py"),
        ("family_given_late_501_9001_sums.py", "Canvas", "family-given-501", "sums.py"),
        ("familygiven_501_text.html", "Canvas", "familygiven-501", "text.html"),
        ("LATE_anon_aB3dE_9001_sums.py", "Canvas", "anon-aB3dE", "sums.py"),
        ("Given Family_501_assignsubmission_file/sums.py", "Moodle", "given-family-501", "sums.py"),
        ("Participant_501_assignsubmission_file_/sums.py", "Moodle", "participant-501", "sums.py"),
        ("Given Family_501_assignsubmission_file_a_b.py", "Moodle", "given-family-501", "a_b.py"),
        (f"{BLACKBOARD.format('user1')}_sums.py", "Blackboard", "user1", "sums.py"),
    ],
)
def test_an_lms_is_known_by_its_names(source, path, layout, student, file):
    download, files = read(source({f"wrapper/{path}": RIGHT, "__MACOSX/._wrapper": ""}))
    assert download.layout == f"a {layout} download"
    assert files == {student: [file]}


def test_brightspace_attempts_are_ordered_by_time_and_not_by_name(source):
    times = [
        "Mar 4, 2025 120 AM",
        "Mar 4, 2025 1201 PM",
        "Mar 4, 2025 105 PM",
        "Apr 1, 2025 900 AM",
    ]
    download, _ = read(source({f"{brightspace(1, time)}/sums.py": RIGHT for time in times}))
    (attempts,) = download.attempts.values()
    assert [a.origin for a in attempts] == [brightspace(1, t) for t in times]


def test_what_belongs_to_nobody_is_listed_with_the_reason(source):
    files = {f"{brightspace(1)}/sums.py": RIGHT, "index.html": "", "mailed.py": "", ".DS_Store": ""}
    assert dict(read(source(files))[0].strays) == {
        "index.html": "the LMS's own list",
        "mailed.py": "its name does not say whose it is",
        ".DS_Store": "hidden, empty or made by a tool",
    }


def test_one_student_s_file_names_cannot_change_the_layout(source):
    files = {f"a_1_{n}_{BLACKBOARD.format('user1')}_sums.py": "" for n in range(5)}
    assert list(read(source(files | {"b_2_9_sums.py": RIGHT}))[1]) == ["a-1", "b-2"]


def test_a_path_that_climbs_out_of_the_download_touches_one_student_only(tmp_path):
    files = {"a/../b/sums.py": FORTY, "b/sums.py": RIGHT, "c/sums.py": RIGHT, "../b/sums.py": FORTY}
    download, found = read(write(tmp_path / "class.zip", files))
    assert found == {"a": ["../b/sums.py"], "b": ["sums.py"], "c": ["sums.py"]}
    assert first_attempts(download)[0].nodes[0].refused
    assert download.strays == [("../b/sums.py", "its path leads out of the archive")]


def test_two_students_with_one_name_stay_apart(source):
    _, files = read(source({f"{brightspace(n, name='Given Family')}/sums.py": "" for n in (1, 2)}))
    assert list(files) == ["given-family-40001", "given-family-40002"]


def test_a_blackboard_receipt_says_where_the_title_ends(source):
    stem = BLACKBOARD.format("g_family")
    files = {f"{stem}.txt": "Name: Given Family (g_family)\n", f"{stem}_sums.py": RIGHT}
    download, found = read(source(files))
    (attempt,) = first_attempts(download)
    assert (list(found), attempt.name) == (["g_family"], "Given Family")
    assert attempt.time == EVENING


def test_a_gradescope_group_gives_each_member_the_submission(source):
    metadata = """---
submission_7:
  :submitters:
  - :name: Student 01
    :sid: 0012
    :email: s1@example.edu
  - :name: Student 02
    :sid:
    :email: s2@example.edu
  :created_at: 2025-03-04 13:26:00.000000000 -08:00
  :results:
    output: "not \x1b valid
...
submission_8:
  :submitters:
  - :name: Student 03
    :sid: '3'
  :created_at: &1 2025-03-04 21:26:00.000000000 Z
"""
    files = {f"export/submission_{n}/sums.py": RIGHT for n in (7, 8, 9)}
    download, found = read(source(files | {"export/submission_metadata.yml": metadata}))
    assert found == {"0012": ["sums.py"], "3": ["sums.py"], "s2@example.edu": ["sums.py"]}
    assert {each.time for each in first_attempts(download)} == {EVENING.replace(tzinfo=UTC)}
    assert "does not say whose" in dict(download.strays)["submission_9"]


@pytest.mark.parametrize(
    ("files", "students"),
    [
        ({"a/sums.py": RIGHT, "b b/src/sums.py": RIGHT, "c/": "", "README.md": ""}, "a|b b|c"),
        ({"a.py": RIGHT, "b.py": RIGHT, "c.pdf": "", "given.py": ""}, "a|b|c"),
        ({"a.zip": zipped({"sums.py": RIGHT}), "b.tar.gz": "", "c.rar": ""}, "a|b|c"),
        ({"all/a/sums.py": RIGHT, "all/b/sums.py": RIGHT}, "a|b"),
        ({"a/sums.py": RIGHT, "b/sums.py": RIGHT, "sums.py": ""}, "a|b"),
        ({"a.py": RIGHT, "b.py": RIGHT, "c.py": FORTY, "sums.py": ""}, "a|b|c"),
        ({"essay.pdf": ""}, "download"),
        ({"sums.py": RIGHT, "test_sums.py": "", "old/sums.py": FORTY}, "download"),
        ({"Sums (1).py": RIGHT, "notes.py": ""}, "download"),
        ({".git/HEAD": "", "src/sums.py": RIGHT, "docs/index.md": ""}, "download"),
        ({"student_2024_01_sums.py": RIGHT, "b.py": "", "c.py": ""}, "b|c|student_2024_01_sums"),
    ],
)
def test_plain_entries_are_named_for_their_students(source, files, students):
    assert "|".join(read(source(files))[1]) == students


def test_a_class_of_one_is_named_by_the_outer_folder(tmp_path):
    assert list(read(write(tmp_path / "class", {"a/src/sums.py": RIGHT, "a/x/": ""}))[1]) == ["a"]


def test_zips_given_one_by_one_are_named_by_the_zip(tmp_path):
    sources = [write(tmp_path / f"{name}.zip", {"hw1/sums.py": RIGHT}) for name in "ab"]
    assert list(read(*sources)[1]) == ["a", "b"]


def test_one_file_is_named_by_itself_or_else_by_its_folder(tmp_path):
    folder = write(tmp_path / "a", {"sums.py": RIGHT, "b.py": RIGHT})
    assert list(read(folder / "sums.py", folder / "b.py")[1]) == ["a", "b"]


def test_classroom_clones_give_the_login(tmp_path):
    files = {f"lab-1-user-{n}/{name}": RIGHT for n in (1, 2) for name in ("sums.py", ".git/HEAD")}
    download, _ = read(write(tmp_path / "lab-1-submissions", files))
    assert download.layout == "a folder of git clones"
    assert [each.ids for each in first_attempts(download)] == [
        {"github": f"user-{n}"} for n in "12"
    ]


def test_ids_are_distinct_and_safe_as_file_names(tmp_path):
    names = ["Ab", "aB", "a:b", "a?b", "nul", "é" * 120, "é" * 121, "x\x1b[2J"]
    _, files = read(write(tmp_path / "c.zip", {f"{name}/sums.py": RIGHT for name in names}))
    assert len({id.casefold() for id in files}) == len(names)
    assert all(len(id.encode()) <= 110 and not set(id) & set(":?\x1b") for id in files)
    assert "nul" not in files


def test_the_output_folder_is_not_taken_for_a_student(tmp_path):
    write(tmp_path, {"a/sums.py": RIGHT, "b/sums.py": RIGHT, "marks/grades.csv": ""})
    assert list(read(tmp_path, skip=tmp_path / "marks")[1]) == ["a", "b"]


@pytest.mark.parametrize(
    ("name", "message"),
    [("gone", "does not exist"), ("empty", "no submissions"), ("cut.zip", "cannot be opened")],
)
def test_a_source_that_is_no_download_is_an_input_error(tmp_path, name, message):
    write(tmp_path, {"empty/": "", "cut.zip": zipped({"a/sums.py": RIGHT})[:-30]})
    with pytest.raises(InputError, match=message):
        read(tmp_path / name)


def test_a_folder_of_downloads_is_not_taken_for_a_folder_of_students(tmp_path):
    download = zipped({f"{brightspace(n)}/sums.py": RIGHT for n in (1, 2)})
    with pytest.raises(InputError, match=r"Give Lab 1\.zip itself"):
        read(write(tmp_path, {"Lab 1.zip": download}))
