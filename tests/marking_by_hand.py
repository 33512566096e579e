"""The test course with a manual part, for the tests of marking by hand."""

import csv
import re

from grader.web.one_marker import make_app
from grader.workflows.review.desk import MarkingDesk, handle_of

STYLE = """
[[parts]]
id = "style"
kind = "manual"
title = "Style"
points = 20
files = ["answers.md"]
rubric = [
  { id = "names", text = "Unclear names", points = -3 },
  { id = "docs", text = "No docstrings", points = -5 },
]
"""
HEADER = "student,submission,action,value,comment\n"


def add_part(course, part=STYLE):
    path = course / "assignments/sums/assignment.toml"
    path.write_text(path.read_text() + part)


def table(out):
    with (out / "grades.csv").open(encoding="utf-8-sig") as file:
        return {row["student"]: row for row in csv.DictReader(file)}


class Marker:
    """One marker's browser, without the browser: the real application on a folder."""

    def __init__(self, out, name):
        self.desk = MarkingDesk(out, name)
        self.client = make_app(self.desk, "secret").test_client()
        self.client.get("/?token=secret")

    def page(self, student):
        return self.get(f"/s/{handle_of(student)}")

    def get(self, address):
        response = self.client.get(address)
        assert response.status_code == 200, response.text
        return response.text

    def post(self, address, status=303, **fields):
        response = self.client.post(address, data=fields, headers={"Origin": "http://localhost"})
        assert response.status_code == status, response.text
        self.desk.publish()
        return response.text

    def do(self, student, action, status=303, **fields):
        self.desk.refresh()
        fields = {"code": self.desk.rows[student].submission_code} | fields
        return self.post(f"/s/{handle_of(student)}/{action}", status, **fields)

    def comment(self, student, text, points="", line=0, file="sums.py", **fields):
        self.do(
            student, "comment", text=text, points=points, file=file, line=line, edits="", **fields
        )

    def accept(self, student):
        """Press `a`, which accepts the first doubt that the page shows."""
        self.do(
            student,
            "accept",
            reason=re.search(r'name="reason" value="(.*?)"', self.page(student))[1],
        )

    def assessment(self, student):
        self.desk.refresh()
        return self.desk.open(student).assessment
