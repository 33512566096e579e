"""The edits that are tried on C."""

import pytest

from grader.feedback.pointers.c_edits import c_edits
from grader.feedback.pointers.c_misconceptions import changes_of_copies
from grader.feedback.pointers.output_edits import OutputEdits


def test_a_slip_that_is_repeated_on_a_line_is_one_edit():
    source = "int f(int a, int b, int c) {\n    return a < b || b < c || c < a;\n}\n"
    lines = {edit.source: edit.line for edit in c_edits(source, OutputEdits("", ""))}
    assert lines[source.replace("<", "<=")] == 2
    assert lines[source.replace("||", "&&")] == 2


@pytest.mark.parametrize(
    ("wrong", "right"),
    [
        ("n = sum;", "sum = n;"),
        ("if (n) sum = 1; sum = 2;", "if (n) sum = 1; else sum = 2;"),
        ("sum = n;", "if (n < 2) return 0; sum = n;"),
        ('printf("%d", n);', 'printf("The sum is %d", n);'),
    ],
)
def test_an_edit_of_the_faulty_line_mends_a_slip(wrong, right):
    form = "int f(int n) {{\n    int sum = 0;\n    {}\n    return sum;\n}}\n"
    edits = c_edits(form.format(wrong), OutputEdits("The sum is 7", "7"))
    assert {edit.source: edit.line for edit in edits}[form.format(right)] == 3


@pytest.mark.parametrize(
    ("parameters", "body", "is_named"),
    [
        ("int a, int b", "int t = a; a = b; b = t;", True),
        ("int *a, int *b", "int *t = a; a = b; b = t;", True),
        ("struct row r", "r.mean = r.total / 3;", True),
        ("int *a, int *b", "int t = *a; *a = *b; *b = t;", False),
        ("int n, int a[]", "n--; a[n] = 0;", False),
        ("int n, struct row *r", "n--; r->mean = n;", False),
        ("int n", "n--; last = n;", False),
        ("int n", 'n--; printf("%d", n);', False),
    ],
)
def test_a_function_that_changes_only_its_own_copies_is_named(parameters, body, is_named):
    source = f"int last;\n\nvoid change({parameters}) {{ {body}\n}}\nint main() {{ change(); }}"
    assert [each.line for each in changes_of_copies(source)] == [3] * is_named
