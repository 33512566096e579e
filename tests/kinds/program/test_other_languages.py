"""Languages that have no module, a choice of languages, and programs whose main is the staff's."""

import subprocess
import sys

import pytest

from tests.kinds.program.programs import IO, first_failure, graded, imported, program
from tests.samples import write

pytestmark = pytest.mark.lengthy

LOCAL = ("--sandbox", "local")
PERL = '<STDIN>; $total += $_ for <STDIN>; print "How many? Total: $total\\n";\n'
SCRIPTS = {
    "total.js": """const [, ...all] = require("fs").readFileSync(0, "utf8").split("\\n");
console.log("How many? Total: " + all.reduce((a, b) => a + Number(b), 0));
""",
    "total.R": 'all <- scan("stdin", quiet = TRUE)\ncat("How many? Total:", sum(all[-1]), "\\n")\n',
}


def scores(results):
    return {student: (result["status"], result["score"]) for student, result in results.items()}


@pytest.mark.parametrize(
    ("file", "crash", "message"),
    [
        pytest.param("total.js", "\nnull.x;", "TypeError: ", marks=pytest.mark.tool("node")),
        pytest.param("total.R", 'stop("no")', "Error: no", marks=pytest.mark.tool("Rscript")),
    ],
)
def test_a_script_needs_no_commands(grader, tmp_path, file, crash, message):
    imported(grader, tmp_path, file, source=SCRIPTS[file])
    work = {f"right/{file}": SCRIPTS[file], f"crashing/{file}": crash}
    results = graded(grader, tmp_path, work, *LOCAL)
    assert scores(results) == {"right": ("graded", 100), "crashing": ("graded", 0)}
    assert first_failure(results["crashing"])["message"].startswith(message)


@pytest.mark.docker
@pytest.mark.tool("perl")
def test_any_language_works_with_its_own_commands(grader, tmp_path):
    refused = imported(grader, tmp_path, "total.pl", source=PERL, expect=2)
    assert "Give --run CMD" in refused.stderr
    imported(grader, tmp_path, "total.pl", "--run", "perl total.pl", source=PERL)
    work = {
        "student-01/total.pl": f"use List::Util; use POSIX; {PERL}",
        "student-02/total (1).pl": PERL.replace("+=", "="),
    }
    results = graded(grader, tmp_path, work)
    assert scores(results) == {"student-01": ("graded", 100), "student-02": ("graded", 33.33)}


@pytest.mark.tool("gcc")
@pytest.mark.tool("perl")
def test_students_choose_among_a_parts_languages(grader, tmp_path):
    imported(grader, tmp_path, "total.py")
    with (tmp_path / "assignments/total/assignment.toml").open("a") as settings:
        settings.write('languages = ["c", { file = "total.pl", run = "perl total.pl" }]\n')
    template = (tmp_path / "student_template/total/total.py").read_text()
    work = {
        "python/total.py": program("total.py"),
        "c/total.c": program("main.c"),
        "c/total.py": template,
        "renamed/main.c": program("main.c", "total = number"),
        "perl/total.pl": PERL,
        "broken/total.c": program("main.c", "+"),
        "both/total.c": program("main.c"),
        "both/total.py": program("total.py"),
    }
    results = graded(grader, tmp_path, work, *LOCAL)
    assert scores(results) == {
        **dict.fromkeys(("python", "c", "perl"), ("graded", 100)),
        "renamed": ("graded", 33.33),
        "broken": ("graded", 0),
        "both": ("needs_review", 100),
    }
    assert results["broken"]["import_failure"]["frames"][0][:2] == ["total.c", 5]
    grader("handout", "total", "--out", "given", cwd=tmp_path)
    folder = write(tmp_path / "given", {"total.c": program("main.c")})
    checked = subprocess.run([sys.executable, "check.py"], cwd=folder, capture_output=True)
    assert b"1 of 1 public cases pass" in checked.stdout


ADDERS = {
    "add.c": ("main.c", "int add(int a, int b) { return a + b; }", "int add(int, int);\n"),
    "add.py": ("total.py", "def add(a, b): return a + b", "from add import add\n"),
    "Add.java": ("Main.java", "class Add { static int add(int a, int b) { return a + b; } }", ""),
}


@pytest.mark.parametrize(
    ("file", "options"),
    [
        pytest.param("add.c", (), marks=pytest.mark.tool("gcc")),
        ("add.py", ("--provided", "mine/total.py")),
        pytest.param("Add.java", ("--provided", "mine/Main.java"), marks=pytest.mark.tool("javac")),
    ],
)
def test_the_staff_may_have_the_main(grader, tmp_path, file, options):
    driver, solution, heading = ADDERS[file]
    call = "total = Add.add(total, number)" if heading == "" else "total = add(total, number)"
    write(tmp_path / "mine", {driver: heading + program(driver, call)})
    said = imported(grader, tmp_path, file, *options, source=solution, io=IO).stdout
    assert f"hand in {file}." in said and f"are given these files: {driver}" in said
    work = {f"right/{file}": solution, f"wrong/{file}": solution.replace("a + b", "b")}
    work[f"wrong/{driver}"] = program(driver)  # which would pass, were it used
    results = graded(grader, tmp_path, work, *LOCAL)
    assert scores(results) == {"right": ("graded", 100), "wrong": ("graded", 33.33)}
