"""Right programs keep their marks, whatever the habits of their authors and their editors."""

import pytest

from grader.errors import InputError
from grader.marking.review import review_reasons
from tests.kinds.program.programs import marks_of

IO = 'io = "io"\n'
CASES = {"io/sample/a.in": "21\n", "io/b.in": "4\n"}
DOUBLE = "print(2 * int(input()))\n"
C_KEYS = IO + 'build = "gcc p.c -o p"\nrun = "./p"'
IN_C = """#include <stdio.h>
int depth(int n) { volatile int one = 1; return n ? depth(n - 1) + one : 0; }
TYPE main() { int n; scanf("%d", &n); BEFORE; printf("%d\\n", 2 * n); AFTER; }
"""
needs_gcc = pytest.mark.tool("gcc")


def in_c(before="", after="", type="int"):
    return IN_C.replace("BEFORE", before).replace("AFTER", after).replace("TYPE", type)


def result(built, source):
    marks = marks_of(built, source)
    return marks.score, " ".join(review_reasons(marks))


WAITS = "Its output is right, but it then waits for more input."


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        (DOUBLE + "input()", WAITS),
        (DOUBLE + "input('Press Enter to close')", WAITS),
        (DOUBLE + "print('Press Enter')\ninput()", WAITS),
        (DOUBLE + "exit(1)", "Its output is right, but it does not end with the exit status 0."),
        ("print(3 * int(input()))\ninput()", ""),
        ("input()\n" + DOUBLE, ""),
    ],
)
def test_a_right_answer_with_an_odd_ending_goes_to_a_person(build, source, reason):
    assert result(build(DOUBLE, IO, CASES), source) == (0, reason)


@pytest.mark.lengthy
@needs_gcc
def test_c_may_have_void_main_and_a_stack_as_large_as_the_memory_limit(build):
    built = build(in_c(), C_KEYS, CASES, "p.c")
    assert result(built, in_c(type="void")) == (100, "")
    assert result(built, in_c("n++", type="void")) == (0, "")
    assert result(built, in_c("n += depth(1000000) - 1000000")) == (100, "")
    large = "volatile char a[16 << 20]; for (int i = 0; i < sizeof a; i += 4096) a[i] = 1"
    assert result(built, in_c(large)) == (100, "")
    assert result(built, in_c("depth(-1)")) == (0, "")
    assert result(built, in_c(after='printf("Press a key"); getchar(); getchar()')) == (0, WAITS)


@pytest.mark.lengthy
@needs_gcc
def test_c_for_another_compiler_goes_to_a_person_and_a_plain_error_does_not(build):
    built = build(in_c(), C_KEYS, CASES, "p.c")
    assert "a header that grading lacks" in result(built, "#include <conio.h>\n" + in_c())[1]
    assert "another system's compiler" in result(built, in_c().replace("scanf", "scanf_s"))[1]
    assert "newer standard" in result(built, in_c("bool done = true"))[1]
    assert "Linux's standard headers" in result(built, in_c() + "int getline(char *s) {}")[1]
    assert result(built, in_c("done = 1")) == (0, "")


@pytest.mark.lengthy
@needs_gcc
def test_c_may_be_split_into_more_files(build):
    built = build(in_c(), C_KEYS, CASES, "p.c")
    files = {"p.c": "int same(int);\n" + in_c("n = same(n)"), "old.c": in_c()}
    files["same.c"] = "int same(int n) { return n; }"
    assert built.runner.mark(built.suite, files).score == 100


@pytest.mark.lengthy
@needs_gcc
def test_waiting_for_a_key_in_a_loop_is_seen_with_no_public_case(build):
    built = build(in_c(), C_KEYS, {"io/b.in": "4\n"}, "p.c")
    assert result(built, in_c(after="while (getchar() != 'q')")) == (0, WAITS)
    assert result(built, in_c("while (getchar() != 'q')")) == (0, "")


# What is left on the stack is mostly addresses, of which the system changes some bits on each run.
UNSET = """#include <stdio.h>
void earlier(void) { volatile long address = (long) &address; }
int unset(void) { volatile long left; return left >> 16 & 1; }
int main() { int n; scanf("%d", &n); earlier(); printf("%d\\n", 2 * n + unset()); }
"""
SEVEN = {f"io/{n}.in": f"{n}\n" for n in range(7)}


@pytest.mark.lengthy
@needs_gcc
def test_a_program_that_reads_unset_memory_always_goes_to_a_person(build):
    built = build(in_c(), C_KEYS, SEVEN, "p.c")
    for comment in ("// one", "// two", "// three"):
        assert "passes on some runs and fails on others" in result(built, UNSET + comment)[1]


@pytest.mark.lengthy
@needs_gcc
def test_a_file_that_one_run_leaves_is_not_there_for_the_next(build):
    built = build(in_c(), C_KEYS, CASES, "p.c")
    counts_its_runs = 'FILE *f = fopen("log", "a"); fputc(0, f); n *= ftell(f); fclose(f)'
    assert result(built, in_c(counts_its_runs)) == (100, "")


@pytest.mark.lengthy
@needs_gcc
def test_a_reference_that_reads_unset_memory_is_refused(build):
    with pytest.raises(InputError, match="different results each time"):
        build(UNSET, C_KEYS, SEVEN, "p.c")


@pytest.mark.lengthy
def test_cases_after_time_outs_still_earn_their_marks(build):
    built = build(DOUBLE, IO, {f"io/{n}.in": f"{n}\n" for n in range(8)})
    assert result(built, "n = int(input())\nwhile n < 3: pass\nprint(2 * n)") == (62.5, "")
    verdicts = [case.verdict for case in marks_of(built, "while True: pass").parts[0].cases]
    assert verdicts == 5 * ["timeout"] + 3 * ["not_run"]
