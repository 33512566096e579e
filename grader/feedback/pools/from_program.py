"""Derives a program part's pool of small examples from its cases, on the author's machine."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

from grader.authoring import Case
from grader.feedback.pools.input_layout import Layout, Lines, Unreadable, without_stray_blanks
from grader.feedback.pools.program_situations import can_be_watched, unfamiliar
from grader.feedback.snippets.builder.situations import IS_UNFAMILIAR
from grader.feedback.variations.cases import answered, as_series, varied
from grader.feedback.variations.edges import edges_of
from grader.feedback.variations.secrets import Secrets
from grader.feedback.variations.values import Arguments, Value, leaves, size
from grader.kinds.program.builder.case_groups import with_command
from grader.kinds.program.builder.settings import ProgramSettings
from grader.kinds.program.host.details import Details, ProgramInput
from grader.model.pool import Series
from grader.model.suite import Files, Part, Suite
from grader.parts.builder import Context

POOL_SIZE = 48  # each example starts a process
SPARE = 12  # more examples for a Python program, since some will prove unfamiliar
MAX_INPUT = 30_000  # characters, in a case that the layout is learnt from
MAX_INPUTS = 100
EDGE_SEEDS, MAX_EDGES = 3, 6  # inputs that an audit takes to the edges, and results of each sort
FEW_EXAMPLES = 6
_PAST_THE_RANGE = "No case has so large a number."
MIN_CASES = 3  # before the number of lines that they all print is taken for a rule


def pool_of(
    context: Context[ProgramSettings], suite: Suite, part: Part, for_audit: bool
) -> list[Series]:
    """Learn the layout of the cases' inputs, vary them, and keep those with a usual answer.

    A pool `for_audit` also has edge cases and unusual answers. The pool is empty if the inputs have
    no layout that can be learnt.
    """
    details, cases = Details.of(part), (*part.public, *part.hidden)
    if details.conversation or any(case.table is not None for case in cases):
        return []  # only the author could give a new input its table
    if details.compare in ("rows", "kattis"):
        return []  # a database, or an input that a validator reads, has rules that we cannot learn

    # There is a layout for the arguments, one for stdin and one for each file.
    first = ProgramInput.of(cases[0])
    learnt = [c for c in cases if len(str(c.input)) <= MAX_INPUT and _is_like(c, first)]
    learnt = learnt[:MAX_INPUTS]
    known = list(_constants(context.assignment.reference()))
    streams = zip(*(_streams(ProgramInput.of(case)) for case in learnt), strict=True)
    try:
        layouts = [Layout(without_stray_blanks(inputs), known) for inputs in streams]
    except Unreadable:
        return []
    inputs = [_fields_of(layouts, number) for number in range(len(learnt))]
    if not inputs or not inputs[0]:
        return []

    # No example may show a value that only hidden cases have.
    known += [fields for fields, case in zip(inputs, learnt, strict=True) if case in part.public]
    hidden = [ProgramInput.of(case) for each in context.parts(suite) for case in each.hidden]
    words = [word for given in hidden for word in set(str(_streams(given)).split())]
    secrets = Secrets([*inputs, *words[:MAX_INPUT]], leaves(known))
    hidden_tokens = {_tokens(given) for given in hidden}

    endings = [_ending(texts) for texts in zip(*map(_texts, learnt), strict=True)]
    needs_tabs = all(map(_has_tabs, learnt))
    repair = partial(_repaired, layouts)

    def example(name: str, fields: Arguments) -> Case | None:
        given = _as_input(layouts, fields, endings, first)
        case = with_command(Case(name, given._asdict()), details)
        has_shape = not needs_tabs or _has_tabs(case)
        return case if case.code and has_shape and _tokens(given) not in hidden_tokens else None

    count = POOL_SIZE + SPARE if can_be_watched(context, suite) else POOL_SIZE
    examples = []
    for number, fields in enumerate(varied(inputs, secrets, count, repair), 1):
        if case := example(f"example-{number}", fields):
            examples.append(case)
    is_usual = _usual_output(cases, context.assignment.reference())
    new = unfamiliar(context, suite, part, learnt, examples)
    if not for_audit:
        familiar = [case for case in examples if case.name not in new]
        further = [example(f"further-{n}", (n,)) for n in _further_numbers(inputs, len(familiar))]
        taken = [case.input for case in examples]
        unshown = [case for case in further if case and case.input not in taken]
        kept = answered(context, suite, part, familiar + unshown, is_usual)
        return as_series(part, kept, {case.name: _PAST_THE_RANGE for case in unshown})
    doubts = dict.fromkeys(new, IS_UNFAMILIAR)
    for how, fields in _edges(inputs):
        name = f"edge-{len(doubts) + 1}"
        if case := example(name, repair(fields)):
            examples.append(case)
            doubts[name] = how
    statuses = {case.expected["status"] for case in cases}  # any other is a crash, or a refusal
    kept = answered(context, suite, part, examples, lambda answer: answer["status"] in statuses)
    for case in kept:
        if not is_usual(case.expected):
            doubts.setdefault(case.name, "No case has output of this kind.")
    return as_series(part, kept, doubts)


def _further_numbers(inputs: Sequence[Arguments], examples: int) -> range:
    """The next few numbers, where each input is one number and the cases leave too few unused.

    The task may rule these out, so they serve to verify pointers and are never shown.
    """
    numbers = [fields[0] for fields in inputs if len(fields) == 1 and type(fields[0]) is int]
    if examples >= FEW_EXAMPLES or len(numbers) < len(inputs):
        return range(0)
    return range(max(numbers) + 1, max(numbers) + 1 + FEW_EXAMPLES)


def _edges(inputs: Sequence[Arguments]) -> list[tuple[str, Arguments]]:
    """The smallest inputs, taken to the edges. Each comes after a sentence that says how."""
    found = defaultdict(list)
    for fields in sorted(inputs, key=size)[:EDGE_SEEDS]:
        for how, changed in edges_of(fields):
            found[how].append(changed)
    return [(how, fields) for how, changed in found.items() for fields in changed[:MAX_EDGES]]


def _fields_of(layouts: Sequence[Layout], number: int) -> Arguments:
    """The fields of one learnt input, from all its layouts in turn."""
    fields: list[Value] = []
    for layout in layouts:
        fields += layout.values[number]
    return tuple(fields)


def _repaired(layouts: Sequence[Layout], fields: Arguments) -> Arguments:
    """The fields, with every count made true again."""
    repaired: list[Value] = []
    for layout, own in _shared_out(layouts, fields):
        repaired += layout.repaired(own)
    return tuple(repaired)


def _as_input(
    layouts: Sequence[Layout], fields: Arguments, endings: Sequence[str], like: ProgramInput
) -> ProgramInput:
    """Write the fields out as arguments, stdin and files. The files' names are those of `like`."""
    args, *lines = [layout.lines(own) for layout, own in _shared_out(layouts, fields)]
    stdin, *texts = map(_text, lines, endings)
    files = dict(zip(sorted(like.files), texts, strict=True))
    return ProgramInput(stdin, args, files, like.collect)


def _has_tabs(case: Case) -> bool:
    return "\t" in "".join(_texts(case))


def _is_like(case: Case, first: ProgramInput) -> bool:
    """Whether the case gives and collects files of the same names as the first does."""
    given = ProgramInput.of(case)
    return given.files.keys() == first.files.keys() and [*given.collect] == [*first.collect]


def _streams(given: ProgramInput) -> list[Lines]:
    """The lines of each text that goes in. Each argument counts as a line."""
    texts = [given.stdin, *(given.files[name] for name in sorted(given.files))]
    return [list(given.args), *(text.splitlines() for text in texts)]


def _tokens(given: ProgramInput) -> tuple[str, ...]:
    return tuple(word for lines in _streams(given) for line in lines for word in line.split())


def _shared_out(layouts: Sequence[Layout], fields: Arguments) -> Iterator[tuple[Layout, Arguments]]:
    """Each layout, with the run of the fields that belongs to it."""
    for layout in layouts:
        count = len(layout.values[0])
        yield layout, fields[:count]
        fields = fields[count:]


def _texts(case: Case) -> list[str]:
    given = ProgramInput.of(case)
    return [given.stdin, *(given.files[name] for name in sorted(given.files))]


def _ending(texts: Sequence[str]) -> str:
    """What follows the last line: nothing, unless a newline does in most of these."""
    written = [text for text in texts if text]
    return "\n" if 2 * sum(text.endswith("\n") for text in written) >= len(written) else ""


def _text(lines: Lines, ending: str) -> str:
    return "\n".join(lines) + ending if lines else ""


def _usual_output(cases: Sequence[Case], reference: Files) -> Callable[[Any], bool]:
    """A test of whether an answer is of the kinds that the cases' answers are."""
    own_words = set(_quoted_words(reference)) | {"nan", "inf", "None"}
    usual = set().union(*(_kinds_in(case.expected, own_words) for case in cases))
    heights = {len(case.expected["stdout"].splitlines()) for case in cases}
    has_one_height = len(heights) == 1 and len(cases) >= MIN_CASES

    def is_usual(answer: Any) -> bool:
        if has_one_height and len(answer["stdout"].splitlines()) not in heights:
            return False
        return _kinds_in(answer, own_words) <= usual

    return is_usual


def _kinds_in(answer: Any, own_words: set[str]) -> set[object]:
    """How a run ended, which of the reference's own words it printed, and any minus sign."""
    stdout = answer["stdout"]
    kinds: set[object] = {(answer["status"], bool(stdout.strip()))}
    kinds.update(own_words.intersection(re.findall(r"[A-Za-z]{2,}", stdout)))
    kinds.update(re.findall(r"(?<!\w)-(?=\d)", stdout))
    return kinds


def _quoted_words(files: Files) -> Iterator[str]:
    for source in files.values():
        for _, text in re.findall(r"""(["'])(.*?)\1""", source):
            yield from re.findall(r"(?<![%\\])[A-Za-z]{2,}", text)


def _constants(files: Files) -> Iterator[Value]:
    """The numbers and quoted words in a solution, in any language."""
    for _, source in sorted(files.items()):
        yield from map(int, re.findall(r"(?<![\w.])\d{1,9}(?![\w.])", source))
        yield from re.findall(r"""(?<=["'])[^\s"']{1,20}(?=["'])""", source)
