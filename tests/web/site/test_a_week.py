"""A week of a course in Chromium, by keyboard alone, against a real server and an LMS."""

from contextlib import ExitStack

import pytest

from tests.conftest import chromium
from tests.samples import RIGHT, SKIPS_FIRST, write
from tests.web.site.lms import ASSISTANT, INSTRUCTOR, LEARNER, running_lms
from tests.web.site.terms import serving, write_term

pytestmark = [pytest.mark.browser, pytest.mark.lengthy, pytest.mark.timeout(900)]

TERM = """title = "Programming 1"
late_days = 2

[[assignments]]
folder = "marks/sums"
weight = 10
policy = "sums.toml"
"""
PHONE, LAPTOP = {"width": 375, "height": 667}, {"width": 1280, "height": 720}


@pytest.fixture
def week(tmp_path):
    """The LMS, and a function that opens the site from it as one of its users."""
    from playwright.sync_api import sync_playwright

    errors = []

    def launch(user, size, scheme="light"):
        page = browser.new_context(viewport=size, color_scheme=scheme).new_page()
        page.set_default_timeout(240_000)
        page.on("pageerror", lambda error: errors.append(error))
        page.on("console", lambda said: url in page.url and errors.append(said.text))
        page.goto(lms.link(user), wait_until="commit")
        page.wait_for_url(f"{url}/")
        return page

    with ExitStack() as stack:
        lms = stack.enter_context(running_lms())
        _, url = stack.enter_context(serving(write_term(tmp_path, term=TERM)))
        write(tmp_path, {"term.toml": TERM + lms.register(url)})
        lms.add("u0", "Teacher", "teacher@example.invalid", INSTRUCTOR)
        for n in (1, 2):
            lms.add(f"t{n}", f"Assistant {n}", f"ta{n}@example.invalid", ASSISTANT)
        for n in (1, 2, 3):
            lms.add(f"s{n}", f"Student 0{n}", f"s0{n}@example.invalid", LEARNER)
        browser = stack.enter_context(sync_playwright()).chromium.launch(executable_path=chromium())
        yield lms, launch
    assert not errors


def tab_to(page, target):
    """Fails if the keyboard cannot reach it, or if the page is wider than the screen."""
    target = target.first
    target.wait_for()
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), page.url
    element = target.element_handle()
    for _ in range(60):
        if element.evaluate("each => each === document.activeElement"):
            return
        page.keyboard.press("Tab")
    pytest.fail(f"Tab does not reach {target} on {page.url}")


def press(page, role, name):
    tab_to(page, page.get_by_role(role, name=name))
    with page.expect_navigation():
        page.keyboard.press("Enter")


def see(page, text):
    page.get_by_text(text).first.wait_for()


def hand_in(page, files):
    press(page, "link", "Hand in")
    tab_to(page, page.locator("#upload"))
    chosen = [{"name": n, "mimeType": "text/plain", "buffer": files[n].encode()} for n in files]
    page.locator("#upload").set_input_files(chosen)
    press(page, "button", "Hand in")
    see(page, "Your work has arrived")


def keys(page, *runs):
    for run in runs:
        page.keyboard.type(run)
        page.locator("body:not([aria-busy=true])").wait_for()


def open_work(page, student):
    """From the assignment's list, once the work has been run."""
    press(page, "link", "Sums")
    row = page.get_by_role("row").filter(has_text=student)
    while "to mark" not in row.inner_text():
        page.reload()
    tab_to(page, row.get_by_role("link", name="Open the work"))
    with page.expect_navigation():
        page.keyboard.press("Enter")


def test_a_week_from_the_first_launch_to_the_marks_in_the_lms(week):
    lms, launch = week
    teacher = launch("u0", LAPTOP)
    see(teacher, "0 of 3 handed in")

    first, second = launch("s1", PHONE), launch("s2", PHONE, "dark")
    see(first, "of 2 late days left")
    hand_in(first, {"sums.py": SKIPS_FIRST})
    see(first, "You have not handed in answers.md yet")
    see(first, "2 of 4 public cases pass")
    hand_in(first, {"sums.py": RIGHT, "answers.md": "It is linear."})
    see(first, "4 of 4 public cases pass")
    hand_in(second, {"sums.py": SKIPS_FIRST, "answers.md": "It is quick."})
    see(second, "2 of 4 public cases pass")

    ta1, ta2 = launch("t1", LAPTOP), launch("t2", LAPTOP, "dark")
    open_work(ta1, "Student 01")
    keys(ta1, "2", "o", "Say what each function returns.\n")
    open_work(ta2, "Student 02")
    keys(ta2, "f")

    press(teacher, "link", "Sums")
    press(teacher, "button", "Release the marks")
    see(teacher, "2 students can read their mark")

    press(first, "link", "Your assignments")
    press(first, "link", "Read your report")
    for text in ("115", "No docstrings", "Say what each function returns."):
        see(first, text)
    tab_to(first, first.get_by_label("Part", exact=True))
    first.keyboard.type("Style")
    first.keyboard.press("Tab")
    first.keyboard.type("The handout asks for no docstrings.")
    press(first, "button", "Send the request")
    see(first, "waiting for a reply")

    for marker in (ta2, ta1):
        press(marker, "link", "Home")
        press(marker, "link", "Regrades")
    see(ta2, "There are none.")
    press(ta1, "link", "Open the work")
    keys(ta1, "f")
    press(ta1, "link", "Home")
    press(ta1, "link", "Regrades")
    tab_to(ta1, ta1.get_by_label("Your reply"))
    ta1.keyboard.type("You are right.")
    press(ta1, "button", "Send the reply")
    first.reload()
    see(first, "You are right.")
    assert first.locator("article .mark").first.inner_text().split() == ["120", "/", "120"]

    press(teacher, "link", "Post to the LMS")
    assert not lms.scores and not lms.columns
    press(teacher, "button", "Post the marks")
    see(teacher, "Nothing to post")
    assert [(each["label"], each["scoreMaximum"]) for each in lms.columns] == [("Sums", 120)]
    assert [(each["userId"], each["scoreGiven"]) for each in lms.scores] == [
        ("s1", 120),
        ("s2", 60),
    ]

    second.goto(f"{lms.url}/framed/s3")
    with second.context.expect_page() as opened:
        second.frame_locator("iframe").get_by_role("link", name="Open in a new tab").press("Enter")
    see(opened.value, "Student 03")
