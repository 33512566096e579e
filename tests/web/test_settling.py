"""Disagreements, resubmissions, and the doubts that intake raises."""

import shutil

from grader.gradebook.export_formats import FormatName
from grader.workflows.export import export
from tests.intake.downloads import RIGHT, brightspace, write
from tests.marking_by_hand import HEADER, Marker, table
from tests.web.conftest import PLUS_ONE, regrade


def keep(marker, student, who):
    (disagreement,) = marker.assessment(student).disagreements
    ids = {side.who: side.id for side in disagreement.sides}
    marker.do(student, "keep", id=ids[who], seen=" ".join(ids.values()))


def test_markers_on_copies_swap_files_and_the_last_writer_does_not_win(ana, out, tmp_path):
    ben = Marker(shutil.copytree(out, tmp_path / "copy"), "ben")
    ana.do("a", "points", part="style", points="12")
    ben.do("a", "points", part="style", points="18")
    for marker in (ana, ben):
        marker.do("b", "full", part="style")
    ben.do("c", "item", part="style", item="docs")
    for name in ("ben.jsonl", "ben (1).jsonl"):
        shutil.copy(tmp_path / "copy/decisions/ben.jsonl", out / "decisions" / name)

    assert set(export(out, FormatName.BRIGHTSPACE).filled.held) == {"a", "d"}
    assert [table(out)[student]["style"] for student in "abc"] == ["", "20", "15"]
    assert "Markers disagree" in ana.page("a")
    keep(ana, "a", "ben")
    shutil.copy(out / "decisions/ana.jsonl", tmp_path / "copy/decisions")
    ben.desk.publish()
    assert table(out) == table(tmp_path / "copy")
    assert table(out)["a"]["style"] == "18"


def test_the_page_and_an_adjustments_file_can_disagree_too(ana, here, out):
    ana.do("a", "points", part="style", points="12")
    code = ana.desk.rows["a"].submission_code
    (out / "adjustments.csv").write_text(f"{HEADER}a,{code},mark,style=3,\n")
    regrade(here)
    assert table(out)["a"]["status"] == "needs_review"
    keep(ana, "a", "adjustments.csv, line 2")
    assert table(out)["a"]["style"] == "3"
    ana.post("/undo")
    keep(ana, "a", "ana")
    assert table(out)["a"]["style"] == "12"


def test_after_a_resubmission_decisions_wait_beside_the_difference(ana, here, out):
    ana.do("b", "item", part="style", item="docs")
    ana.comment("b", "Why one more?", line=6)
    old_code = ana.desk.rows["b"].submission_code
    write(here / "class", {"b/sums.py": f"# New line\n{PLUS_ONE}"})
    regrade(here)
    ana.desk.publish()
    assert (table(out)["b"]["status"], table(out)["b"]["style"]) == ("needs_review", "")
    assert "+# New line" in ana.page("b") and "Why one more?" in ana.page("b")
    assert "handed in again" in ana.do("b", "full", 400, part="style", code=old_code)

    ana.do("b", "confirm", ids=" ".join(each.recorded.id for each in ana.assessment("b").lapses))
    assert (table(out)["b"]["status"], table(out)["b"]["style"]) == ("graded", "15")
    after_line_7 = (out / "reports/b.html").read_text().rpartition('data-n="7"')[2]
    assert "Why one more?" in after_line_7


def test_a_file_an_extension_and_an_id_are_settled_from_the_page(here, out):
    shutil.rmtree(out)
    shutil.rmtree(here / "class")
    download = {
        f"{brightspace(1)}/sums.py": PLUS_ONE,
        f"{brightspace(1)}/sums-2.py": f"{RIGHT}# the second\n",
        f"{brightspace(2, 'Mar 9, 2025 900 AM')}/sums.py": RIGHT,
        f"{brightspace(3, name='Nick Name')}/sums.py": RIGHT,
    }
    write(here / "class", download)
    book = "OrgDefinedId,Last Name,First Name,A Points Grade,End-of-Line Indicator\n"
    book += "".join(f"#90{n},0{n},Student,,#\n" for n in (1, 2, 3))
    policy = 'timezone = "UTC"\ndue = 2025-03-04\ncutoff = 2025-03-06\n'
    write(here, {"book.csv": book, "late.toml": policy})
    regrade(here, roster=here / "book.csv", policy=here / "late.toml")
    ana = Marker(out, "ana")
    third, first, second = ana.desk.order
    for student in ana.desk.order:
        ana.do(student, "full", part="style")
    assert len(ana.desk.to_do) == 3

    (here / "course").rename(here / "gone")
    assert "will run it" in ana.do(first, "choose", 400, attempt=1, path="sums-2.py")
    (here / "gone").rename(here / "course")
    ana.do(first, "grade")
    assert "before the due date" in ana.do(second, "extend", 400, value="2025-01-01")
    assert "Student 03 (903)" in ana.page(third)
    ana.do(third, "id", value="903")
    (here / "class").rename(here / "away")
    (here / "course").rename(here / "gone")
    ana.do(second, "extend", value="5 days")
    assert not ana.desk.to_do
    assert [row.score for row in export(out, FormatName.BRIGHTSPACE).filled.exported] == [120] * 3

    ana.post("/undo")
    assert table(out)[second]["score"] == "0"
    ana.accept(second)
    assert table(out)[second]["status"] == "graded"
