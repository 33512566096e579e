"""What was decided or graded does not pass in silence to other code, or to other tests."""

import io
import re
import shutil

import pytest

from grader.errors import InputError
from grader.gradebook.export_formats import FormatName
from grader.workflows.export import export
from grader.workflows.progress import ignore_progress
from grader.workflows.push.destinations import planned
from grader.workflows.review.clusters import cluster_of
from tests.intake.downloads import write
from tests.marking_by_hand import table
from tests.samples import RIGHT
from tests.web.conftest import regrade


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def standing(out, student):
    return table(out)[student]["score"], table(out)[student]["status"]


def lapsed(marker, student):
    return [lapse.recorded for lapse in marker.assessment(student).to_confirm]


def test_points_for_the_old_code_wait_when_a_file_is_added(ana, out):
    ana.do("b", "points", part="style", points="16")
    ana.comment("b", "A small slip", "4")
    ana.do("b", "add-file", file=(io.BytesIO(RIGHT.encode()), "fixed.py"))
    assert standing(out, "b") == ("100", "needs_review")
    assert "earlier submission" not in ana.page("b")
    style, slip = lapsed(ana, "b")
    ana.do("b", "confirm", ids=style.id)
    ana.do("b", "drop", ids=slip.id)
    assert standing(out, "b") == ("116", "graded")


def test_a_repair_keeps_the_charge_for_it_and_the_style_mark_but_holds_credit(ana):
    ana.do("b", "full", part="style")
    ana.comment("b", "For the slip", "-5")
    ana.comment("b", "Nearly right", "4")
    seen = ana.desk.marks["b"].submission.files["sums.py"]
    ana.do("b", "mend", path="sums.py", seen=seen, source=RIGHT, why="")
    assert [each.decision.text for each in lapsed(ana, "b")] == ["Nearly right"]


@pytest.mark.lengthy
def test_a_clusters_points_outlast_other_weights_and_more_cases(here, out, ana):
    (key,) = ana.desk.clusters.members
    version = cluster_of(ana.desk, key).version
    ana.post(f"/clusters/{key}/tell", version=version, text="One over", points="4", seen="")
    edit(here / "course/assignments/sums/assignment.toml", "points = 60", "points = 50")
    edit(here / "course/assignments/sums/cases.py", "range(4)", "range(5)")
    regrade(here)
    assert [table(out)[id]["score"] for id in "bcd"] == ["44"] * 3 and not lapsed(ana, "b")


def test_the_class_page_lists_the_clusters_of_the_marking_page(out, ana):
    ana.do("c", "take-out", part="total")
    (cluster,) = [cluster_of(ana.desk, key) for key in ana.desk.clusters.largest_first()]
    row = re.search(f"<td>{cluster.title}<div.*", (out / "index.html").read_text())[0]
    assert re.findall(r">(\w)</a>", row) == cluster.members == ["b", "d"]


@pytest.mark.parametrize(
    ("file", "old", "new"),
    [
        ("assignments/sums/assignment.toml", "points = 20", "points = 30"),
        ("assignments/sums/assignment.toml", "points = -3", "points = -4"),
        ("assignments/sums/assignment.toml", "[[parts]]", "[[parts"),
        ("reference/sums/sums.py", "def total", "# Corrected\ndef total"),
    ],
)
def test_marks_of_an_older_assignment_are_sent_only_on_request(here, out, file, old, new):
    edit(here / "course" / file, old, new)
    with pytest.raises(InputError, match=r"(?s)grader grade sums --out .*--as-graded"):
        export(out, FormatName.BRIGHTSPACE)
    with pytest.raises(InputError, match="--as-graded"), planned(out, False, ignore_progress):
        pass
    assert export(out, FormatName.BRIGHTSPACE, as_graded=True).students == 4
    shutil.rmtree(here / "course")
    assert export(out, FormatName.BRIGHTSPACE).students == 4


def test_what_bears_on_no_mark_does_not_stop_an_export(here, out, ana, monkeypatch):
    ana.post(
        "/rubric", part="style", item="names", text="Names", points="-2", seen="", **{"from": ""}
    )
    ana.post("/rubric/keep")
    write(here, {"course/assignments/sums/README.md": "Other words"})
    monkeypatch.setenv("GRADER_SEED", "another")
    assert export(out, FormatName.BRIGHTSPACE).students == 4


@pytest.mark.lengthy
def test_an_export_of_no_marks_offers_nothing_to_import(grader, out):
    printed = grader("export", out, "--to", "brightspace").stdout
    assert "nothing to import" in printed and "Import:" not in printed
