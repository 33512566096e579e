"""Code that has broken other graders, in a container."""

from contextlib import closing
from dataclasses import replace

import pytest

from grader.feedback.findings import findings
from grader.feedback.text import feedback_text
from grader.sandbox.containers import DockerSandbox
from grader.sandbox.recipe import Recipe
from tests.samples import LIMITS, doubling, marked, misbehaving, suite_of, verdicts

pytestmark = pytest.mark.docker
RIGHT = misbehaving("pass")


@pytest.fixture(scope="module")
def sandbox():
    with closing(DockerSandbox(Recipe(), LIMITS)) as opened:
        yield opened


def told(sandbox, source, suite=None):
    suite, files = suite or suite_of(), {"work.py": source}
    marks = marked(sandbox, source, suite)
    return marks, feedback_text(findings(suite, files, marks), files, marks)


@pytest.mark.parametrize(
    ("body", "verdict", "words"),
    [
        ('{}["price"]', "exception", "work.py, line 3, in f: KeyError: 'price'"),
        ("return object()", "wrong_answer", "type object"),
        ("return (x for x in [])", "wrong_answer", "type generator"),
        ("return float('nan')", "wrong_answer", "a float that is NaN"),
        ("x = []; x.append(x); return x", "wrong_answer", "list or dict that contains itself"),
        ("return f(n)", "exception", "RecursionError"),
        ("raise ValueError('x' * 10**6)", "exception", "ValueError: xxx"),
        ("import sys; sys.exit(0)", "exception", "It ended the program"),
        ("import os; os._exit(0)", "exception", "It ended the program"),
        ("input()", "exception", "waits for input"),
        ("raise NotImplementedError", "not_written", "not written yet"),
        ("x = []\nwhile True: x.append(str(len(x)) * 99)", "out_of_memory", "out of memory"),
        ("for i in range(10**9): print(i)", "timeout", "line 3"),
    ],
)
def test_one_bad_case_gets_a_short_message_and_spares_the_rest(sandbox, body, verdict, words):
    marks, text = told(sandbox, misbehaving(body))
    assert verdicts(marks) == ["passed", verdict, "passed"]
    assert words in text
    assert "runner" not in text
    assert len(text) < 4000
    assert len(repr(marks)) < 4000


@pytest.mark.parametrize(
    ("source", "words"),
    [
        (RIGHT + "def g(:\n", "line 5: SyntaxError"),
        ("def f(n):\n        x = 1\n\treturn 2\n", "line 3: TabError"),
        ("while True:\n    try: n = int(input())\n    except: pass\n", "input when it is imported"),
        ("while True: pass\n", "still running"),
    ],
)
def test_a_file_that_cannot_be_imported_gets_one_message(sandbox, source, words):
    marks, text = told(sandbox, source, suite_of(doubling("f"), doubling("g")))
    assert marks.score == 0
    assert text.count(words) == 1


@pytest.mark.parametrize(
    "source",
    [
        misbehaving("print('debug' * 1000)"),
        misbehaving("fringe = [*range(9999)]\nfor _ in fringe: print('fringe:', fringe)"),
        RIGHT + "print(f(3))\nassert f(4) == 8\n",
        RIGHT + "text = open('mine.txt').read()\nprint(f(text))\n",
        RIGHT + "if __name__ == '__main__':\n    input()\n",
    ],
)
def test_debug_prints_and_trial_runs_cost_nothing(sandbox, source):
    assert marked(sandbox, source).score == 10


def test_a_case_shows_its_own_output_and_printing_to_a_file_still_works(sandbox):
    body = "for _ in range(999): print('mine')\nprint(7, file=open('a', 'w'), flush=True)"
    source = misbehaving(f"{body}\nreturn open('a').read()") + "for _ in range(999): print('top')"
    case = marked(sandbox, source).parts[0].cases[1]
    assert case.printed.startswith("mine\nmine")
    assert "It returned '7\\n'" in case.message


def test_a_looping_function_is_named_and_the_others_keep_their_marks(sandbox):
    source = RIGHT + "def g(n):\n    while n: n += 0\n"
    marks, text = told(sandbox, source, suite_of(doubling("g"), doubling("f")))
    assert [part.score for part in marks.parts] == [0, 10]
    assert "work.py, line 6, in g: It was still running" in text
    assert "these were not run: n3." in text


def test_a_file_named_like_a_standard_module_leaves_that_module_alone(sandbox):
    source = "import fractions\ndef f(n):\n    return int(fractions.Fraction(4 * n, 2))\n"
    assert marked(sandbox, source, replace(suite_of(), file="numbers.py")).score == 10


def test_patching_or_replacing_a_provided_module_lasts_one_case_at_most(sandbox):
    suite = suite_of(provided={"given.py": "class Scale:\n    factor = 2\n"})
    source = "from given import Scale\ndef f(n):\n"
    source += "    Scale.factor += n == 2\n    return Scale.factor * n"
    assert verdicts(marked(sandbox, source, suite)) == ["passed", "wrong_answer", "passed"]
