"""Which of javac's errors may be the grading machine's. The texts are javac 17's."""

import pytest

from grader.languages import JAVA


def unknown(symbol):
    return f"A.java:3: error: cannot find symbol\n  x;\n  ^\n  symbol:   {symbol}\n  location: A\n"


@pytest.mark.parametrize(
    ("said", "reason"),
    [
        (unknown("method getFirst()"), "newer Java"),
        (unknown("variable IO"), "newer Java"),
        (
            "A.java:1: error: class, interface, enum, or record expected\nvoid main() {",
            "newer Java",
        ),
        (
            "A.java:1: error: package javafx.util does not exist\nimport javafx.util.Pair;",
            "library",
        ),
        ("error: release version 21 not supported", "older than the release"),
        ('because the return value of "java.lang.System.console()" is null', "a terminal"),
        (unknown("method lenght()"), None),
        ("A.java:3: error: package system does not exist\n  system.out.println();", None),
    ],
)
def test_only_errors_that_another_jdk_might_not_give_go_to_a_person(said, reason):
    doubt = JAVA.doubt_about(said)
    assert reason in doubt if reason else doubt == ""


def test_an_unknown_symbol_is_named():
    (fault,) = JAVA.build_faults(unknown("method lenght()"))
    assert fault.message == "Compiler error: cannot find symbol: method lenght()"
