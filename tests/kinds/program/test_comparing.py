"""What each comparison forgives, and how it words what it does not."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from grader.kinds.program.builder.settings import ProgramSettings
from grader.kinds.program.host import display
from grader.kinds.program.host.comparison import first_difference
from tests.kinds.program.programs import screen


def difference(expected, actual, **settings):
    details = ProgramSettings(id="p", points=1, **settings).details("p.py")
    return first_difference(expected, actual, details)


@pytest.mark.parametrize(
    ("expected", "actual", "forgiven_by"),
    [
        ("a b\nc\n", "a b\nc\n", "exact lines tokens"),
        ("a b\nc\n", "a b  \r\nc", "lines tokens"),
        ("a\n", "a\n\n\n", "lines tokens"),
        ("", "\n", "lines tokens"),
        ("a b\nc\n", " a  b c\n", "tokens"),
        ("a\nb\n", "a\n\nb\n", "tokens"),
        ("0.3333333\n", "0.33333333333\n", "tokens"),
        ("3\n", "3.0\n", "tokens"),
        ("1e3", "1000.0000001", "tokens"),
        ("0.33\n", "0.34\n", ""),
        ("1000000000\n", "1000000001\n", ""),
        ("1000000007", "1e+09", ""),
        ("1000000007", "1000000008.0", ""),
        ("1000000007", "1000000007.0", "tokens"),
        ("3", "3.0000001", ""),
        ("9007199254740993", "9007199254740992.0", ""),
        ("3", "1e99999999999999999999999", ""),
        ("20000.01", "20000.02", ""),
        ("20000.010000", "20000.010007", "tokens"),
        ("1.5", "nan", ""),
        ("1e999", "2e999", ""),
        ("a b", "a\u00a0b", ""),
        ("Yes\n", "yes\n", ""),
        ("a\n", "a\nb\n", ""),
    ],
)
def test_each_comparison_forgives_only_its_own(expected, actual, forgiven_by):
    ways = ("exact", "lines", "tokens")
    passing = [way for way in ways if difference(expected, actual, compare=way) is None]
    assert passing == forgiven_by.split()


@pytest.mark.parametrize(
    ("actual", "message"),
    [
        (
            "Sum:3\nBye\n",
            'Only the spacing differs. Line 1 has "Sum:3" where the answer has "Sum: 3".',
        ),
        ("Sum: 3\nBYE\n", "Only the letter case differs. Line 2"),
        ("sum:3\nbye\n", "Only the spacing and the letter case differ."),
        ("Sum: 3\n", 'It stops too soon. Next should come "Bye".'),
        ("", 'It printed nothing. It should start with "Sum: 3".'),
        ("Sum: 3\nBye\nNone\n", 'It goes on after the answer ends, with "None" on line 3.'),
        ("Sum:\u00a03\0\udcff\nBye\n", 'Line 1 has "Sum:⟨U+00A0⟩3␀⟨byte FF⟩"'),
    ],
)
def test_the_message_says_plainly_what_differs(actual, message):
    assert difference("Sum: 3\nBye\n", actual).message.startswith(message)


def test_a_tolerance_and_letter_case_can_be_chosen():
    assert (
        difference("A 0.33", "a 0.34", compare="tokens", tolerance=0.02, ignore_case=True) is None
    )


def test_patterns_must_match_in_order():
    settings = {"compare": "patterns", "patterns": [r"\b7\b", "done"]}
    assert difference("", "It is 7.\nAll done", **settings) is None
    assert "lacks a match for done" in difference("", "done: 7", **settings).message


def test_without_patterns_the_references_lines_must_appear_as_whole_words():
    assert difference("7\nok\n", "Number? The sum is 7, ok.", compare="patterns") is None
    for wrong in ("17 ok", "7.5 ok", "-7 ok", "ok 7"):
        assert difference("7\nok\n", wrong, compare="patterns")


def test_a_late_difference_is_shown_with_its_surroundings_and_its_spaces():
    expected = "".join(f"line {n}\n" for n in range(1000))
    actual = expected.replace("line 500\n", "line  500\n")
    shown = screen(
        display.terminal([("output", actual)], difference(expected, actual).actual, True)
    )
    assert "line 499\nline [·]500\nline 501" in shown
    assert shown.startswith("[…]") and shown.endswith("[…]") and len(shown) < 300


TEXTS = st.text("ab1. \t\r\n\x1b\udcff", max_size=12)


@given(TEXTS, TEXTS, st.sampled_from(["lines", "tokens", "exact"]))
def test_any_difference_is_marked_in_text_that_is_safe_to_show(expected, actual, compare):
    found = difference(expected, actual, compare=compare)
    assert (found is None) == (difference(actual, expected, compare=compare) is None)
    if found:
        shown = display.terminal([("output", actual)], found.actual, True)
        assert any(style == "differs" for style, _ in shown)
        assert (screen(shown) + found.message).replace("\n", "").replace("\t", "").isprintable()
