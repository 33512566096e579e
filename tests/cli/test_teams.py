"""Every member of a group gets the mark and the report, whichever LMS the work came from."""

import json
import zipfile
from pathlib import Path

import pytest

from grader.course.folder import find_course
from grader.errors import InputError
from grader.gradebook.export_formats import FormatName
from grader.record.inputs import InputPaths
from grader.sandbox.executor import SandboxType
from grader.workflows.export import export
from grader.workflows.grade import grade
from grader.workflows.grade.run import RunOptions
from tests.cli.test_similarity import UNUSUAL
from tests.intake.downloads import FORTY, RIGHT, SIXTY, brightspace, write
from tests.records import marks_of
from tests.samples import grades

ROSTER = "Username,Canvas ID,Name,Sums Points Grade\n"
ROSTER += "".join(f"u{n},50{n},Student 0{n},\n" for n in (1, 2, 3, 4))
GROUPS = "Group,Username\nTeam A,u1\nTeam A,u2\nTeam B,u3\n,u4\n"


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(write(tmp_path, {"roster.csv": ROSTER, "groups.csv": GROUPS}))


def members(files, groups=GROUPS, roster=ROSTER):
    write(Path(), {"groups.csv": groups or "", "roster.csv": roster or ""})
    given = InputPaths(roster=roster and Path("roster.csv"), teams=groups and Path("groups.csv"))
    return [mark.student for mark, _ in marks_of([write(Path("download"), files)], given)]


@pytest.mark.parametrize(
    "path",
    [
        "u2/sums.py",
        "lab-1-team-a/sums.py",
        "teama_502_901_sums.py",
        "Team A_7_assignsubmission_file/sums.py",
        "Lab 1_Team A_attempt_2025-03-04-21-26-05_sums.py",
        f"{brightspace(2)}/sums.py",
        f"{brightspace(7, name='Team A')}/sums.py",
        f"{brightspace(7, name='Team A - Student 02')}/sums.py",
    ],
)
def test_work_under_a_members_name_or_the_groups_is_each_members(path):
    found = members(
        {path: RIGHT} if "/" not in path or " " in path else {path: RIGHT, "u4/sums.py": ""}
    )
    assert sorted(s.ids["username"] for s in found if s.team == "Team A") == ["u1", "u2"]


@pytest.mark.parametrize(
    "groups",
    [
        "student,group\nu1,A\nu2,a\n",
        "name,canvas_user_id,login_id,group_name\nOne,1,u1,A\nTwo,2,u2,A\n",
        "Team,Members\nA,u1; u2\n",
        'Group,Members\nA,"u1, u2"\n',
        "Group Name,Member 1,Member 2,Member 3\nA,u1,u2,\n",
    ],
)
def test_each_form_of_groups_file_works_without_a_roster(groups):
    found = members({"u1/sums.py": RIGHT, "u3/sums.py": RIGHT}, groups, roster=None)
    assert [(student.id, student.team) for student in found] == [
        ("u1", "A"),
        ("u2", "A"),
        ("u3", ""),
    ]


def test_a_rosters_groups_count_only_for_work_under_a_groups_name():
    worksheet = "Identifier,Full name,Group,Last modified (grade)\n"
    worksheet += "".join(f"Participant {n},Student 0{n},{'AABB'[n - 1]},-\n" for n in (1, 2, 3, 4))
    files = {f"{stem}_assignsubmission_file/sums.py": RIGHT for stem in ("A_3", "Student 03_3")}
    files = {name.replace("A_3", "A_9"): text for name, text in files.items()}
    found = members(files, None, worksheet)
    assert {s.name: s.team for s in found} == {
        "Student 01": "A",
        "Student 02": "A",
        "Student 03": "",
    }


@pytest.mark.parametrize(
    ("groups", "message"),
    [
        (GROUPS + "Team B,U1\n", "line 6: U1 is in Team B, but line 2 puts them in Team A"),
        (GROUPS + "Team B,u9\n", "line 6: u9 is not on the roster"),
        ("Gruppe,Username\nA,u1\n", r"columns\.toml, with lines such as group ="),
        ("Group,Members\n,u1\n", "line 2: the team of u1 has no name"),
    ],
)
def test_a_faulty_groups_file_is_refused_with_its_line(groups, message):
    with pytest.raises(InputError, match=message):
        members({"u1/sums.py": RIGHT, "u3/sums.py": RIGHT}, groups)


def test_a_group_is_graded_adjusted_regrouped_and_exported(course):
    def run(**files):
        inputs = InputPaths(**{key: Path(name) for key, name in files.items()})
        assignment = find_course(course).assignment("sums")
        grade(assignment, [Path("download")], Path("marks"), inputs, RunOptions(SandboxType.LOCAL))
        return {student: score for student, (score, _) in grades(Path("marks")).items()}

    def returned():
        done = export(Path("marks"), FormatName.BRIGHTSPACE)
        return zipfile.ZipFile(done.reports_zip).namelist()

    team_a = brightspace(7, name="Team A")
    files = {f"{team_a}/sums.py": SIXTY, f"{brightspace(3)}/sums.py": FORTY}
    write(Path("download"), files)
    assert run(roster="roster.csv") == {"team-a-40007": "60", "student-03-40003": "40"}
    assert run(teams="groups.csv") == {"u1": "60", "u2": "60", "student-03-40003": "40"}
    assert "your team, Team A" in Path("marks/reports/u2.html").read_text("utf-8")
    assert not Path("marks/reports/team-a-40007.html").exists()
    assert returned() == [f"{brightspace(3)}/feedback.html", f"{team_a}/feedback.html"]

    code = json.loads(Path("marks/results/u1.json").read_text())["submission_code"]
    with Path("marks/adjustments.csv").open("a") as file:
        file.write(f"Team A,{code},score,80,\nu2,{code},score,50,Did less\n")
    assert run() == {"u1": "80", "u2": "50", "student-03-40003": "40"}
    assert returned()[1:] == ["u1.html", "u2.html"]

    write(Path(), {"groups.csv": GROUPS.replace(",u4", "Team B,u4")})
    with pytest.raises(InputError, match="changed the teams for u4"):
        returned()
    assert run()["u4"] == "40"
    write(Path(), {"groups.csv": GROUPS})
    assert "u4" not in run()


def test_members_who_hand_in_different_files_at_unknown_times_need_review(grader, course):
    write(Path("download"), {"u1/sums.py": RIGHT, "u2/sums.py": FORTY})
    options = ("--groups", "groups.csv", "--course", course, "--dry-run")
    printed = grader("grade", "sums", "download", *options, cwd=Path()).stdout
    assert printed.count("does not say which is later") == 2
    assert "Teams with no submission:\n  Team B" in printed


def test_similarity_pairs_a_group_with_others_and_not_with_itself(grader, course):
    write(Path("download"), {f"u{n}/sums.py": RIGHT + UNUSUAL for n in (1, 2, 4)})
    options = ("--groups", "groups.csv", "--course", course, "--out", "marks")
    printed = grader("similarity", "sums", "download", *options, cwd=Path()).stdout
    assert "pairs to look at: 1\n  100% Team A (u1, u2) and u4\n" in printed


@pytest.mark.parametrize(
    ("path", "groups"),
    [
        ("7_55_901_sums.py", "Group,Username\n7,u1\n7,u2\n"),
        (
            "Lab 1_Team A_attempt_2025-03-04-21-26-05_sums.py",
            "Group Code,User Name\nTeam_gc_A,u1\nTeam_gc_A,u2\n",
        ),
    ],
    ids=["a Canvas team named by a number", "Blackboard's Group Code"],
)
def test_a_team_is_joined_however_its_lms_names_it(path, groups):
    assert [student.ids["username"] for student in members({path: RIGHT}, groups)] == ["u1", "u2"]
