"""From a messy download to the LMS's import file, by the commands that an instructor types."""

import csv
import json
import re
import zipfile

import pytest

from tests.intake.downloads import FORTY, RIGHT, SIXTY, brightspace, write, zipped

POLICY = """timezone = "America/Toronto"
due = 2025-03-04 23:59:00
cutoff = 2025-03-07
grace_minutes = 10
penalty_percent = 10
"""


@pytest.fixture
def day(grader, course, tmp_path):
    """Runs commands in a folder that holds the policy."""
    write(tmp_path, {"late.toml": POLICY})

    def run(command, expect=0):
        arguments = command.split()
        if arguments[0] == "grade":
            arguments += ["--course", course, "--sandbox", "local"]
        done = grader(*arguments, cwd=tmp_path, expect=expect)
        return done.stdout + done.stderr

    return run


def imported(folder, lms, column):
    with (folder / "marks" / "export" / f"{lms}.csv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.reader(file))[1:]
    return [row[column] for row in rows], rows


def returned(folder, lms):
    with zipfile.ZipFile(folder / "marks" / "export" / f"{lms}-feedback.zip") as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


@pytest.mark.lengthy
def test_a_brightspace_day(day, tmp_path):
    late, twin = brightspace(2, "Mar 6, 2025 105 PM"), "Same Name"
    download = {
        "index.html": "",
        f"{brightspace(1, 'Mar 3, 2025 1100 AM')}/sums.py": FORTY,
        f"{brightspace(1, 'Mar 5, 2025 1205 AM')}/sums (1).py": RIGHT,
        f"{brightspace(1, 'Mar 9, 2025 900 AM')}/sums.py": SIXTY,
        f"{late}/my work.zip": zipped({"hw/sums.py": RIGHT, "__MACOSX/hw/._sums.py": "\0"}),
        f"{brightspace(3)}/sums.py": FORTY,
        f"{brightspace(3)}/Sums-2.py": SIXTY,
        f"{brightspace(4)}/sums.py": RIGHT.replace("(number):", "(number)"),
        f"{brightspace(5)}/evil.zip": zipped({"../../sums.py": RIGHT}),
        f"{brightspace(6, name=twin)}/sums.py": SIXTY,
    }
    write(tmp_path / "download.zip", download)
    names = [*(f"0{n};Stüdent" for n in range(1, 6)), "Name;Same", "Name;Same", "=08;Student"]
    book = (
        "OrgDefinedId;Last Name;First Name;Quiz Points Grade <Numeric MaxPoints:5>;"
        "Sums Points Grade <Numeric MaxPoints:10 Weight:5>;End-of-Line Indicator\r\n"
    ) + "".join(f"#90{n};{name};4.50;;#\r\n" for n, name in enumerate(names, 1))
    write(tmp_path, {"book.csv": book.encode("utf-8-sig")})
    first = "grade sums download.zip --out marks --roster book.csv --policy late.toml"

    plan = day(f"{first} --dry-run")
    assert "download.zip: a Brightspace download" in plan
    assert "attempt 3 (2025-03-09 09:00): not graded: it came after the cut-off" in plan
    assert "Did not submit:\n  Student =08 (908)\n" in plan
    assert not (tmp_path / "marks").exists()

    day(first)
    assert (tmp_path / "marks" / "intake.txt").read_text("utf-8") == plan
    assert "same-name-40006 could be" in day("export marks --to brightspace")
    assert imported(tmp_path, "brightspace", 4)[0] == ["10", "8", "", "0", "", "", "", ""]

    code = dict(re.findall(r"student-0(\d)-\d+ \[(\w+)\]", plan))
    with (tmp_path / "marks" / "adjustments.csv").open("a") as file:
        file.write(f"902,,extend,1 day,\n908,,extend,1 day,\n903,{code['3']},file,Sums-2.py,\n")
    second = f"""student;submission;action;value;comment
904;{code["4"]};repair;mended.py;
904;{code["4"]};add;-7,5;A <b>colon</b> was missing
same-name-40006;;id;907;
"""
    write(tmp_path, {"second/mine.csv": second, "second/mended.py": RIGHT})
    assert "Run `grader grade` again" in day("export marks --to brightspace", expect=2)
    changes = day("grade sums download.zip --out marks --adjustments second/mine.csv")
    assert "student-02-40002: 80 -> 90" in changes
    assert "Changed" not in day("grade sums download.zip --out marks")

    assert "student-05-40005: needs_review" in day("export marks --to brightspace --zero-missing")
    marks, rows = imported(tmp_path, "brightspace", 4)
    assert marks == ["10", "9", "6", "9.25", "", "0", "6", "0"]
    assert rows[7] == ["#908", "'=08", "Student", "4.50", "0", "#"]
    reports = returned(tmp_path, "brightspace")
    assert len(reports) == 5
    assert "1 day begun, so 10% of the maximum" in reports[f"{late}/feedback.html"]
    assert "A &lt;b&gt;colon" in reports[f"{brightspace(4)}/feedback.html"]

    (tmp_path / "late.toml").unlink()
    (tmp_path / "download.zip").unlink()
    printed = day("grade sums --out marks")
    assert "late.toml, which cannot be found" in printed and "Changed" not in printed


def test_a_canvas_day(day, tmp_path):
    download = {
        "namesame_11_901_sums-1.py": RIGHT,
        "namesame_12_902_sums.py.txt": FORTY,
        "familygiven_LATE_13_903_sums.py": RIGHT,
        "othergiven_14_text.html": "",
    }
    book = "Student,ID,SIS Login ID,Section,Sums (31),Final Score\n"
    book += "    Points Possible,,,,20.00,(read only)\n"
    book += "".join(f'"Name, Same",{id},u{id},A,,71.50\n' for id in (12, 11, 13, 14))
    write(write(tmp_path, {"book.csv": book}) / "submissions.zip", download)
    printed = day("grade sums submissions.zip --out marks --policy late.toml")
    assert "no time for 4 attempts" in printed
    code = re.search(r"familygiven-13: \[(\w+)\] The LMS marks it late", printed)[1]
    with (tmp_path / "marks" / "adjustments.csv").open("a") as file:
        file.write(f"13,{code},submitted,2025-03-05 09:00,\n")
    day("grade sums submissions.zip --out marks")
    assert "rename it to feedback.html" in day("export marks --to canvas --gradebook book.csv")
    marks, rows = imported(tmp_path, "canvas", 4)
    assert marks == ["20.00", "8", "20", "18", ""]
    assert rows[1] == ["Name, Same", "12", "u12", "A", "8", "71.50"]
    report = returned(tmp_path, "canvas")["familygiven_LATE_13_903_feedback.html"]
    assert "rename this file to feedback.html" in report[:100]


@pytest.mark.lengthy
def test_a_moodle_day_with_a_voided_case(day, tmp_path):
    almost = RIGHT.replace("2 * number", "0 if number == 2 else 2 * number")
    download = {
        "Given Family_501_assignsubmission_file/src/Sums.py": almost,
        "Given Family_501_assignsubmission_onlinetext/onlinetext.html": "",
        "Student 02_502_assignsubmission_file/sums.py": SIXTY,
        "Student 03_503_assignsubmission_file/sums.pyc": "",
    }
    book = "Identifier,Full name,Grade,Maximum grade,Last modified (grade),Feedback comments\n"
    names = ["Given Family", "Student 02", "Student 03"]
    book += "".join(f"Participant {n},{name},,50.00,-,\n" for n, name in enumerate(names, 501))
    write(write(tmp_path, {"book.csv": book.encode("utf-8-sig")}) / "download", download)
    day("grade sums download --out marks --roster book.csv")
    result = json.loads((tmp_path / "marks" / "results" / "given-family-501.json").read_text())
    (failed,) = (c["name"] for c in result["parts"][0]["cases"] if c["verdict"] != "passed")
    with (tmp_path / "marks" / "adjustments.csv").open("a") as file:
        file.write(f",,void,double/{failed},The text was unclear\n")
    assert "-> 100" in day("grade sums download --out marks")
    day("export marks --to moodle")
    marks, rows = imported(tmp_path, "moodle", 2)
    assert (marks, rows[0][3:]) == (["50", "30", ""], ["50.00", "-", ""])
    report = returned(tmp_path, "moodle")["Given Family_501_assignsubmission_file_feedback.html"]
    assert "The text was unclear" in report


def test_a_blackboard_day(day, tmp_path):
    stem = "Lab_1_{}_attempt_2025-03-0{}".format
    download = {
        f"{stem('g_family', '4-23-59-40')}.txt": "Name: Given Family (g_family)\n",
        f"{stem('g_family', '4-23-59-40')}_my sums.py": RIGHT,
        f"{stem('user2', '3-10-00-00')}_sums.py": FORTY,
        f"{stem('user2', '5-10-00-00')}_sums.zip": zipped({"sums.py": SIXTY}),
        f"{stem('user3', '4-10-00-00')}_essay.pdf": "",
    }
    book = '"Username"\t"Total [Total Pts: up to 25 Score] |1"\t"Lab_1 [Total Pts: 25 Score] |2"\n'
    book += "".join(f'"{u}"\t"1"\t"Needs Grading"\n' for u in ("g_family", "user2", "user3"))
    write(write(tmp_path, {"gc.xls": book.encode("utf-16")}) / "gradebook.zip", download)
    day("grade sums gradebook.zip --out marks --policy late.toml")
    assert "to return by hand" in day("export marks --to blackboard --gradebook gc.xls")
    assert imported(tmp_path, "blackboard", 2)[0] == ["25", "12.5", "Needs Grading"]
    assert list(returned(tmp_path, "blackboard")) == ["g_family.html", "user2.html"]


@pytest.mark.lengthy
def test_a_moodle_worksheet_gives_drafts_and_times_and_goes_stale(day, tmp_path):
    def worksheet(graded_at):
        header = "Identifier,Full name,Status,Grade,Last modified (submission),"
        rows = [
            f'Participant {n},Student {n},{status},,"{time}",{graded_at}\n'
            for n, (status, time) in enumerate(submitted, 1)
        ]
        write(tmp_path, {"book.csv": f"{header}Last modified (grade)\n{''.join(rows)}"})

    submitted = [
        ("Submitted for grading", "Tuesday, 4 March 2025, 9:26 PM"),
        ("Submitted for grading - 1 day late", "Thursday, 6 March 2025, 1:05\u202fPM"),
        ("Draft (not submitted)", "Monday, 3 March 2025, 11:00 AM"),
        ("Submitted for grading - Extension granted until: Friday", "5 March 2025, 1:05 PM"),
        ("No submission", "-"),
    ]
    worksheet("-")
    files = {f"Student {n}_{n}_assignsubmission_file/sums.py": RIGHT for n in (1, 2, 3, 4)}
    write(tmp_path / "download", files)
    day("grade sums download --out marks")
    first = day("export marks --to moodle --gradebook book.csv")
    assert "student-3-3: needs_review: a draft in Moodle" in first
    assert "fresh worksheet" not in first

    printed = day("grade sums download --out marks --roster book.csv --policy late.toml")
    assert "it is not handed in: Draft (not submitted)" in printed
    assert "Moodle's worksheet says: Submitted for grading - Extension" in printed
    for _ in range(2):
        assert "--gradebook FILE.\n  Participant 2\n" in day("export marks --to moodle")
    assert imported(tmp_path, "moodle", 3)[0] == ["100", "80", "", "", ""]

    code = re.search(r"student-3-3: \[(\w+)\]", printed)[1]
    with (tmp_path / "marks" / "adjustments.csv").open("a") as file:
        file.write(f"student-3-3,{code},accept,,\n")
    day("grade sums download --out marks")
    worksheet('"Monday, 10 March 2025, 9:00 AM"')
    assert "fresh worksheet" not in day("export marks --to moodle")
    assert imported(tmp_path, "moodle", 3)[0] == ["100", "80", "100", "", ""]


def test_staff_and_student_are_told_the_limit_or_the_encoding(day, tmp_path):
    accented = f"# Renée\n{RIGHT}"
    handed_in = {
        "crowded.zip": zipped({"sums.py": RIGHT} | {f"{n}.txt": "" for n in range(2001)}),
        "packed.zip": zipped({"sums.py": RIGHT} | {f".git/{n}": "" for n in range(20_001)}),
        "long.zip": zipped({"sums.py": RIGHT + "#" * 200_000}),
        "wide.zip": zipped({"sums.py": accented.encode("utf-16")}),
        "bare.zip": zipped({"sums.py": RIGHT.encode("utf-16-le")}),
        "ansi.zip": zipped({"sums.py": accented.encode("cp1252")}),
    }
    causes = {
        "crowded": "more than 2,000 files",
        "packed": "more than 20,000 files",
        "long": "larger than 200 kB",
        "wide": "saved as UTF-16.*choose the encoding UTF-8",
        "bare": "saved as UTF-16",
        "ansi": "Windows-1252.*choose the encoding UTF-8",
    }
    write(tmp_path / "class", handed_in)
    printed = day("grade sums class --out marks")
    assert "sums: 6 needs_review" in printed
    for student, cause in causes.items():
        assert re.search(f"{student}: .*{cause}", printed)
        assert re.search(cause, (tmp_path / f"marks/reports/{student}.html").read_text("utf-8"))
