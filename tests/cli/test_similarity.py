import re

from tests.intake.downloads import RIGHT, write
from tests.kinds.program.programs import SOURCES

FROM_THE_SLIDES = """
def halve(items, wanted):
    low, high = 0, len(items) - 1
    while low <= high:
        middle = (low + high) // 2
        if items[middle] == wanted:
            return middle
        low, high = (middle + 1, high) if items[middle] < wanted else (low, middle - 1)
    return None
"""
UNUSUAL = """
def odd_way(values):
    table = {index % 7: [] for index in range(len(values) + 13)}
    for index, value in enumerate(reversed(values)):
        table[index % 7].append(value * 3 - value * 2)
    assert all(isinstance(row, list) for row in table.values()), "<script>"
    return sum(sum(sorted(row)) for row in table.values() if row)
"""


def test_a_disguised_copy_is_shown_and_code_common_to_the_class_is_not(grader, course, tmp_path):
    files = {f"student-{n}.py": RIGHT + FROM_THE_SLIDES for n in range(8)}
    files["student-2.py"] += UNUSUAL
    disguised = UNUSUAL.replace("table", "bins").replace("    for", "    # mine\n\n    for")
    files["student-5.py"] = "\n\n" + files["student-5.py"] + disguised
    source, out = write(tmp_path / "class", files), tmp_path / "marks"
    printed = grader("similarity", "sums", source, "--out", out, "--course", course).stdout
    assert "pairs to look at: 1\n  100% student-2 and student-5\n" in printed
    assert [path.name for path in out.iterdir()] == ["similarity.html"]
    page = (out / "similarity.html").read_text("utf-8")
    marked = {
        int(line) for line in re.findall(r'data-n="(\d+)" class="here"', page.split("<h3>")[2])
    }
    assert {19, 20, 23, 24, 25, 26} <= marked <= {*range(16, 21), *range(23, 27)}
    assert "<script>" not in page


def test_code_is_highlighted_in_the_language_of_its_file(grader, course, tmp_path):
    settings = (
        'title = "C"\nfile = "main.c"\n[[parts]]\nid = "all"\nkind = "program"\npoints = 1\n'
        'run = "./main"'
    )
    files = {"assignments/c/assignment.toml": settings, "student_template/c/main.c": ""}
    files |= {f"class/student-{n}/main.c": f"// a note\n{SOURCES['main.c']}" for n in (1, 2)}
    write(course, files | {"reference/c/main.c": SOURCES["main.c"]})
    grader("similarity", "c", "class", "--out", "marks", cwd=course)
    page = (course / "marks/similarity.html").read_text("utf-8")
    assert '<span class="comment">// a note</span>' in page


def test_four_identical_files_in_a_class_of_thirty_are_one_cluster(grader, course, tmp_path):
    files = {f"student-{n:02}.py": RIGHT + FROM_THE_SLIDES for n in range(30)}
    files |= {f"student-{n:02}.py": RIGHT + UNUSUAL for n in (3, 9, 14, 27)}
    source = write(tmp_path / "class", files)
    done = grader("similarity", "sums", source, "--out", tmp_path / "marks", "--course", course)
    assert "4 similar submissions: student-03, student-09, student-14, student-27\n" in done.stdout
    assert done.stdout.count("similar submissions:") == 1
