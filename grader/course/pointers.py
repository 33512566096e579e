"""Finds the lines that a failing submission is pointed at, and remembers them by its code.

Grading calls this on the host, once the marks are known.
"""

import json
import logging
import os
from collections.abc import Collection, Sequence
from dataclasses import replace

from grader.course.build import BuiltAssignment
from grader.course.pools import Pools
from grader.errors import GraderFault, InputError
from grader.feedback.counterexamples import faulty_parts, suspected
from grader.feedback.pointers.bare_source import bare_source
from grader.feedback.pointers.checked_runs import from_exceptions
from grader.feedback.pointers.failed_runs import crashes
from grader.feedback.pointers.plan import FOUND, pointing_suite, to_show
from grader.languages import CPP, JAVA, PYTHON, C, language_of
from grader.model.cells import has_cells
from grader.model.marks import Marks
from grader.model.pointer import Pointer
from grader.model.pool import Counterexample
from grader.model.suite import Files, Part, digest
from grader.model.verdict import Verdict
from grader.sandbox.cache import Cache, CacheFault
from grader.sandbox.shipped_files import whole_grader_hash

RUNS_VARIABLE = "GRADER_POINTER_RUNS"

_LOG = logging.getLogger(__name__)
_UNTRIED = {Verdict.NOT_WRITTEN, Verdict.NOT_RUN, Verdict.GRADER_ERROR}


def pointer_runs(built: BuiltAssignment) -> int:
    """The budget for one submission. The environment may set another than the assignment's."""
    given = os.environ.get(RUNS_VARIABLE, "")
    if given and not (given.isdecimal() and len(given) <= 6):
        raise InputError(f"{RUNS_VARIABLE} must be a whole number of runs, such as 0 or 3000.")
    return int(given) if given else built.assignment.settings.pointer_runs


def pointers_for(
    built: BuiltAssignment,
    pools: Pools,
    files: Files,
    marks: Marks,
    examples: Sequence[Counterexample],
    cache: Cache,
) -> tuple[Pointer, ...]:
    """The surest first. If the search fails there are none, and the mark stands."""
    suite, language = built.suite, language_of(built.suite.main_file_in(files))
    if not pointer_runs(built) or not suite.shows_examples or files == suite.template:
        return ()
    tried = {p.id for p in marks.parts if {case.verdict for case in p.failures} - _UNTRIED}
    parts = [part for part in faulty_parts(suite, marks) if part.id in tried]
    if language is JAVA:
        return to_show(_from_shown_exceptions(marks, examples))
    if suite.file not in files:  # the work is in another of the assignment's languages
        return ()
    if not parts or language not in (PYTHON, C, CPP) or has_cells(files[suite.file]):
        return ()
    try:
        found = _searched(built, pools, files, marks, parts, cache)
        if language is PYTHON:
            found += _from_shown_crashes(files, marks, {pointer.part for pointer in found})
        return to_show(found)
    except CacheFault:
        raise
    except Exception as error:
        level = logging.INFO if isinstance(error, GraderFault) else logging.WARNING
        _LOG.log(level, "No lines could be pointed at in a submission: %r", error)
        return ()


def _from_shown_exceptions(marks: Marks, examples: Sequence[Counterexample]) -> list[Pointer]:
    found: list[Pointer] = []
    for part in marks.parts:
        shown = [case for case in part.failures if case.shown]
        found += from_exceptions(part.id, shown + [e.result for e in examples if e.part == part.id])
    return found


def _from_shown_crashes(files: Files, marks: Marks, explained: Collection[str]) -> list[Pointer]:
    """For a part that the search had no examples for, a public case's own crash will do."""
    found = []
    for part in (part for part in marks.parts if part.id not in explained):
        for case in (case for case in part.failures if case.shown and case.frames):
            file = case.frames[-1].file
            for crash in crashes(files.get(file, ""), [case]):
                line, title, text, trust = crash
                found.append(Pointer(part.id, file, line, text, title, trust=trust))
    return found


def _searched(
    built: BuiltAssignment,
    pools: Pools,
    files: Files,
    marks: Marks,
    parts: Sequence[Part],
    cache: Cache,
) -> list[Pointer]:
    suite, runs = built.suite, pointer_runs(built)
    pool = pools.for_pointers(parts)
    suspects = suspected(pool, suite, marks)
    sound = {each.examples.title for each in pool} - {each.examples.title for each in suspects}
    pointing = pointing_suite(suite, marks, parts, suspects, sorted(sound), runs)
    if pointing is None:
        return []
    searched = [pointing.pointing, [pools.key_of(each) for each in suspects]]
    borrowed = [part.borrowed for part in pointing.parts]
    bare = {file: bare_source(text) for file, text in files.items() if file.endswith(".py")}
    files = {**files, **{file: source.text for file, source in bare.items()}}
    key = digest(whole_grader_hash(), built.judging_key, searched, borrowed, files)
    stored = cache.get([key])
    if key not in stored:
        rows = built.executor.run(pointing, files).parts[FOUND][FOUND].value
        stored = {key: json.loads(json.dumps(rows))}
        cache.put(stored)
    found = []
    for pointer in (Pointer(*row) for row in stored[key]):
        source = bare.get(pointer.file)
        found.append(
            replace(pointer, line=source.line_in_file(pointer.line)) if source else pointer
        )
    return found
