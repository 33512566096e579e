import re
from html import unescape

from hypothesis import given
from hypothesis import strategies as st

from grader.reports.colouring import coloured_lines

PIECES = ["'", '"', "'''", "\\", "#", "\n", "<b>", "&lt;", "if", " ", "x"]


@given(st.lists(st.sampled_from(PIECES)).map(lambda pieces: "".join(pieces) + "x"))
def test_every_line_keeps_its_text_and_closes_its_tags(source):
    for line, html in zip(source.split("\n"), coloured_lines(source), strict=True):
        assert html.count("<span") == html.count("</span>") == html.count("<") / 2
        assert unescape(re.sub("<[^>]*>", "", str(html))) == line


def test_a_keyword_in_a_string_or_comment_is_not_one():
    (line,) = coloured_lines("if 'if': # if")
    assert re.findall(r'class="(\w+)"', line) == ["keyword", "string", "comment"]
