"""The edits that are tried on C."""

from grader.feedback.pointers.c_edits import c_edits
from grader.feedback.pointers.output_edits import OutputEdits


def test_a_slip_that_is_repeated_on_a_line_is_one_edit():
    source = "int f(int a, int b, int c) {\n    return a < b || b < c || c < a;\n}\n"
    lines = {edit.source: edit.line for edit in c_edits(source, OutputEdits("", ""))}
    assert lines[source.replace("<", "<=")] == 2
    assert lines[source.replace("||", "&&")] == 2
