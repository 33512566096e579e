"""Markdown is rendered, and nothing of a student's can run or fetch."""

import base64
import json

import pytest
from bs4 import BeautifulSoup

from grader.reports.reading import listings

PICTURE = base64.b64encode(b"\x89PNG\r\n\x1a\n" + bytes(300_000)).decode()


def read(text, name="answers.md"):
    files = {"plot.png": "address-of-plot"}
    documents = {(name, "hash"): text.encode()}
    (listing,) = listings({}, documents, {}, lambda name: files.get(name, ""))
    return listing, BeautifulSoup("".join(line.html for line in listing.lines), "html.parser")


def test_maths_tables_and_pictures_are_rendered_and_each_line_keeps_its_number():
    text = (
        f"# Title\n\n![](data:image/png;base64,{PICTURE}) ![a plot](plot.png) ![](lost.png)\n\n"
        "It costs $5 or $10 in a List<int>,\n\nand $x^2$ or \\(y\\).\n\n$$\n\\frac{a}{b}\n$$\n\n"
        "| n | time |\n| - | - |\n| 1 | 2 |\n\nThe end\n"
    )
    listing, page = read(text)
    assert [image["src"][:15] for image in page("img")] == ["data:image/png;", "address-of-plot"]
    assert page.msup and page.mfrac and len(page("math")) == 3 and page.td.text == "1"
    assert "$5 or $10 in a List<int>" in page.text and "not shown: lost.png" in page.text
    assert listing.texts[17] == "The end" and not listing.is_cut


def test_a_notebook_shows_pasted_pictures_and_tables():
    pasted = {"attachments": {"a b.png": {"image/png": PICTURE}}}
    prose = {"cell_type": "markdown", "source": "![](attachment:a%20b.png)", **pasted}
    frame = "<style>* {color: red}</style><table onclick='x()'><tr><td>7</td></tr></table>"
    outputs = [{"data": {"text/html": frame}}, {"data": {"text/latex": "$\\sqrt{2}$"}}]
    code = {"cell_type": "code", "source": "frame", "outputs": outputs}
    _, page = read(json.dumps({"cells": [prose, code]}), "answers.ipynb")
    assert page.img["src"].endswith(PICTURE) and page.msqrt
    assert page.td.text == "7" and not page.table.attrs and "red" not in page.text


@pytest.mark.parametrize(
    "text",
    [
        "<script>alert(1)</script>",
        '<img src="x" onerror="alert(1)"> <img src="https://a.example/seen.png">',
        "![](https://a.example/seen.png) ![](/undo) ![](data:image/svg+xml;base64,PHN2Zy8+)",
        "[a](javascript:alert(1)) [b](/undo) <a href='//a.example'>c</a>",
        '<div id="desk" class="line" data-key="n" style="position:fixed">a</div>',
        "$\\text{<img src=x onerror=alert(1)>}$ $\\href{javascript:alert(1)}{a}$",
        "$\\newcommand{\\a}{\\a\\a}\\a$ $" + "{" * 3000 + "$",
        "<form action=/undo><button>a</button></form></div></main>",
    ],
)
def test_nothing_can_run_fetch_or_pass_for_the_page(text):
    _, page = read(text)
    for element in page.find_all():
        assert element.name not in ("script", "form", "button", "style", "svg")
        assert element.attrs.keys() <= {"display", "target", "rel", "alt", "stretchy"}
