"""A part of generated cases gets small examples even if its author wrote none."""

import json

from tests.samples import RIGHT, write_class


def test_a_failure_on_hidden_cases_alone_is_shown_a_small_call_and_its_trace(grader, course):
    cases = course / "assignments/sums/cases.py"
    cases.write_text(cases.read_text().partition("def examples")[0])
    wrong = RIGHT.replace("2 * number", "2 * min(number, 3)")
    write_class(course / "class", {"student-01": wrong})
    done = grader("grade", "sums", "class", "--out", "out", "--sandbox", "local", cwd=course)
    result = json.loads((course / "out/results/student-01.json").read_text())
    code = "from sums import double\ndouble(4)"
    assert result["counterexamples"] == [
        {"part": "double", "code": code, "expected": "8", "got": "6"}
    ]
    assert "sums.py, line 2: It returned 6" in done.stdout
    assert "2 | return 2 * min(number, 3)  # returns 6" in done.stdout
