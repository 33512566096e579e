"""What a student hands in, sees and asks, and what the staff decide about it."""

import io
import shutil
import zipfile

import pytest
import tomllib

from grader.errors import InputError
from grader.record.site.inbox import RECEIVED
from grader.sandbox.executor import SandboxType
from grader.workflows.site import students
from tests.marking_by_hand import table
from tests.samples import RIGHT, write
from tests.web.site.terms import TERM, LocalSite, policy

pytestmark = pytest.mark.lengthy

WORK = {"sums.py": RIGHT, "answers.md": "It is linear."}


def test_a_receipt_comes_first_and_then_feedback_with_no_mark(site):
    receipt = site.upload("student-02", {"sums.py": RIGHT})
    assert "Checking your work" in site.read("student-02", receipt)
    site.settle()
    page = site.read("student-02", receipt)
    assert "You have not handed in answers.md yet." in page and "public cases pass" in page
    assert "still needs answers.md" in site.read("student-02", "/")
    for address in ("/", "/a/sums", receipt):
        assert "100" not in site.read("student-02", address).replace("100 files", "").split()
    site.read("student-02", "/a/sums/report", 404)
    site.read("student-02", "/total", 404)
    assert "2 of 4 handed in" in site.read("ta1", "/")
    missing = site.read("ta1", "/a/sums?show=missing")
    assert "student-03" in missing and "student-02" not in missing


def test_a_zip_counts_like_its_files_and_the_latest_upload_is_marked(site):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, text in WORK.items():
            archive.writestr(f"lab/{name}", text)
    site.upload("student-01", {"C:\\Users\\me\\lab.zip": packed.getvalue()})
    site.settle()
    site.give_full_marks("ta1", "student-01")
    assert table(site.here / "marks/sums")["student-01"]["score"] == "120"


def test_later_work_under_another_suffix_goes_to_a_person(site):
    site.upload("student-01", {"sums.txt": RIGHT})
    site.settle()
    site.give_full_marks("ta1", "student-01")
    assert table(site.here / "marks/sums")["student-01"]["status"] == "needs_review"


def test_work_is_kept_while_docker_is_down_and_graded_afterwards(here, monkeypatch):
    monkeypatch.setenv("DOCKER_HOST", f"unix://{here}/none")
    with LocalSite(here, SandboxType.DOCKER) as site:
        receipt = site.upload("student-02", WORK)
        site.settle()
        assert "Checking your work" in site.read("student-02", receipt)
        assert "Docker" in site.read("teacher", "/")
        assert "Docker" not in site.read("student-02", "/")
    with LocalSite(here) as site:
        site.settle()
        assert "public cases pass" in site.read("student-02", receipt)
        assert "Docker" not in site.read("teacher", "/")


def test_an_upload_that_is_recorded_twice_is_one_attempt(site, monkeypatch):
    site.upload("student-02", WORK)
    with monkeypatch.context() as patch:
        patch.setattr("grader.record.site.inbox.Inbox.note_recorded", lambda *_: 1 / 0)
        site.clerk.record_uploads()
    assert len(site.site.inbox.at_stage(RECEIVED)) == 1
    site.settle()
    assert "1 attempt" in site.read("ta1", "/students/student-02")


def test_uploads_past_a_limit_are_refused_and_leave_no_receipt(site, monkeypatch):
    monkeypatch.setattr(students, "MAX_SENT", 5000)
    for files, cause in (
        ({}, "at least one file"),
        ({"sums.py": ""}, "not empty"),
        ({"a/sums.py": "1", "b/sums.py": "2"}, "two of the files"),
        ({f"{number}.py": "1" for number in range(101)}, "100 files"),
        ({"data.csv": "1" * 5001}, "in all"),
    ):
        assert cause in site.upload("student-02", files, 400)
    assert not site.site.inbox.receipts_of("student-02", "sums")
    for _ in range(20):
        site.upload("student-03", {"sums.py": RIGHT})
    assert "20 times a minute" in site.upload("student-03", WORK, 429)
    site.upload("student-04", WORK)


def test_late_days_and_the_cut_off_follow_an_extension_that_is_entered_once(grader, site):
    site.edit("sums.toml", policy(-60, -1))
    assert "cut-off has passed" in site.upload("student-02", WORK, 400)
    site.post("teacher", "/students/student-02/extension", assignment="sums", until="1 day")
    site.upload("student-02", WORK)
    site.post("teacher", "/students/student-03/terms", late_days="0", extension="2 days")
    site.upload("student-03", WORK)
    site.settle()
    assert "0 of 2 late days left" in site.read("student-02", "/")
    for student in ("student-02", "student-03"):
        site.give_full_marks("ta1", student)
    marks = table(site.here / "marks/sums")
    assert (marks["student-02"]["score"], marks["student-03"]["score"]) == ("120", "108")
    grader("term", "term.toml", "--out", "term", cwd=site.here)
    totals = (site.here / "term/term.csv").read_text()
    assert "student-02,100,2,100" in totals and "student-03,90,0,90" in totals
    site.post("teacher", "/students/student-02/extension", assignment="sums", until="")
    assert "cut-off has passed" in site.upload("student-02", WORK, 400)


def test_release_shows_finished_marks_and_ends_hand_ins_but_for_an_extension(site):
    for student in ("student-02", "student-03"):
        site.upload(student, WORK)
    site.settle()
    site.give_full_marks("ta1", "student-01")
    site.give_full_marks("ta1", "student-03")
    site.post("teacher", "/students/student-03/extension", assignment="sums", until="3 days")
    site.release()
    assert site.file.read_text().startswith("# The instructor's own comment.")
    assert tomllib.loads(site.file.read_text())["assignments"][0]["released"] is True
    assert "60 / 120" in site.read("student-01", "/a/sums/report")
    assert "How your total was reached" in site.read("student-01", "/total")
    counted = "1 student can read their mark and report. 1 more can once their extension ends."
    assert counted in site.read("teacher", "/a/sums")
    assert "still being marked" in site.read("student-02", "/")
    for student in ("student-02", "student-03", "student-04"):
        site.read(student, "/a/sums/report", 404)
    site.read("student-03", "/total", 404)
    assert "marks are out" in site.upload("student-01", WORK, 400)
    site.upload("student-03", WORK)
    site.post("teacher", "/a/sums/release", released="no")
    site.read("student-01", "/a/sums/report", 404)


def test_a_regrade_goes_to_whoever_marked_the_part_until_the_closing_date(site):
    def ask(part, status=303, text="<b>Look again</b>"):
        return site.post("student-01", "/a/sums/regrades", status, part=part, text=text)

    site.give_full_marks("ta2", "student-01")
    ask("style", 404)
    site.release()
    ask("style")
    assert "already asked" in ask("style", 400)
    assert "Choose one" in ask("other", 400) and "Say what" in ask("total", 400, " ")
    assert "<b>Look again</b>" in site.read("ta2", "/regrades")
    assert "Look again" not in site.read("ta1", "/regrades")
    ask("total", text="The tests are wrong")
    assert "tests are wrong" in site.read("teacher", "/regrades")
    site.post("ta2", "/regrades/1", reply="It stands.")
    assert "just replied" in site.post("ta1", "/regrades/1", 400, reply="No.")
    assert "It stands." in site.read("student-01", "/a/sums/report")
    site.release(until="2001-01-01")
    assert "has ended" in ask("style", 400)
    site.mark("ta1", "student-01", "points", points="4")
    assert "disagree" in site.post("ta1", "/regrades/2", 400, reply="I have changed it.")
    assert "It stands." in site.read("student-01", "/a/sums")


def test_a_withdrawal_reaches_the_term_the_queue_and_the_session_and_can_be_undone(site):
    site.post("teacher", "/students/student-01/terms", late_days="5", extension="")
    site.read("student-01", "/")
    site.post("teacher", "/students/student-01/withdraw")
    site.read("student-01", "/", 403)
    assert "student-01" not in site.read("ta1", "/a/sums/marking/")
    assert "0 of 3 handed in" in site.read("ta1", "/")
    site.post("teacher", "/withdrawn", id="student-01")
    assert "5 of 5 late days" in site.read("student-01", "/")
    assert "1 to mark" in site.read("ta1", "/")


def test_a_teams_uploads_are_every_members_and_nobody_elses(site):
    write(site.here, {"teams.csv": "Username,Team\nstudent-02,A\nstudent-03,A\n"})
    site.edit("term.toml", TERM.replace("weight = 10", 'weight = 10\nteams = "teams.csv"'))
    site.upload("student-02", {"sums.py": RIGHT})
    site.settle()
    site.upload("student-03", {"answers.md": "From the other member."})
    site.settle()
    for member in ("student-02", "student-03"):
        page = site.read(member, "/a/sums")
        assert page.count("Early feedback") == 2 and page.count("Receipt") == 1
    assert "Early feedback" not in site.read("student-04", "/a/sums")
    site.give_full_marks("ta1", "student-02")
    assert table(site.here / "marks/sums")["student-03"]["score"] == "120"
    page = site.read("student-03", "/a/sums")
    assert "Added to the code of your attempt 1: answers.md." in page and page.count("counts") == 2
    site.post("teacher", "/students/student-03/terms", late_days="", extension="10 days")
    site.release()
    site.read("student-02", "/a/sums/report", 404)
    site.post("teacher", "/students/student-03/terms", late_days="", extension="")
    site.read("student-02", "/a/sums/report")


def test_a_class_graded_from_a_download_is_served_and_can_hand_in_again(grader, here):
    write(here, {f"class/{name}/sums.py": RIGHT for name in ("a", "b")})
    arguments = ("sums", "class", "--out", "lab", "--course", "course", "--sandbox", "local")
    grader("grade", *arguments, cwd=here)
    (here / "term.toml").write_text('[[assignments]]\nfolder = "lab"\nweight = 1\n')
    with LocalSite(here) as site:
        site.upload("a", {"sums.py": RIGHT.replace("2 * ", "3 * ")})
        site.settle()
        assert "2 attempts" in site.read("instructor", "/students/a")
    assert list(table(here / "lab")) == ["a", "b"]
    assert table(here / "lab")["a"]["score"] != table(here / "lab")["b"]["score"]


def test_an_assignment_that_nobody_has_handed_in_stays_out_of_the_totals(grader, site):
    for folder in ("assignments", "reference", "student_template"):
        shutil.copytree(site.here / "course" / folder / "sums", site.here / "course" / folder / "b")
    site.edit("term.toml", TERM + '[[assignments]]\nfolder = "marks/b"\nweight = 10\n')
    site.post("teacher", "/students/student-02/terms", late_days="", extension="", excused="b")
    assert "Hand in" in site.read("student-01", "/a/b")
    site.read("ta1", "/a/b/marking/")
    assert "left out" in grader("term", "term.toml", "--out", "term", cwd=site.here).stdout
    assert "student-01,33.33,0,33.33" in (site.here / "term/term.csv").read_text()


def test_a_faulty_edit_of_the_term_file_is_told_to_staff_and_changes_nothing(site):
    site.browser("teacher"), site.browser("student-01")
    site.edit("term.toml", TERM.replace("late_days", "late_dys"))
    assert "late_dys" in site.read("teacher", "/")
    assert "2 of 2 late days" in site.read("student-01", "/")
    assert "late_dys" in site.post("teacher", "/a/sums/release", 400, released="yes")


def test_a_folder_for_no_assignment_of_the_course_is_refused(here):
    (here / "term.toml").write_text(TERM.replace("marks/sums", "marks/other"))
    with pytest.raises(InputError, match="no assignment other"):
        LocalSite(here)
    assert not (here / "marks/other").exists()
