"""From three downloads to one gradebook, by the commands that an instructor types."""

import csv
import math
import random
import shutil
from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path

import pytest

from grader.errors import InputError
from grader.gradebook.export_formats import FormatName
from grader.gradebook.students import Sender
from grader.record.class_files import read_class_files, take_in_lists, take_in_rows
from grader.record.folder import OutputFolder
from grader.workflows.export import export
from grader.workflows.term import export_term, term
from tests.conftest import ROOT
from tests.intake.downloads import FORTY, RIGHT, SIXTY, brightspace, write
from tests.records import opened

SOURCES = {100: RIGHT, 60: SIXTY, 40: FORTY}
WEIGHTS = {"lab1": 1, "lab2": 2, "lab3": 2}
DUE = {"lab1": datetime(2025, 2, 4, 23, 59), "lab2": datetime(2025, 3, 25, 23, 59)}
DUE["lab3"] = datetime(2025, 3, 4, 23, 59)  # before lab2
STUDENTS = range(1, 13)
TABLES = "".join(f'[[assignments]]\nfolder = "{a}"\nweight = {w}\n' for a, w in WEIGHTS.items())
TERM = f"late_days = 3\ndrop_lowest = 1\n{TABLES}"


def generated_class():
    """The points and the hours of lateness, for each student and assignment."""
    chance, work = random.Random(5), {}
    for n in STUDENTS:
        for id in WEIGHTS:
            if n != 12 and chance.random() > 0.15:
                work[n, id] = chance.choice(list(SOURCES)), chance.choice([-5, -5, 3, 30, 60])
    return work | {(1, id): (100, 40) for id in WEIGHTS}


WORK = generated_class()


def expected(n):
    days_left, marks = 3, {}
    for id in ("lab1", "lab3", "lab2"):
        points, hours = WORK.get((n, id), (0, 0))
        days = max(math.ceil(hours / 24), 0)
        marks[id] = max(points - 10 * max(days - days_left, 0), 0)
        days_left = max(days_left - days, 0)
    totals = []
    for dropped in WEIGHTS:
        kept = {id: weight for id, weight in WEIGHTS.items() if id != dropped}
        totals.append(sum(marks[id] * weight for id, weight in kept.items()) / sum(kept.values()))
    return marks, 3 - days_left, max(totals)


@pytest.fixture(scope="module")
def graded(grader, tmp_path_factory):
    root = tmp_path_factory.mktemp("term")
    course = shutil.copytree(ROOT / "tests/stored/v1/course", root / "course")
    items = "".join(f"{id} Points Grade <Numeric MaxPoints:20>," for id in (*WEIGHTS, "Term total"))
    book = f"OrgDefinedId,Username,Last Name,First Name,{items}End-of-Line Indicator\n"
    book += "".join(f"#9{n:03},#user{n},{n:02},Student,,,,,#\n" for n in STUDENTS)
    write(root, {"book.csv": book, "term.toml": TERM})
    for id, due in DUE.items():
        for kind in ("assignments", "reference", "student_template"):
            shutil.copytree(course / kind / "sums", course / kind / id)
        files = {}
        for n in (n for n in STUDENTS if (n, id) in WORK):
            points, hours = WORK[n, id]
            time = due + timedelta(hours=hours)
            path = f"Lab_user{n}_attempt_{time:%Y-%m-%d-%H-%M-%S}_sums.py"
            if id != "lab2":
                path = brightspace(n, f"{time:%b %d, %Y %I%M %p}") + "/sums.py"
            files[path] = SOURCES[points]
        write(root / f"{id}.zip", files)
        write(root, {f"{id}.toml": f'timezone = "UTC"\ndue = {due}\npenalty_percent = 10\n'})
        options = f"--out {id} --roster book.csv --policy {id}.toml --course course --sandbox local"
        grader("grade", id, f"{id}.zip", *options.split(), cwd=root)
    shutil.rmtree(course)
    return root


@pytest.fixture
def here(graded, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(graded, tmp_path / "copy"))
    return Path()


def table(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def run(text=TERM):
    Path("term.toml").write_text(text)
    results, _ = term(Path("term.toml"), Path("out"))
    return {student.student: student for student in results.students}, results


def edit_attempts(folder, student, **changes):
    with opened(Path(folder)) as record:
        for attempt in record.attempts.of([student]):
            record.attempts.update(replace(attempt, **changes))


def edit_ids(folder, student, **ids):
    with opened(Path(folder)) as record:
        record.attempts.save_sender(Sender(student, f"blackboard {student}", ids=ids))
        record.enrol()


def own_export(folder):
    """The marks that the assignment's own export gives."""
    filled = export(Path(folder), FormatName.BRIGHTSPACE, item=folder).filled
    return {row.ids["username"]: row.score for row in filled.exported}


def test_a_class_goes_from_two_lms_layouts_to_one_gradebook(grader, here):
    printed = grader("term", "term.toml", "--out", "out", cwd=here).stdout
    grader("export", "out", "--to", "brightspace", cwd=here)
    assert "changed in lab3:\n  student-01-40001: 80 -> 90" in printed
    assert "user12: lab1, lab3, lab2" in printed
    rows = {row["student"]: row for row in table(here / "out/term.csv")}
    imported = {row["Username"]: row for row in table(here / "out/export/brightspace.csv")}
    assert len(rows) == len(STUDENTS)
    for n in STUDENTS:
        (marks, used, total), row = expected(n), rows[f"user{n}"]
        assert {id: float(row[id]) for id in WEIGHTS} == marks
        assert int(row["late_days_used"]) == used
        assert float(row["total"]) == pytest.approx(total, abs=0.005)
        for id, percent in (marks | {"Term total": total}).items():
            cell = imported[f"#user{n}"][f"{id} Points Grade <Numeric MaxPoints:20>"]
            assert float(cell) == pytest.approx(percent / 5, abs=0.006)
    statement = (here / "out/statements/user1.html").read_text("utf-8")
    assert "2 days begun, 1 late day spent, so 10% of the maximum for 1 day" in statement
    assert "user2" not in statement
    stopped = (here / "out/index.html").read_text("utf-8").split("Stopped handing in")[1]
    assert "user12" in stopped.split("</section>")[0]


def test_a_mark_in_doubt_holds_back_the_total_and_the_late_marks_after_it(here):
    edit_attempts("lab3", "student-01-40001", time=None, late=True)
    students, _ = run()
    assert [id for id, student in students.items() if student.is_provisional] == ["user1"]
    assert "provisional" in Path("out/statements/user1.html").read_text("utf-8")
    export_term(Path("out"), FormatName.BRIGHTSPACE)
    assert list(table(Path("out/export/brightspace.csv"))[0].values())[4:8] == ["20", "", "", ""]
    assert "user1" not in own_export("lab2")


def test_an_adjustment_that_is_not_yet_applied_makes_a_total_provisional(here):
    run()
    with Path("lab1/adjustments.csv").open("a") as file:
        file.write("user1,,extend,2 days,\n")
    with pytest.raises(InputError, match="Run `grader term` again"):
        export_term(Path("out"), FormatName.BRIGHTSPACE)
    assert "Grade again" in run()[0]["user1"].marks[0].doubt


def test_folders_that_have_left_their_roster_and_policy_give_the_same_totals(here):
    before, _ = run()
    for name in ("book.csv", *(f"{id}.toml" for id in WEIGHTS)):
        Path(name).unlink()
    after, results = run()
    assert {id: s.total for id, s in after.items()} == {
        id: s.total for id, s in before.items() if id != "user12"
    }
    assert "lab1.toml, which cannot be found" in " ".join(results.remarks)
    assert not Path("out/statements/user12.html").exists()


def test_work_that_is_joined_to_nobody_keeps_a_zero_provisional_until_it_is_settled(here):
    with opened(Path("lab2")) as record, record.transaction():
        record.attempts.save_sender(Sender("typo", "blackboard typo", ids={"username": "typo"}))
        (attempt,) = record.attempts.of(["user1"])
        tree = record.attempts.tree(attempt)
        record.attempts.add(replace(attempt, sender="typo"), tree, record.outline.wanted)
        for table_name, column in (("attempt", "sender"), ("sighting", "sender"), ("sender", "id")):
            record.database.query(f"DELETE FROM {table_name} WHERE {column} = 'user1'")
        record.enrol()
    students, results = run()
    assert results.unjoined == ("lab2: typo matches no row",)
    assert students["user1"].is_provisional
    assert not run('not_in_class = ["typo"]\n' + TERM)[0]["user1"].is_provisional
    students, _ = run(TERM + '[[students]]\nid = 9001\nalso = ["typo"]\n')
    assert students["user1"].total == pytest.approx(expected(1)[2], abs=0.005)


def test_canvas_and_moodle_gradebooks_are_filled_in(here):
    run(TERM + '[[students]]\nid = "user1"\nexcused = ["lab2"]\n')
    canvas = "Student,ID,SIS Login ID,Section,lab1 (1),lab2 (2),lab3 (3)\n"
    canvas += "Points Possible,,,,10,10,10\nA,1,user1,,,,\nB,2,user12,,7,,EX\n"
    moodle = "Email address,ID number,Assignment: lab1 (Real),Assignment: lab2 (Real),"
    moodle += "Assignment: lab3 (Real),Course total (Real)\n,9001,-,-,-,-\n"
    write(here, {"canvas.csv": canvas, "moodle.csv": moodle})
    held = export_term(Path("out"), FormatName.CANVAS, Path("canvas.csv")).filled.held
    assert Path("out/export/canvas.csv").read_text().split()[-2:] == [
        "A,1,user1,,10,EX,9",
        "B,2,user12,,7,0,EX",
    ]
    assert "The gradebook has 7" in held[0] and "excuses them" in held[1]
    export_term(Path("out"), FormatName.MOODLE, Path("moodle.csv"))
    assert Path("out/export/moodle.csv").read_text().split()[-1] == ",9001,100,-,90,-"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (TERM + '[[assignments]]\nfolder = "./lab1"\nweight = 1\n', "both hold the marks for lab1"),
        (TERM.replace("weight = 1", "weight = -1"), r"assignments\[1\].weight"),
        (TERM.replace("weight = 1", "weight = nan"), r"assignments\[1\].weight"),
        (TERM.replace("drop_lowest = 1", "drop_lowest = 3"), "leaves none of the 3"),
        (TERM.replace("late_days", "late_day"), "Did you mean late_days"),
        ("format_version = 2\n" + TERM, "must be the number 1\\. "),
        (TERM.replace('"lab1"', '"lab9"'), "lab9 is not a folder that `grader grade` wrote"),
        (TERM + '[[students]]\nid = "usr1"\n', "The closest is user1"),
        (TERM + '[[students]]\nid = "user1"\nexcused = ["lab"]\n', "lab is not one of"),
        (TERM + '[[students]]\nid = "user1"\n[[students]]\nid = "9001"\n', "has another table"),
    ],
)
def test_a_bad_term_file_is_named_and_nothing_is_written(here, text, message):
    with pytest.raises(InputError, match=message):
        run(text)
    assert not Path("out").exists()


def test_a_student_under_two_ids_is_refused(here):
    other = next(n for n in STUDENTS if n > 1 and (n, "lab2") in WORK)
    edit_ids("lab2", f"user{other}", id="9001")
    with pytest.raises(InputError, match="lab2 has a student under two ids"):
        run()
    with Path("book.csv").open("a") as file:
        file.write("#9999,#user3,03,Student,,,,,#\n")
    with pytest.raises(InputError, match="lines 4 and 14 both have user3"):
        run()


def test_a_folder_in_mid_run_is_refused(here):
    with OutputFolder(Path("lab2")).locked(), pytest.raises(InputError, match="writing to lab2"):
        run()
    with opened(Path("lab2")) as record:
        record.settings.is_unfinished.set(True)
    with pytest.raises(InputError, match="into lab2 has not finished"):
        run()
    assert not Path("out").exists()


def test_a_standing_extension_moves_the_cut_off_and_no_day_is_spent_after_it(here):
    with Path("lab1.toml").open("a") as file:
        file.write("cutoff = 2025-02-05\n")
    with opened(Path("lab1")) as record:
        take_in_lists(record, read_class_files(record), set())
    mark = run()[0]["user1"].marks[0]
    assert (mark.score, mark.late_days_used) == (0, 0) and "after the cut-off" in mark.doubt
    mark = run(TERM + '[[students]]\nid = "user1"\nextension = "2 days"\n')[0]["user1"].marks[0]
    assert (mark.score, mark.late_days_used, mark.doubt) == (100, 0, "")


def test_an_assignment_has_one_mark_everywhere_once_late_days_are_spent(here):
    def take_in(folder, row):
        with Path(folder, "adjustments.csv").open("a") as file:
            file.write(row)
        with opened(Path(folder)) as record:
            files = read_class_files(record)
            take_in_rows(record, files)
            take_in_lists(record, files, set())

    assert own_export("lab3")["user1"] == 80
    run()
    assert table(Path("lab3/grades.csv"))[0]["score"] == "90"
    assert "1 late day spent" in Path("lab3/reports/student-01-40001.html").read_text("utf-8")
    for id in WEIGHTS:
        handed_in = [n for n in STUDENTS if (n, id) in WORK]
        assert own_export(id) == {f"user{n}": expected(n)[0][id] for n in handed_in}

    # No late day is spent where a marker has set the mark, so the next assignment has them all.
    with opened(Path("lab1")) as record:
        code = record.mark("student-01-40001").submission.code
    take_in("lab1", f"user1,{code},score,70,\n")
    assert own_export("lab3")["user1"] == 100
    assert [mark.score for mark in run()[0]["user1"].marks] == [70, 100, 90]


def test_with_no_gradebook_the_least_file_for_the_lms_is_written(here):
    run()
    export_term(Path("out"), FormatName.BLACKBOARD)
    first = Path("out/export/blackboard.csv").read_text().splitlines()[:2]
    assert first == ["Username,lab1,lab3,lab2,Term total", "user1,100,90,80,93.33"]
    run('total_item = "lab1"\n' + TERM)
    with pytest.raises(InputError, match="Two columns would be named lab1"):
        export_term(Path("out"), FormatName.BLACKBOARD)


def test_a_term_is_not_written_into_an_assignments_folder(here):
    with pytest.raises(InputError, match="is within lab1"):
        term(Path("term.toml"), Path("lab1/term"))


def test_a_folder_of_the_first_release_keeps_its_late_mark_until_it_is_regraded(
    grader, tmp_path, monkeypatch
):
    monkeypatch.chdir(shutil.copytree(ROOT / "tests/stored/v1", tmp_path / "v1"))
    text = 'late_days = 2\n[[assignments]]\nfolder = "marks"\nweight = 1\n'
    late = run(text)[0]["900002"]
    assert (late.total, late.late_days_used) == (27.5, 0)
    assert "give this student's download" in late.marks[0].doubt
    options = ("--out", "marks", "--course", "course", "--sandbox", "local")
    grader("grade", "sums", "download", *options, cwd=Path())
    late = run(text)[0]["900002"]
    assert (late.total, late.late_days_used, late.is_provisional) == (37.5, 1, False)
