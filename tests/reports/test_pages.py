"""The pages, as written by `grader grade` and opened in Chromium."""

import json
import re
import shutil

import pytest

from grader.reports.overview import index_page
from grader.results import ClassResults, StudentRow
from tests.conftest import ROOT
from tests.records import outline_for
from tests.samples import RIGHT, SKIPS_FIRST, write_class

pytestmark = pytest.mark.lengthy

MARKUP = "<img src=x onerror=alert(1)></pre></script><b id=injected>"
LEAKS = """
def double(number):
    print("saw", number)
    if number > 1000:
        line = "\\n" * (number % 1000 + 500)
        code = f"{line}raise type('E{number}', (Exception,), {{}})({number})"
        exec(compile(code, "sums.py", "exec"))
    return 2 * number

def total(numbers):
    print("saw", numbers)
    return numbers if numbers[0] > 1000 else sum(numbers)
"""
CLASS = {
    "right": RIGHT,
    "skips": SKIPS_FIRST,
    "leaks": LEAKS,
    "large-1": RIGHT.replace("2 * number", "2 * min(number, 30)"),
    "large-2": RIGHT.replace("2 * number", "min(2 * number, 60)"),
    "markup": RIGHT.replace(
        "return 2 * number", f"print({MARKUP!r}); raise ValueError({MARKUP!r})"
    ),
}
DRAW = f"""
from grader import Edge, Picture, Vertex
def total(case, output):
    text = {MARKUP!r}
    boxes = [Vertex("a", text), Vertex("b", str(output), text, "bad")]
    return Picture(text, boxes, [Edge("a", "b", text)])
"""


def graded(grader, folder, sources, setting=""):
    ignore = shutil.ignore_patterns(".grader")
    course = shutil.copytree(ROOT / "tests/sample_course", folder / "course", ignore=ignore)
    settings = course / "assignments/sums/assignment.toml"
    settings.write_text(f"{setting}\n{settings.read_text()}")
    settings.with_name("draw.py").write_text(DRAW)
    write_class(folder / "class", sources)
    grader("grade", "sums", "../class", "--out", "../out", "--sandbox", "local", cwd=course)
    return folder / "out"


@pytest.fixture(scope="module")
def out(grader, tmp_path_factory):
    folder = tmp_path_factory.mktemp("pages")
    write_class(folder / "class", {"<i id=injected>x": "", "right": ""}, "<b id=injected>.txt")
    return graded(grader, folder, CLASS)


def text_of(path):
    return re.sub(r"<style>.*?</style>|<[^>]*>", "", path.read_text(), flags=re.DOTALL)


def test_nothing_from_a_hidden_case_reaches_the_students_report(out):
    report, staff = (text_of(out / folder / "leaks.html") for folder in ("reports", "staff"))
    for leak in (r"700\d{4}", r"line \d{3}"):
        assert re.search(leak, staff)
        assert not re.search(leak, report)
    assert "4 of 4 hidden cases ended with an error." in report


def test_a_part_that_fails_only_in_secret_shows_the_smallest_example(out):
    report = text_of(out / "reports/large-1.html")
    assert "print(double(40))" in report
    assert "It returned 60, but the answer is 80." in report
    assert "400" not in report


@pytest.mark.parametrize(("level", "mark_shown"), [("marks", True), ("none", False)])
def test_an_assignment_can_withhold_hidden_results(grader, tmp_path, level, mark_shown):
    out = graded(grader, tmp_path, {"s": CLASS["large-1"]}, f'hidden_results = "{level}"')
    report = text_of(out / "reports/s.html")
    assert ("60 / 100" in report) is ("double" in report.split("passed")[0]) is mark_shown
    assert "wrong answer" not in report


@pytest.mark.browser
def test_markup_stays_text_and_every_page_fits_a_phone_offline(out, browser):
    page = browser.new_page(viewport={"width": 360, "height": 700})
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    paths = sorted(out.rglob("*.html"))
    for path in paths:
        page.goto(path.as_uri())
        assert page.locator("#injected, img").count() == 0, path
        assert page.evaluate("document.documentElement.scrollWidth") == 360, path
    assert len(requests) == len(paths) == 2 * (len(CLASS) + 1) + 1
    for name, where in (
        ("markup", ".message"),
        ("markup", "details pre >> nth=1"),
        ("skips", "svg"),
    ):
        page.goto((out / f"reports/{name}.html").as_uri())
        assert MARKUP in page.locator(where).first.text_content()


@pytest.mark.browser
def test_a_report_opens_with_the_mark_and_the_first_fix_without_javascript(out, browser):
    page = browser.new_page(java_script_enabled=False, color_scheme="dark")
    page.goto((out / "reports/skips.html").as_uri())
    assert page.locator(".mark").inner_text() == "40 / 100"
    assert "Your total starts at the second number." in page.locator(".first").inner_text()
    assert page.locator("svg .bad").is_visible()
    assert not page.locator(".passes li").is_visible()


@pytest.mark.browser
def test_the_class_page_sorts_filters_and_leads_to_the_staff_view(out, browser):
    page = browser.new_page()
    page.goto((out / "index.html").as_uri())
    students = page.locator("#class tbody th a")
    for _ in range(2):
        page.locator("#class").get_by_role("button", name="Mark").click()
    assert students.first.inner_text() == "right"
    assert "large-1, large-2" in page.locator("section", has_text="for one cause").inner_text()
    assert page.locator(".first a").count() == 1
    page.locator("#tests details").evaluate_all("all => all.forEach(each => each.open = true)")
    results = [json.loads(path.read_text()) for path in out.glob("results/*.json")]
    totals = [
        p for r in results if r["score"] is not None for p in r["parts"] if p["id"] == "total"
    ]
    failing = sum(part["cases"][-1]["verdict"] != "passed" for part in totals)
    row = page.locator("#tests details", has_text="total").locator("tr", has_text="hidden-number-4")
    marked = sum(result["score"] is not None for result in results)
    assert failing and row.locator(".number").inner_text() == f"{failing} of {marked}"
    page.get_by_role("button", name="The first number is left out").click()
    assert students.all_inner_texts() == ["skips"]
    students.click()
    assert "sum(numbers[1:])" in page.locator("body").inner_text()
    assert "total/hidden-number" in page.locator("body").inner_text()


@pytest.mark.browser
def test_the_class_page_works_for_two_thousand(browser, tmp_path):
    rows = [
        StudentRow(
            student=f"student-{n}", score=n % 101, max_score=100, status="graded", parts={"f": 1}
        )
        for n in range(2000)
    ]
    roll = ClassResults(assignment="t", title="T", seed="1", parts={"f": 100}, rows=rows)
    (tmp_path / "index.html").write_text(index_page(outline_for(), roll))
    page = browser.new_page()
    page.goto((tmp_path / "index.html").as_uri())
    page.locator("#filter").fill("student-199")
    page.locator("#class thead button").nth(1).click()
    assert page.locator("#count").inner_text() == "11 of 2000"
    assert page.locator("#class tbody th").last.inner_text() == "student-199"


@pytest.mark.browser
def test_the_histograms_bars_stand_on_one_line_on_a_phone(browser):
    rows = [
        StudentRow(student=f"s{n}", score=n, max_score=100, status="graded") for n in range(100)
    ]
    roll = ClassResults(assignment="t", title="T", seed="1", parts={"f": 100}, rows=rows)
    page = browser.new_page(viewport={"width": 320, "height": 800})
    page.set_content(index_page(outline_for(), roll))
    boxes = [bar.bounding_box() for bar in page.locator(".histogram i").all()]
    assert len({round(box["y"] + box["height"]) for box in boxes}) == 1
