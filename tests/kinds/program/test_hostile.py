"""Whatever a program or its source does, it fails alone. These run only in a container."""

import pytest

from grader.sandbox.executor import SandboxType
from tests.kinds.program.programs import cases_of, marks_of

pytestmark = [pytest.mark.docker, pytest.mark.tool("gcc"), pytest.mark.lengthy]

SOURCE = """#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
int main() { int n; scanf("%d", &n); switch (n) { HABITS } printf("%d\\n", 2 * n); }
"""
HABITS = [
    ('for (;;) puts("y");', "wrong_answer", "printed more than 32 kB"),
    ('for (;;) fputs("y", stderr);', "timeout", "CPU time"),
    ('printf("\\xff\\x1b[2J");', "wrong_answer", "⟨byte FF⟩␛[2J"),
    ("for (;;) fork();", "timeout", "CPU time"),
    ("close(0); close(1); close(2); pause();", "timeout", "slept or waited"),
    ("close(1);", "wrong_answer", "printed nothing"),
    ("if (!fork()) { setsid(); pause(); }", "passed", ""),
    ("for (;;) { volatile char *p = malloc(4096); *p = 1; }", "out_of_memory", "128 MB"),
    ("kill(getppid(), SIGKILL); pause();", "exception", "Killed"),
    ('FILE *f = fopen("big", "w"); for (;;) if (fputs("yyyy", f) < 0) abort();', "exception", ""),
    ('if (!remove("p") || fopen("p.c", "w")) return 1;', "passed", ""),
]


@pytest.fixture
def built(build):
    """Each odd input is in a part of its own, as two time-outs end a part."""
    keys = 'build = "gcc p.c -o p"\nrun = "./p"\n'
    parts = 'io = "io/0"\n' + keys
    files = {}
    for n in range(len(HABITS)):
        files |= {f"io/{n}/1.in": f"{n}", f"io/{n}/2.in": "99 " + "0" * 200_000}
        parts += f'[[parts]]\nid = "p{n}"\npoints = 1\nio = "io/{n}"\n{keys}' if n else ""
    limits = "build_memory_mb = 200"
    return build(SOURCE.replace("HABITS", ""), parts, files, "p.c", SandboxType.DOCKER, limits)


def test_a_hostile_case_fails_and_the_next_passes(built):
    habits = " ".join(f"case {n}: {{ {habit[0]} }} break;" for n, habit in enumerate(HABITS))
    marks = marks_of(built, SOURCE.replace("HABITS", habits))
    for part, (habit, verdict, words) in zip(marks.parts, HABITS, strict=True):
        hostile, after = part.cases
        assert (hostile.verdict, after.verdict) == (verdict, "passed"), (habit, hostile.message)
        assert words in hostile.message


def test_no_process_or_shared_memory_is_left_for_the_next_case(built):
    hopper = "if (!fork()) { close(1); close(2); for (;;) { setsid(); if (fork()) _exit(0); } }"
    habits = f"""
        case 0: {hopper} usleep(20000); break;
        case 1: shmget(7, 99, 01600); break;
        case 99: if (shmget(7, 99, 0600) >= 0) return 1;
            if (!(n = fork())) _exit(0);
            usleep(20000);
            n -= fork();  /* -1, unless another process has been started in between */
            if (getpid() != self) _exit(0);
            n = n == -1 ? 99 : 0;
    """
    source = "#include <sys/shm.h>\n" + SOURCE.replace("int n;", "int n, self = getpid();")
    cases = cases_of(built, source.replace("HABITS", habits))
    assert {case.verdict for case in cases} == {"passed"}


def test_a_source_that_exhausts_the_compiler_is_a_plain_zero(built):
    failure = marks_of(built, '#include "/dev/zero"').import_failure
    assert failure.message == "The compiler kept taking memory; the limit is 200 MB."
    assert not failure.doubt
    assert {case.verdict for case in cases_of(built, SOURCE.replace("HABITS", ""))} == {"passed"}
