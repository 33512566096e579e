"""Which of an nbgrader notebook's test cells are public, and which names they set in it."""

from pathlib import Path

from grader.importers import nbgrader_cells
from grader.importers.nbgrader_cells import SourceCell


def converted(*cells):
    """A cell is the solution's code, or a test's code with what students see of it."""
    sources = []
    for number, cell in enumerate(cells, 1):
        code, shown = (cell, cell) if isinstance(cell, str) else cell
        sources.append(SourceCell(number, f"c{number}", code, shown, 1, cell != code, False))
    return list(nbgrader_cells.tests_of(sources, Path("ps.ipynb")))


def visible(code):
    return code, code


def test_a_cell_that_reads_a_hidden_tests_value_is_hidden_until_it_is_set_again():
    cells = ["xs = []", ("xs = [1]", ""), visible("assert xs"), "xs = [2]", visible("assert xs")]
    assert [test.is_public for test in converted(*cells)] == [False, False, True]


def test_an_expected_value_stays_out_of_the_notebook_unless_its_code_reads_that_name():
    solution = "expected = 0\ndef f(): return rate"
    (test,) = converted(solution, ("expected, rate = 7181, 2\nassert f() == rate", ""))
    assert "in_notebook=['rate']" in test.body
