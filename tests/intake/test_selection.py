from dataclasses import replace

import pytest

from grader.marking.handed_in.contents import contents
from grader.marking.handed_in.selection import select
from grader.marking.handed_in.tree import on_disk
from grader.marking.handed_in.wanted_files import WantedFiles
from grader.model.reason import ReasonCode
from tests.intake.downloads import FORTY, RIGHT, TEMPLATE, WANTED, write, zipped


@pytest.fixture
def selected(tmp_path):
    def run(files, wanted=WANTED):
        return select(contents(on_disk(write(tmp_path, files)).inside()), wanted)

    return run


@pytest.mark.parametrize(
    ("files", "found"),
    [({}, "no files"), ({"essay.pdf": "%PDF"}, "essay.pdf"), ({"sums.pyc": b"\0"}, "sums.pyc")],
)
def test_without_the_file_review_says_what_was_found_and_expected(selected, files, found):
    selection = selected(files)
    assert not selection.files
    assert selection.review == (f"Expected sums.py, but found {found}.",)


@pytest.mark.parametrize(
    "name",
    [
        *("sums (1).py", "Sums.py", "sums-2.py", "sums.py.txt", "sums.py.py", "sums - Copy.PY"),
        *("my work/part 1/sums.py", "hw1.py"),
    ],
)
def test_a_renamed_or_buried_file_is_graded_with_a_note(selected, name):
    selection = selected({name: RIGHT, "test_sums.py": "import sums"})
    assert (selection.files, selection.review) == ({"sums.py": RIGHT}, ())
    assert selection.notes == (f"{name} was graded as sums.py.",)


def test_a_zip_in_a_zip_is_opened(selected):
    selection = selected({"a.zip": zipped({"b.ZIP": zipped({"src\\sums.py": RIGHT})})})
    assert selection.notes == ("a.zip/b.ZIP/src/sums.py was graded as sums.py.",)


@pytest.mark.parametrize("rival", ["sums (1).py", "old/sums.py", "sums_final.py"])
def test_two_different_candidates_need_review(selected, rival):
    selection = selected({"sums.py": RIGHT, rival: FORTY})
    assert selection.files == {"sums.py": RIGHT}
    assert f"could be sums.py: sums.py, {rival}" in selection.review[0]


@pytest.mark.parametrize("other", [RIGHT.replace("\n", "\r\n"), TEMPLATE, ""])
def test_a_copy_or_a_blank_template_is_no_rival(selected, other):
    selection = selected({"sums.py": other, "sums (1).py": RIGHT})
    assert (selection.files, selection.review) == ({"sums.py": RIGHT}, ())


def test_clutter_and_an_edited_provided_module_are_listed_and_left_out(selected):
    clutter = ["__MACOSX/._sums.py", ".venv/lib/sums.py", ".git/HEAD", "env1/sums.py"]
    files = dict.fromkeys([*clutter, "env1/pyvenv.cfg"], FORTY) | {"given.py": "LIMIT = 9"}
    selection = selected({"a.zip": zipped(files | {"sums.py": RIGHT})})
    assert (selection.files, selection.review) == ({"sums.py": RIGHT}, ())
    assert "Your changes to given.py were not used" in selection.notes[1]
    unused = {path.removeprefix("a.zip/") for path, why in selection.fates if why}
    assert unused == {"__MACOSX", ".venv", ".git", "env1", "given.py"}


def test_other_files_are_taken_only_where_the_assignment_allows(selected):
    files = {f"hw/{name}": "x = 1" for name in ("extra-1.py", "pack/more.py", "given.py")}
    files |= {"hw/sums.py": RIGHT, "outside.py": ""}
    assert list(selected(files).files) == ["sums.py"]
    taken = selected(files, replace(WANTED, extra_files=True)).files
    assert sorted(taken) == ["extra.py", "pack/more.py", "sums.py"]


@pytest.mark.parametrize(
    ("source", "text"),
    [
        (b"\xef\xbb\xbfx = '\xc3\xa9'\r\n", "x = 'é'\n"),
        (b"# coding: latin-1\nx = '\xe9'\n", "# coding: latin-1\nx = 'é'\n"),
    ],
)
def test_source_is_decoded_as_python_would(selected, source, text):
    assert selected({"sums.py": source}).files == {"sums.py": text}


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (RIGHT.encode("utf-16"), "saved as UTF-16"),
        (b"\n\nx = '\xe9'", "not UTF-8"),
        (b"# coding: zlib\n", "not UTF-8"),
        (b"# coding: unicode_escape\n'\\ud800'", "not UTF-8"),
        (b"#" * 200_001, "larger than 200 kB"),
    ],
    ids=["utf-16", "latin-1", "codec", "surrogate", "large"],
)
def test_source_that_cannot_be_read_needs_review(selected, source, cause):
    selection = selected({"sums.py": source})
    assert not selection.files
    assert cause in selection.review[0]


@pytest.mark.parametrize("name", ["sums.py", "main.c", "Main.java"])
def test_an_empty_source_file_goes_to_a_person(tmp_path, name):
    found = contents(on_disk(write(tmp_path, {name: " \n"})).inside())
    (reason,) = select(found, WantedFiles(name, {name: "// Write here\n"}, {})).reasons
    assert (reason.code, reason.text) == (ReasonCode.FILE_EMPTY, f"{name} is empty.")
