"""Two markers mark a class by keyboard, against real servers that are then killed."""

import shutil
from contextlib import ExitStack

import pytest

from tests.conftest import chromium
from tests.marking_by_hand import table
from tests.samples import RIGHT, start, write
from tests.web.conftest import pdf_of, regrade

pytestmark = pytest.mark.browser


@pytest.fixture
def sit_down(out):
    """Start a marker's server, and open its address in a laptop's window."""
    from playwright.sync_api import sync_playwright

    errors = []

    def sit(name, scheme):
        server = start("review", out, "--marker", name, "--no-browser")
        stack.enter_context(server)
        stack.callback(server.kill)
        page = browser.new_page(viewport={"width": 1280, "height": 720}, color_scheme=scheme)
        page.set_default_timeout(120_000)
        page.on("pageerror", lambda error: errors.append(error))
        page.on("console", lambda message: errors.append(message.text))
        page.goto(server.stdout.readline().strip())
        return server, page

    with sync_playwright() as playwright, ExitStack() as stack:
        browser = playwright.chromium.launch(executable_path=chromium())
        yield sit
    assert not errors


def keys(page, *runs):
    """Type each run without waiting between its keys. A line ending is Enter."""
    for run in runs:
        for number, piece in enumerate(run.split("\t")):
            if number:
                page.keyboard.press("Tab")
            page.keyboard.type(piece)
        page.locator("body:not([aria-busy=true])").wait_for()


def test_two_markers_lose_nothing_to_a_kill_and_a_regrade(grader, here, out, sit_down):
    (first, ana), (second, ben) = sit_down("ana", "light"), sit_down("ben", "dark")
    ana.focus("#markers")
    ana.keyboard.press("End")
    keys(ana, ", ben\n")
    keys(ana, "n", "1jcName the number\n", "n", "12", "u", "n")
    assert "Nobody else" in ana.inner_text("#toast")
    keys(ana, "g", "n", "cOne too many\t2\n")

    keys(ben, "n", "fn", "p12.5\n", "c")
    ben.keyboard.press("ArrowDown")
    keys(ben, "\n")
    assert ben.inner_text(".lines .remark p") == "Name the number"
    assert ben.evaluate("document.documentElement.scrollWidth <= innerWidth")
    ben.keyboard.press("ArrowRight")
    keys(ben, "2")
    assert "ana: 17 of 20" in ben.inner_text(".disagreement")
    keys(ben, "ss", "\n")

    for server in (first, second):
        server.kill()
        server.wait()
    for derived in ("reports", "results", ".cache"):
        shutil.rmtree(out / derived)
    options = ("--course", "course", "--sandbox", "local")
    grader("grade", "sums", "class", "--out", "out", *options, cwd=here)
    assert [(row["score"], row["style"]) for row in table(out).values()] == [
        ("112", "12"),
        ("59", "17"),
        ("62", "20"),
        ("54.5", "12.5"),
    ]
    assert "4 of 4 marks exported" in grader("export", out, "--to", "brightspace").stdout
    assert "54.5" in (out / "export/brightspace.csv").read_text()
    reports = {student: (out / f"reports/{student}.html").read_text() for student in "abcd"}
    assert [s for s in reports if "Name the number" in reports[s]] == ["a", "d"]
    assert [s for s in reports if "One too many" in reports[s]] == ["b", "c", "d"]


@pytest.mark.lengthy
def test_a_marker_sees_who_reads_a_comment_and_adds_a_file(here, out, sit_down):
    write(here, {"teams.csv": "Group,Members\nPair,a; e\n", "emailed.md": "Sent by email"})
    regrade(here, teams=here / "teams.csv")
    _, ana = sit_down("ana", "light")
    keys(ana, "n", "o")
    assert ana.is_visible("#composer-for")
    assert ana.inner_text("#composer-for option:checked") == "a alone"
    ana.select_option("#composer-for", "team")
    ana.fill("#composer-text", "Untidy")
    ana.fill("#composer-points", "-10")
    keys(ana, "\n")
    ana.click("#add-file summary")
    ana.set_input_files("#add-file input[type=file]", here / "emailed.md")
    ana.click("#add-file button")
    ana.wait_for_selector("[data-file='emailed.md']")
    keys(ana, "q")
    assert [table(out)[student]["score"] for student in "ae"] == ["90", "90"]


@pytest.mark.lengthy
def test_a_pdf_the_rubric_a_note_and_a_mend_are_all_done_by_keyboard(here, out, sit_down):
    (here / "class/b/answers.pdf").write_bytes(pdf_of("white", "grey", "white"))
    regrade(here)
    _, ana = sit_down("ana", "light")
    keys(ana, "/", "b", "\n")
    ana.wait_for_selector("#desk")
    ana.click(".page img")
    ana.keyboard.press("Escape")
    keys(ana, "j", "cProve it\n", "iNo proof\t-4\n", "wSee me")
    ana.keyboard.press("Control+Enter")
    ana.wait_for_selector(".remark.note")
    keys(ana, "e")
    ana.fill(".source", RIGHT)
    ana.keyboard.press("Control+Enter")
    ana.wait_for_selector("text=What a marker changed")
    keys(ana, "q")
    assert "Note: See me" in ana.inner_text("#students")
    assert (table(out)["b"]["score"], table(out)["b"]["style"]) == ("116", "16")
    assert "answers.pdf: <code>page 2</code>" in (out / "reports/b.html").read_text()
