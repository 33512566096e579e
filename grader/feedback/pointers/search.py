"""Finds a submission's pointers, in a sandbox of its own that no hidden input ever enters.

An executor calls this for a suite that has a `pointing` plan, which `plan.py` makes.
"""

from __future__ import annotations

import ast
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import astuple, replace
from functools import partial

from grader.feedback.pointers.c_misconceptions import changes_of_copies
from grader.feedback.pointers.checked_runs import MISLEADING_INDENTATION, from_checked_builds
from grader.feedback.pointers.compiled_trials import CompiledTrials
from grader.feedback.pointers.edits import Edit, difference, original_line
from grader.feedback.pointers.failed_runs import ENDLESS_LOOP, ONLY_STEP, crashes, only_step
from grader.feedback.pointers.import_trials import CaseTrials, SnippetTrials, failed_public_cases
from grader.feedback.pointers.mending import Mending
from grader.feedback.pointers.misconceptions import PINNED, SYMPTOM, Misconception, misconceptions
from grader.feedback.pointers.plan import FOUND, Plan, Target
from grader.feedback.pointers.program_trials import ProgramTrials
from grader.feedback.pointers.python_source import FUNCTIONS, last_line
from grader.feedback.pointers.repair import Repair
from grader.feedback.pointers.script_trials import ScriptTrials
from grader.feedback.pointers.shared_state import shared_state
from grader.feedback.pointers.slips import FAIR, Slip
from grader.feedback.pointers.standing import Standing, standing_of
from grader.feedback.pointers.trials import OutOfRuns, Trials, TrialSession
from grader.kinds.table import host_of
from grader.languages import CPP, C, language_of
from grader.model.ending import Ending
from grader.model.outcome import Outcome, Run
from grader.model.pointer import Pointer
from grader.model.source import parse
from grader.model.suite import Files, Part, Suite
from grader.model.verdict import CaseResult, Verdict
from grader.session.session import Sandbox

MIN_CASES = 4  # with fewer, too many edits would pass by chance
COMMON = 0.25  # of the examples
BRIEF_RUNS = 400  # for a search that need not find the line


def find_pointers(sandbox: Sandbox, suite: Suite, files: Files) -> Run:
    """The one outcome of the part FOUND lists the fields of each pointer."""
    plan, found = Plan.from_json(suite.pointing), []
    with closing(TrialSession(sandbox, suite, files)) as session:
        search, runs_left = _Search(session, plan), plan.runs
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

    def __init__(self, session: TrialSession, plan: Plan) -> None:
        self._session, self._plan = session, plan
        self._parts = {part.id: part for part in session.suite.parts}
        self._originals = dict(session.files)
        self._is_prepared = False

    def pointers_for(self, target: Target) -> list[Pointer]:
        """Files are looked at in turn, until edits of one are well trusted.

        Only the most trusted edits are kept, since those in another file may work round the fault.
        """
        session, found = self._session, list[Pointer]()
        with suppress(OutOfRuns):
            trials = self._trials_for(target)
            unedited = dict(session.sources)
            for session.file in self._files_for(trials):
                best, session.sources = session.sources, dict(unedited)
                session.sources.setdefault(session.file, self._originals[session.file])
                here = self._in_file(target, trials)
                if _trust_in_edits(here) > _trust_in_edits(found):
                    found = [each for each in found if not each.edit] + here
                else:
                    found += [each for each in here if not each.edit]
                    session.sources = best
                if _trust_in_edits(found) >= FAIR:
                    break
        return found

    def _trials_for(self, target: Target) -> Trials:
        session, part = self._session, self._parts[target.examples]
        if part.kind == "program":
            is_compiled = language_of(session.suite.file) in (C, CPP)
            return (CompiledTrials if is_compiled else ScriptTrials)(session, part, target.large)
        if not self._is_prepared:  # it may blank trial runs that fail, and keeps the lines' numbers
            prepared = host_of(part.kind).prepare(session, session.files)
            session.start_seconds, self._is_prepared = prepared.start_seconds, True
            file = session.suite.file
            if session.sources[file] == self._originals[file]:
                self._originals[file] = session.sources[file] = prepared.files[file]
        return (CaseTrials if part.kind == "cases" else SnippetTrials)(session, part, target.large)

    def _files_for(self, trials: Trials) -> list[str]:
        suite = self._session.suite
        if trials.part.kind == "program":
            return [suite.file]
        own = [file for file in self._originals if file not in (suite.file, *suite.provided)]
        return [suite.file, *sorted(file for file in own if file.endswith(".py"))]

    def _in_file(self, target: Target, trials: Trials) -> list[Pointer]:
        sources, file = self._session.sources, self._session.file
        if isinstance(trials, CompiledTrials) and trials.language is CPP:
            found = from_checked_builds(trials, trials.part.public)
            return [replace(each, trust=max(each.trust, PINNED)) for each in found]
        if isinstance(trials, ScriptTrials) and not trials.passes(sources[file], target.passed[:1]):
            return []  # it needs a process of its own, as with `os._exit`, and copies have none
        before = standing_of(trials, sources[file])
        if not before.failing and any(sources[each] != self._originals[each] for each in sources):
            return []  # the edits for an earlier part have mended this one too
        suspected: list[Pointer] = []
        with suppress(OutOfRuns):
            suspected += self._suspicions(target, trials, before)
        if not before.failing or not _can_be_repaired(trials.part, before):
            return suspected
        suspects = {each.line for each in suspected if each.file == file}
        is_confirmed = partial(self._is_confirmed, target, trials, before)
        repair = Repair(trials, before, self._plan.sound, is_confirmed, suspects)
        # Where the line is known already, an edit would only add a better question.
        is_known = any(each.cause.startswith((ENDLESS_LOOP, ONLY_STEP)) for each in suspected)
        mending = repair.search(BRIEF_RUNS if is_known else None)
        # Each trial of a `cases` part is costly, and rivals are rare in code of that length.
        if not isinstance(trials, CaseTrials) and (rival := repair.rival_of(mending)):
            leads = self._leads(target, before.source, [*mending.edits, rival])
            return [each for each in suspected if each.cause != MISLEADING_INDENTATION] + leads
        verified = self._applied(target, mending)
        return _together(verified, suspected, is_compiled=isinstance(trials, CompiledTrials))

    def _is_confirmed(
        self, target: Target, trials: Trials, before: Standing, source: str, is_whole: bool
    ) -> bool:
        if isinstance(trials, CompiledTrials):
            if trials.cuts_code_off(before.source, source, before.failing):
                return False
            return not is_whole or trials.passes_with_zeros(source, before.probes)
        for id, names in (target.must_pass if is_whole else target.must_keep).items():
            if failed_public_cases(self._session, self._parts[id], source).intersection(names):
                return False
        return True

    def _suspicions(self, target: Target, trials: Trials, before: Standing) -> Iterator[Pointer]:
        """What the runs show without any edit, with the surest first."""
        source, found = before.source, list[Misconception]()
        if isinstance(trials, CompiledTrials):
            yield from from_checked_builds(trials, before.failing or trials.part.public)
            found += changes_of_copies(source) if before.failing else ()
        else:
            results = [before.results[case.name] for case in before.probes]
            if not results and target.has_crashed and isinstance(trials, SnippetTrials):
                results = trials.failures_on_nothing(source)
            found += misconceptions(source, before.lines_of(before.failing) or ())
            found += shared_state(source, before.lines_of(before.failing or before.passing) or ())
            found += crashes(source, [self._with_own_frame(result) for result in results])
        if isinstance(trials, ProgramTrials):
            # A text that few runs print may be right for an input that no example has.
            is_common = len(before.failing) >= COMMON * len(before.results)
            printing = before.probes if is_common else []
            for line in trials.unwanted_texts(source, printing, before.passing):
                found.append(Misconception(line, Slip.FORMAT.title, Slip.FORMAT.question, PINNED))
        elif len(self._files_for(trials)) == 1 and _can_be_repaired(trials.part, before):
            found += only_step(source, before.lines_of(before.failing) or (), self._plan.sound)
        for each in found:
            pointer = self._pointer(target, source, each.line, each.title, each.text)
            if self._function_at(pointer.line) not in self._plan.sound:
                yield replace(pointer, trust=each.trust)

    def _with_own_frame(self, result: CaseResult) -> CaseResult:
        """The result with only its last frame, and only if that is in the file being edited."""
        frames = [frame for frame in result.frames[-1:] if frame.file == self._session.file]
        return replace(result, frames=tuple(frames))

    def _applied(self, target: Target, mending: Mending) -> list[Pointer]:
        """Keep the edits, and give a pointer for each, with the most trusted slips first."""
        sources, file = self._session.sources, self._session.file
        pointers: dict[Edit, Pointer] = {}
        for edit in mending.edits:
            source, slip = sources[file], edit.slip
            pointers[edit] = replace(
                self._pointer(target, source, edit.line, slip.title, slip.question),
                edit=difference(source, edit.source),
                is_partial=not mending.is_whole,
                trust=mending.trust,
            )
            sources[file] = edit.source
        return [pointers[edit] for edit in sorted(pointers, key=lambda edit: -edit.slip.trust)]

    def _leads(self, target: Target, source: str, edits: Sequence[Edit]) -> list[Pointer]:
        """Each of these edits mends everything by itself, so none is trusted. The first is kept."""
        leads = []
        for edit in edits:
            lead = self._pointer(target, source, edit.line, edit.slip.title, edit.slip.question)
            leads.append(replace(lead, edit=difference(source, edit.source), trust=SYMPTOM))
        self._session.sources[self._session.file] = edits[0].source
        return leads

    def _pointer(self, target: Target, source: str, line: int, title: str, text: str) -> Pointer:
        """At the student's own line, from which this line of an edited source came."""
        file = self._session.file
        line = original_line(self._originals[file], source, line)
        function = self._function_at(line)
        cause = f"{title} in {function}" if function else title
        return Pointer(target.part, file, line, text, cause)

    def _function_at(self, line: int) -> str:
        file = self._session.file
        tree = parse(self._originals[file]) if file.endswith(".py") else None
        for node in tree.body if tree else ():
            is_named = isinstance(node, (*FUNCTIONS, ast.ClassDef))
            if is_named and node.lineno <= line <= last_line(node):
                return getattr(node, "name", "")
        return ""


def _trust_in_edits(pointers: list[Pointer]) -> float:
    """Below 0 if there are none."""
    return max((each.trust for each in pointers if each.edit), default=-1.0)


def _can_be_repaired(part: Part, before: Standing) -> bool:
    verdicts = {result.verdict for result in before.results.values()}
    return len(part.public) >= MIN_CASES and Verdict.NOT_WRITTEN not in verdicts


def _together(
    verified: list[Pointer], suspected: list[Pointer], is_compiled: bool
) -> list[Pointer]:
    """What is shown of one mending's lines, and of those that were suspected before it."""
    by_line = {(each.file, each.line): each for each in reversed(suspected)}
    # A line that is both comes first, and gets the words of what was suspected there.
    both, edited = [], []
    for pointer in verified:
        if named := by_line.pop((pointer.file, pointer.line), None):
            trust = max(pointer.trust, named.trust)
            both.append(replace(pointer, text=named.text, cause=named.cause, trust=trust))
        else:
            edited.append(pointer)
    # Had the indentation hidden a fault, braces would have helped. Mostly it is only untidy.
    others = [each for each in suspected if (each.file, each.line) in by_line]
    others = [each for each in others if each.cause != MISLEADING_INDENTATION]
    if not verified or verified[0].is_partial:
        return both + edited + others
    if not both and any(each.trust > verified[0].trust for each in others):
        return others  # the edits have worked round a misconception
    # Once edits have mended everything, a pattern elsewhere was harmless. What a sanitizer saw
    # did happen, so it stays.
    symptoms = [replace(each, trust=SYMPTOM) for each in others if is_compiled]
    return both + edited + symptoms
