"""The markers' files: crashes, editors, damage, and any order of reading."""

from datetime import UTC, datetime
from itertools import permutations

import pytest

from grader.errors import InputError
from grader.gradebook.decisions.log import Decision, LogLine
from grader.record.marker_files import record_step, sync_marker_files
from grader.record.opening import scratch_record
from tests.intake.downloads import RIGHT, write
from tests.records import fill, opened


def line(number, replaces=(), undoes=""):
    said = Decision(action="comment", student="a", text=f"é{number}", replaces=replaces)
    return LogLine(
        id=f"{number:08}",
        assignment="sums",
        marker="ana",
        time=datetime(2025, 1, 1, tzinfo=UTC),
        decisions=() if undoes else (said,),
        undoes=undoes,
    )


def texts(record):
    sync_marker_files(record)
    return [each.decision.text for each in record.decisions.about("a")]


@pytest.fixture
def record(tmp_path):
    with opened(tmp_path / "out", create=True) as record:
        fill(record, [write(tmp_path / "a", {"sums.py": RIGHT})])
        for number in (1, 2):
            record_step(record, line(number))
        yield record


@pytest.fixture
def path(record):
    return record.folder.marker_file("ana")


def test_a_file_that_loses_its_end_anywhere_loses_no_decision_and_says_so(record, path):
    whole = path.read_bytes()
    for end in range(0, len(whole) - 1, 37):
        path.write_bytes(whole[:end])
        assert texts(record) == ["é1", "é2"]
        assert "still stands" in record.take_notices()[0]
        assert path.read_bytes() == whole


@pytest.mark.parametrize(
    ("change", "told"),
    [
        (lambda path, whole: path.write_bytes(whole.splitlines(True)[0]), "lacked 1 step"),
        (lambda path, whole: path.unlink(), "lacked 2 steps"),
        (
            lambda path, whole: path.write_bytes(whole.replace("é2".encode(), b"x")),
            "edited in line 2",
        ),
    ],
    ids=["an older copy", "deleted", "edited"],
)
def test_a_changed_file_changes_nothing_in_silence(record, path, change, told):
    whole = path.read_bytes()
    change(path, whole)
    assert texts(record) == ["é1", "é2"]
    assert told in record.take_notices()[0]
    assert path.read_bytes() == whole


def test_a_file_that_an_editor_saved_still_reads_and_grows(record, path):
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n").rstrip())
    record_step(record, line(3))
    path.touch()
    assert texts(record) == ["é1", "é2", "é3"]
    assert not record.notices


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (b'"action"', b'"act', "line 1 is damaged"),
        (b'"format_version":2', b'"format_version":3', "newer grader"),
        (b'"sums"', b'"other"', "about other, not sums"),
    ],
)
def test_a_faulty_line_is_named_and_never_skipped(record, path, old, new, message):
    path.write_bytes(path.read_bytes().replace(old, new, 1))
    with pytest.raises(InputError, match=message):
        texts(record)


def test_what_stands_does_not_depend_on_the_order_of_the_lines(tmp_path):
    lines = [line(1), line(2, ("00000001.0",)), line(3, ("00000002.0",)), line(4, (), "00000003")]
    source = write(tmp_path / "a", {"sums.py": RIGHT})
    for order in permutations(lines):
        with scratch_record(None) as record, record.transaction():
            fill(record, [source])
            for each in order:
                record.decisions.add_step(each)
            assert texts(record) == ["é2"]
