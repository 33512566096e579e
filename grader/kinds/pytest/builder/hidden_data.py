"""Finds data for hidden tests in a statement or a file that public tests need too.

Such data cannot be cut out by name, so it stops the handout. It is found by trial, on the author's
machine: a value is hidden if changing it changes a hidden test's run on the reference, and changes
no public test's. Values are changed many at a time, and a group is halved only when it has to be.
"""

import ast
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property

from grader.kinds.pytest.builder import data_pieces
from grader.kinds.pytest.builder.data_pieces import Piece
from grader.kinds.pytest.builder.public_source import Reach, is_set_up, public_source, reach_of
from grader.kinds.pytest.builder.settings import TestsSettings
from grader.kinds.pytest.builder.survey import Surveyed, Trial, survey, trial
from grader.kinds.pytest.host.crossed_values import MAX_LENGTH
from grader.kinds.pytest.host.messages import CaseInput, Place
from grader.kinds.pytest.host.run import KIND
from grader.model.suite import Files, Suite
from grader.parts.builder import Context, HiddenData, SharedLines

MAX_TRIALS = 64  # of the public tests: enough to try 32 values one by one


def find_hidden_data(
    context: Context[TestsSettings], suite: Suite, shared_lines: SharedLines
) -> Iterator[HiddenData]:
    """One value of each statement or file that has any, at its line in the author's own file."""
    parts = context.parts(suite)
    public_keys = {CaseInput(*case.input).key for part in parts for case in part.public}
    hidden_keys = {CaseInput(*case.input).key for part in parts for case in part.hidden}
    if not public_keys or not hidden_keys:
        return
    public = _Tests(context, suite, public_keys, are_trimmed=True)
    hidden = _Tests(context, suite, hidden_keys, are_trimmed=False)
    sources = suite.materials[KIND].files
    pieces: list[Piece] = []
    for file in sorted(public.reach.data_files & hidden.reach.data_files):
        text = sources[file]
        if shared_lines(file, text) or public.sends_whole(text):
            continue
        if "\0" in text:
            yield HiddenData(file, 1, "", "hidden tests read this file too, and it is not text")
        else:
            pieces += data_pieces.pieces_of_file(file, text)
    for file in sorted(public.reach.statements):
        allowed = shared_lines(file, sources[file])
        for statement in _reached_by_both(file, public.reach, hidden.reach):
            found = data_pieces.pieces_of_statement(file, sources[file], statement)
            pieces += [piece for piece in found if piece.line not in allowed]
        for data in _set_up_for_hidden_tests(file, sources[file], public.reach, hidden.reach):
            if data.line not in allowed:
                yield data
    for piece, test in _search(pieces, public, hidden):
        told = f"{piece.text[:60]} is used only by hidden test {test}"
        yield HiddenData(piece.file, piece.line, piece.text, told)


class _Tests:
    """The public tests or the hidden ones, and how they run on the reference."""

    def __init__(
        self, context: Context[TestsSettings], suite: Suite, keys: set[str], are_trimmed: bool
    ) -> None:
        self._context, self._suite, self._keys = context, suite, keys
        self._are_trimmed, self._sources = are_trimmed, suite.materials[KIND].files
        files = list(dict.fromkeys(settings.file for settings in context.settings))
        found, self._is_script = survey(context, suite, self._sources, files)
        self._tests = [test for test in found if CaseInput(*test.input).key in keys]
        self._files = list(dict.fromkeys(test.file for test in self._tests))
        names = [test.name.partition("[")[0] for test in self._tests]
        classes = {step for name in names for step in name.split("::")[:-1]}
        self._selection = (_places(self._tests), _places(found), classes)
        self.reach = reach_of(self._sources, *self._selection)

    @cached_property
    def values(self) -> set[str]:
        """As text, the values that pass between these tests and the reference."""
        return {str(value) for each in self._usual[0].values() for value in each.values}

    def sends_whole(self, text: str) -> bool:
        """Whether the submission gets a file with this text, as the input of one of these tests."""
        as_it_crosses = text.encode(errors="surrogateescape").decode(errors="replace")
        return as_it_crosses[:MAX_LENGTH] in self.values

    def changed_by(self, pieces: Sequence[Piece]) -> str:
        """The name of a test that runs in another way if these values are changed, or nothing."""
        sources = data_pieces.with_changed(self._sources, pieces)
        first, second = self._usual
        try:
            now = self._run(sources)
        except SyntaxError:
            return self._tests[0].name
        for key, usual in first.items():
            if key not in now or not _is_alike(usual, second.get(key, usual), now[key]):
                return usual.name
        if self._are_trimmed and now.keys() != first.keys():
            return self._tests[0].name
        return ""

    @cached_property
    def _usual(self) -> tuple[Mapping[str, Trial], Mapping[str, Trial]]:
        """Two runs with nothing changed, which show what varies by itself."""
        return self._run(self._sources), self._run(self._sources, {".second-run": ""})

    def _run(self, sources: Files, more: Files | None = None) -> Mapping[str, Trial]:
        if self._are_trimmed:
            trimmed = public_source(sources, *self._selection)
            sources = {**self._suite.materials[KIND].public, **trimmed}
        sources = {**sources, **(more or {})}
        trials = trial(self._context, self._suite, sources, self._files, self._is_script)
        if self._are_trimmed:
            return trials
        return {key: each for key, each in trials.items() if key in self._keys}


def _places(tests: Sequence[Surveyed]) -> set[Place]:
    return {test.defined for test in tests if test.defined}


def _is_alike(first: Trial, second: Trial, now: Trial) -> bool:
    """Whether a test ran as it usually does, in all that its two usual runs agree on."""
    if now.has_passed != first.has_passed:
        return False
    if first.fingerprint == second.fingerprint:
        return now.fingerprint == first.fingerprint
    return set(first.values) & set(second.values) <= set(now.values)


def _search(pieces: list[Piece], public: _Tests, hidden: _Tests) -> Iterator[tuple[Piece, str]]:
    """Hidden values, each with a test that uses it. The likeliest are tried first."""
    if not pieces:
        return
    seen_only_in_hidden = hidden.values - public.values
    likely = [piece for piece in pieces if piece.text in seen_only_in_hidden]
    others = [piece for piece in pieces if piece.text not in seen_only_in_hidden]
    groups, trials, settled = deque([likely, others]), 0, set()
    while groups and trials < MAX_TRIALS:
        group = [piece for piece in groups.popleft() if (piece.file, piece.holder) not in settled]
        if not group:
            continue
        trials += 1
        if public.changed_by(group):
            groups.extend(_halves(group))
        elif hidden.changed_by(group):
            piece = _one_that_matters(group, hidden.changed_by)
            yield piece, hidden.changed_by([piece]) or hidden.changed_by(group)
            settled.add((piece.file, piece.holder))
            groups.appendleft(group)


def _halves(group: list[Piece]) -> list[list[Piece]]:
    middle = len(group) // 2
    return [group[:middle], group[middle:]] if middle else []


def _one_that_matters(group: list[Piece], matters: Callable[[list[Piece]], object]) -> Piece:
    while halves := _halves(group):
        group = halves[0] if matters(halves[0]) else halves[1]
    return group[0]


def _reached_by_both(file: str, public: Reach, hidden: Reach) -> list[ast.stmt]:
    theirs = {ast.dump(node, include_attributes=True) for node in hidden.statements.get(file, ())}
    own = public.statements[file]
    return [node for node in own if ast.dump(node, include_attributes=True) in theirs]


def _set_up_for_hidden_tests(
    file: str, source: str, public: Reach, hidden: Reach
) -> Iterator[HiddenData]:
    """Objects that `setUp` builds from data for every test, but that only hidden tests read.

    No trial shows these, since their data reaches the submission in the public tests as well.
    """
    kept = {node.lineno for node in public.statements[file]}
    unread = hidden.attributes_read - public.attributes_read
    for function in filter(is_set_up, ast.walk(ast.parse(source))):
        for step in getattr(function, "body", ()):
            own = _own_attributes(step)
            has_data = any(data_pieces.pieces_of_statement(file, source, step))
            if step.lineno in kept and own and own <= unread and has_data and not _is_patch(step):
                told = f"self.{min(own)} is used only by hidden tests"
                yield HiddenData(file, step.lineno, "", told)


def _own_attributes(step: ast.stmt) -> set[str]:
    names = set()
    for node in ast.walk(step):
        match node:
            case ast.Attribute(value=ast.Name("self" | "cls"), attr=name):
                names.add(name)
    return names


def _is_patch(step: ast.stmt) -> bool:
    """A patch acts on every test, whether or not the test reads its mock."""
    return "patch" in ast.unparse(step)
