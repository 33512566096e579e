"""Known mistakes that markers saved from a class: assignments/ID/mistakes/NAME.toml.

The marking page writes them, and `known_mistakes.py` reads them, on the host. They hold no code.
See `feedback/saved_behaviour.py` for how one is recognised.
"""

from pathlib import Path
from typing import Literal

import tomlkit
from pydantic import Field

from grader.course.folder import Assignment
from grader.errors import InputError
from grader.feedback.diagnosis import KnownMistake
from grader.feedback.saved_behaviour import case_hashes
from grader.files import write_atomically
from grader.model.suite import Suite
from grader.model.text import printable
from grader.tables import Table, load_toml

MIN_SURVIVING = 3  # failing cases that must be left of a part, if any of its cases has changed


class SavedCase(Table):
    part: str
    name: str
    input: str
    """A hash of the case's input and expected output."""
    sign: str = ""
    """A hash of how the case fails. Empty if it passes."""


class SavedMistakeFile(Table):
    """assignments/ID/mistakes/NAME.toml"""

    format_version: Literal[1] = 1
    title: str
    """A few words for the staff's list of common mistakes."""
    hint: str
    """What the student is told."""
    cases: tuple[SavedCase, ...] = Field(min_length=1)


def saved_mistakes(assignment: Assignment) -> dict[str, SavedMistakeFile]:
    """By id, which no mistake under wrong/ can have."""
    paths = sorted((assignment.folder / "mistakes").glob("[!.]*.toml"))
    return {f"mistakes/{path.stem}": load_toml(path, SavedMistakeFile) for path in paths}


def known_from_saved(assignment: Assignment, suite: Suite) -> list[KnownMistake]:
    """Each saved mistake, on those of its cases that the suite still has."""
    saved = saved_mistakes(assignment)
    hashes = {part.id: case_hashes(part) for part in suite.parts} if saved else {}
    known = []
    for id, mistake in saved.items():
        behaviour = {}
        for part, inputs in hashes.items():
            cases = [case for case in mistake.cases if case.part == part]
            signs = {case.name: case.sign for case in cases if inputs.get(case.name) == case.input}
            failing = sum(map(bool, signs.values()))
            if failing >= (1 if len(signs) == len(cases) else MIN_SURVIVING):
                behaviour[part] = signs
        known.append(KnownMistake(id, mistake.title, mistake.hint, behaviour, is_saved=True))
    return known


def save_mistake(assignment: Assignment, name: str, mistake: SavedMistakeFile) -> Path:
    """Saving the same behaviour again changes its title and hint."""
    folder = assignment.folder / "mistakes"
    path = folder / f"{name}.toml"
    same = [id for id, old in saved_mistakes(assignment).items() if old.cases == mistake.cases]
    if same:
        path = assignment.folder / f"{same[0]}.toml"
    elif path.exists():
        raise InputError(f"{path} is another mistake. Give this one another title.")
    write_atomically(path, _as_toml(mistake))
    return path


def _as_toml(mistake: SavedMistakeFile) -> str:
    cases = tomlkit.array().multiline(True)
    for case in mistake.cases:
        row = tomlkit.inline_table()
        row.update(case.model_dump(exclude_defaults=True))
        cases.append(row)
    document = tomlkit.document()
    document.add(
        tomlkit.comment("Saved from the marking page. Edit the title and the hint freely.")
    )
    document["format_version"] = mistake.format_version
    document["title"] = printable(mistake.title, len(mistake.title))
    document["hint"] = printable(mistake.hint, len(mistake.hint))
    document["cases"] = cases
    return tomlkit.dumps(document)
