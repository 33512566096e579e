"""javac decides what a Java program's files and main class are called."""

import re
import zipfile

import pytest
import tomllib

from grader.importers.compiler_queries import examine_java
from grader.importers.program_files import proposed
from grader.kinds.program.host.java import class_started_by
from grader.languages.language import Commands
from tests.kinds.program.programs import IO, first_failure, graded, imported, program
from tests.samples import write

needs_a_jdk = pytest.mark.tool("javac")
RIGHT = program("Main.java")
MAIN = "public static void main(String[] a) {}"
RECURSION = "static int depth(int n) { return n == 0 ? 0 : depth(n - 1) + 1; }"


def named(name, step="total += number", members=""):
    return program("Main.java", step).replace("class Main {", f"class {name} {{ {members}")


@pytest.mark.parametrize(
    ("command", "started"),
    [
        ("java Main", "Main"),
        ("java -ea -cp src a.b.Main Other", "a.b.Main"),
        ("cd out && /usr/bin/java Main < x", "Main"),
        ("java -jar p.jar", ""),
        ("java Main.java", ""),
        ("make run", ""),
    ],
)
def test_the_class_in_a_run_command_is_found(command, started):
    assert class_started_by(command) == started


@pytest.mark.parametrize(
    ("started", "build"), [("A", "javac A.java"), ("a.b.A", "javac -d . *.java")]
)
def test_commands_are_proposed_for_the_main_class(started, build):
    assert proposed("A.java", ["A.java"], Commands(), started) == (build, f"java {started}")


@pytest.mark.lengthy
@needs_a_jdk
@pytest.mark.parametrize(
    ("source", "file", "started"),
    [
        (f"/*\npublic class Main\n*/\n  public class Sum {{ {MAIN} }}", "Sum.java", "Sum"),
        (
            f"package a.b; class H {{ long n = 1L << 40; }} class S {{ {MAIN} }}",
            "key.java",
            "a.b.S",
        ),
    ],
)
def test_a_solutions_main_class_is_what_the_compiler_finds(tmp_path, source, file, started):
    sources = {"key.java": write(tmp_path, {"key.java": source}) / "key.java"}
    found = examine_java("key.java", sources, ["key.java"])
    assert (found.main_file, found.class_names[file]) == (file, started)


@pytest.mark.lengthy
@pytest.mark.docker
@needs_a_jdk
def test_names_packages_and_deep_recursion_cost_nothing(grader, tmp_path):
    imported(grader, tmp_path, "Main.java")
    helper = "package lab1;\nclass Adder { static int add(int a, int b) { return a + b; } }"
    deep = "total += number + depth(60000) - 60000"
    submissions = {
        "indented/Main.java": "// class Main\n  " + named("Sum", deep, RECURSION),
        "package/Lab.java": "package lab1;\n" + named("Lab", "total = Adder.add(total, number)"),
        "package/Adder.java": helper,
        "endless/Main.java": named("Sum", "total = depth(-1)", RECURSION),
    }
    results = graded(grader, tmp_path, submissions)

    marks = {student: (result["score"], result["status"]) for student, result in results.items()}
    assert marks == {
        "indented": (100, "graded"),
        "package": (100, "graded"),
        "endless": (0, "graded"),
    }
    overflow = first_failure(results["endless"])
    assert overflow["message"].startswith("StackOverflowError")
    assert overflow["frames"][-1] == ["Main.java", 1, "depth"]
    report = (tmp_path / "marks/reports/indented.html").read_text()
    assert "Main.java was compiled as Sum.java" in report


@pytest.mark.lengthy
@needs_a_jdk
def test_the_main_file_may_be_in_a_folder_and_its_release_is_pinned(grader, tmp_path):
    write(tmp_path, {"course.toml": 'title = "T"\nseed = 1\n', "mine/src/Main.java": RIGHT})
    write(tmp_path / "io", IO)
    grader("new", "total", "--from-io", "io", "--solution", "mine", cwd=tmp_path)
    settings = tomllib.loads((tmp_path / "assignments/total/assignment.toml").read_text())
    assert settings["file"] == "src/Main.java"
    release = re.fullmatch(r"javac --release (\d+) .*", settings["parts"][0]["build"])[1]

    local = ("--sandbox", "local")
    results = graded(grader, tmp_path, {"s1/src/Main.java": named("Sum")}, *local)
    assert (results["s1"]["score"], results["s1"]["status"]) == (100, "graded")
    grader("gradescope", "total", "--out", "g.zip", *local, cwd=tmp_path)
    assert f"openjdk-{release}-jdk" in zipfile.ZipFile(tmp_path / "g.zip").read("setup.sh").decode()
