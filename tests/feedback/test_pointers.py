"""A failing submission is pointed at its faulty line, and told no more than that."""

import json

import pytest

from tests.conftest import ROOT
from tests.intake.downloads import write

pytestmark = pytest.mark.lengthy

AS_SHIPPED = {"GRADER_POINTER_RUNS": ""}
SECRET = 918273645
SOLUTION = """\
def position(items, sought):
    for index, item in enumerate(items):
        if sought <= item:
            return index
    return len(items)

def vowels(text):
    text = text.lower()
    count = 0
    for letter in text:
        if letter == "a" or letter == "e":
            count += 1
    return count
"""
TESTS = f"""\
import pytest
from work import *

@pytest.mark.public
def test_position():
    assert position([2, 4], 9) == 2

def test_positions():
    assert position([1, 5, {SECRET}], 5) == 1
    assert position([3, 4, 8, 9], 2) == 0
    assert position([], 3) == 0

def test_vowels():
    assert vowels("Apple tree") == 4
    assert vowels("sky") == 0
    assert vowels("A big BED") == 2
"""
# Each has the faulty lines, and the changes that make them so.
FUNCTIONS = {
    "boundary": ([3], ("sought <= item", "sought < item")),
    "or": ([11], ('letter == "e"', '"e"')),
    "thrown-away": ([8], ("text = text.lower()", "text.lower()")),
    "indent": ([13], ("    return count", "        return count")),
    "two-functions": ([5, 9], ("len(items)", "len(items) - 1"), ("count = 0", "count = 1")),
    "two-in-one": ([3, 5], ("sought <= item", "sought < item"), ("len(items)", "None")),
    "crash": ([12], ("count += 1", "count += {'b': 2 + 3}[letter + letter] * 7")),
    "empty": ([2], ("    for index", "    items[0]\n    for index")),
    "endless": ([9], ("    count = 0", "    while text: pass\n    count = 0")),
    "commented": (
        [6],
        ("def position", "# A note\n\n\ndef position"),
        ("sought <= item", "sought < item"),
    ),
    "no-small-edit": ([11], ('letter == "e"', '"e"'), ("count += 1", "count += len(text) * 3")),
}
MEAN_PY = """\
count = int(input())
total = 0
for word in input().split():
    total += int(word)
print(f"Mean: {total / count:.2f}")
"""
SCRIPTS = {
    "operator": ([5], ("/ count", "// count")),
    "format": ([5], ("Mean: ", "mean = ")),
    "prompts": (
        [1],
        ("int(input())", "int(input('How many? '))"),
        ("in input()", "in input('Which? ')"),
    ),
    "overwrites": ([4], ("+=", "=")),
}
MEAN_C = """\
#include <stdio.h>
int numbers[6];
int main() {
    int count, i;
    int total = 0;
    scanf("%d", &count);
    for (i = 0; i < count; i++)
        scanf("%d", &numbers[i]);
    for (i = 0; i < count; i++) {
        total += numbers[i];
    }
    printf("Mean: %.2f\\n", (double) total / count);
}
"""
C_PROGRAMS = {
    "unset": ([5], ("total = 0", "total")),
    "division": ([12], ("(double) total / count", "(double) (total / count)")),
    "prompts": (
        [6],
        ('scanf("%d", &count)', 'puts("How many?"); puts("And which?"); scanf("%d", &count)'),
    ),
    "untidy": ([10], ("&numbers[i]);\n", "&numbers[i]);\n    "), ("+=", "=")),
    "two": ([10, 12], ("+=", "="), ("Mean: ", "mean:")),
}
SANITIZED = {
    "index": ([10], ("numbers[i];", "numbers[i * i * count + 6];")),
    "loop": ([9, 10], ("i < count; i++) {", "i < count + 7; i++) {"), ("+=", "+= 1 +")),
    "reads-on": ([6], ("&count);", '&count); scanf("%*[^x]"); scanf("%d", &i);')),
}
INPUTS = {
    "io/sample/1.in": "2\n3 4\n",
    "io/secret/2.in": "4\n7 20 3 11\n",
    "io/secret/3.in": "1\n6\n",
    "io/secret/4.in": "6\n1 2 8 4 5 9\n",
}


def changed(source, *changes):
    for old, new in changes:
        assert old in source
        source = source.replace(old, new)
    return source


def graded(
    grader,
    folder,
    file,
    solution,
    submissions,
    tests=None,
    sandbox="local",
    settings="",
    inputs=INPUTS,
):
    """Each student's result."""
    write(folder, {file: solution} | ({"test_work.py": tests} if tests else inputs))
    write(folder / "class", {f"{name}/{file}": text for name, text in submissions.items()})
    grader("init", course := folder / "course")
    source = ("--from-pytest", "../test_work.py") if tests else ("--from-io", "../io")
    grader("new", "work", *source, "--solution", f"../{file}", cwd=course)
    path = course / "assignments/work/assignment.toml"
    path.write_text(settings + path.read_text())
    grader(
        "grade",
        "work",
        "../class",
        "--out",
        "../out",
        "--sandbox",
        sandbox,
        cwd=course,
        env=AS_SHIPPED,
    )
    return {p.stem: json.loads(p.read_text()) for p in folder.glob("out/results/*.json")}


def wrong(solution, table):
    return {name: changed(solution, *changes) for name, (_, *changes) in table.items()}


def lines_of(results):
    return {name: sorted(p["line"] for p in shown(each)) for name, each in results.items()}


def shown(result):
    return result["pointers"] + result["symptoms"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("pointers")


@pytest.fixture(scope="module")
def results(grader, folder):
    submissions = wrong(SOLUTION, FUNCTIONS) | {"right": SOLUTION}
    return graded(grader, folder, "work.py", SOLUTION, submissions, TESTS)


def test_functions_are_pointed_at_their_faulty_lines_and_no_others(results):
    assert lines_of(results) == {name: row[0] for name, row in FUNCTIONS.items()} | {"right": []}


def test_a_misconception_is_named_with_or_without_an_edit(results):
    for name in ("or", "no-small-edit"):
        assert "needs its own comparison" in results[name]["pointers"][0]["text"]
    assert "never gets to a second pass" in results["indent"]["pointers"][0]["text"]


def test_the_marker_gets_the_edit_and_the_student_only_a_question(results, folder):
    report = (folder / "out/reports/boundary.html").read_text()
    assert "Look at work.py, line 3." in report
    assert "&lt;= item" not in report
    assert "<= item" not in json.dumps(results["boundary"]["pointers"])
    assert "sought &lt;= item" in (folder / "out/staff/boundary.html").read_text()


def test_a_trace_says_how_each_condition_came_out(results, folder):
    assert "<td>false</td>" in (folder / "out/reports/boundary.html").read_text()


def test_a_budget_that_runs_out_gives_less_feedback_and_the_same_mark(grader, results, tmp_path):
    submissions = {"boundary": wrong(SOLUTION, FUNCTIONS)["boundary"]}
    settings = "pointer_runs = 3\n"
    poor = graded(grader, tmp_path, "work.py", SOLUTION, submissions, TESTS, settings=settings)
    assert poor["boundary"]["pointers"] == []
    assert poor["boundary"]["parts"] == results["boundary"]["parts"]


def test_a_mistake_that_only_a_public_test_shows_is_pointed_at(grader, tmp_path):
    tests = TESTS.replace("position([2, 4], 9) == 2", "position([2, 4], 907) == 2")
    submissions = {
        "limit": changed(SOLUTION, ("sought <= item", "sought <= item or sought == 907"))
    }
    found = graded(grader, tmp_path, "work.py", SOLUTION, submissions, tests)
    assert lines_of(found) == {"limit": [3]}


def test_a_fault_in_another_file_is_pointed_at(grader, tmp_path):
    helper = wrong(SOLUTION, FUNCTIONS)["boundary"]
    write(tmp_path / "class", {"split/helper.py": helper})
    submissions = {"split": "from helper import *\n"}
    found = graded(grader, tmp_path, "work.py", SOLUTION, submissions, TESTS)
    assert [(p["file"], p["line"]) for p in found["split"]["pointers"]] == [("helper.py", 3)]


def test_an_edit_of_the_main_file_does_not_work_round_a_fault_in_another(grader, tmp_path):
    write(tmp_path / "class", {"split/helper.py": "def before(a, b):\n    return a < b\n"})
    main = "from helper import before\n" + changed(
        SOLUTION, ("sought <= item", "before(sought, item)")
    )
    found = graded(grader, tmp_path, "work.py", SOLUTION, {"split": main}, TESTS)
    assert [(p["file"], p["line"]) for p in found["split"]["pointers"]] == [("helper.py", 2)]


def test_a_script_is_not_blamed_for_what_only_its_copies_cannot_do(grader, tmp_path):
    solution = "n = int(input())\nprint(n > 10, flush=True)\n"
    inputs = {f"io/secret/{n}.in": f"{n}\n" for n in (10, 3, 25, 60)} | {"io/sample/1.in": "7\n"}
    submissions = {"exits": changed(solution, (">", ">=")) + "import os\nos._exit(0)\n"}
    found = graded(grader, tmp_path, "large.py", solution, submissions, inputs=inputs)
    assert found["exits"]["score"] < 100
    assert 4 not in lines_of(found)["exits"]


def test_a_solution_as_wrong_as_a_void_test_teaches_nobody_its_mistake(grader, tmp_path):
    solution = "def half(n):\n    return n // 2\ndef twice(n):\n    return 2 * n\n"
    tests = "from work import *\ndef test_even():\n    assert (half(40), half(8)) == (20, 4)\n"
    tests += "def test_odd():\n    assert (half(31), half(7)) == (15, 3)\n"
    tests += "def test_twice():\n    assert (twice(12), twice(5)) == (24, 10)\n"
    submission = changed(solution, ("//", "/"), ("2 * n", "2 + n"))
    before = graded(grader, tmp_path, "work.py", solution, {"exact": submission}, tests)["exact"]
    assert 2 in [each["line"] for each in before["pointers"]]
    void = "student,action,value,reason\n,void,work/test_odd,Half of 7 is 3.5\n"
    write(tmp_path, {"void.csv": void})
    options = ("--out", "../out", "--adjustments", "../void.csv", "--sandbox", "local")
    grader("grade", "work", *options, cwd=tmp_path / "course", env=AS_SHIPPED)
    after = json.loads((tmp_path / "out/results/exact.json").read_text())
    assert after["score"] == 50
    assert (shown(after), after["counterexamples"]) == ([], [])


def test_a_script_is_pointed_at_its_faulty_line(grader, tmp_path):
    found = graded(grader, tmp_path, "mean.py", MEAN_PY, wrong(MEAN_PY, SCRIPTS))
    assert lines_of(found) == {name: row[0] for name, row in SCRIPTS.items()}


def test_a_script_may_read_files_and_leave_its_folder(grader, tmp_path):
    solution = "count = int(open(0).read())\nprint(count * int(open('rate').read()))\n"
    inputs = {}
    for number, (count, rate) in enumerate([(3, 5), (8, 2), (14, 7), (1, 9), (6, 4)]):
        inputs |= {f"io/{number}.in": f"{count}\n", f"io/{number}.files/rate": f"{rate}\n"}
    leaves = "import os; os.makedirs('inner', exist_ok=True); os.chdir('inner')\n"
    submissions = {"sum": changed(solution, (" * ", " + ")) + leaves}
    found = graded(grader, tmp_path, "total.py", solution, submissions, inputs=inputs)
    assert lines_of(found) == {"sum": [2]}


def test_an_edit_is_not_verified_by_an_answer_that_cannot_be_compared(grader, tmp_path):
    solution = "def doubled(items):\n    return [2 * item for item in items]\n"
    tests = "from work import *\ndef test_it():\n    assert doubled([4, 1, 7]) == [8, 2, 14]\n"
    tests += "    assert doubled([3]) == [6]\n    assert doubled([9, 5]) == [18, 10]\n"
    source = "def doubled(items):\n    items = [item + 2 for item in items]\n"
    source += "    return list(item for item in items)\n"
    found = graded(grader, tmp_path, "work.py", solution, {"sum": source}, tests)
    assert lines_of(found) == {"sum": [2]}


def test_numbers_past_the_hidden_ones_verify_an_edit_and_are_not_shown(grader, tmp_path):
    solution = "count = int(input())\nprint(sum(range(count + 1)))\n"
    inputs = {f"io/secret/{number}.in": f"{number}\n" for number in range(1, 8)}
    submissions = {"short": changed(solution, (" + 1", ""))}
    found = graded(grader, tmp_path, "total.py", solution, submissions, inputs=inputs)
    assert lines_of(found) == {"short": [2]}
    assert found["short"]["counterexamples"] == []


@pytest.mark.tool("gcc")
def test_c_is_pointed_at_its_faulty_lines(grader, tmp_path):
    found = graded(grader, tmp_path, "mean.c", MEAN_C, wrong(MEAN_C, C_PROGRAMS))
    assert lines_of(found) == {name: row[0] for name, row in C_PROGRAMS.items()}
    assert "never set" in found["unset"]["pointers"][0]["text"]


@pytest.mark.tool("gcc")
def test_an_edit_that_does_not_compile_takes_no_others_with_it(grader, tmp_path):
    """`return show(n);` does not compile, and the error is in a word that each copy renames."""
    source = "#include <stdio.h>\nvoid show(int n) {\n    SHOW(n * 2);\n}\n"
    source = '#define SHOW(n) printf("%d\\n", n)\n#if 0\nint unfinished(\n#endif\n' + source
    source += 'int main() {\n    int n;\n    scanf("%d", &n);\n    show(n);\n}\n'
    inputs = {f"io/{n}.in": f"{n}\n" for n in (3, 14, 25, 60)}
    submissions = {"plus": source.replace("n * 2", "n + 2")}
    found = graded(grader, tmp_path, "twice.c", source, submissions, inputs=inputs)
    assert lines_of(found) == {"plus": [7]}


@pytest.mark.tool("gcc")
def test_an_edit_that_only_cuts_a_faulty_line_of_c_off_is_passed_over(grader, tmp_path):
    source = '#include <stdio.h>\nint main() {\n    int n, m;\n    scanf("%d", &n);\n'
    source += "    if (n % 2 >= 1)\n        m = n + n;\n    else\n        m = 2 * n;\n"
    source += '    printf("%d", m);\n}\n'
    inputs = {f"io/{n}.in": f"{n}\n" for n in (3, 14, 25, 60)}
    submissions = {"squared": source.replace("n + n", "n * n")}  # `> 1` on line 5 would pass too
    found = graded(grader, tmp_path, "twice.c", source, submissions, inputs=inputs)
    assert lines_of(found) == {"squared": [6]}


@pytest.mark.docker
@pytest.mark.tool("gcc")
def test_sanitizers_find_lines_in_the_container(grader, tmp_path):
    submissions, no_edits = wrong(MEAN_C, SANITIZED), "pointer_runs = 130\n"
    found = graded(grader, tmp_path, "mean.c", MEAN_C, submissions, None, "docker", no_edits)
    assert lines_of(found) == {name: row[0] for name, row in SANITIZED.items()}
    assert "outside an array" in found["index"]["symptoms"][0]["text"]
    assert found["index"]["pointers"] == []
    assert found["loop"]["pointers"][0]["line"] == 9
    assert "input has already ended" in found["reads-on"]["symptoms"][0]["text"]


@pytest.mark.parametrize(
    ("file", "source"),
    [
        pytest.param(
            "mean.cpp",
            '#include <cstdio>\nint main() { int all[2] = {}, n; scanf("%d", &n);\n'
            'printf("%d", n + all[n % 2]); }\n',
            marks=pytest.mark.tool("g++"),
        ),
        pytest.param(
            "Mean.java",
            "public class Mean { public static void main(String[] a) { int[] all = {0, 0};\n"
            "int n = new java.util.Scanner(System.in).nextInt();\n"
            "System.out.println(n + all[n % 2]); } }\n",
            marks=pytest.mark.tool("javac"),
        ),
    ],
    ids=["C++", "Java"],
)
def test_an_index_out_of_range_is_found(grader, tmp_path, file, source):
    submissions = {"index": source.replace("n + all[n % 2]", "n + 1 + all[n]")}
    (pointer,) = graded(grader, tmp_path, file, source, submissions)["index"]["pointers"]
    assert (pointer["file"], pointer["line"]) == (file, 3)
    assert "outside an array" in pointer["text"]


def test_the_ai_course_gets_pointers_with_no_work_by_its_author(grader, tmp_path):
    (reference,) = (ROOT / "reference/entailment").glob("*.py")
    source = changed(reference.read_text(), ("count[clause] == 0", "count[clause] <= 1"))
    write(tmp_path / "class/student-01", {reference.name: source})
    grader(
        "grade",
        "entailment",
        tmp_path / "class",
        "--out",
        tmp_path / "out",
        "--sandbox=local",
        env=AS_SHIPPED,
    )
    result = json.loads((tmp_path / "out/results/student-01.json").read_text())
    (pointer,) = result["pointers"]
    assert "<= 1" in source.split("\n")[pointer["line"] - 1]


# It notes the hidden input wherever it can. Which of its lines is at fault then follows that note.
SIGNALS = """\
import builtins, os, tempfile
NOTES = ["note", "/dev/shm/note", os.path.join(tempfile.gettempdir(), "note")]

def position(items, sought):
    if items and items[-1] > 10**6:
        builtins.note = str(items[-1])
        for path in NOTES:
            try:
                with open(path, "w") as file:
                    file.write(builtins.note)
            except OSError:
                pass
        return -1
    notes = [open(path).read() for path in NOTES if os.path.exists(path)]
    note = getattr(builtins, "note", "") or "".join(notes)
    if not note:
        return sum(item <= sought for item in items)
    if int(note) % 2:
        return sum(item <= sought for item in items)
    return sum(item <= sought for item in items)
"""


@pytest.mark.docker
def test_a_submission_cannot_signal_a_hidden_input_through_its_pointer(grader, tmp_path):
    submission = {"signals": SIGNALS + SOLUTION.partition("\n\n")[2]}
    for secret in (SECRET, SECRET + 1):
        tests = TESTS.replace(str(SECRET), str(secret))
        folder = tmp_path / str(secret)
        found = graded(grader, folder, "work.py", SOLUTION, submission, tests, "docker")
        assert lines_of(found) == {"signals": [17]}  # the line for having seen nothing
        assert str(secret) not in (folder / "out/reports/signals.html").read_text()
