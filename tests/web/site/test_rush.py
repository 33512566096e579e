"""300 uploads in under a minute, with the server and its background processes killed halfway."""

import os
import signal
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest
import requests

from grader.record.folder import OutputFolder
from grader.record.opening import open_record
from tests.samples import RIGHT, SKIPS_FIRST
from tests.web.site.terms import links_in, serving, wait_until, write_term

pytestmark = [pytest.mark.lengthy, pytest.mark.timeout(900)]

STUDENTS, ROUNDS = 100, 3
SECONDS_APART = 0.1
# The record itself notes every result that is written, so one that is made twice shows.
LOG_OF_RESULTS = """
CREATE TABLE written (what TEXT);
CREATE TRIGGER note_run AFTER INSERT ON run BEGIN INSERT INTO written VALUES (NEW.key); END;
CREATE TRIGGER note_answer AFTER INSERT ON answer
  BEGIN INSERT INTO written VALUES (NEW.attempt); END;
"""


def source(student, round):
    """Ten programs in all, so that the test spends its time on the site and not in the sandbox."""
    return f"# {student % 5}\n" + (RIGHT if (student + round) % 2 else SKIPS_FIRST)


def query(path, sql):
    with closing(sqlite3.connect(path, timeout=60)) as database:
        return database.execute(sql).fetchall()


def children_of(pid):
    lists = Path(f"/proc/{pid}/task").glob("*/children")
    return [int(child) for path in lists for child in path.read_text().split()]


@pytest.mark.skipif(not Path("/proc/self/task").exists(), reason="needs Linux")
def test_every_receipts_work_is_graded_exactly_once(grader, tmp_path):
    here = write_term(tmp_path, STUDENTS)
    links = links_in(grader("invite", "term.toml", "--course", "course", cwd=here).stdout)
    record_file, inbox = here / "marks/sums/record.sqlite", here / "term.site/inbox.sqlite"
    with closing(sqlite3.connect(record_file)) as database:
        database.executescript(LOG_OF_RESULTS)
    uploads = [(student, round) for round in range(ROUNDS) for student in range(1, STUDENTS + 1)]
    browsers = {student: requests.Session() for student in range(1, STUDENTS + 1)}
    receipts = {}

    def upload(url, student, round):
        files = [("files", ("sums.py", source(student, round)))]
        files.append(("files", ("answers.md", f"{student} {round}")))
        response = browsers[student].post(
            f"{url}/a/sums/hand-in", files=files, headers={"Origin": url}, allow_redirects=False
        )
        assert response.status_code == 303
        receipts[response.headers["Location"].rpartition("/")[2]] = (student, round)

    def rush(url, batch, then=lambda: None):
        with ThreadPoolExecutor(8) as pool:
            sent = []
            for number, each in enumerate(batch, 1):
                sent.append(pool.submit(upload, url, *each))
                time.sleep(SECONDS_APART * (number < len(batch) - 8))  # the last are in flight
            then()
        return [each for each, future in zip(batch, sent, strict=True) if future.exception()]

    with serving(here) as (server, url):
        for student, browser in browsers.items():
            link = links[f"student-{student:02}"].replace("http://127.0.0.1:8000", url)
            browser.get(link, allow_redirects=False)
        upload(url, *uploads[0])
        wait_until(lambda: query(record_file, "SELECT 1 FROM run"))

        def kill():
            for pid in (server.pid, *children_of(server.pid)):
                os.kill(pid, signal.SIGKILL)

        unreceipted = rush(url, uploads[1:150], kill)
    with serving(here) as (_, url):
        assert not rush(url, [*unreceipted, *uploads[150:]])
        wait_until(lambda: not query(inbox, "SELECT 1 FROM receipt WHERE stage != 'answered'"), 600)
        with closing(open_record(OutputFolder(here / "marks/sums"))) as record:
            wait_until(lambda: all(mark.run for mark in record.marks()))
            marks = {mark.student.id: mark for mark in record.marks()}
            attempts = record.attempts.of(marks)
            assert len(receipts) == STUDENTS * ROUNDS
            for code, (student, round) in receipts.items():
                (attempt,) = [each for each in attempts if each.origin == f"receipt {code}"]
                files = {file.path: file.content.decode() for file in record.attempts.tree(attempt)}
                assert attempt.sender == f"student-{student:02}"
                assert files == {
                    "sums.py": source(student, round),
                    "answers.md": f"{student} {round}",
                }
                assert record.answers.get(attempt.id).passed == (4 if (student + round) % 2 else 2)
    for student in browsers:
        assert marks[f"student-{student:02}"].score == (100 if student % 2 else 40)
    assert not query(record_file, "SELECT what FROM written GROUP BY what HAVING count(*) > 1")
