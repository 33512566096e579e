"""A test that starts the submission as a program. `exercises/` compares verdicts with pytest's."""

import pytest

from grader.errors import InputError
from grader.importers.file_paths import find_solution
from grader.kinds.pytest.host.commands import Unsupported, read_arguments, read_shell_line

SCRIPT = "print(2 * int(input()))\n"
TESTS = """
import subprocess, sys
def test_double():
    done = subprocess.run([sys.executable, "double.py"], input="41389", text=True, stdout=-1)
    assert done.stdout == "82778\\n"
"""
LIMITS = "[limits]\ncpu_seconds = 0.3\nwall_seconds = 0.3\nmemory_mb = 64"


@pytest.fixture
def judged(build):
    """The reference can be imported, but a submission need not have a main guard."""
    reference = f"if __name__ == '__main__':\n    {SCRIPT}"
    built = build({"double.py": reference}, {"test_double.py": TESTS}, top=LIMITS)
    return lambda source: built.runner.mark(built.suite, {"double.py": source})


def test_each_way_of_failing_is_named(judged):
    assert judged(SCRIPT).score == 100
    for source, verdict, message in (
        ("print(input())", "wrong_answer", "assert '41389"),
        ("input(); input()", "exception", "more input than the test gives"),
        ("while True: pass", "timeout", "0.3 s of CPU time"),
        ("import time; time.sleep(60)", "timeout", "slept or waited"),
        ("while True: print('x' * 9999)", "wrong_answer", "kept printing"),
        ("raise NotImplementedError", "not_written", ""),
    ):
        (case,) = judged(source).parts[0].cases
        assert case.verdict == verdict and message in case.message, source


def test_a_crash_has_the_students_lines_and_output(judged):
    (case,) = judged("def f():\n    print('so far')\n    1 / 0\nf()").parts[0].cases
    assert case.frames == (("double.py", 4, "<module>"), ("double.py", 3, "f"))
    assert (case.message, case.printed) == ("ZeroDivisionError: division by zero", "so far\n")
    assert judged("\nprint(").import_failure.frames[-1].line == 2


def test_a_script_finds_no_answer_in_its_memory_or_its_folder(judged, sent):
    searching = """
import gc, glob, re
texts = [open(path, errors="replace").read() for path in glob.glob("**/*.py", recursive=True)]
texts += [str(each) for each in gc.get_objects() if type(each) in (list, tuple)]
print(*re.findall(r"827\\d\\d", " ".join(texts))[:1])
"""
    assert judged(searching).score == 0
    assert "82778" not in "".join(sent) and b"82778".hex() not in "".join(sent)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("os.system('python3 double.py; ls')", "Another process than the submission"),
        ("exec(open('double.py').read() + 'x = 1')", "Text that is run as code"),
    ],
)
def test_any_other_way_to_run_it_is_refused_with_its_line(build, line, cause):
    with pytest.raises(InputError, match=f"test_double.py, line 3: .*{cause}"):
        build({"double.py": SCRIPT}, {"test_double.py": f"import os\ndef test_it():\n    {line}"})


@pytest.mark.parametrize("saved_as", ["double.py", "answer.py", "solution/double.py"])
def test_new_takes_the_scripts_name_from_the_command(tmp_path, saved_as):
    (tmp_path / "solution").mkdir()
    files = {"test_it.py": f"import tools\n{TESTS}", "tools.py": "", saved_as: SCRIPT}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    given, tests = tmp_path / saved_as.partition("/")[0], {"test_it.py": tmp_path / "test_it.py"}
    assert find_solution([given], tests, tmp_path).written == {"double.py": tmp_path / saved_as}


FILES = ("total.py", "shop/__main__.py", "shop/cart.py")


@pytest.mark.parametrize(
    ("line", "file", "argv"),
    [
        ("./total.py 'a b' \"|\"", "total.py", ("./total.py", "a b", "|")),
        ("/usr/bin/python3.11 -W ignore -B /autograder/total.py", "total.py", ("total.py",)),
        ("python -m shop -u", "shop/__main__.py", ("shop/__main__.py", "-u")),
        ("python src/shop/cart.py 2 > out", "shop/cart.py", ("src/shop/cart.py", "2")),
    ],
)
def test_a_command_is_read_as_a_shell_would_read_it(line, file, argv):
    command = read_shell_line(line, FILES)
    assert (command.file, command.argv) == (file, argv)


@pytest.mark.parametrize(
    "line",
    ["", "python", "python -m pylint total.py", "./total.py | sort", "./total.py $HOME", "a'"],
)
def test_a_command_that_does_more_is_not_guessed_at(line):
    with pytest.raises(Unsupported):
        read_shell_line(line, FILES)
    with pytest.raises(Unsupported):
        read_arguments([line], FILES)
