"""What users stored with a released version still opens. The folders here must never be edited."""

import json
import os
import shutil
from pathlib import Path

import pytest

from grader.course.models import AssignmentFile, CourseFile, MistakeFile
from grader.course.saved_mistakes import SavedMistakeFile
from grader.gradebook.columns import ColumnsFile
from grader.gradebook.decisions.log import LogLine
from grader.gradebook.decisions.spreadsheet import AdjustmentRow
from grader.gradebook.export_formats import FormatName
from grader.gradebook.policy import Policy
from grader.gradebook.term.results import TermResults
from grader.gradebook.term.settings import TermFile
from grader.results import ClassResults, InputsFile, Result
from grader.workflows.term import export_term, term
from tests.conftest import ROOT
from tests.marking_by_hand import Marker, table

MODELS = {
    "course": CourseFile,
    "assignment": AssignmentFile,
    "mistake": MistakeFile,
    "policy": Policy,
    "adjustment": AdjustmentRow,
    "inputs": InputsFile,
    "result": Result,
    "class": ClassResults,
    "columns": ColumnsFile,
    "term": TermFile,
    "term-results": TermResults,
    "decision": LogLine,
    "saved-mistake": SavedMistakeFile,
}
STORED = Path(__file__).parent
STAMPS = ("decisions", "by_hand", "report_hash")  # hashes that kept copies in step, and no facts
VERSIONS = sorted(STORED.glob("v[0-9]*"))
EXPORTED = {
    "v1": "#900002,02,Student,2.75,#",
    "v2": "#900002,02,Student,4.8,,#",
    "v3": "#900002,02,Student,5.8,,#",
}


def without_names(out):
    return {student: row | {"name": ""} for student, row in table(out).items()}


def shape(schema):
    """The fields of each table, which is what does not vary with pydantic's version."""
    tables = {"": schema, **schema.get("$defs", {})}
    return {
        name: (sorted(t.get("properties", ())), t.get("required")) for name, t in tables.items()
    }


def without_later_keys(opened, stored):
    if isinstance(stored, dict):
        return {
            key: without_later_keys(opened[key], stored[key]) for key in stored if key not in STAMPS
        }
    if isinstance(stored, list):
        return [without_later_keys(*pair) for pair in zip(opened, stored, strict=True)]
    return opened


@pytest.mark.parametrize("name", MODELS)
def test_the_published_schema_is_the_models(name):
    path, schema = ROOT / f"docs/schemas/{name}.json", MODELS[name].model_json_schema()
    if os.environ.get("UPDATE_SCHEMAS"):
        path.write_text(json.dumps(schema, indent=1) + "\n")
    assert shape(json.loads(path.read_text())) == shape(schema)
    assert "format_version" in schema["properties"]


@pytest.mark.parametrize(
    ("pattern", "model"),
    [
        ("v1/marks/results/*.json", Result),
        ("v1/marks/class.json", ClassResults),
        ("v2/*marks/results/*.json", Result),
        ("v2/*marks/class.json", ClassResults),
        ("v2/*marks/inputs.json", InputsFile),
        ("v2/*marks/decisions/*.jsonl", LogLine),
        ("v2/term/term.json", TermResults),
        ("v3/marks/class.json", ClassResults),
        ("v3/marks/decisions/*.jsonl", LogLine),
    ],
)
def test_what_the_grader_wrote_opens_whole(pattern, model):
    paths = list(STORED.glob(pattern))
    assert paths
    for path in paths:
        whole = path.read_text("utf-8")
        for text in whole.splitlines() if path.suffix == ".jsonl" else [whole]:
            opened, stored = model.model_validate_json(text), json.loads(text)
            assert without_later_keys(opened.model_dump(mode="json"), stored) == without_later_keys(
                stored, stored
            )


@pytest.mark.parametrize("version", VERSIONS, ids=lambda path: path.name)
def test_an_old_folder_exports_and_regrades_to_the_same_marks(grader, version, tmp_path):
    here = shutil.copytree(version, tmp_path / "copy")
    grader("export", "marks", "--to", "brightspace", cwd=here)
    assert EXPORTED[version.name] in (here / "marks/export/brightspace.csv").read_text()
    options = ("--out", "marks", "--course", "course", "--sandbox", "local")
    grader("grade", "sums", "download", *options, cwd=here)
    for path in (here / "marks/class.json", *here.glob("marks/results/*.json")):
        assert json.loads(path.read_text())["format_version"] == 3
    assert without_names(here / "marks") == without_names(version / "marks")
    for path in version.glob("marks/results/*.json"):
        before, after = (
            Result.model_validate_json(each.read_bytes())
            for each in (path, here / "marks/results" / path.name)
        )
        assert set(before.diagnoses) <= set(after.diagnoses)


def test_marking_goes_on_in_a_stored_folder_with_no_course(tmp_path):
    out = shutil.copytree(STORED / "v2/marks", tmp_path / "marks")
    marker = Marker(out, "marker-2")
    assert not marker.desk.to_do
    page = marker.page("student-01-40001")
    assert "It looks at each number once." in page and "Say why once is enough." in page
    assert "Taken back" not in page
    assert "3 students · Stops early" in marker.get("/clusters")
    for _ in range(2):  # the group's 2 points, and the change of a rubric item from -3 to -2
        marker.post("/undo")
    assert (table(out)["900005"]["score"], table(out)["900005"]["style"]) == ("77", "17")


def test_a_stored_record_renders_every_file_again_with_no_course_or_download(tmp_path):
    out = tmp_path / "marks"
    out.mkdir()
    shutil.copy(STORED / "v3/marks/record.sqlite", out)
    marker = Marker(out, "marker-3")
    assert table(out) == table(STORED / "v3/marks")
    assert "Did less of the work" in (out / "reports/900005.html").read_text("utf-8")
    assert "1 late day spent" in (out / "reports/student-02-40002.html").read_text("utf-8")
    assert 'title="emailed.pdf"' in marker.page("student-01-40001")
    for path in STORED.glob("v3/marks/decisions/*"):
        assert (out / "decisions" / path.name).read_bytes() == path.read_bytes()


def test_a_stored_term_exports_and_comes_to_the_same_totals(tmp_path):
    here = shutil.copytree(STORED / "v2", tmp_path / "copy")
    export_term(here / "term", FormatName.BRIGHTSPACE)
    assert "#900002,02,Student,5.8,6,#" in (here / "term/export/brightspace.csv").read_text()
    term(here / "term.toml", here / "again")
    assert (here / "again/term.csv").read_text() == (here / "term/term.csv").read_text()
