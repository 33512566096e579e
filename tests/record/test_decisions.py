"""A decision is about one exact thing, is for the people it names, and lapses aloud."""

import io
import re
import shutil
import zipfile

import pytest

from grader.course.folder import find_course
from grader.gradebook.export_formats import FormatName
from grader.record.inputs import InputPaths
from grader.sandbox.executor import SandboxType
from grader.workflows.export import export
from grader.workflows.grade import grade
from grader.workflows.grade.run import RunOptions
from grader.workflows.review.clusters import cluster_of
from tests.intake.downloads import FORTY, RIGHT, SIXTY, brightspace, write
from tests.marking_by_hand import HEADER, Marker, add_part, table

pytestmark = pytest.mark.lengthy

POLICY = 'timezone = "UTC"\ndue = 2025-03-04\npenalty_percent = 20\n'
CANVAS = "Student,ID,SIS Login ID,Sums (31)\nPoints Possible,,,100\n"
CANVAS += "".join(f'"0{n}, Student",1{n},u{n},\n' for n in (1, 2, 3))
TEAMS = "Group,Username\nA,u1\nA,u2\n"


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def run(course, tmp_path, out):
    """Grade a new download of these files, or regrade with none. Other arguments are texts."""

    def grade_with(files=None, **texts):
        shutil.rmtree(tmp_path / "download", ignore_errors=True)
        sources = [write(tmp_path / "download", files)] if files else []
        write(tmp_path, texts)
        given = InputPaths(**{name: tmp_path / name for name in texts})
        assignment = find_course(course).assignment("sums")
        return grade(assignment, sources, out, given, RunOptions(SandboxType.LOCAL))

    return grade_with


def standing(out, student):
    return table(out)[student]["score"], table(out)[student]["status"]


def judge_with(course, body):
    write(course, {"assignments/sums/judge.py": body})


def add_row(out, student, row):
    code = Marker(out, "reader").desk.rows[student].submission_code
    with (out / "adjustments.csv").open("a") as file:
        file.write(f"{student},{code},{row}\n")


def unreadable(part):
    """A judge that cannot read an answer of 0, which is a doubt."""
    return f"def {part}(case, output):\n    assert 1 / output and output == case.expected\n"


@pytest.mark.parametrize("on_the_page", [True, False])
def test_an_acceptance_does_not_cover_a_doubt_that_arises_later(run, course, out, on_the_page):
    judge_with(course, unreadable("total"))
    run({"a/sums.py": FORTY.replace("2 * number", "0"), "b/sums.py": RIGHT})
    assert standing(out, "a") == ("0", "needs_review")
    if on_the_page:
        Marker(out, "ana").accept("a")
    else:
        add_row(out, "a", "accept,,")
    run()
    assert standing(out, "a") == ("0", "graded")
    judge_with(course, unreadable("total") + unreadable("double"))
    (row,) = (row for row in run().rows if row.student == "a")
    assert (row.status, row.reasons) == ("needs_review", ("judge_failed",))
    assert "double" in row.review[0]


def test_accepting_one_reason_leaves_lateness_open(run, course, out):
    judge_with(course, unreadable("total"))
    run({"student01_LATE_11_901_sums.py": FORTY}, policy=POLICY)
    ana = Marker(out, "ana")
    late, doubt = ana.desk.marks["student01-11"].reasons
    assert ana.page("student01-11").count("Accept as it is") == 2
    ana.do("student01-11", "accept", reason=doubt.key)
    assert ana.desk.marks["student01-11"].reasons == (late,)
    assert (late.code, standing(out, "student01-11")) == ("lms_late", ("40", "needs_review"))


@pytest.mark.parametrize("on_the_page", [True, False])
def test_a_time_stays_with_its_attempt(run, out, on_the_page):
    student = "student01-11"
    run({"student01_11_901_sums.py": SIXTY}, policy=POLICY)
    run({"student01_LATE_11_902_sums.py": RIGHT})
    ana = Marker(out, "ana")
    for action, value, score in (("submitted", "2025-03-08 09:00", "20"), ("attempt", 1, "60")):
        if not on_the_page:
            add_row(out, student, f"{action},{value},")
            run()
        elif action == "submitted":
            ana.do(student, action, value=value)
        else:
            ana.do(student, "choose", attempt=value)
        assert standing(out, student) == (score, "graded")


def test_an_older_download_given_later_replaces_no_newer_upload(run, out):
    run({"student01_11_902_sums.py": RIGHT})
    run({"student01_11_901_sums.py": SIXTY})
    assert standing(out, "student01-11") == ("100", "graded")


def test_a_students_own_due_date_in_a_worksheet_counts(run, out):
    worksheet = "Identifier,Full name,Due date,Last modified (submission),Last modified (grade)\n"
    for n, day in ((1, "Tuesday, 4"), (2, "Tuesday, 4"), (3, "Sunday, 9")):
        dates = f'"{day} March 2025, 11:59 PM","Wednesday, 5 March 2025, 4:56 AM"'
        worksheet += f"Participant {n},Student 0{n},{dates},-\n"
    files = {f"Student 0{n}_{n}_assignsubmission_file/sums.py": RIGHT for n in (1, 2, 3)}
    assert [row.score for row in run(files, policy=POLICY, roster=worksheet).rows] == [80, 80, 100]


def test_a_members_deduction_reaches_no_teammate_on_a_page_or_in_an_export(run, out):
    def returned():
        done = export(out, FormatName.CANVAS)
        with zipfile.ZipFile(done.reports_zip) as archive:
            return done, {name: archive.read(name).decode() for name in archive.namelist()}

    run({"student01_11_901_sums.py": RIGHT}, roster=CANVAS, teams=TEAMS)
    ana = Marker(out, "ana")
    assert re.search("The whole team: .*01, Student, 02, Student.*alone", ana.page("u2"), re.S)
    ana.comment("u2", "Good names", "-1", **{"for": "team"})
    (report,) = returned()[1].values()
    assert "Good names" in report and "u2" not in report and "student01-11" not in report

    ana.comment("student01-11", "Did not contribute", "-10", **{"for": "member"})
    assert [row["score"] for row in table(out).values()] == ["89", "99"]
    assert "contribute" not in (out / "reports/u2.html").read_text("utf-8")
    done, reports = returned()
    assert list(reports) == ["student01-11.html", "u2.html"]  # names that Canvas gives to nobody
    assert list(done.return_by_hand) == ["student01-11", "u2"]
    assert "Assign grades to each student individually" in done.filled.remarks[0]


def test_dropping_a_former_teams_decision_leaves_it_with_those_who_stay(run, out):
    files = {
        f"{brightspace(1)}/sums.py": RIGHT,
        f"{brightspace(2, 'Mar 3, 2025 900 AM')}/sums.py": FORTY,
    }
    run(files, roster="Username,Name\nu1,Student 01\nu2,Student 02\nu3,Student 03\n", teams=TEAMS)
    ana, (one, two) = Marker(out, "ana"), table(out)
    ana.comment(one, "Untidy", "-5", **{"for": "team"})
    run(teams="Group,Username\nA,u1\n")
    assert [standing(out, id) for id in (one, two)] == [
        ("100", "needs_review"),
        ("40", "needs_review"),
    ]
    ana.do(two, "drop", ids=ana.assessment(two).lapses[0].recorded.id)
    ana.do(one, "confirm", ids=ana.assessment(one).lapses[0].recorded.id)
    assert [standing(out, id) for id in (one, two)] == [("95", "graded"), ("40", "graded")]


def test_a_moodle_teams_report_has_no_name_that_could_be_a_participants(run, out):
    worksheet = "Identifier,Full name,Group,Grade,Last modified (grade)\n"
    worksheet += "".join(f"Participant {n},Student 0{n},{'AAB'[n - 1]},,-\n" for n in (1, 2, 3))
    run({"A_3_assignsubmission_file/sums.py": RIGHT}, roster=worksheet)
    done = export(out, FormatName.MOODLE)
    assert len(done.return_by_hand) == 2
    assert not any(
        "assignsubmission" in name for name in zipfile.ZipFile(done.reports_zip).namelist()
    )


def test_points_for_a_failure_lapse_with_it_and_the_run_says_so(run, course, out):
    one_more = RIGHT.replace("sum(numbers)", "sum(numbers) + 1")
    run({"a/sums.py": one_more, "b/sums.py": f"{one_more}# b"}, policy=POLICY)
    ana = Marker(out, "ana")
    (key,) = ana.desk.clusters.members
    version = cluster_of(ana.desk, key).version
    ana.post(f"/clusters/{key}/tell", version=version, text="A bad test", points="10", seen="")
    assert standing(out, "a") == ("50", "graded")
    judge_with(course, "def total(case, output):\n    assert 0 <= output - case.expected <= 1\n")
    changes = run().changes
    assert "a: A decision of ana (+10 A bad test) is not applied" in changes[0]
    assert changes[1].startswith("a: 50 -> 100")
    assert "A bad test" not in (out / "reports/a.html").read_text("utf-8")


def test_the_marker_sees_every_file_and_can_add_one(run, course, out, tmp_path):
    add_part(course, '[[parts]]\nid = "essay"\nkind = "manual"\npoints = 5\nfiles = ["*.pdf"]\n')
    run({"a/sums.py": FORTY, "a/writeup.docx": "a document", "b/sums.py": RIGHT})
    ana = Marker(out, "ana")
    address = re.search(r'href="([^"]+)"[^>]*>writeup.docx', ana.page("a"))[1]
    assert ana.get(address) == "a document"
    ana.do("a", "add-file", file=(io.BytesIO(b"%PDF-1.4"), "emailed.pdf"))
    ana.do("a", "add-file", file=(io.BytesIO(RIGHT.encode()), "mended.py"))
    assert 'title="emailed.pdf"' in ana.page("a") and table(out)["a"]["score"] == "100"

    write(out, {"late.pdf": "%PDF-1.5"})
    add_row(out, "b", "repair,late.pdf,Sent by email")
    run()
    assert 'title="late.pdf"' in ana.page("b")
    assert "added late.pdf to your work" in (out / "reports/b.html").read_text("utf-8")


def test_those_who_are_not_in_the_class_are_left_out_everywhere(run, out):
    files = {"student01_11_901_sums.py": RIGHT, "studenttest_99_902_sums.py": FORTY}
    run(files | {"visitor_98_903_sums.py": FORTY}, roster=CANVAS + '"Student, Test",99,,\n')
    ana = Marker(out, "ana")
    assert ana.desk.to_do == {"visitor-98"}
    ana.do("visitor-98", "id", value="none")
    assert (ana.desk.order, ana.desk.to_do, list(table(out))) == (
        ["student01-11"],
        set(),
        ["student01-11"],
    )
    assert "mean 100" in (out / "index.html").read_text("utf-8")
    assert [path.stem for path in out.glob("reports/*")] == ["student01-11"]
    assert export(out, FormatName.CANVAS, zero_missing=True).students == 1
    ana.post("/undo")
    assert "visitor-98" in table(out)


def test_a_lost_spreadsheet_takes_no_decision_back_but_a_deleted_row_does(run, out):
    run({"a/sums.py": FORTY, "b/sums.py": RIGHT})
    add_row(out, "a", "add,5,Neat")
    run()
    (out / "adjustments.csv").unlink()
    run()
    assert standing(out, "a")[0] == "45" and "Neat" in (out / "adjustments.csv").read_text()
    (out / "adjustments.csv").write_text(HEADER)
    run()
    assert standing(out, "a")[0] == "40"
