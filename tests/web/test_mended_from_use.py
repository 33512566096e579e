"""Shares, rubric items, notes, mending, PDFs and clusters by cause, through the page's forms."""

import io
import re
import shutil

import pytest
import tomllib
from PIL import Image

from grader.workflows.review.clusters import cluster_of
from tests.intake.downloads import write
from tests.marking_by_hand import Marker, add_part, table
from tests.samples import RIGHT
from tests.web.conftest import PLUS_ONE, pdf_of, regrade

ESSAY = '[[parts]]\nid = "essay"\nkind = "manual"\npoints = 5\n'


def rows_in(page):
    return re.findall(r"data-row>(.*?)</a>", page)


def test_work_is_shared_by_part_or_section_and_a_team_is_one_row(here, out):
    add_part(here / "course", ESSAY)
    roster = "Username,Section,Team\na,Lab 1,Pair\ne,Lab 2,Pair\nb,Lab 2,\nc,Lab 1,\nd,,\n"
    write(here, {"roster.csv": roster})
    regrade(here, roster=here / "roster.csv", teams=here / "roster.csv")
    ana, ben = Marker(out, "ana"), Marker(out, "ben")
    assert rows_in(ana.get("/")) == ["Pair", "b", "c", "d"]
    assert rows_in(ana.get("/?search=PAIR")) == ["Pair"]

    assert "Lab 1 (2)" in ana.get("/share")
    ana.post("/share", by="section", key=["Lab 1", "Lab 2", ""], markers=["ana", "ben", ""])
    assert rows_in(ana.get("/?show=mine")) == ["Pair", "c", "d"]
    assert rows_in(ben.get("/?show=mine")) == ["b", "d"]

    ana.post("/share", by="part", key=["style", "essay"], markers=["ana", "ana, ben"])
    assert rows_in(ben.get("/?show=mine")) == ["c", "d"]
    ana.do("c", "full", part="style")
    ben.do("d", "full", part="essay")
    assert rows_in(ana.get("/?show=mine")) == ["Pair", "b", "d"]
    assert rows_in(ben.get("/?show=mine")) == ["c"]
    ana.desk.is_marker = lambda name: name in ("ana", "ben")
    assert "bne is not on the staff" in ana.post("/share", 400, markers="ana, bne")


def test_an_item_added_while_marking_is_applied_listed_and_kept_for_next_term(ana, here, out):
    ana.do("b", "new-item", part="style", text="Taken back", points="-1")
    ana.post("/undo")
    assert "Taken back" not in ana.page("a") and table(out)["b"]["style"] == ""
    ana.do("b", "item", part="style", item="docs")
    ana.do("b", "new-item", part="style", text='A "lovely" proof', points="2")
    assert table(out)["b"]["style"] == "17"
    address = re.findall(r'href="([^"]+)">in 1 mark', ana.get("/rubric"))[-1]
    assert rows_in(ana.get(address)) == ["b"]

    ana.post("/rubric/keep")
    settings = here / "course/assignments/sums/assignment.toml"
    part = tomllib.loads(settings.read_text())["parts"][-1]
    assert [item["points"] for item in part["rubric"]] == [-3, -5, 2]
    regrade(here)
    assert (table(out)["b"]["style"], table(out)["b"]["status"]) == ("17", "graded")
    settings.write_text(settings.read_text().replace("Unclear", "Poor"))
    assert "neither change is lost" in ana.post("/rubric/keep", 400)


def test_a_private_note_outlasts_new_work_and_reaches_only_staff(ana, here, out):
    ana.do("a", "note", text="Ask about plagiarism")
    write(here / "class", {"a/sums.py": f"{RIGHT}# again\n"})
    regrade(here)
    assert "plagiarism" in Marker(out, "ben").page("a")
    assert rows_in(ana.get("/?show=noted")) == ["a"]
    holders = set()
    for path in out.rglob("*"):
        if path.is_file() and b"plagiarism" in path.read_bytes():
            holders.add(path.relative_to(out).parts[0].partition(".")[0])
    assert holders == {"record", "decisions", "staff"}


def test_a_file_is_mended_in_place_and_graded_again(ana, out):
    seen = ana.desk.marks["b"].submission.files["sums.py"]
    fields = {"path": "sums.py", "seen": seen, "why": "Dropped the + 1"}
    ana.do("b", "mend", 400, source=PLUS_ONE.replace("\n", "\r\n"), **fields)
    ana.do("b", "mend", source=RIGHT.replace("\n", "\r\n"), **fields)
    assert table(out)["b"]["score"] == "100"
    report = (out / "reports/b.html").read_text()
    assert "A marker repaired sums.py before it was graded: Dropped the + 1" in report
    assert "What a marker changed in sums.py" in ana.page("b")
    assert "changed since you opened it" in ana.do("b", "mend", 400, source="x = 1", **fields)
    ana.post("/undo")
    assert table(out)["b"]["score"] == "40"


@pytest.mark.lengthy
def test_a_pdf_is_drawn_by_the_page_and_a_page_takes_a_comment(ana, out):
    ana.do("a", "add-file", file=(io.BytesIO(pdf_of("red", "blue")), "proof.pdf"))
    ana.comment("a", "Why is this so?", line=2, file="proof.pdf")
    page = ana.page("a")
    assert page.index("proof.pdf, page 2") < page.index("<p>Why is this so?")
    address = re.findall(r'<img src="([^"]+)" width="1500" height="2000"', page)[1]
    red, _, blue = Image.open(io.BytesIO(ana.client.get(address).data)).getpixel((9, 9))
    assert red < 9 < blue
    assert ana.client.get(address[:-1] + "3").status_code == 400
    assert "proof.pdf: <code>page 2</code>" in (out / "reports/a.html").read_text()
    assert "cannot be drawn" in ana.page("b")


def test_one_slip_is_one_cluster_whatever_else_fails_and_each_part_has_its_points(here, out):
    settings = here / "course/assignments/sums/assignment.toml"
    settings.write_text(re.sub(r"needs = .*\n", "", settings.read_text()))
    both = re.sub(r"2 \* number|number \* 2", "number", PLUS_ONE)
    write(here / "class", {"e/sums.py": both, "f/sums.py": f"{both}# f\n"})
    regrade(here)
    ana = Marker(out, "ana")
    clusters = [cluster_of(ana.desk, key) for key in ana.desk.clusters.largest_first()]
    assert [(c.part, "".join(c.members)) for c in clusters] == [
        ("total", "bcdef"),
        ("double", "ef"),
    ]
    before = float(table(out)["e"]["score"])
    for cluster, points in zip(clusters, ("5", "2"), strict=True):
        fields = {"version": cluster.version, "text": cluster.part, "seen": ""}
        ana.post(f"/clusters/{cluster.key}/tell", points=points, **fields)
    ana.do("f", "take-out", part="total")
    assert [float(table(out)[id]["score"]) - before for id in "ef"] == [7, 2]


@pytest.mark.lengthy
def test_one_cause_is_one_cluster_though_the_answers_differ(here, out, monkeypatch):
    monkeypatch.setenv("GRADER_POINTER_RUNS", "")
    loop = "t = 0\n    for n in numbers:\n        t += n\n        return t\n    return t"
    first = RIGHT.replace("return sum(numbers)", loop)
    last = first.replace("in numbers", "in numbers[::-1]")
    shutil.rmtree(here / "class")
    shutil.rmtree(out)
    write(here / "class", {"e/sums.py": first, "f/sums.py": last})
    regrade(here)
    ana = Marker(out, "ana")
    assert ana.desk.rows["e"].failure_group != ana.desk.rows["f"].failure_group
    (key,) = ana.desk.clusters.members
    pointer = ana.desk.open("e").pointers_in("total")[0]
    assert pointer.cause.lower() in cluster_of(ana.desk, key).title.lower()
    assert ana.get(f"/clusters/{key}").count('class="pointer"') == 2
    assert 'class="pointer"' in ana.page("e")
