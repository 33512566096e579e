"""`grader new --from-io` takes the folders that instructors have, and the result works anywhere."""

import json
import os
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import pytest

from grader.errors import InputError
from grader.importers import compiler_queries, program_files
from grader.kinds.program.builder.io_folder import read_folder
from grader.languages.language import Commands
from tests.kinds.program.programs import IO, graded, imported, program
from tests.samples import write


@pytest.mark.parametrize(
    ("given", "answer"),
    [
        ("1.in", "1.out"),
        ("1.IN", "1.Ans"),
        ("1.in.txt", "1.expected.txt"),
        ("input1.txt", "output1.txt"),
        ("1_input.txt", "1_output.txt"),
        ("inputs/1.txt", "outputs/1.txt"),
        ("in/1.in", "out/1.out"),
    ],
)
def test_an_input_finds_its_answer_however_they_are_named_and_saved(tmp_path, given, answer):
    files = {given: b"\xef\xbb\xbf4\r\n", answer: "8\r\n", "README.md": "", ".DS_Store": ""}
    (case,) = read_folder(write(tmp_path, files))
    assert (case.name, case.input(False), case.text("answer", False)) == (
        "1",
        {"stdin": "4\n"},
        "8\n",
    )


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"notes.txt": ""}, "has no input files"),
        ({"1.in": "", "2.out": ""}, "2.out has no input"),
        ({"1.in": "", "1.out": "", "1.ans": ""}, "are both the answer of 1"),
    ],
)
def test_a_folder_that_is_unclear_is_refused(tmp_path, files, cause):
    with pytest.raises(InputError, match=cause):
        read_folder(write(tmp_path, files))


MAIN_C = '#include "util.h"\nint main(void) {}'


@pytest.mark.parametrize(
    ("files", "given", "main", "commands"),
    [
        ({"a b.py": ""}, {}, "a_b.py", ("", "python3 a_b.py")),
        ({"m.cpp": ""}, {}, "m.cpp", ("g++ -Wall -O2 m.cpp -o m", "./m")),
        ({"key.c": ""}, {"build": "cc main.c"}, "main.c", ("cc main.c", "./a.out")),
        (
            {"m.c": MAIN_C, "util.h": "", "util.c": ""},
            {},
            "m.c",
            ("gcc -Wall -O2 m.c util.c -o m -lm", "./m"),
        ),
    ],
)
def test_commands_are_proposed(tmp_path, files, given, main, commands):
    given = Commands(**given)
    found, sources = program_files.solution_files(
        [write(tmp_path, files) / next(iter(files))], given
    )
    sources |= program_files.compiled_with(sources, tmp_path, given)
    assert (found, program_files.proposed(found, list(sources), given)) == (
        main,
        Commands(*commands),
    )


@pytest.mark.tool("g++")
@pytest.mark.parametrize(
    ("file", "source", "build", "pinned"),
    [
        ("m.c", "int main(void) {}", "gcc m.c -o m", "gcc -std=gnu17 m.c -o m"),
        ("m.c", "", "cc -c m.c && cc m.o", "cc -std=gnu17 -c m.c && cc -std=gnu17 m.o"),
        ("m.cpp", "int main() {}", "g++ m.cpp", "g++ -std=gnu++17 m.cpp"),
        ("m.cpp", "consteval int f() { return 1; }", "g++ m.cpp", "g++ -std=gnu++20 m.cpp"),
        ("m.c", "", "gcc -std=c99 m.c", "gcc -std=c99 m.c"),
        ("m.c", "", "make", "make"),
    ],
)
def test_the_languages_version_is_pinned_unless_the_author_has(
    tmp_path, file, source, build, pinned
):
    sources = {file: write(tmp_path, {file: source}) / file}
    assert compiler_queries.with_standard(build, sources) == pinned


@pytest.mark.lengthy
@pytest.mark.tool("gcc")
def test_a_compiler_anywhere_on_the_users_path_is_found(grader, tmp_path, monkeypatch):
    with tempfile.TemporaryDirectory() as folder:  # unlike tmp_path, open to the student's user
        compiler = write(Path(folder), {"our-cc": '#!/bin/sh\nexec gcc "$@"\n'}) / "our-cc"
        compiler.chmod(0o755)
        compiler.parent.chmod(0o755)
        monkeypatch.setenv("PATH", folder, prepend=os.pathsep)
        imported(grader, tmp_path, "main.c", "--build", "our-cc main.c")
        grader("handout", "total", "--out", "handout", "--sandbox", "local", cwd=tmp_path)
        handout = write(tmp_path / "handout", {"main.c": program("main.c")})
        assert subprocess.run([sys.executable, "-S", "check.py"], cwd=handout).returncode == 0


def test_an_answer_that_the_reference_disagrees_with_is_an_error(grader, tmp_path):
    io = IO | {"secret/2.out": "How many? Total: 8\n"}
    said = imported(grader, tmp_path, "total.py", io=io, expect=1).stdout
    assert "mine/io/secret/2.out: the reference disagrees with it. Line 1 has" in said
    assert not (tmp_path / "assignments").exists()


def test_a_missing_compiler_says_what_to_install(grader, tmp_path):
    done = imported(grader, tmp_path, "main.c", "--build", "clang-99 main.c", expect=1)
    assert "needs `clang-99`" in done.stdout and "apt install" in done.stdout


@pytest.mark.tool("gcc")
@pytest.mark.lengthy
def test_a_c_assignment_is_verified_handed_out_and_graded_alike_everywhere(grader, tmp_path):
    imported(grader, tmp_path, "main.c")
    mistake = 'title = "Last"\nhint = "Keep a running total."\nloses = ["output"]\n'
    mistake += '[[edit]]\nold = "total += number"\nnew = "total = number"\n'
    accepted = program("main.c", "total -= -number")
    write(tmp_path / "reference/total", {"wrong/last.toml": mistake, "accepted/a.c": accepted})
    local = ("--sandbox", "local")
    grader("verify", *local, cwd=tmp_path)

    wrong = "/* Olá */\n" + program("main.c", "total = number")
    results = graded(grader, tmp_path, {"s1.c": wrong.encode("cp1252"), "s2.c": accepted}, *local)
    assert (results["s1"]["score"], results["s1"]["diagnoses"]) == (33.33, ["last"])
    assert (results["s2"]["score"], results["s2"]["status"]) == (100, "graded")

    grader("handout", "total", "--out", "handout", *local, cwd=tmp_path)
    handout = write(tmp_path / "handout", {"main.c": wrong})
    assert [path.name for path in handout.rglob("*.in")] == ["1.in"]
    checked = subprocess.run([sys.executable, "-S", "check.py"], cwd=handout, capture_output=True)
    assert "| Total: 3\n      |        ^\n" in checked.stdout.decode()
    write(handout, {"main.c": accepted})
    assert subprocess.run([sys.executable, "-m", "pytest", "-q"], cwd=handout).returncode == 0

    grader("gradescope", "total", "--out", "g.zip", *local, cwd=tmp_path)
    root = write(tmp_path / "autograder", {"submission/main.c": wrong})
    zipfile.ZipFile(tmp_path / "g.zip").extractall(root / "source")
    start = f"from grader.checker.gradescope import *; main(Path({str(root)!r}))"
    subprocess.run([sys.executable, "-S", "-c", start], cwd=root / "source", check=True)
    assert json.loads((root / "results/results.json").read_text())["score"] == 33.33
    assert "build-essential" in (root / "source/setup.sh").read_text()
