"""Each format of report, as real runners write it, and as hostile code might."""

import json

import pytest

from grader.kinds.command.guest.messages import Answer
from grader.kinds.command.guest.reports import BadReport, read_report
from grader.kinds.command.host.running import load_could_explain


@pytest.fixture
def read(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def read(format, text):
        if format in ("tap", "check50"):
            return read_report(format, text).tests
        (tmp_path / "report").write_text(text)
        return read_report(f"{format}:report", "").tests

    return read


def states(tests):
    return {test.name: test.state.value for test in tests}


def test_tap_has_subtests_directives_and_noise(read):
    text = (
        "gcc -o t t.c\r\nokay then\r\n1..6\r\n"
        "    ok 1 - inner\n    not ok 2 - other\n      ---\n      duration_ms: 3\n"
        "      error: |-\n        ok 9 - quoted\n      ...\nnot ok 1 - outer\n"
        "\x1b[32mok\x1b[0m 2 plain\nok 3 - later # SKIP no\nnot ok 4 - soon # TODO\n"
        "not ok 5\n# got 3\nok 6 - plain\nBail out!\nok 7 - after\n"
    )
    tests = read("tap", text)
    assert states(tests) == {
        "outer > inner": "passed",
        "outer > other": "failed",
        "plain": "passed",
        "later": "skipped",
        "soon": "skipped",
        "test 5": "failed",
        "plain #2": "passed",
    }
    assert [tests[1].message, tests[5].message] == ["ok 9 - quoted", "got 3"]


def test_a_tap_test_that_fails_by_itself_fails_its_subtests(read):
    assert states(read("tap", "    ok 1 - a\nnot ok 1 - b\n")) == {"b > a": "failed"}


def test_junit_has_every_ending_and_points(read):
    text = """\ufeff<?xml version="1.0" encoding="ISO-8859-1"?><testsuites><testsuite>
      <testcase classname="T" name="é"><properties><property name="points" value="3"/></properties>
      </testcase>
      <testcase classname="T" name="b"><failure message="expected 2\x07"/></testcase>
      <testcase name="c"><error>boom</error></testcase>
      <testcase name="d"><skipped/></testcase><testcase name="e" status="notrun"/>
    </testsuite></testsuites>"""
    tests = read("junit", text)
    assert list(states(tests).values()) == ["passed", "failed", "crashed", "skipped", "skipped"]
    assert (tests[0].name, tests[0].max_score, tests[1].message) == ("T.é", 3, "expected 2")


def test_gradescopes_total_stands_for_tests_that_have_no_scores(read):
    (test,) = read("gradescope", json.dumps({"score": 7, "output": "Well done"}))
    assert (test.name, test.score) == ("score", 7)


@pytest.mark.parametrize(
    ("said", "was_busy", "expected"),
    [("timed out", True, True), ("timed out", False, False), ("got 3", True, False)],
)
def test_a_runners_own_time_out_on_a_busy_machine_gives_no_mark(read, said, was_busy, expected):
    tests = read("tap", f"not ok 1 - sums\n# {said}\n")
    assert load_could_explain(Answer([], tests, None, "", [], was_busy, True)) is expected


LAUGHS = '<!DOCTYPE a [<!ENTITY e0 "ha">{}]><testcase name="&e30;"/>'.format(
    "".join(f'<!ENTITY e{n + 1} "&e{n};&e{n};">' for n in range(30))
)


@pytest.mark.parametrize(
    ("format", "text", "fault"),
    [
        ("tap", "Segmentation fault", "missing"),
        ("tap", "ok\n" * 6000, "huge"),
        ("junit", "", "missing"),
        ("junit", "<testsuite><testcase name='a'>", "malformed"),
        ("junit", LAUGHS, "entities"),
        ("junit", '<!DOCTYPE a SYSTEM "other.dtd"><testcase name="a"/>', "entities"),
        ("junit", " " * (9 << 20), "huge"),
        ("gradescope", "[]", "malformed"),
        ("gradescope", "[" * 100_000, "malformed"),
        ("gradescope", '{"tests": [{"score": NaN}]}', "malformed"),
        ("gradescope", '{"tests": [3]}', "malformed"),
        ("check50", '{"error": {"type": "MissingFilesError"}}', "missing"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_report_is_named(read, format, text, fault):
    with pytest.raises(BadReport, match=fault):
        read(format, text)
