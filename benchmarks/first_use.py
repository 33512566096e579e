"""Times the waits that a newcomer and an author feel, beside the release.

python -m benchmarks.first_use [first] [demo] [image] [verify]
"""

import argparse
import subprocess
import sys
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.contestants import RELEASE, Contestant, copy_of_ours, copy_of_release
from grader.course.folder import find_course
from grader.sandbox.containers import connect

ID = "strips"
NEEDED_BY_ALL = "never_removes"  # a mistake in a function that every search calls
MISTAKES = {"follow-through": NEEDED_BY_ALL, "one wrong search": "ucs_tests_goal_early"}
_PRINT_BASE_TAG = (
    "from grader.sandbox.base import local_base_tag; "
    "from grader.session.installed import OWN_PYTHON; print(local_base_tag(OWN_PYTHON))"
)


@contextmanager
def without_image(contestant: Contestant) -> Iterator[None]:
    """Make it build an image of its own, and then remove that image and no other."""
    code = contestant.root / "grader/sandbox/base.py"
    original = code.read_text()
    code.write_text(f"{original}# {uuid.uuid4()}\n")  # the base's tag is a hash of this code
    command = [sys.executable, "-c", _PRINT_BASE_TAG]
    tag = subprocess.check_output(command, cwd=contestant.root, text=True).strip()
    try:
        yield
    finally:
        code.write_text(original)
        images = connect().images
        for base in images.list(tag):
            for image in images.list("grader-sandbox"):
                if base.id in (layer["Id"] for layer in image.history()):
                    images.remove(image.id)
            images.remove(tag)


def first_use(contestant: Contestant, mistake: str) -> float:
    """Seconds to grade one submission that makes the mistake, with nothing built."""
    folder = Path(tempfile.mkdtemp(dir=contestant.root))
    known = {each.id: each for each in find_course(contestant.root).assignment(ID).mistakes()}
    (submission := folder / "student-01").mkdir()
    for name, text in known[mistake].files.items():
        (submission / name).write_text(text)
    contestant.forget_builds()
    return contestant("grade", ID, submission, "--out", folder / "marks").seconds


def show(what: str, seconds: float, slower: float) -> None:
    print(f"| {what} | {seconds:.1f} | {slower:.1f} | {slower / seconds:.1f} |", flush=True)


def time_first(ours: Contestant, release: Contestant) -> None:
    for what, mistake in MISTAKES.items():
        show(f"first use: {what}", first_use(ours, mistake), first_use(release, mistake))


def time_demo(ours: Contestant, release: Contestant) -> None:
    ours.forget_builds()
    release.forget_builds()
    show("demo", ours("demo").seconds, release("demo").seconds)


def time_image(ours: Contestant, release: Contestant) -> None:
    with without_image(ours), without_image(release):
        seconds = first_use(ours, NEEDED_BY_ALL), first_use(release, NEEDED_BY_ALL)
    show("first use: follow-through, and no image yet", *seconds)


def time_verify(ours: Contestant, release: Contestant) -> None:
    ours.forget_builds()
    full = ours("verify", ID).seconds
    path = ours.root / "reference" / ID / "wrong" / f"{NEEDED_BY_ALL}.toml"
    with path.open("a") as file:
        file.write('\n[[edit]]\nold = "def dfs("\nnew = "\\ndef dfs("\n')
    show("verify after editing a mistake, beside our full one", ours("verify", ID).seconds, full)


WAITS = {"first": time_first, "demo": time_demo, "image": time_image, "verify": time_verify}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("waits", nargs="*", default=["first", "demo", "image"])
    waits = parser.parse_args().waits
    if unknown := set(waits) - set(WAITS):
        parser.error(f"no wait is named {', '.join(sorted(unknown))}")
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        ours, release = copy_of_ours(work / "ours"), copy_of_release(work / "release")
        for contestant in (ours, release):
            contestant("build", ID)  # builds the image, so that only `image` times that
        print(f"| wait | seconds | at {RELEASE} | times as fast |\n| --- | --- | --- | --- |")
        for wait in waits:
            WAITS[wait](ours, release)


if __name__ == "__main__":
    main()
