"""Launches from an LMS: who gets in, as whom, and who does not."""

import pytest
import requests
from bs4 import BeautifulSoup

from tests.marking_by_hand import STYLE
from tests.samples import RIGHT, SKIPS_FIRST, write
from tests.web.site.lms import ASSISTANT, INSTRUCTOR, LEARNER, running_lms, serving_in_a_thread
from tests.web.site.terms import TERM, text_of

pytestmark = pytest.mark.lengthy


@pytest.fixture
def lms(site):
    with running_lms() as lms, serving_in_a_thread(site.app) as port:
        lms.table = lms.register(f"http://127.0.0.1:{port}")
        site.edit("term.toml", TERM + lms.table)
        lms.add("u1", "Student 01", "S01@example.invalid", LEARNER)
        yield lms


def begin(lms, user, course="course-1"):
    """A browser that has got as far as the LMS's form, with that form's address and fields."""
    browser = requests.Session()
    form = BeautifulSoup(browser.get(lms.link(user, course)).text, "html.parser").form
    return browser, form["action"], {field["name"]: field["value"] for field in form("input")}


def launch(lms, user, course="course-1", status=200):
    browser, address, fields = begin(lms, user, course)
    response = browser.post(address, fields, headers={"Origin": lms.url}, allow_redirects=False)
    if response.is_redirect:
        response = browser.get(response.next.url)
    assert response.status_code == status, text_of(response)
    return text_of(response)


def test_each_role_in_the_course_gives_its_own_and_no_other(lms):
    lms.add("u2", "Teacher", "t@example.invalid", INSTRUCTOR)
    lms.add("u3", "Assistant", "a@example.invalid", ASSISTANT)
    elsewhere = "http://purl.imsglobal.org/vocab/lis/v2/institution/person#Instructor"
    lms.add("u4", "Student 02", "s02@example.invalid", [elsewhere, *LEARNER])
    lms.add("u5", "Visitor", "v@example.invalid", [elsewhere])
    assert "student-01" in launch(lms, "u1") and "Your assignments" in launch(lms, "u4")
    assert "t@example.invalid · instructor" in launch(lms, "u2")
    assert "a@example.invalid · marker" in launch(lms, "u3")
    assert "neither a student nor staff" in launch(lms, "u5", status=403)


def test_a_name_or_a_borrowed_email_does_not_make_someone_a_student_on_the_roster(lms):
    launch(lms, "u1")
    lms.add("u2", "Student 02", "other@example.invalid", LEARNER)
    lms.add("u3", "Student 01", "s01@example.invalid", LEARNER)
    for user in ("u2", "u3"):
        assert "class list" in launch(lms, user, status=403)
    lms.users["u1"]["email"] = "s03@example.invalid"
    assert "student-01" in launch(lms, "u1")


def test_an_instructor_of_another_course_gets_nothing(lms, site):
    lms.add("u2", "Teacher", "t@example.invalid", INSTRUCTOR)
    assert "another course" in launch(lms, "u2", "course-2", 403)
    site.edit("term.toml", TERM + lms.table.replace('course = "course-1"', ""))
    assert 'course = "course-2"' in launch(lms, "u2", "course-2", 403)


def test_a_launch_serves_once_in_its_own_browser_and_only_with_the_lms_key(lms):
    browser, address, fields = begin(lms, "u1")
    assert requests.post(address, fields).status_code == 403
    assert browser.post(address, fields).status_code == 200
    assert browser.post(address, fields).status_code == 403
    for token in ("", "a.b.c", "W10.W10.W10"):
        assert browser.post(address, fields | {"id_token": token}).status_code == 403
    lms.change_key(publish=False)
    assert "could not be checked" in launch(lms, "u1", status=403)


def test_push_posts_a_downloads_marks_once_and_leaves_a_mark_that_the_lms_changed(
    grader, lms, site
):
    lms.add("u2", "Student 02", "s02@example.invalid", LEARNER)
    lms.add("u3", "Teacher", "t@example.invalid", INSTRUCTOR)
    rows = "a,Student 01,s01@example.invalid\nb,Student 02,s02@example.invalid\n"
    work = {"class/a/sums.py": RIGHT, "class/b/sums.py": SKIPS_FIRST}
    write(site.here, {**work, "roster.csv": f"Username,Name,Email\n{rows}"})
    settings = site.here / "course/assignments/sums/assignment.toml"
    settings.write_text(settings.read_text().replace(STYLE, ""))
    options = ("--out", "lab", "--course", "course", "--sandbox", "local")
    grader("grade", "sums", "class", *options, cwd=site.here)
    term = 'roster = "roster.csv"\n[[assignments]]\nfolder = "lab"\nweight = 1\nitem = "Lab 1"\n'
    site.edit("term.toml", term + lms.table)
    launch(lms, "u3")
    grader("push", "term.toml", "--yes", cwd=site.here)
    assert [(each["userId"], each["scoreGiven"]) for each in lms.scores] == [
        ("u1", 100),
        ("u2", 40),
    ]
    lms.scores[1]["scoreGiven"] = 45
    assert "1 already there, 1 held back" in grader("push", "lab", "--yes", cwd=site.here).stdout
    assert len(lms.scores) == 2 and [column["label"] for column in lms.columns] == ["Lab 1"]


def test_the_lms_gives_the_class_to_a_term_without_a_roster(lms, site):
    site.edit("term.toml", TERM.replace('roster = "roster.csv"', "") + lms.table)
    lms.add("u2", "Teacher", "t@example.invalid", INSTRUCTOR)
    lms.add("u9", "=Student 09", "s09@example.invalid", LEARNER)
    assert "5 in the class" in launch(lms, "u2")
    assert 'roster = "term.site/roster.csv"' in site.file.read_text()
    assert "handed in" in launch(lms, "u1") and "not handed in" not in launch(lms, "u1")
    assert "s09@example.invalid" in launch(lms, "u9")
    del lms.users["u9"]
    site.post("teacher", "/roster")
    assert "to withdraw: s09@example.invalid" in site.read("teacher", "/students")
