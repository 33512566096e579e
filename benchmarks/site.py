"""Times the course site: receipts during a rush, and pages in a class ten times as large.

python -m benchmarks.site receipts [UPLOADS] [SANDBOX]
python -m benchmarks.site pages [SMALL_CLASS]

`receipts` sends uploads that all differ to a real server, five a second, while it grades them. It
fails if the 95th percentile of the time to the receipt's page is over 3 times that of an idle site.
`pages` fails if any page takes over 1.5 times as long in the larger class. It calls the application
directly, taking turns between the classes, so that no network time flatters the ratio.
"""

import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from pathlib import Path
from statistics import median, quantiles

import requests
from flask.testing import FlaskClient

from benchmarks.term import write_term
from grader.course.folder import find_course
from grader.course.scaffold import init_course
from grader.record.site.accounts import Account
from grader.web.site.app import make_site
from grader.workflows.review.desk import handle_of
from grader.workflows.site.clerk import Clerk
from grader.workflows.site.invitations import invite
from grader.workflows.site.site import Site

MOST_FOR_RECEIPTS, MOST_FOR_PAGES = 3.0, 1.5
IDLE_UPLOADS = 40
SECONDS_APART = 0.2
ROUNDS = 25
STUDENT = "student-1"
PAGES = (
    (STUDENT, "/"),
    (STUDENT, "/a/lab0"),
    (STUDENT, "/a/lab0/report"),
    ("instructor", "/"),
    ("instructor", "/a/lab0"),
    ("instructor", "/students"),
    ("instructor", f"/students/{STUDENT}"),
    ("instructor", "/regrades"),
    ("instructor", "/a/lab0/marking/"),
    ("instructor", f"/a/lab0/marking/s/{handle_of(STUDENT)}"),
)


def receipts(uploads: str = "300", sandbox: str = "docker") -> int:
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as stack:
        root, count = Path(scratch), int(uploads)
        init_course(root)
        course = find_course(root)
        assignment, file = course.assignment(course.ids()[0]), root / "term.toml"
        (root / "roster.csv").write_text("Username\n" + "".join(f"s{n}\n" for n in range(count)))
        tables = f'[[assignments]]\nfolder = "marks/{assignment.id}"\nweight = 1\n'
        file.write_text(f'roster = "roster.csv"\n{tables}')
        command = [sys.executable, "-m", "grader", "serve", str(file), "--port", "0"]
        server = subprocess.Popen(
            [*command, "--sandbox", sandbox], stdout=subprocess.PIPE, text=True
        )
        stack.enter_context(server)
        stack.callback(server.terminate)
        assert server.stdout
        url = server.stdout.readline().strip().rstrip("/")
        site = stack.enter_context(closing(Site(file)))
        browsers = []
        for invitation in invite(file, url)[1:]:
            browsers.append(requests.Session())
            browsers[-1].get(invitation.link, headers={"Connection": "close"})

        def upload(number: int) -> float:
            files = []
            for name, text in assignment.reference().items():
                files.append(("files", (name, f"{text}\nUNUSED = {time.time_ns()}\n")))
            address, started = f"{url}/a/{assignment.id}/hand-in", time.perf_counter()
            with browsers[number % count] as browser:
                browser.post(address, files=files, headers={"Origin": url}).raise_for_status()
                return time.perf_counter() - started

        def wait_until_idle() -> None:
            while site.inbox.count_unanswered() or site.term().assignments[0].counts.get("running"):
                time.sleep(0.2)
            time.sleep(1)

        idle = []
        for number in range(min(IDLE_UPLOADS, count) + 1):
            idle.append(upload(number))
            wait_until_idle()
        with ThreadPoolExecutor(32) as pool:
            sent = []
            for number in range(count):
                sent.append(pool.submit(upload, number))
                time.sleep(SECONDS_APART)
        ended = time.monotonic()
        while site.inbox.count_unanswered():
            time.sleep(0.2)
        behind = time.monotonic() - ended
    samples = (idle[1:], [each.result() for each in sent])  # the first upload warms the server up
    calm, rush = (quantiles(each, n=20, method="inclusive")[-1] for each in samples)
    print("| receipts, 95th percentile | idle, ms | in the rush, ms | ratio |")
    print("| --- | --- | --- | --- |")
    print(f"| {count} uploads | {1000 * calm:.0f} | {1000 * rush:.0f} | {rush / calm:.2f} |")
    print(f"\nThe last early feedback came {behind:.0f} s after the last upload.")
    return int(rush > MOST_FOR_RECEIPTS * calm)


def signed_in(stack: ExitStack, students: int) -> dict[str, FlaskClient]:
    file = write_term(Path(stack.enter_context(tempfile.TemporaryDirectory())), students)
    file.write_text(file.read_text().replace('"lab0"', '"lab0"\nreleased = true'))
    with closing(Clerk(file, None)) as clerk:
        clerk.start()
    site = stack.enter_context(closing(Site(file)))
    app, browsers = make_site(site), {}
    for account in (Account(STUDENT, is_staff=False), Account("instructor", is_staff=True)):
        browsers[account.person] = app.test_client()
        browsers[account.person].get(f"/in/{site.accounts.new_link(account)}")
    return browsers


def pages(small: str = "200") -> int:
    sizes, worst = (int(small), 10 * int(small)), 0.0
    print(f"| page | as | {sizes[0]} students, ms | {sizes[1]} students, ms | ratio |")
    print("| --- | --- | --- | --- | --- |")
    with ExitStack() as stack:
        classes = [signed_in(stack, size) for size in sizes]
        for person, address in PAGES:
            times: tuple[list[float], list[float]] = ([], [])
            for _ in range(ROUNDS):
                for browsers, taken in zip(classes, times, strict=True):
                    started = time.perf_counter()
                    assert browsers[person].get(address).status_code == 200, address
                    taken.append(1000 * (time.perf_counter() - started))
            little, large = map(median, times)
            worst = max(worst, large / little)
            print(f"| {address} | {person} | {little:.1f} | {large:.1f} | {large / little:.2f} |")
    return int(worst > MOST_FOR_PAGES)


if __name__ == "__main__":
    if sys.argv[1:2] not in (["receipts"], ["pages"]):
        sys.exit(__doc__)
    sys.exit((receipts if sys.argv[1] == "receipts" else pages)(*sys.argv[2:]))
