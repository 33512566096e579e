"""Finding and reading a notebook or a package, however it was handed in."""

import ast
import json

import nbformat
import pytest
from hypothesis import given
from hypothesis import strategies as st

from grader.marking.handed_in import notebooks
from grader.marking.handed_in.contents import SubmittedFile, contents
from grader.marking.handed_in.selection import select
from grader.marking.handed_in.tree import on_disk
from grader.marking.handed_in.wanted_files import WantedFiles
from grader.model.cells import cells_of
from grader.model.source import python_in_cell
from tests.importers.bringing import notebook, write

NOTEBOOK = WantedFiles("hw.ipynb", {"hw.ipynb": "# %% [cell 1]\ndef f(): ...\n"}, {}, True)
WORK = notebook("def f(): return 1")


def selected(folder, files):
    return select(contents(on_disk(write(folder, files)).inside()), NOTEBOOK)


@pytest.mark.parametrize(
    ("cell", "python"),
    [
        ("%matplotlib inline\n!ls \\\n  -l\nx = 1", "None\nNone\nx = 1"),
        ("if x:\n    !ls", "if x:\n    None"),
        ("files = !ls\nlen?", "files = None\nNone"),
        ("%time x = f()\ny = %time g()", "x = f()\ny = g()"),
        ("%%capture out\nx = 1", "None\nx = 1"),
        (">>> x = 1", "x = 1"),
        ("  x = 1\n  y = 2", "x = 1\ny = 2"),
        ("x = (7\n% 2\n!= 0)\n%who", "x = 7 % 2 != 0\nNone"),
        ("x = 7 \\\n% 2", "x = 7 % 2"),
        ("ls = cd = 1", "ls = cd = 1"),
    ],
)
def test_the_rules_read_the_python_in_a_cell(cell, python):
    assert ast.unparse(ast.parse(python_in_cell(cell))) == python
    assert python_in_cell(cell).count("\n") == cell.count("\n")


@pytest.mark.parametrize("version", [3, 4])
def test_both_formats_that_nbformat_writes_are_read(version):
    read = nbformat.reads(notebook("# Title", "x = 'é'\ny = 2", "# %% [cell 9]\nz = 3"), 4)
    code = notebooks.notebook_code(nbformat.writes(read, version).encode())
    assert [cell.number for cell in cells_of(code)] == [2, 3]
    assert cells_of(code)[0].source == "x = 'é'\ny = 2"


def test_outputs_do_not_count_against_the_size(tmp_path):
    large = notebook("def f(): return 1", output='"1", ' * notebooks.MAX_VALUES)
    assert "return 1" in selected(tmp_path, {"hw.ipynb": large}).files["hw.ipynb"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "it is empty"),
        (WORK[:-30], "cut short"),
        ("<!DOCTYPE html>", "a web page"),
        ("{\n<<<<<<< HEAD\n", "git merge"),
        ("[1]", "has no cells"),
        ('{"cells": [3]}', "cell 1 is damaged"),
        ('{"cells": [{"cell_type": "code", "source": [1]}]}', "cell 1 is damaged"),
        ("[" * 100_000, "damaged"),
        ("[" + "[]," * 2_000_000, "too many values"),
        (json.dumps({"cells": [{}] * 2001}), "more than 2,000 cells"),
        (notebook("x = 1\n" * 40_000), "more than 200 kB of code"),
        (b"\xff\xfe\x00", "damaged"),
    ],
    ids=range(12),
)
def test_a_damaged_notebook_goes_to_review_with_its_cause(tmp_path, content, cause):
    selection = selected(tmp_path, {"hw.ipynb": content})
    assert not selection.files
    assert cause in selection.review[0]


def test_a_huge_notebook_is_not_read(tmp_path):
    with open(tmp_path / "hw.ipynb", "wb") as file:
        file.truncate(notebooks.MAX_BYTES + 1)
    assert "Clear its outputs" in selected(tmp_path, {}).review[0]


@given(st.lists(st.text("%!\\\n\r '\"(#=?x\ud800", max_size=30), max_size=4))
def test_any_cells_give_text_that_can_be_stored(sources):
    cells = [{"cell_type": "code", "source": source} for source in sources]
    code = notebooks.notebook_code(json.dumps({"cells": cells}).encode())
    assert code.encode().count(b"[cell ") == sum(bool(source.strip()) for source in sources)


def test_exports_checkpoints_and_other_notebooks_are_no_rivals(tmp_path):
    files = {"hw.ipynb": WORK, "hw.py": "def f(): return 2", "helper.py": "x = 1"}
    files |= {".ipynb_checkpoints/hw-checkpoint.ipynb": notebook("def f(): pass")}
    selection = selected(tmp_path, files | {"scratch.ipynb": notebook("y = 1")})
    assert (set(selection.files), selection.review) == ({"hw.ipynb", "helper.py"}, ())


TEMPLATE = dict.fromkeys(("shop/__init__.py", "shop/cart.py", "shop/tax/rates.py"), "")
PACKAGE = WantedFiles("shop/__init__.py", TEMPLATE, {"shop/db.py": ""}, True)


def chosen(*paths, blank=()):
    found = [SubmittedFile(path, text=path) for path in paths] + [
        SubmittedFile(path, text="") for path in blank
    ]
    return select(found, PACKAGE)


@pytest.mark.parametrize(
    ("cart", "rates"),
    [
        ("shop/cart.py", "shop/tax/rates.py"),
        ("a.zip/my lab/src/shop/cart.py", "a.zip/my lab/src/shop/tax/rates.py"),
        ("shop.zip/cart.py", "shop.zip/tax/rates.py"),
        ("Shop-main/cart.py", "Shop-main/tax/rates.py"),
        ("cart-1.py", "rates.py"),
    ],
)
def test_a_package_is_found_wherever_it_lies(cart, rates):
    selection = chosen(
        cart, rates, "x/build/lib/shop/cart.py", blank=[f"old/{p}" for p in TEMPLATE]
    )
    assert selection.files == TEMPLATE | {"shop/cart.py": cart, "shop/tax/rates.py": rates}
    assert not selection.review


@pytest.mark.parametrize(
    ("paths", "reason"),
    [
        ([f"{copy}/{path}" for copy in "ab" for path in TEMPLATE], "Different folders"),
        (["shop/cart.py"], "Expected shop/tax/rates.py too"),
        (["notes.py", "tests/__init__.py"], "Expected the folder shop"),
    ],
)
def test_a_doubtful_package_goes_to_review(paths, reason):
    assert reason in chosen(*paths).review[0]
