"""What a case can give a program, and what is judged of it."""

import pytest

from grader.errors import InputError
from tests.kinds.program.programs import cases_of, marks_of, screen

IO = 'io = "io"\n'
DOUBLE = "print(2 * int(input()))"
ONE = {"io/sample/a.in": "21\n"}
needs_gcc = pytest.mark.tool("gcc")


@pytest.mark.parametrize(
    "source",
    [
        "import sys\nsys.stdout.write(str(2 * int(sys.stdin.read())))",
        "import sys\nsys.stdout.buffer.write(b'%d\\r\\n' % (2 * int(sys.stdin.buffer.readline())))",
        "print(2 * int(open(0).read()))\nexit()",
        "import fileinput\nfor line in fileinput.input(): print(2 * int(line))",
        "import os\nos.write(1, b'%d' % (2 * int(os.read(0, 99))))",
        "import threading, time\ndef f(): time.sleep(.02); print(2 * n)\nn = int(input())\n"
        "threading.Thread(target=f).start()",
        "import atexit\natexit.register(print, 2 * int(input()))",
        "import io, sys\nsys.stdout = io.TextIOWrapper(sys.stdout.buffer)\n" + DOUBLE,
        "from dataclasses import dataclass\n@dataclass\nclass A: n: 'int'\n"
        "if __name__ == '__main__': print(2 * A(int(input())).n)",
        "import sys\nprint('debug', file=sys.stderr)\nopen(__file__).read()\n" + DOUBLE,
    ],
)
def test_a_script_runs_as_under_plain_python(build, source):
    assert marks_of(build(DOUBLE, IO, ONE), source).score == 100


def test_a_case_has_arguments_and_files_and_leaves_nothing_for_the_next(build):
    reference = (
        "import os, sys\nassert not os.path.exists('out.txt')\n"
        "out = open('out.txt', 'w')\nout.write(open(sys.argv[1]).read().upper())"
    )
    files = {"io/sample/a.args": "'my file.txt'", "io/sample/a.files/my file.txt": "hi\n"}
    files |= {"io/b.args": "sub/x", "io/b.files/sub/x": b"\xff\n".hex()}
    built = build(reference, IO + 'collect = ["out.*"]', files)
    assert built.suite.parts[0].public[0].expected["files"] == {"out.txt": "HI\n"}
    assert marks_of(built, reference).score == 100
    assert cases_of(built, "")[0].message == "It did not write the file out.txt."
    assert "letter case" in cases_of(built, reference.replace("upper", "lower"))[0].message


@pytest.mark.parametrize(("keys", "score"), [("", 0), ("check_exit = false", 100)])
def test_the_exit_status_must_be_the_references(build, keys, score):
    marks = marks_of(build(DOUBLE + "\nexit(3)", IO + keys, ONE), DOUBLE)
    assert marks.score == score
    assert score or "status 0, and should end with 3" in marks.parts[0].cases[0].message


def test_prompts_count_unless_the_author_leaves_them_out(build):
    asking = "print(2 * int(input('Number? ')))"
    (case,) = cases_of(build(DOUBLE, IO, ONE), asking)
    assert case.message.startswith("The prompts of input() count as output")
    lenient = build(DOUBLE, IO + "ignore_prompts = true", ONE)
    assert marks_of(lenient, asking).score == 100
    (case,) = cases_of(lenient, asking.replace("2 *", "3 *"))
    assert screen(case.session) == "Number? <21\n>[63]\n"


def test_a_script_that_reads_too_much_is_told_so_with_its_line(build):
    (case,) = cases_of(build(DOUBLE, IO, ONE), "input()\ninput('More? ')")
    assert case.message.startswith("It wanted more input")
    assert case.frames[-1][:2] == ("p.py", 2)
    assert screen(case.session) == "<21\n>More? [no more input]\n"


@needs_gcc
def test_a_c_program_that_reads_too_much_is_told_so_and_cannot_change_itself(build):
    source = """#include <stdio.h>
    #include <stdlib.h>
    static int unused[100000000];
    int main() { int a, b = 0; scanf("%d", &a); MORE; printf("%d", 2 * a + b + unused[a]); }"""
    keys = IO + 'build = "gcc p.c -o p"\nrun = "./p"'
    built = build(source.replace("MORE", ""), keys, ONE | {"io/b.in": "4"}, "p.c")
    first, _ = cases_of(built, source.replace("MORE", 'while (scanf("%d", &b) != 1)'))
    assert first.message.startswith("It wanted more input than there is. It was still running")
    if built.executor.sandbox.start().settings["uid"]:  # as it is for root, and in a container
        assert marks_of(built, source.replace("MORE", 'remove("p")')).score == 100


GENERATORS = """
from grader import Case
def public(part, rng):
    yield Case("one", "1\\n", table=1)
def hidden(part, rng):
    for _ in range(4):
        yield [Case("any", {"stdin": f"{(n := rng.randrange(5, 60))}\\n"}, table=n) for _ in "ab"]
"""


def test_generators_and_a_judge_work_as_for_cases(build):
    judge = """
from grader import WrongAnswer
def output(case, output):
    if sum(map(int, output["stdout"].split())) != case.table:
        raise WrongAnswer("They do not add up.")
"""
    built = build("print(int(input()), 0)", "", {"cases.py": GENERATORS, "judge.py": judge})
    assert len(built.suite.parts[0].groups) == 4
    assert marks_of(built, "print(1, int(input()) - 1)").score == 100
    assert cases_of(built, "print(1, 1)")[0].message == "They do not add up."
    assert cases_of(built, "print('no')")[0].doubt


def test_a_generated_input_that_is_not_one_for_a_program_is_refused(build):
    with pytest.raises(InputError, match=r"cases\.py: the input of one must be text"):
        build(DOUBLE, "", {"cases.py": GENERATORS.replace('"1\\n"', "[1]")})


GAME = """
from grader import WrongAnswer
def player(case, ask):
    said = ask(None)
    for _ in range(7):
        guess = int(said.split()[-1])
        said = ask("yes" if guess == case.table else "low" if guess < case.table else "high")
        if guess == case.table:
            return said.strip()
    raise WrongAnswer("It needs more than 7 guesses.")
"""
GUESSER = """
import time
low, high = 0, 64
while (said := input(f"Is it {(guess := (low + high) // 2)} ")) != "yes":
    low, high = (guess, high) if said == "low" else (low, guess)
print("Got it")
"""


def test_a_conversation_plays_an_interactive_program(build):
    files = {"cases.py": GENERATORS, "judge.py": GAME}
    built = build(GUESSER, 'conversation = "player"', files)
    pausing = GUESSER.replace("    low, high = (", "    time.sleep(0.03)\n    low, high = (")
    assert marks_of(built, pausing).score == 100
    case = cases_of(built, GUESSER.replace("(low + high) // 2", "high - 1"))[0]
    assert case.message == "It needs more than 7 guesses."
    assert screen(case.session).startswith("Is it 63 <high\n>Is it 62 <high\n>")
    assert "had already ended" in cases_of(built, "print(3)")[0].message
    assert "still waits for input" in cases_of(built, GUESSER + "input()")[0].message
