"""Reads the verdicts in a test runner's report.

This runs in the sandbox, so a hostile report meets the sandbox's limits and never the host's.
"""

from __future__ import annotations

import glob
import json
import math
import os
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple
from xml.etree import ElementTree

from grader.kinds.command.guest.messages import (
    MAX_MESSAGE,
    MAX_NAME,
    MAX_REPORT_BYTES,
    MAX_TESTS,
    ReportedTest,
    State,
)
from grader.kinds.command.guest.tap import read_tap

_COLOUR = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_JUNIT_STATES = {"failure": State.FAILED, "error": State.CRASHED, "skipped": State.SKIPPED}
_MAX_SCORE = 1e9


class BadReport(Exception):
    """Its argument is a key of REPORT_FAULTS."""


class Report(NamedTuple):
    tests: list[ReportedTest]
    total: float | None = None


def report_files(results: str) -> list[str]:
    """The files in the working folder that the setting `results` names."""
    paths = glob.glob(results.partition(":")[2], recursive=True)
    return sorted(path for path in paths if os.path.isfile(path) and not os.path.islink(path))


def read_report(results: str, stdout: str) -> Report:
    """The tests, each under a name of its own. Raises BadReport if there is none."""
    format, has_files, _ = results.partition(":")
    texts = _read_files(report_files(results)) if has_files else [stdout]
    tests: list[ReportedTest] = []
    totals = []
    try:
        for text in filter(str.strip, texts):
            report = _READERS[format](_COLOUR.sub("", text))
            tests += report.tests
            if report.total is not None:
                totals.append(report.total)
    except (ValueError, TypeError, LookupError, AttributeError, ArithmeticError) as error:
        raise BadReport("malformed") from error
    except (ElementTree.ParseError, RecursionError) as error:
        raise BadReport("malformed") from error
    if not tests:
        raise BadReport("missing")
    if len(tests) > MAX_TESTS:
        raise BadReport("huge")
    return Report(_tidied(tests), sum(totals) if totals else None)


def _read_files(paths: list[str]) -> list[str]:
    if len(paths) > MAX_TESTS or sum(map(os.path.getsize, paths)) > MAX_REPORT_BYTES:
        raise BadReport("huge")
    texts = []
    for path in paths:
        with open(path, encoding="utf-8-sig", errors="replace") as file:
            texts.append(file.read(MAX_REPORT_BYTES))
    return texts


def _tidied(tests: list[ReportedTest]) -> list[ReportedTest]:
    """Texts are cut short, and a name that comes again is numbered: `sorts #2`."""
    seen: Counter[str] = Counter()
    folder = os.path.join(os.getcwd(), "")
    tidied = []
    for test in tests:
        name = " ".join(test.name.replace(folder, "").split())[:MAX_NAME] or "test"
        seen[name] += 1
        if seen[name] > 1:
            name = f"{name} #{seen[name]}"
        message = "" if test.state is State.PASSED else test.message.replace(folder, "")
        tidied.append(test._replace(name=name, message=message.strip()[: MAX_MESSAGE + 1]))
    return tidied


class _TreeWithoutEntities(ElementTree.TreeBuilder):
    def doctype(self, *_: object) -> None:
        raise BadReport("entities")


def _junit(text: str) -> Report:
    parser = ElementTree.XMLParser(target=_TreeWithoutEntities())
    # The parser goes on after a handler has raised, to the end of the piece that it was given.
    for piece in re.findall(r".{1,256}", _NOT_XML.sub("", text).lstrip(), re.S):
        parser.feed(piece)
    return Report(list(map(_junit_test, parser.close().iter("testcase"))))


def _junit_test(case: ElementTree.Element) -> ReportedTest:
    name = ".".join(filter(None, [case.get("classname"), case.get("name")]))
    stated = case.find("properties/property[@name='points']")
    points = _number(case.get("points") if stated is None else stated.get("value"))
    for tag, state in _JUNIT_STATES.items():
        if (fault := case.find(tag)) is not None:
            message = fault.get("message") or fault.text or fault.get("type") or ""
            return ReportedTest(name, state, message, None, points)
    was_run = case.get("status") not in ("notrun", "disabled")  # as GoogleTest and CTest say it
    return ReportedTest(name, State.PASSED if was_run else State.SKIPPED, "", None, points)


def _gradescope(text: str) -> Report:
    results = json.loads(text, strict=False)
    total = _number(results.get("score"))
    tests = list(map(_gradescope_test, results.get("tests") or ()))
    if total is not None and all(test.score is None for test in tests):
        output = str(results.get("output") or "")
        tests.append(_gradescope_test({"name": "score", "score": total, "output": output}))
    return Report(tests, total)


def _gradescope_test(test: dict[str, Any]) -> ReportedTest:
    score, most = _number(test.get("score")), _number(test.get("max_score"))
    has_passed = score is None or score >= (most or 0)
    if test.get("status") in ("passed", "failed"):
        has_passed = test["status"] == "passed"
    name = str(test.get("name") or test.get("number") or "")
    state = State.PASSED if has_passed else State.FAILED
    return ReportedTest(name, state, str(test.get("output") or ""), score, most)


def _check50(text: str) -> Report:
    """Checks may print before check50 does, so the report starts at the last line that is `{`."""
    report, _ = json.JSONDecoder().raw_decode(text, text.rfind("\n{\n") + 1)
    tests = []
    for check in report.get("results", ()):
        state = State.PASSED if check["passed"] is True else State.FAILED
        message = "\n".join(_check50_lines(check))
        tests.append(ReportedTest(str(check["name"]), state, message, None, 1.0))
    return Report(tests)


def _check50_lines(check: dict[str, Any]) -> Iterator[str]:
    cause = check.get("cause") or {}
    yield f"{check['description']}: {cause.get('rationale')}"
    if cause.get("help"):
        yield str(cause["help"])
    if error := cause.get("error"):
        yield f"{error['type']}: {error['value']}"
    yield from map(str, check.get("log") or ())


def _number(value: Any) -> float | None:
    if value is None:
        return None
    number = float(value)
    if math.isnan(number) or abs(number) > _MAX_SCORE:
        raise ValueError("not a score")
    return number


def _tap(text: str) -> Report:
    return Report(read_tap(text))


_READERS = {"tap": _tap, "junit": _junit, "gradescope": _gradescope, "check50": _check50}
