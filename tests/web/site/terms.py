"""Terms for the site's tests, and two ways to run their site: in this process, or as users do."""

import csv
import io
import re
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta

from bs4 import BeautifulSoup

from grader.record.site.accounts import Account
from grader.sandbox.executor import SandboxType
from grader.web.site.app import make_site
from grader.workflows.review.desk import handle_of
from grader.workflows.site.clerk import Clerk
from grader.workflows.site.site import Site
from grader.workflows.site.worker import Worker, WorkerOptions
from tests.conftest import ROOT
from tests.marking_by_hand import add_part
from tests.samples import write

TERM = """# The instructor's own comment.
title = "Programming 1"
roster = "roster.csv"
late_days = 2

[[assignments]]
folder = "marks/sums"
weight = 10
policy = "sums.toml"

[[staff]]
id = "teacher"
role = "instructor"

[[staff]]
id = "ta1"

[[staff]]
id = "ta2"
"""


def policy(due_in_hours, cutoff_in_hours=None):
    def moment(hours):
        return f"{datetime.now(UTC) + timedelta(hours=hours):%Y-%m-%d %H:%M}"

    cutoff = "" if cutoff_in_hours is None else f'cutoff = "{moment(cutoff_in_hours)}"\n'
    return f'timezone = "UTC"\ndue = "{moment(due_in_hours)}"\npenalty_percent = 10\n{cutoff}'


def write_term(here, students=4, term=TERM):
    ignore = shutil.ignore_patterns(".grader")
    add_part(shutil.copytree(ROOT / "tests/sample_course", here / "course", ignore=ignore))
    roster = "Username,Name,Email\n"
    for number in range(1, students + 1):
        roster += f"student-{number:02},Student {number:02},s{number:02}@example.invalid\n"
    return write(here, {"term.toml": term, "roster.csv": roster, "sums.toml": policy(48, 240)})


def text_of(response):
    return " ".join(BeautifulSoup(response.text, "html.parser").get_text(" ").split())


class LocalSite:
    """The real application, clerk and worker, each taking its turn in this process."""

    def __init__(self, here, sandbox=SandboxType.LOCAL):
        self.here, self.file = here, here / "term.toml"
        self.clerk = Clerk(self.file, here / "course")
        self.clerk.start()
        self.worker = Worker(self.file, WorkerOptions(here / "course", sandbox, jobs=2))
        self.site = Site(self.file, here / "course")
        self.site.catch_up = self.clerk.catch_up
        self.app = make_site(self.site)
        self._browsers = {"": self.app.test_client()}

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for each in (self.worker, self.clerk, self.site):
            each.close()

    def settle(self):
        """Do all that the background processes have to do."""
        self.clerk.record_uploads()
        self.clerk.catch_up()
        while self.worker.start_tasks():
            time.sleep(0.02)
        self.clerk.catch_up()
        self.clerk.write_reports()

    def link(self, person):
        is_staff = self.site.overview.student(person) is None
        return f"/in/{self.site.accounts.new_link(Account(person, is_staff))}"

    def browser(self, person):
        """An empty name is a stranger's."""
        if person not in self._browsers:
            self._browsers[person] = self.app.test_client()
            assert self._browsers[person].get(self.link(person)).status_code == 303
        return self._browsers[person]

    def read(self, person, address, status=200):
        response = self.browser(person).get(address)
        assert response.status_code == status, text_of(response)
        return text_of(response)

    def post(self, person, address, status=303, **fields):
        headers = {"Origin": "http://localhost"}
        response = self.browser(person).post(address, data=fields, headers=headers)
        assert response.status_code == status, text_of(response)
        return response.location or text_of(response)

    def upload(self, person, files, status=303):
        sent = []
        for name, content in files.items():
            sent.append((io.BytesIO(content.encode() if type(content) is str else content), name))
        return self.post(person, "/a/sums/hand-in", status, files=sent)

    def give_full_marks(self, marker, student):
        self.mark(marker, student, "full")

    def mark(self, marker, student, action, **fields):
        address = f"/a/sums/marking/s/{handle_of(student)}"
        code = re.search(r'data-code="(\w+)"', self.browser(marker).get(address).text)[1]
        self.post(marker, f"{address}/{action}", code=code, part="style", **fields)
        self.clerk.catch_up()
        self.clerk.write_reports()

    def release(self, until=""):
        self.post("teacher", "/a/sums/release", released="yes", regrades_until=until)

    def edit(self, name, text):
        (self.here / name).write_text(text)
        self.clerk.catch_up()


@contextmanager
def serving(here, *options, sandbox="local"):
    """Run `grader serve`, and give its process and its address."""
    command = [sys.executable, "-m", "grader", "serve", "term.toml", "--course", "course"]
    command += ["--port", "0", "--sandbox", sandbox, *map(str, options)]
    with subprocess.Popen(command, cwd=here, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server, server.stdout.readline().strip().rstrip("/")
        finally:
            server.terminate()


def links_in(printed):
    return {row["person"]: row["link"] for row in csv.DictReader(io.StringIO(printed))}


def wait_until(condition, seconds=200):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.2)
    return found
