from grader.authoring import Case
from grader.kinds.cases.builder.repeated_calls import with_repeated_calls
from grader.model.suite import Group, Part


def test_the_last_group_and_an_example_of_each_family_come_after_other_calls():
    hidden = (Case("tree", [1]), Case("nim", [2]), Case("tree-2", [3]))
    examples = (
        Case("small", [4], code="from a import f\n\nf(4)"),
        Case("small-again", [5], code="from a import f\n\nf(5)"),
    )
    groups = (Group(("tree", "nim")), Group(("tree-2",)))
    part = with_repeated_calls(Part("f", "f", 1, hidden=hidden, examples=examples, groups=groups))
    assert part.earlier_inputs == {
        "tree-2": [[1], [3]],
        "small+again": [[4], [4]],
        "small-again+again": [[4], [5]],
    }
    assert part.examples[-1].code == "from a import f\n\nf(4)\n\nf(5)\n\nf(5)"
