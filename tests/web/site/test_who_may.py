"""Walks every route that the site has, as everyone, against a table of who may use it."""

import re

import pytest

from grader.workflows.review.desk import handle_of
from grader.workflows.site.invitations import revoke
from tests.samples import RIGHT
from tests.web.site.terms import TERM, LocalSite, text_of

pytestmark = pytest.mark.lengthy

PEOPLE = {
    "instructor": "teacher",
    "marker": "ta1",
    "student": "student-01",  # whose work every address is about
    "another student": "student-02",
    "stranger": "",
}
INSTRUCTOR = {"instructor"}
STAFF = {"instructor", "marker"}
OWNER = {"student"}
STUDENTS = {"student", "another student"}  # each about their own work
SIGNED_IN = STAFF | STUDENTS
ANYONE = set(PEOPLE)

WHO_MAY = {
    "assets.static_file": ANYONE,
    "assets.shared_style": ANYONE,
    "assets.no_icon": ANYONE,
    "sign_in.by_link": ANYONE,
    "sign_in.sign_out": SIGNED_IN,
    "launches.keys": ANYONE,
    "launches.login": ANYONE,
    "launches.launch": ANYONE,
    "shared.home": SIGNED_IN,
    "shared.assignment": SIGNED_IN,
    "students.hand_in": STUDENTS,
    "students.receipt": OWNER,
    "students.report": STUDENTS,
    "students.ask_for_regrade": STUDENTS,
    "students.total": STUDENTS,
    "staff.students": STAFF,
    "staff.student": STAFF,
    "staff.regrades": STAFF,
    "staff.reply": STAFF,
    "staff.release": INSTRUCTOR,
    "staff.extend": INSTRUCTOR,
    "staff.set_terms": INSTRUCTOR,
    "staff.withdraw": INSTRUCTOR,
    "staff.reinstate": INSTRUCTOR,
    "staff.roster": INSTRUCTOR,
    "commands.similarity": STAFF,
    "commands.compare": STAFF,
    "commands.plan_of_posting": INSTRUCTOR,
    "commands.post_marks": INSTRUCTOR,
    "marking.pages.queue": STAFF,
    "marking.pages.next_to_do": STAFF,
    "marking.pages.submission": STAFF,
    "marking.pages.report": STAFF,
    "marking.pages.document": STAFF,
    "marking.pages.pdf_page": STAFF,
    "marking.pages.shares": STAFF,
    "marking.actions.keep_rubric": INSTRUCTOR,
    "marking.pages.rubric": STAFF,
    "marking.pages.all_clusters": STAFF,
    "marking.pages.cluster": STAFF,
    "marking.actions.decide": STAFF,
    "marking.actions.undo": STAFF,
    "marking.actions.edit_rubric": STAFF,
    "marking.actions.share_out": STAFF,
    "marking.actions.hide_or_show_names": STAFF,
    "marking.actions.tell_cluster": STAFF,
    "marking.actions.save_as_mistake": STAFF,
}
LAST = {"staff.withdraw": 1, "sign_in.sign_out": 2}  # they would end the walk for someone
SECRETS = ("student-01", "Student 01", "s01@", "numbers[1:]", "A private plea")


@pytest.fixture
def released(site, monkeypatch):
    """Two students have marks, and the first has asked for a regrade."""
    monkeypatch.setattr("grader.workflows.site.errands.Errands.start", lambda *_: None)
    site.upload("student-02", {"sums.py": RIGHT, "answers.md": "Mine."})
    site.settle()
    for student in ("student-01", "student-02"):
        site.give_full_marks("ta2", student)
    site.release()
    site.post("student-01", "/a/sums/regrades", part="style", text="A private plea")
    return site


def address_for(rule, site):
    """With real values, so that a refusal is the guard's and not a missing page's."""
    desk = site.site.desk(site.site.assignments()["sums"])
    values = {
        "id": "student-01" if rule.rule.startswith("/students") else "sums",
        "assignment": "sums",
        "handle": handle_of("student-01"),
        "code": site.site.inbox.receipts_of("student-01", "sums")[0].code,
        "hash": desk.marks["student-01"].submission.documents[0].hash,
        "key": next(iter(desk.clusters.keys_of("student-01").values())),
        "name": "site.css",
        "number": "1",
        "action": "grade",
    }
    if "token" in rule.arguments:
        return site.link("student-04")
    return re.sub(r"<(?:[^>]*:)?(\w+)>", lambda name: values.get(name[1], "1"), rule.rule)


def test_every_route_lets_in_just_those_whom_the_table_names(released):
    rules = sorted(released.app.url_map.iter_rules(), key=lambda rule: LAST.get(rule.endpoint, 0))
    assert {rule.endpoint for rule in rules} == WHO_MAY.keys()
    addresses = [address_for(rule, released) for rule in rules]
    for rule, address in zip(rules, addresses, strict=True):
        for method in sorted(rule.methods - {"HEAD", "OPTIONS"}):
            for role, person in reversed(PEOPLE.items()):
                browser = released.browser(person)
                if rule.endpoint == "sign_in.by_link":
                    browser = released.app.test_client()
                headers = {"Origin": "http://localhost"}
                response = browser.open(address, method=method, headers=headers)
                is_refused = response.status_code in (403, 404)
                case = (role, method, address, response.status_code)
                assert response.status_code < 500, case
                assert is_refused == (role not in WHO_MAY[rule.endpoint]), case
                if role in ("another student", "stranger"):
                    assert not any(secret in response.text for secret in SECRETS), case
            if rule.endpoint == "staff.withdraw":
                released.post("teacher", "/withdrawn", id="student-01")


def test_a_route_that_names_no_role_is_refused_to_everyone(site):
    site.app.add_url_rule("/new", "new", lambda: "open")
    for person in PEOPLE.values():
        site.read(person, "/new", 403)


def test_no_form_is_taken_from_another_page(released):
    forms = [rule for rule in released.app.url_map.iter_rules() if "POST" in rule.methods]
    for rule in (each for each in forms if not each.endpoint.startswith("launches.")):
        address = address_for(rule, released)
        for headers in ({}, {"Origin": "null"}, {"Origin": "http://localhost:9"}):
            for person in ("teacher", "student-01"):
                response = released.browser(person).post(address, headers=headers)
                assert (response.status_code, response.text[:17]) == (403, "This request came")


def test_links_and_sessions_are_stored_hashed_and_end_when_revoked(site):
    link, browser = site.link("student-03"), site.app.test_client()
    cookie = browser.get(link).headers["Set-Cookie"]
    assert "HttpOnly" in cookie and "SameSite=Lax" in cookie
    stored = b"".join(path.read_bytes() for path in site.here.glob("term.site/**/*.sqlite*"))
    for token in (link.rpartition("/")[2], cookie.partition("=")[2].partition(";")[0]):
        assert len(token) > 40 and token.encode() not in stored
    assert browser.get("/").status_code == 200
    revoke(site.file, ["student-03"])
    assert browser.get("/").status_code == browser.get(link).status_code == 403
    site.read("student-03", "/")  # with a new link


def test_wrong_links_are_limited_without_locking_a_right_one_out(site):
    browser = site.app.test_client()
    statuses = [browser.get(f"/in/wrong-{number}").status_code for number in range(21)]
    assert statuses == [403] * 20 + [429]
    assert browser.get(site.link("ta1")).status_code == 303


def test_a_role_is_the_one_that_the_term_file_gives_now(here):
    with LocalSite(here) as site:
        student, _ = site.browser("student-02"), site.read("ta1", "/students")
        site.edit("term.toml", TERM.replace('"ta1"', '"student-02"'))
        site.read("ta1", "/students", 403)
        assert "Your assignments" in text_of(student.get("/"))
        assert student.get("/students").status_code == 403
