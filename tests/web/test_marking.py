"""Marks, comments, rubrics and groups, from the page's forms to the output folder."""

import json
import re
import shutil

from grader.marking.handed_in.notebooks import notebook_file
from grader.workflows.review.clusters import cluster_of
from tests.intake.downloads import write
from tests.marking_by_hand import Marker, table
from tests.samples import RIGHT
from tests.web.conftest import PLUS_ONE, regrade


def mark(out, student):
    row = table(out)[student]
    return row["score"], row["style"], row["status"]


def tell(marker, text, points=""):
    (key,) = marker.desk.clusters.members
    version = cluster_of(marker.desk, key).version
    marker.post(f"/clusters/{key}/tell", version=version, text=text, points=points, seen="")
    return key


def test_the_report_and_grades_follow_each_step_and_each_undo(ana, here, out):
    before = (out / "reports/a.html").read_text()
    (here / "course").rename(here / "gone")
    ana.do("a", "item", part="style", item="names")
    ana.comment("a", "Name it", "-1.5", line=2)
    ana.comment("a", "Why linear?", line=2, file="answers.md")
    assert mark(out, "a") == ("115.5", "17", "graded")
    report = (out / "reports/a.html").read_text()
    assert re.search(r'data-n="2">[^\n]*?number</span><div class="remark">.*?Name it', report)
    assert "☑ Unclear names" in report and "It is linear.</code>" in report
    assert "not final" not in report and 'data-text="Name it"' in ana.page("b")
    for _ in range(3):
        ana.post("/undo")
    assert mark(out, "a") == ("100", "", "needs_review")
    assert (out / "reports/a.html").read_text() == before


def test_no_mark_passes_the_maximum(ana, out):
    for typed in ("20.5", "-1", "nan", "ten"):
        ana.do("a", "points", 400, part="style", points=typed)
    ana.do("a", "points", part="style", points="19,5")
    ana.comment("a", "Lovely", "9")
    assert mark(out, "a") == ("120", "19.5", "graded")


def test_taking_off_the_last_item_does_not_give_full_marks(ana, out):
    for _ in range(2):
        ana.do("a", "item", part="style", item="docs")
    assert mark(out, "a") == ("100", "", "needs_review")


def test_changing_an_items_points_changes_every_mark_that_used_it(ana, here, out):
    for student, item in (("a", "names"), ("b", "names"), ("c", "docs")):
        ana.do(student, "item", part="style", item=item)
    fields = {"part": "style", "item": "names", "text": "Names", "seen": "", "from": ""}
    ana.post("/rubric", points="-10", **fields)
    assert [table(out)[student]["style"] for student in "abc"] == ["10", "10", "15"]
    assert "in 2 marks" in ana.get("/rubric")

    settings = here / "course/assignments/sums/assignment.toml"
    settings.write_text(settings.read_text().replace("-3", "-4").replace('"docs"', '"other"'))
    regrade(here)
    ana.desk.publish()
    assert "ana says -10, assignment.toml says -4" in ana.page("a")
    assert "item that is gone" in ana.page("c")
    assert {row["status"] for row in table(out).values()} == {"needs_review"}


def test_a_group_gets_one_comment_and_a_member_can_be_taken_out(ana, out):
    key = tell(ana, "One too many", "5")
    ana.do("d", "take-out", part="total")
    tell(ana, "Off by one", "6")
    assert [table(out)[student]["score"] for student in "abcd"] == ["100", "46", "46", "40"]
    assert "Off by one" in (out / "reports/b.html").read_text()
    assert "Off by one" not in (out / "reports/d.html").read_text()
    assert "2 students" in ana.get("/clusters") and "Put back" in ana.get(f"/clusters/{key}")
    ana.do("d", "put-back", part="total")
    assert table(out)["d"]["score"] == "46"


def test_a_saved_group_gives_later_students_its_hint_and_holds_no_code(ana, here, out):
    key = tell(ana, 'Your total is "one" too large.\nCount again.')
    ana.post(f"/clusters/{key}/save", title="One too many")
    saved = (here / "course/assignments/sums/mistakes/one_too_many.toml").read_text()
    assert "sum(" not in saved
    alike, other = PLUS_ONE.replace("(numbers) + 1", "(numbers, 1)"), PLUS_ONE.replace("+ 1", "+ 2")
    write(here / "class", {"e/sums.py": alike, "f/sums.py": other})
    regrade(here)
    assert "too large" in (out / "reports/e.html").read_text()
    assert "too large" not in (out / "reports/f.html").read_text()


def test_next_goes_through_the_markers_own_share(ana, out):
    ana.post("/share", markers="ana, ben")
    ben = Marker(out, "ben")
    assert [ana.desk.next_to_do(), ana.desk.next_to_do("b")] == ["a", "a"]
    ben.do("c", "full", part="style")
    assert [ben.desk.next_to_do(), ben.desk.next_to_do("d")] == ["d", None]


def test_a_graded_notebook_is_read_with_its_prose_and_outputs(here, out):
    settings = here / "course/assignments/sums/assignment.toml"
    text = settings.read_text().replace("sums.py", "sums.ipynb")
    settings.write_text(text.replace('files = ["answers.md"]', ""))
    for folder in ("reference", "student_template"):
        script = here / "course" / folder / "sums/sums.py"
        script.with_suffix(".ipynb").write_text(notebook_file(script.read_text()))
        script.unlink()
    for folder in (out, here / "class", here / "course/reference/sums/wrong"):
        shutil.rmtree(folder)
    code = {"cell_type": "code", "source": RIGHT, "outputs": [{"text": "an output"}]}
    cells = [{"cell_type": "markdown", "source": "Some prose"}, code]
    write(here / "class", {f"{id}/sums.ipynb": json.dumps({"cells": cells}) for id in "ab"})
    regrade(here)
    page = Marker(out, "ana").page("a")
    assert page.count('data-file="sums.ipynb"') == 1 and "All cases pass" in page
    assert re.search(r'data-label="1">.*double\(number\)', page)  # as messages count, in its cell
    page = page.partition("</textarea>")[2]  # in which the code can be mended
    assert page.index("Some prose") < page.index("double(number)") < page.index("an output")
