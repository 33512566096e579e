"""A repository for each student or team, reached with the user's own git and its credentials.

Nothing is checked out. Files are read from a bare repository that is made for the purpose, so no
hook, filter, attribute or submodule of a student's has any effect.
"""

import io
import os
import re
import signal
import subprocess
import tempfile
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from functools import partial
from typing import IO

from grader.errors import InputError
from grader.intake.live.addresses import GitAddress
from grader.intake.live.connection import without_secrets
from grader.intake.live.destination import Unreachable
from grader.intake.live.source import (
    HandedInFiles,
    HandIn,
    Listing,
    Note,
    OnCount,
    Owner,
    Unfetched,
)
from grader.intake.live.tokens import VARIABLE
from grader.languages import language_of
from grader.marking.handed_in.archives import ARCHIVE
from grader.marking.handed_in.tree import LINK, Node, from_members
from grader.sandbox.parallel import in_parallel

FEEDBACK_BRANCH = "refs/heads/grader-feedback"
LOOK_SECONDS = 30
FETCH_SECONDS = 300
MAX_ENTRIES = 100_000  # files and folders in one commit
AT_ONCE = 8
_NAME = re.compile(r"\w[\w.@-]*")
# What GitHub, GitLab, Gitea and git itself say of a repository that is not there.
_MISSING = re.compile(
    r"repository (\S+ )?not found|project you were looking for could not be found"
    r"|cannot find repository|does not appear to be a git repository",
    re.I,
)
_SETTINGS = (
    *("-c", f"core.hooksPath={os.devnull}", "-c", "gc.auto=0", "-c", "maintenance.auto=false"),
    *("-c", "user.name=grader", "-c", "user.email=grader@example.invalid"),
)
_OF_ANOTHER_REPOSITORY = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY")


class _Missing(Unreachable):
    """The host says that it has no such repository."""


class GitSource:
    system = "git"

    def __init__(self, address: GitAddress, owners: Mapping[str, Owner]) -> None:
        """`owners` are by the name that stands for {username}."""
        self.address, self._template = str(address), address.template
        self._names = {owner.key: name for name, owner in owners.items()}
        self._owners = list(owners.values())
        self._on_count: OnCount = lambda done, total: None

    def listing(self, on_count: OnCount) -> Listing:
        self._on_count = on_count
        return Listing()

    def hand_ins(self, only_recent: bool = False) -> list[HandIn | Unfetched]:
        """Git cannot be asked what is new, so each repository is looked at."""
        found: list[HandIn | Unfetched] = []
        missing = 0
        for done, head in enumerate(in_parallel(self._look, self._owners, AT_ONCE), 1):
            if not only_recent:
                self._on_count(done, len(self._owners))
            missing += isinstance(head, _Missing)
            if isinstance(head, HandIn | Unfetched):
                found.append(head)
        if missing == len(self._owners):
            raise Unreachable(
                f"None of the {missing} repositories was found, such as "
                f"{self._url(self._owners[0].key)}. Check the address, and that your git account "
                "may read them."
            )
        return sorted(found, key=lambda each: each.owner.key)

    def why_notes_are_unseen(self) -> str:
        return ""

    def answer(self, owner: str, note: Note) -> bool:
        """The note becomes README.md on a branch of its own."""
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", note.text))])
        page = f"# From the grader\n\n{fence}text\n{note.text}\n{fence}\n"
        with _bare_repository() as folder:
            git = partial(_git, "-C", folder)
            blob = git("hash-object", "-w", "--stdin", given=page)
            tree = git("mktree", given=f"100644 blob {blob}\tREADME.md\n")
            branch = _git("ls-remote", self._url(owner), FEEDBACK_BRANCH).split()
            parent = []
            if branch:
                git("fetch", "--quiet", self._url(owner), FEEDBACK_BRANCH, seconds=FETCH_SECONDS)
                if note.receipt in git("cat-file", "commit", "FETCH_HEAD"):
                    return True
                parent = ["-p", "FETCH_HEAD"]
            message = f"Early feedback\n\nReference {note.receipt}\n"
            commit = git("commit-tree", "--no-gpg-sign", *parent, tree, given=message)
            git("push", "--quiet", self._url(owner), f"{commit}:{FEEDBACK_BRANCH}")
        return True

    def _url(self, owner: str) -> str:
        return self._template.replace("{username}", self._names[owner])

    def _look(self, owner: Owner) -> HandIn | Unfetched | _Missing | None:
        """None for a repository with no commit."""
        if not _NAME.fullmatch(self._names[owner.key]):
            return Unfetched(owner, "That name cannot be part of a repository's address.")
        url = self._url(owner.key)
        try:
            lines = _git("ls-remote", url, "HEAD", "refs/heads/*").splitlines()
        except _Missing as missing:
            return missing
        except Unreachable as error:
            return Unfetched(owner, str(error))
        refs = {name: commit for commit, _, name in (line.partition("\t") for line in lines)}
        heads = {c for n, c in refs.items() if n.startswith("refs/heads/") and n != FEEDBACK_BRANCH}
        if "HEAD" in refs and refs["HEAD"] != refs.get(FEEDBACK_BRANCH):
            heads = {refs["HEAD"]}
        if len(heads) > 1:
            return Unfetched(owner, "It has several branches, and none is its default branch.")
        for commit in heads:
            return HandIn(owner, f"commit {commit}", _now(), partial(_fetch, url, commit), True)
        return None


def _now() -> datetime:
    return datetime.now(UTC).replace(microsecond=0)


@contextmanager
def _fetch(url: str, commit: str) -> Iterator[HandedInFiles]:
    with _bare_repository() as folder:
        options = ("--quiet", "--depth=1", "--no-tags", "--no-recurse-submodules")
        _git("-C", folder, "fetch", *options, url, commit, seconds=FETCH_SECONDS)
        date = re.search(
            r"^committer .*> (\d{1,10}) ", _git("-C", folder, "cat-file", "commit", commit), re.M
        )
        claimed = datetime.fromtimestamp(int(date[1]), UTC) if date else None
        with _started("-C", folder, "cat-file", "--batch") as reader:
            members = list(_members(folder, commit, reader))
            if len(members) > MAX_ENTRIES:
                members = [Node("*", refused=f"it has more than {MAX_ENTRIES:,} files and folders")]
            files = [member for member in members if member.open or member.refused]
            yield HandedInFiles(from_members("", files).inside(), claimed)


def _members(folder: str, commit: str, reader: subprocess.Popen[bytes]) -> Iterator[Node]:
    """It stops one past the limit, since a small repository can hold a vast tree."""
    with _started("-C", folder, "ls-tree", "-r", "-t", "-l", "-z", commit) as listing:
        assert listing.stdout
        entries = listing.stdout.read(500 * MAX_ENTRIES).split(b"\0")
        if len(entries) <= MAX_ENTRIES and (entries[-1] or listing.wait()):
            raise Unreachable("Git cannot list the files of the commit.")
    for entry in entries[:-1][: MAX_ENTRIES + 1]:
        about, _, path = entry.decode(errors="replace").partition("\t")
        mode, kind, id, size = about.split()
        if kind == "tree":
            yield Node(path)
        elif kind == "commit":
            yield Node(path, refused="it is a submodule, which is not fetched")
        elif mode == "120000":
            yield Node(path, refused=LINK)
        elif _is_work_in_lfs(path, int(size), partial(_read_blob, reader, id)):
            yield Node(path, refused="it is stored with Git LFS, which is not fetched")
        else:
            yield Node(path, open=partial(_read_blob, reader, id), size=int(size))


def _is_work_in_lfs(path: str, size: int, open_blob: Callable[[], IO[bytes]]) -> bool:
    """Whether code or an archive is only a pointer. Data in LFS is common, and is never run."""
    may_be_run = language_of(path.rpartition("/")[2]) or ARCHIVE.search(path)
    return (
        bool(may_be_run)
        and size < 1024
        and open_blob().read().startswith(b"version https://git-lfs")
    )


def _read_blob(reader: subprocess.Popen[bytes], id: str) -> IO[bytes]:
    assert reader.stdin and reader.stdout
    os.write(reader.stdin.fileno(), f"{id}\n".encode())
    header = reader.stdout.readline().split()
    size = int(header[2]) if len(header) == 3 else 0
    content = reader.stdout.read(size + 1) if len(header) == 3 else b""
    if len(content) != size + 1:
        raise Unreachable("Git cannot read a file of the commit.")
    return io.BytesIO(content[:-1])


@contextmanager
def _bare_repository() -> Iterator[str]:
    with tempfile.TemporaryDirectory(prefix="grader-", ignore_cleanup_errors=True) as folder:
        _git("init", "--quiet", "--bare", "--template=", folder)
        yield folder


@contextmanager
def _started(
    *arguments: str, errors: IO[bytes] | None = None, seconds: float = FETCH_SECONDS
) -> Iterator[subprocess.Popen[bytes]]:
    """Git, which is ended with the context or after that many seconds. It can ask for nothing."""
    environment = os.environ | {
        "GIT_TERMINAL_PROMPT": "0",
        "GCM_INTERACTIVE": "never",
        "LC_ALL": "C",
    }
    for name in (VARIABLE, *_OF_ANOTHER_REPOSITORY):
        environment.pop(name, None)
    try:
        process = subprocess.Popen(
            ["git", *_SETTINGS, *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=errors or subprocess.DEVNULL,
            env=environment,
            start_new_session=True,  # so that ssh has no terminal to ask at
        )
    except FileNotFoundError as error:
        raise InputError("Git is not installed, and a git+ source needs it.") from error
    timer = threading.Timer(seconds, _end, [process])
    timer.daemon = True
    with process:
        timer.start()
        try:
            yield process
        finally:
            timer.cancel()
            _end(process)


def _end(process: subprocess.Popen[bytes]) -> None:
    """End git and its helpers, which would keep its output open."""
    if process.poll() is None and hasattr(os, "killpg"):
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
    process.kill()


def _git(*arguments: str, given: str = "", seconds: float = LOOK_SECONDS) -> str:
    with tempfile.TemporaryFile() as errors:
        with _started(*arguments, errors=errors, seconds=seconds) as process:
            output, _ = process.communicate(given.encode())
        errors.seek(0)
        said = errors.read(10_000).decode(errors="replace")
    if process.returncode == 0:
        return output.decode(errors="replace").strip()
    if process.returncode < 0:
        raise Unreachable(f"Git got no answer within {seconds:g} seconds.")
    message = f"Git says: {without_secrets(re.sub('//[^/ ]*@', '//', said), ())}"
    raise _Missing(message) if _MISSING.search(said) else Unreachable(message)
