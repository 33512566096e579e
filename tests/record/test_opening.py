"""A record is upgraded whole or not at all, is never harmed, and may be shared by processes."""

import json
import shutil
import sqlite3
import subprocess
import sys
import zipfile
from contextlib import closing

import pytest

from grader.errors import InputError
from grader.record.folder import OutputFolder
from grader.record.opening import open_record
from tests.conftest import ROOT
from tests.intake.downloads import RIGHT, write
from tests.records import fill, opened

OLD_FOLDERS = ("v1/marks", "v2/marks", "v2/essay-marks")
DIES_AT = """
import os, sys
from pathlib import Path
from grader.record import folder, opening
from grader.record.upgrade import carrying, old_folder
module, name = sys.argv[2].split(".")
setattr(globals()[module], name, lambda *arguments, **options: os._exit(9))
opening.open_record(folder.OutputFolder(Path(sys.argv[1])))
"""
DECIDES = """
import secrets, sys
from datetime import UTC, datetime
from pathlib import Path
from grader.gradebook.decisions.log import Decision, LogLine
from grader.record import folder, marker_files, opening
record = opening.open_record(folder.OutputFolder(Path(sys.argv[1])))
for number in range(15):
    code = record.mark("a").submission.code
    id, marker, now = secrets.token_hex(8), sys.argv[2], datetime.now(UTC)
    said = Decision(action="add", student="a", submission=code, points=-1, text=id)
    line = LogLine(id=id, assignment="sums", marker=marker, time=now, decisions=(said,))
    marker_files.record_step(record, line)
"""


def stored(name, tmp_path):
    version, _, folder = name.partition("/")
    return shutil.copytree(ROOT / "tests/stored" / version, tmp_path / version) / folder


def old_marks(out):
    rows = json.loads((out / "class.json").read_text())["rows"]
    return {row["student"]: (row["score"], row["status"], row["parts"]) for row in rows}


def marks(out):
    with opened(out) as record:
        return {mark.student.id: (mark.score, mark.status, mark.parts) for mark in record.marks()}


@pytest.mark.parametrize("name", OLD_FOLDERS)
def test_an_old_folder_opens_with_every_mark_and_decision_and_a_backup(name, tmp_path):
    out = stored(name, tmp_path)
    before = {path.relative_to(out).as_posix(): path.read_bytes() for path in out.rglob("*.json*")}
    lines = [line for path in out.glob("decisions/*") for line in path.read_text().splitlines()]
    rows = len((out / "adjustments.csv").read_text().splitlines()) - 1
    assert old_marks(out) == marks(out)
    with opened(out) as record:
        steps = record.decisions.steps_by_marker().values()
        assert {id for ids in steps for id in ids} == {json.loads(line)["id"] for line in lines}
        assert len(record.decisions.rows()) == rows
    with zipfile.ZipFile(out / "history/before-upgrade.zip") as backup:
        assert {name: backup.read(name) for name in before} == before


@pytest.mark.lengthy
@pytest.mark.parametrize(
    "step", ["carrying._keep_the_mark", "old_folder.back_up", "os.replace", "shutil.rmtree"]
)
def test_a_kill_in_the_middle_of_an_upgrade_loses_nothing(step, tmp_path):
    out = stored("v2/marks", tmp_path)
    killed = subprocess.run(
        [sys.executable, "-c", f"import shutil{DIES_AT}", out, step], check=False
    )
    assert killed.returncode == 9
    assert old_marks(out) == marks(out)
    assert not (out / "work").exists()


@pytest.fixture
def out(tmp_path):
    with opened(tmp_path / "out", create=True) as record:
        fill(record, [write(tmp_path / "a", {"sums.py": RIGHT})])
    return tmp_path / "out"


@pytest.mark.parametrize(
    "damage",
    [
        lambda whole: b"",
        lambda whole: b"not a database" * 100,
        lambda whole: whole[: len(whole) // 2],
        lambda whole: whole[:8192].ljust(len(whole), b"\xff"),
    ],
    ids=["empty", "another file", "cut", "overwritten"],
)
def test_a_damaged_record_is_refused_and_left_as_it_is(out, damage):
    path = out / "record.sqlite"
    path.write_bytes(damaged := damage(path.read_bytes()))
    with pytest.raises(InputError, match=r"record\.sqlite is damaged"):
        open_record(OutputFolder(out), create=True)
    assert path.read_bytes() == damaged


def test_a_newer_record_is_refused_and_left_as_it_is(out):
    with closing(sqlite3.connect(out / "record.sqlite")) as database:
        database.execute("PRAGMA user_version = 4")
    before = (out / "record.sqlite").read_bytes()
    with pytest.raises(InputError, match="from a newer grader"):
        open_record(OutputFolder(out), create=True)
    assert (out / "record.sqlite").read_bytes() == before


@pytest.mark.lengthy
def test_several_processes_decide_in_one_record_at_once(out):
    markers = [subprocess.Popen([sys.executable, "-c", DECIDES, out, name]) for name in "xyz"]
    assert [marker.wait() for marker in markers] == [0, 0, 0]
    assert marks(out)["a"][0] == 80 - 45
