"""Finds a submission's pointers, in a sandbox of its own that no hidden input ever enters.

An executor calls this for a suite that has a `pointing` plan, which `plan.py` makes.
"""

from __future__ import annotations

import ast
from collections.abc import Collection, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import astuple, replace

from grader.feedback.pointers.checked_runs import from_checked_builds
from grader.feedback.pointers.edits import Edit, Slip, difference, original_line
from grader.feedback.pointers.misconceptions import misconceptions
from grader.feedback.pointers.plan import FOUND, Plan, Target
from grader.feedback.pointers.program_trials import CompiledTrials, ScriptTrials
from grader.feedback.pointers.python_source import FUNCTIONS, last_line
from grader.feedback.pointers.repair import Repair, Standing, standing_of
from grader.feedback.pointers.trials import (
    ImportTrials,
    OutOfRuns,
    Trials,
    TrialSession,
    failed_public_cases,
)
from grader.kinds.table import host_of
from grader.languages import CPP, C, language_of
from grader.model.ending import Ending
from grader.model.outcome import Outcome, Run
from grader.model.pointer import Pointer
from grader.model.source import parse
from grader.model.suite import Files, Part, Suite
from grader.model.verdict import Verdict
from grader.session.session import Sandbox

MIN_CASES = 4  # with fewer, too many edits would pass by chance


def find_pointers(sandbox: Sandbox, suite: Suite, files: Files) -> Run:
    """The one outcome of the part FOUND lists the fields of each pointer."""
    plan, found = Plan.from_json(suite.pointing), []
    with closing(TrialSession(sandbox, suite, files)) as session:
        search, runs_left = _Search(session, plan, files[suite.file]), plan.runs
        for position, target in enumerate(plan.targets, 1):
            # One hard function must not use up the runs of all the others.
            share = runs_left if position == len(plan.targets) else 2 * runs_left // 3
            session.runs_left = share
            found += search.pointers_for(target)
            runs_left -= share - max(session.runs_left, 0)
    rows = [astuple(pointer) for pointer in found]
    return Run({}, {FOUND: {FOUND: Outcome(Ending.RETURNED, rows)}})


class _Search:
    """Edits that have been verified stay in place, so a slip that fails two parts is found once."""

    def __init__(self, session: TrialSession, plan: Plan, source: str) -> None:
        self._session, self._plan, self._file = session, plan, session.suite.file
        self._parts = {part.id: part for part in session.suite.parts}
        self._original = self._source = source
        self._is_prepared = False

    def pointers_for(self, target: Target) -> list[Pointer]:
        verified: list[Pointer] = []
        suspected: list[Pointer] = []
        with suppress(OutOfRuns):
            trials = self._trials_for(self._parts[target.examples], target.large)
            if isinstance(trials, CompiledTrials) and trials.language is CPP:
                return list(from_checked_builds(trials, trials.part.public))
            before = standing_of(trials, self._source)
            if isinstance(trials, CompiledTrials):
                if before.failing or self._source == self._original:
                    suspected += from_checked_builds(trials, before.failing or trials.part.public)
            else:
                suspected += self._misconceptions(target, before)
            if before.failing and _can_be_repaired(trials.part, before):
                sound = self._plan.sound
                repair = Repair(trials, sound, lambda source: self._is_confirmed(target, source))
                verified += self._applied(target, repair.search(before), before)
        return _merged(verified, suspected, is_compiled=language_of(self._file) is C)

    def _trials_for(self, part: Part, large: Collection[str]) -> Trials:
        session = self._session
        if part.kind == "program":
            is_compiled = language_of(self._file) in (C, CPP)
            return (CompiledTrials if is_compiled else ScriptTrials)(session, part, large)
        if not self._is_prepared:  # it may blank trial runs that fail, and keeps the lines' numbers
            prepared = host_of(part.kind).prepare(session, session.files)
            session.start_seconds, self._is_prepared = prepared.start_seconds, True
            if self._source == self._original:
                self._original = self._source = prepared.files[self._file]
        return ImportTrials(session, part, large)

    def _is_confirmed(self, target: Target, source: str) -> bool:
        for id, names in target.must_pass.items():
            if failed_public_cases(self._session, self._parts[id], source).intersection(names):
                return False
        return True

    def _misconceptions(self, target: Target, before: Standing) -> Iterator[Pointer]:
        for case in before.probes:
            result, reached = before.results[case.name], before.reached[case.name] or set()
            frames = tuple(frame for frame in result.frames[-1:] if frame.file == self._file)
            for each in misconceptions(before.source, reached, replace(result, frames=frames)):
                line = original_line(self._original, before.source, each.line)
                if self._function_at(line) not in self._plan.sound:
                    yield Pointer(
                        target.part, self._file, line, each.text, self._cause(each.title, line)
                    )

    def _applied(
        self, target: Target, edits: Sequence[Edit], before: Standing
    ) -> Iterator[Pointer]:
        for edit in edits:
            line, frames = edit.line, before.results[before.probes[0].name].frames
            if (
                edit.slip is Slip.GUARD
                and len(edits) == 1
                and frames
                and frames[-1].file == self._file
            ):
                line = frames[-1].line
            line = original_line(self._original, self._source, line)
            cause, changed = (
                self._cause(edit.slip.title, line),
                difference(self._source, edit.source),
            )
            self._source = edit.source
            yield Pointer(target.part, self._file, line, edit.slip.question, cause, changed)

    def _cause(self, title: str, line: int) -> str:
        function = self._function_at(line)
        return f"{title} in {function}" if function else title

    def _function_at(self, line: int) -> str:
        tree = parse(self._original) if self._file.endswith(".py") else None
        for node in tree.body if tree else ():
            if isinstance(node, (*FUNCTIONS, ast.ClassDef)) and node.lineno <= line <= last_line(
                node
            ):
                return node.name
        return ""


def _can_be_repaired(part: Part, before: Standing) -> bool:
    verdicts = {result.verdict for result in before.results.values()}
    return len(part.public) >= MIN_CASES and Verdict.NOT_WRITTEN not in verdicts


def _merged(verified: list[Pointer], suspected: list[Pointer], is_compiled: bool) -> list[Pointer]:
    """A verified line gets the words of what was suspected there.

    Once edits have mended everything, a pattern elsewhere was harmless. What a sanitizer saw
    did happen, so it stays.
    """
    by_line = {(each.file, each.line): each for each in reversed(suspected)}
    merged = []
    for pointer in verified:
        named = by_line.get((pointer.file, pointer.line))
        merged.append(replace(named, edit=pointer.edit) if named else pointer)
    return merged + suspected if is_compiled or not verified else merged
