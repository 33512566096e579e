"""For each kind of slip in Python, some edit of the faulty line mends it."""

import pytest

from grader.feedback.pointers.bare_source import bare_source
from grader.feedback.pointers.edits import original_line
from grader.feedback.pointers.failed_runs import crashes, only_step
from grader.feedback.pointers.misconceptions import misconceptions
from grader.feedback.pointers.output_edits import OutputEdits, lines_with_text
from grader.feedback.pointers.python_edits import python_edits
from grader.feedback.pointers.shared_state import shared_state
from grader.model.outcome import Frame
from grader.model.verdict import CaseResult, Verdict

LISTS = [[], [1], [2, 1], [1, 1, 2], [3, 1, 2, 2, 2], [1, 2, 1, 3]]
# The body of f(xs), with its faulty line marked, and what it should give.
SLIPS = {
    "swap": (
        "a, b = 0, 1\nfor _ in xs:\n  a = b\n  b = a + b #\nreturn a",
        lambda xs: [0, 1, 1, 2, 3, 5][len(xs)],
    ),
    "branches in the wrong order": (
        "if len(xs) > 0:\n  return 1\nelif len(xs) > 2: #\n  return 2\nreturn 0",
        lambda xs: (len(xs) > 0) + (len(xs) > 2),
    ),
    "if for elif": (
        "n = 0\nif len(xs) > 3:\n  n = 3\nif len(xs) > 1: #\n  n = 2\nif xs:\n  n = 1\nreturn n",
        lambda xs: [0, 1, 2, 2, 3, 3][len(xs)],
    ),
    "print for return": ("if xs:\n  print(1) #\nelse:\n  print(2)", lambda xs: 1 if xs else 2),
    "inner loop from 0": (
        "n = 0\nfor i in range(len(xs)):\n  for j in range(len(xs)): #\n    n += xs[j]\nreturn n",
        lambda xs: sum(i * x for i, x in enumerate(xs)),
    ),
    "no reset": (
        "run = 0\nfor x in xs:\n  if x == 2:\n    run += 1 #\nreturn run",
        lambda xs: 3 if xs[-1:] == [2] and len(xs) == 5 else int(xs[-1:] == [2]),
    ),
    "last group": (
        "ns, n = (), 0\nfor x in xs:\n  n += x\n  if x == 2:\n    ns += (n,)\nreturn ns #",
        lambda xs: (*(sum(xs[: i + 1]) for i, x in enumerate(xs) if x == 2), sum(xs)),
    ),
    "one slip twice on a line": (
        "n = len(xs)\nreturn n, xs.count(2), xs.index(2) if 2 in xs else None #",
        lambda xs: (len(xs), xs.count(1), xs.index(1) if 1 in xs else None),
    ),
    "elif for if": (
        "n = 0\nif 1 in xs:\n  n += 1\nelif 2 in xs: #\n  n += 10\nreturn n",
        lambda xs: (1 in xs) + 10 * (2 in xs),
    ),
    "a search for the loop's own item": (
        "n = 0\nfor x in xs:\n  n += x * xs.index(x) #\nreturn n",
        lambda xs: sum(i * x for i, x in enumerate(xs)),
    ),
    "a position for its item": (
        "n = 0\nfor i in range(len(xs)):\n  n += 10 * i #\nreturn n",
        lambda xs: 10 * sum(xs),
    ),
    "one pass of a sort": (
        "for i in range(len(xs) - 1): #\n  if xs[i] < xs[i + 1]:\n"
        "    xs[i], xs[i + 1] = xs[i + 1], xs[i]\nreturn xs",
        lambda xs: sorted(xs, reverse=True),
    ),
    "needless error": ("if sum(xs) > 5:\n  raise ValueError #\nreturn len(xs)", len),
    "missing case": ("n = xs[0] #\nreturn n", lambda xs: xs[0] if xs else 0),
}


def function(body):
    return "def f(xs):\n" + "".join(f"  {row}\n" for row in body.split("\n"))


def is_right(source, oracle):
    names = {"print": lambda *_, **__: None}
    try:
        exec(source.replace("while", "if"), names)  # so that no edit makes it endless
        return all(names["f"](list(xs)) == oracle(xs) for xs in LISTS)
    except Exception:
        return False


def marked_line(source):
    return source[: source.index("#")].count("\n") + 1


@pytest.mark.filterwarnings("ignore::SyntaxWarning")
@pytest.mark.parametrize("slip", SLIPS)
def test_the_first_edit_that_mends_a_slip_is_at_its_line(slip):
    body, oracle = SLIPS[slip]
    source = function(body)
    assert not is_right(source, oracle)
    edits = python_edits(source, None, (), OutputEdits("", ""))
    first = next(edit for edit in edits if is_right(edit.source, oracle))
    assert first.line == marked_line(source)
    assert all(edit.line > 1 for edit in edits)  # the signature is the template's


def test_a_sort_of_the_students_own_is_not_worked_round():
    body = "for i in range(len(xs) - 1):\n  if xs[i] > xs[i + 1]:\n    xs[i] = 0\nreturn xs"
    edits = python_edits(function(body), None, (), OutputEdits("", ""))
    assert edits
    assert not any("sorted" in edit.source for edit in edits)


def test_no_edit_compares_a_value_with_itself():
    edits = python_edits(function("n = 9\nreturn n > 5"), None, (), OutputEdits("", ""))
    assert any("n > xs" in edit.source for edit in edits)
    assert not any("n > n" in edit.source for edit in edits)


def test_an_answer_in_another_order_is_asked_about_its_order():
    source = function("return [x for x in xs]")
    edits = python_edits(source, None, (), OutputEdits("", ""))
    assert "order" in next(edit for edit in edits if is_right(edit.source, sorted)).slip.question


def test_a_line_that_an_edit_added_goes_with_the_line_after_it():
    assert original_line("def f(xs):\n  return xs", "def f(xs):\n  xs = []\n  return xs", 2) == 2


@pytest.mark.parametrize(
    ("body", "title"),
    [
        ("for x in xs:\n  x = x + 1 #\nreturn xs", "Assigning to a loop's variable"),
        ("n = 1\ndouble(n) #\nreturn n", "A result thrown away"),
        ("if not double: #\n  return 1", "A function that is not called"),
        ("return xs[0] and xs[1] == 'X' #", "One comparison for two values"),
    ],
)
def test_a_misconception_is_found_only_where_a_run_reaches(body, title):
    source = function(body) + "def double(n):\n  n = 2 * n\n"
    (found,) = misconceptions(source, range(9))
    assert (found.line, found.title) == (marked_line(source), title)
    assert misconceptions(source, [1]) == []


@pytest.mark.parametrize(
    "body",
    [
        "import numpy as np\nreturn np.sort(xs)",
        "import matplotlib.pyplot as plt\nplt.title('A')",
        "xs.set(1)",
        "return xs and xs[0] == 1",
        "return xs[0] and xs[0][1] == 1",
        "def g(): pass\ng = xs\nif g: return 1",
        "xs.replace(1, 2, inplace=True)",
        "xs.title = 'A'\nreturn xs.title",
        "for row in xs:\n  row += [0]",
        "for x in xs:\n  xs = xs[:]\n  xs.remove(x)",
        "return found\ndef reset():\n  global found\n  found = []",
        "found = []\ndef g():\n  return found",
    ],
)
def test_code_of_which_a_misconception_would_be_false_is_not_told_it(body):
    source = function(body) + "found = []\n"
    assert misconceptions(source, range(9)) + shared_state(source, range(9)) == []


def test_a_loop_that_is_left_in_two_ways_is_not_said_to_end_in_one_of_them():
    source = function("for x in xs:\n  if x: break\n  return x")
    (found,) = misconceptions(source, range(9))
    assert "leaves the loop" in found.text and "return" not in found.text


@pytest.mark.parametrize(
    ("row", "words"),
    [
        ("set().pop()", "no item"),
        ("int('2.5')", "number of that type"),
        ("len()", "arguments do not fit"),
        ("[a for a, b in [xs]]", "more or fewer values"),
    ],
)
def test_a_crash_is_told_as_what_it_was(row, words):
    (found,) = crashes(function(row), [crash_of(row)])
    assert words in found.text


def crash_of(row):
    with pytest.raises(Exception) as caught:
        eval(row, {"xs": [], "i": 0})
    message, frames = f"{caught.typename}: {caught.value}", (Frame("work.py", 2, "f"),)
    return CaseResult("example", True, Verdict.EXCEPTION, message, frames)


@pytest.mark.parametrize(
    ("row", "is_pinned"),
    [
        ("1 / len(xs)", True),
        ("{}[1]", True),
        ("xs[0]", True),
        ("max(xs)", True),
        ("'a' + len(xs)", True),
        ("xs[i]", False),  # the loop that sets the index is more often at fault
        ("xs.sort()[0]", False),
    ],
)
def test_a_crash_is_pointed_at_only_if_it_pins_the_fault(row, is_pinned):
    assert [each.line for each in crashes(function(row), [crash_of(row)])] == [2] * is_pinned


@pytest.mark.parametrize(
    ("step", "lines"),
    [
        ("n += 1", [3]),
        ("i += 1", []),
        ("xs.pop()", []),
        ("del xs[0]", []),
        ("if n: continue\n  i += 1", [4]),
        ("i += 1\n  if n: continue", []),
    ],
)
def test_a_loop_is_called_endless_only_if_nothing_in_it_changes_its_condition(step, lines):
    source = function(f"i = n = 0\nwhile i < len(xs):\n  {step}")
    failure = CaseResult("example", True, Verdict.TIMEOUT, "", (Frame("work.py", 4, "f"),))
    assert [each.line for each in crashes(source, [failure])] == lines


def test_the_only_line_that_ran_outside_sound_functions_is_at_fault():
    source = function("return g(xs) + 1") + "def g(xs):\n  return 1\n"
    assert [each.line for each in only_step(source, [2, 4], ["g"])] == [2]
    assert list(only_step(source, [2, 4], [])) == []


def test_a_text_that_no_right_output_has_is_found():
    source = 'print("Sum:", n)\nprintf("debug %d\\n", n);\n# print("debug")\nprint("Never")'
    assert lines_with_text(source, printed="Sum: 3\ndebug 3\n", allowed="Sum: 4\n") == [2]


def test_copies_that_differ_in_comments_and_blank_lines_are_one_source():
    plain = 'x = """a\n\n# kept"""\ny = [1,\n  2]\n'
    noted = '# a note\n\nx = """a\n\n# kept"""  # why\n   \ny = [1,  # one\n\n  2]\n# student-01\n'
    bare = bare_source(noted)
    assert bare.text == bare_source(plain).text == plain
    assert [bare.line_in_file(line) for line in (1, 4, 5)] == [3, 7, 9]
