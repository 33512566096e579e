"""Finds the data files that a solution or its tests read, by the texts in their source.

`assignment_draft.py` calls this on the author's machine. Sources are parsed, and never run.
"""

import ast
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from grader.errors import InputError
from grader.importers.author_sources import FilePaths, is_clutter, nodes_of

MAX_DATA_FILES = 5_000

_CODE = (".py", ".pyc", ".ipynb")
_WRITES = re.compile(r"to_(csv|json|excel|parquet|pickle|html)|save(fig|txt|z)?|imwrite")


def mentioned_files(files: FilePaths, folder: Path) -> FilePaths:
    """The folder's data files that the sources name, and those in a subfolder that they name."""
    paths: set[Path] = set()
    for text in _texts(files):
        with suppress(OSError, ValueError):  # most texts cannot be a file's name at all
            paths.update(_named_by(text, folder))
        if len(paths) > MAX_DATA_FILES:
            raise InputError(f"{folder / text} has more than {MAX_DATA_FILES:,} files.")
    found = {}
    for path in sorted(paths):
        relative = path.relative_to(folder)
        if path.is_file() and path.suffix not in _CODE and not is_clutter(relative):
            found[relative.as_posix()] = path
    return found


def _named_by(text: str, folder: Path) -> Iterator[Path]:
    steps = [step for step in re.split(r"[/\\]", text) if step not in ("", ".", "..")]
    if not steps or len(text) > 200:
        return
    if re.fullmatch(r"[\w-]*\*[\w-]*\.\w+", steps[-1]):
        yield from folder.joinpath(*steps[:-1]).glob(steps[-1])
        return
    # The start of the text may be a folder further up, and its end the start of a longer name.
    for start in range(len(steps)):
        if (path := folder.joinpath(*steps[start:])).is_file():
            yield path
            return
    for end in (len(steps), len(steps) - 1):
        if end and (path := folder.joinpath(*steps[:end])).is_dir():
            yield from path.rglob("*")
            return


def _texts(files: FilePaths) -> set[str]:
    """The texts in the sources, without the names of files that they write.

    A copy of such a file, left by the author's last run, would give the answer away.
    """
    texts: set[str] = set()
    written: set[str] = set()
    for node in nodes_of(files):
        match node:
            case ast.Constant(value=str(text)):
                texts.add(text)
            case ast.Call(ast.Name("open"), [ast.Constant(str(name)), ast.Constant(str(mode)), *_]):
                if mode[:1] in ("w", "x"):
                    written.add(name)
            case ast.Call(ast.Attribute(attr=method), [ast.Constant(str(name)), *_]):
                if _WRITES.fullmatch(method):
                    written.add(name)
    return texts - written
