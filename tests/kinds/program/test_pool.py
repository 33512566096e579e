"""A program's small examples are well formed, and fail when they are pasted into a shell."""

import json
import subprocess
import sys
from itertools import accumulate

import pytest

from grader.course.build import building
from grader.course.folder import find_course
from grader.course.pools import Pools
from grader.feedback.pools.input_layout import Layout, Unreadable, without_stray_blanks
from grader.feedback.variations.cases import varied
from grader.feedback.variations.secrets import Secrets
from grader.sandbox.executor import SandboxType
from tests.intake.downloads import write


def vary(*texts):
    layout = Layout([text.splitlines() for text in texts], known=["add", "pop"])
    inputs = [tuple(fields) for fields in layout.values]
    assert ["\n".join(layout.lines(fields)) for fields in inputs] == list(texts)
    found = varied(inputs, Secrets([], []), 16, layout.repaired)
    assert len(found) >= 4
    return [[line.split() for line in layout.lines(fields)] for fields in found]


def test_a_count_follows_the_items_on_the_next_line():
    for (count,), items in vary("3\n5 1 9", "5\n2 2 8 4 7", "1\n6"):
        assert int(count) == len(items)


def test_an_empty_list_needs_no_line_of_its_own():
    layout = Layout([["3", "5 1 9"], ["0"], ["4", "2 2 8 4"], ["1", "6"]], known=())
    found = varied(list(map(tuple, layout.values)), Secrets([], []), 16, layout.repaired)
    assert len(found) >= 4
    for count, items in map(layout.lines, found):
        assert int(count) == len(items.split())


def test_years_that_lie_close_together_are_varied():
    assert all(1900 <= int(year) <= 2100 for ((year,),) in vary("2021", "2024", "2019", "2056"))


def test_a_grid_keeps_its_two_sizes():
    for (height, width), *rows in vary("2 3\n#..\n.#.", "3 2\n##\n..\n#.", "1 4\n.#.#"):
        assert [len(row) for (row,) in rows] == [int(width)] * int(height)


def test_each_of_several_test_cases_keeps_its_own_count():
    for (count,), *rest in vary("2\n3\n5 1 9\n1\n4", "1\n2\n8 3", "3\n1\n7\n2\n1 1\n4\n9 2 6 5"):
        assert len(rest) == 2 * int(count)
        assert [int(size) for (size,) in rest[::2]] == [len(items) for items in rest[1::2]]


def test_a_sentinel_stays_at_the_end_and_nowhere_else():
    for *numbers, last in vary("4\n9\n2\n0", "7\n0", "3\n3\n8\n12\n0"):
        assert last == ["0"]
        assert ["0"] not in numbers


def test_commands_are_rearranged_but_not_respelt():
    for lines in vary("add 3\npop\nadd 4", "add 1\nadd 2\npop\npop"):
        assert all(line == ["pop"] or (line[0] == "add" and line[1].isdigit()) for line in lines)


def test_queries_that_follow_a_list_stay_within_it():
    texts = ("5 2\n1 2 3 4 5\n1 3\n2 5", "1 1\n7\n1 1", "3 3\n3 1 4\n1 3\n2 2\n2 3")
    for (length, count), items, *queries in vary(*texts):
        assert (len(items), len(queries)) == (int(length), int(count))
        assert all(1 <= int(first) <= int(last) <= len(items) for first, last in queries)


def test_a_count_of_queries_may_come_after_the_list():
    texts = ("3\n1 5 9\n2\n5\n0", "1\n4\n1\n7", "4\n2 3 8 10\n3\n2\n9\n10")
    for (length,), items, (count,), *queries in vary(*texts):
        assert (len(items), len(queries)) == (int(length), int(count))


def test_each_of_two_matrices_keeps_its_own_sizes():
    texts = (
        "1 2\n3 4\n2 1\n5\n6",
        "3 1\n7\n1\n2\n1 3\n4 4 9",
        "2 3\n1 2 3\n4 5 6\n3 2\n1 0\n0 1\n2 2",
    )
    for lines in vary(*texts):
        for _ in range(2):
            height, width = map(int, lines.pop(0))
            assert [len(lines.pop(0)) for _ in range(height)] == [width] * height
        assert lines == []


def test_a_count_may_be_one_more_than_the_items():
    for (count,), items in vary("5\n2 3 1 5", "2\n1", "3\n3 2", "6\n6 4 1 2 5"):
        assert len(set(items)) == len(items) == int(count) - 1


def test_nothing_is_taken_before_it_is_added():
    for lines in vary("add 3\npop\nsum", "add 1\nadd 2\npop\npop\nsum", "add 4\nsum"):
        assert min(accumulate({"add": 1, "pop": -1, "sum": 0}[line[0]] for line in lines)) >= 0


def test_counts_that_cannot_be_followed_give_no_layout():
    with pytest.raises(Unreadable):
        Layout([["2", "1", "5 6", "2", "1 2", "3 4"], ["1", "1", "1 2"], ["1", "0"]], known=())


def test_a_blank_last_line_is_dropped_only_if_it_is_stray():
    assert without_stray_blanks([["1", "5", ""], ["2", "3 4"]]) == [["1", "5"], ["2", "3 4"]]
    empty_list, ended_by_blank = [["0", ""], ["2", "3 4"]], [["a", ""], ["a", "b", ""]]
    for inputs in (empty_list, ended_by_blank):
        assert without_stray_blanks(inputs) == inputs


def test_a_wrong_program_is_shown_a_command_that_fails(grader, tmp_path):
    right = "input()\nprint(max(map(int, input().split())))\n"
    inputs = {"1.in": "3\n5 1 9\n", "2.in": "4\n-7 -20 -3 -11\n", "3.in": "2\n918273 4\n"}
    write(tmp_path, {"largest.py": right} | {f"io/secret/{n}": t for n, t in inputs.items()})
    wrong = right.replace("max(map", "max(0, *map")
    write(tmp_path / "class", {"student-01/largest.py": wrong, "student-02/largest.py": right})
    grader("init", tmp_path / "course")
    where = {"cwd": tmp_path / "course"}
    grader("new", "largest", "--from-io", "../io", "--solution", "../largest.py", **where)
    grader("grade", "largest", "../class", "--out", "../out", "--sandbox", "local", **where)
    first, second = (json.loads(p.read_text()) for p in sorted(tmp_path.glob("out/results/*.json")))
    (example,) = first["counterexamples"]
    assert second["counterexamples"] == []
    command = example["code"].rpartition("|")[0] + f"| {sys.executable} largest.py"
    for folder, text in ((".", "expected"), ("class/student-01", "got")):
        pasted = subprocess.check_output(command, shell=True, cwd=tmp_path / folder, text=True)
        assert pasted == example[text]
    assert example["expected"] != example["got"]


@pytest.mark.lengthy
def test_a_python_program_is_given_nothing_on_which_it_meets_something_new(grader, tmp_path):
    right = "count, *marks = map(int, input().split())\nprint(sum(marks) // count, end='')\n"
    inputs = {"1.in": "2 3 9\n", "2.in": "2 5 5\n", "3.in": "2 30 2\n", "4.in": "2 8 14\n"}
    write(tmp_path, {"mean.py": right} | {f"io/secret/{n}": t for n, t in inputs.items()})
    course = tmp_path / "course"
    grader("init", course)
    grader("new", "mean", "--from-io", "../io", "--solution", "../mean.py", cwd=course)
    with building(find_course(course).assignment("mean"), SandboxType.LOCAL) as built:
        (series,) = Pools(built).of(built.suite.parts)
    lines = [map(int, case.input["stdin"].split()) for case in series.examples.public]
    assert len(lines) >= 4
    assert all(sum(marks) % count == 0 for count, *marks in lines)
