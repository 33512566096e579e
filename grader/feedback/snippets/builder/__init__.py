"""Derives a pool of snippets from what tests do with the reference, on the author's machine.

The tests are recorded, the scripts in them are shrunk and varied, and the reference is run on the
results. Those that the tests give no ground to judge are for audits alone.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import Any, TypeVar

from grader.authoring import Case
from grader.feedback.snippets.builder import fair_examples
from grader.feedback.snippets.builder.candidates import Candidate, Maker, at_edges, key_of
from grader.feedback.snippets.builder.coverage import Coverage
from grader.feedback.snippets.builder.fair_examples import Example
from grader.feedback.snippets.builder.rules import aspects
from grader.feedback.snippets.builder.scripts import Script, read_scripts, with_imports, write_lines
from grader.feedback.snippets.builder.situations import IS_UNFAMILIAR, marked
from grader.feedback.snippets.builder.trials import (
    MAX_LINES,
    MAX_LINES_IF_COSTLY,
    Observed,
    observe,
    survey,
)
from grader.feedback.snippets.host import KIND, SUSPECT_LINES
from grader.feedback.variations.secrets import Secrets, constants_in
from grader.model import cells
from grader.model.pool import Series
from grader.model.suite import Files, Part, Suite
from grader.parts.builder import Context
from grader.runner.modules import module_name

RECORDER = "grader.feedback.snippets.guest.suite_recorder"
CANDIDATES_FOR_A_PART = 1500
FEWEST_CANDIDATES, MOST_CANDIDATES = 120, 400  # for one function or class
MAX_SEEDS = 200
FEW_FINISHED, MAX_RETRIED = 40, 80  # examples of one function
MAX_DOUBTFUL = 40  # examples of one function that are in doubt for one reason
REPEATS = 6  # examples that come after another, to find what one call leaves for the next
_IS_WIDE = "It goes beyond the ranges in the tests."

Key = TypeVar("Key")
ByRoot = Mapping[str, Sequence[Example]]  # by function or class
ByDoubt = dict[tuple[str, str], list[Example]]  # by that, and the reason for doubt


@dataclass(frozen=True)
class Recording:
    scripts: Mapping[str, Sequence[Script]]  # by the key of each test
    minded: Mapping[str, Mapping[str, bool]]  # by subject
    homes: Mapping[str, str]

    @cached_property
    def constants(self) -> dict[tuple[str, str], str]:
        """The name of each constant that a subject has given, by the subject and its value."""
        steps = [script[-1] for scripts in self.scripts.values() for script in scripts]
        return {(step.subject, repr(step.result)): step.constant for step in steps if step.constant}

    def examples(self, candidates: Iterable[Candidate]) -> Iterator[Example]:
        for script, is_wide in candidates:
            step, mirrored = script[-1], fair_examples.mirror(script)
            for aspect in aspects(step, self.minded.get(step.subject, {})):
                example = Example(script, aspect, self.code([script], aspect.argument), is_wide)
                if mirrored and aspect.argument is None:
                    example = replace(example, mirrored=self.code([mirrored], None))
                yield example

    def code(self, scripts: Sequence[Script], argument: int | None) -> str:
        lines = []
        for script in scripts[:-1]:
            lines += write_lines(script, None, list(self.homes))
        lines += write_lines(scripts[-1], argument, list(self.homes))
        return with_imports(lines, self.homes)


def record(context: Context[Any], suite: Suite, sources: Files, files: Sequence[str]) -> Recording:
    """What these test files do. It is empty if they cannot run beside the reference."""
    reference = context.assignment.reference()
    (said,) = survey(context.runner, suite, reference, RECORDER, [[sources, files]])
    if said is None:
        return Recording({}, {}, {})
    scripts = {key: list(read_scripts(steps)) for key, steps in said["tests"].items()}
    return Recording(scripts, said["minded"], to_import(said["homes"], suite))


def to_import(homes: Mapping[str, str], suite: Suite) -> dict[str, str]:
    """The names that a snippet imports. A notebook's own are there in the cell already."""
    notebook = module_name(suite.file) if suite.file.endswith(cells.SUFFIX) else None
    return {name: home for name, home in homes.items() if home not in (notebook, cells.MODULE)}


def derive(
    context: Context[Any],
    suite: Suite,
    part: Part,
    recording: Recording,
    tests: Mapping[str, str],
    public: Iterable[str],
    for_audit: bool,
) -> list[Series]:
    """`tests` has the name of each of the part's cases, by its key. `public` are keys too.

    Each function or class gets a series, which may be empty. For an audit, it gets one more for
    each reason to doubt an example.
    """
    seeds: defaultdict[str, dict[str, Script]] = defaultdict(dict)  # by function or class
    users: defaultdict[str, dict[str, None]] = defaultdict(dict)
    for key, name in tests.items():
        for script in recording.scripts.get(key, ()):
            users[script[-1].root][name] = None
            if not script[-1].is_statement:
                seeds[script[-1].root][key_of(script)] = script
    public_keys = set(public)
    maker = _maker(context, suite, recording, public_keys)
    shown = {key_of(script) for key in public_keys for script in recording.scripts.get(key, ())}
    count = min(
        max(CANDIDATES_FOR_A_PART // max(len(seeds), 1), FEWEST_CANDIDATES), MOST_CANDIDATES
    )
    recorded, candidates = {}, {}
    for root, by_key in seeds.items():
        scripts = list(by_key.values())[:: len(by_key) // MAX_SEEDS + 1]
        recorded[root] = list(recording.examples(Candidate(script, False) for script in scripts))
        candidates[root] = list(recording.examples(maker.candidates(scripts, count)))
        candidates[root] += _repeats(recording, candidates[root])
        # A mistake may show on a public test's call alone, and pointers are looked for in the pool.
        calls = [script for key, script in by_key.items() if key in shown and len(script) == 1]
        candidates[root] += recording.examples(Candidate(call, False) for call in calls[:MAX_SEEDS])
    snippets = {SUSPECT_LINES: _codes(recorded.values()), MAX_LINES: _codes(candidates.values())}
    reference = marked(context.assignment.reference())
    observed = observe(context.runner, suite, reference, snippets)
    costly = _codes(_worth_more_lines(examples, observed) for examples in candidates.values())
    observed |= observe(context.runner, suite, reference, {MAX_LINES_IF_COSTLY: costly})
    coverage = Coverage(chain(*recorded.values()), observed)
    judged = {root: list(filter(coverage.can_judge, each)) for root, each in candidates.items()}
    fair = {root: [e for e in each if not coverage.doubt(e)] for root, each in judged.items()}
    fair = _agreed(context, suite, fair, observed)
    trusted = {root: fair_examples.trusted(fair[root], recorded[root], observed) for root in fair}
    picked = {(root, ""): fair_examples.pick(trusted[root], observed) for root in trusted}
    if for_audit:
        doubtful = _untrusted(judged, trusted, coverage)
        edges = _edges(recording, recorded, trusted)
        codes = [example.code for example in chain(*edges.values())]
        observed |= observe(context.runner, suite, reference, {MAX_LINES: codes})
        doubtful |= {key: list(filter(coverage.can_judge, each)) for key, each in edges.items()}
        for (root, doubt), examples in _agreed(context, suite, doubtful, observed).items():
            picked[root, doubt] = fair_examples.pick(examples, observed, MAX_DOUBTFUL)
    found = []
    numbers: Counter[str] = Counter()  # the series of one function share an id, and no case's name
    for (root, doubt), examples in picked.items():
        numbered = enumerate(examples, numbers[root] + 1)
        cases = tuple(_case(number, each, observed, recording) for number, each in numbered)
        numbers[root] += len(cases)
        examples_part = Part(f"{part.id}/{root}", root, 0, kind=KIND, public=cases)
        found.append(Series(part.id, examples_part, tuple(users[root]), doubt))
    return found


def _agreed(
    context: Context[Any], suite: Suite, groups: Mapping[Key, list[Example]], observed: Observed
) -> dict[Key, list[Example]]:
    """The examples on which every accepted solution agrees with the reference."""
    kept = dict(groups)
    for files in context.assignment.accepted().values():
        codes = [example.code for example in chain(*kept.values())]
        theirs = observe(context.runner, suite, files, {SUSPECT_LINES: codes})
        for key, examples in kept.items():
            kept[key] = [
                e for e in examples if fair_examples.agrees(e, observed[e.code], theirs.get(e.code))
            ]
    return kept


def _untrusted(judged: ByRoot, trusted: ByRoot, coverage: Coverage) -> ByDoubt:
    found: ByDoubt = defaultdict(list)
    for root, examples in judged.items():
        shown = {example.code for example in trusted[root]}
        for example in examples:
            if example.code not in shown:
                otherwise = _IS_WIDE if example.is_wide else IS_UNFAMILIAR
                found[root, coverage.doubt(example) or otherwise].append(example)
    return found


def _edges(recording: Recording, recorded: ByRoot, trusted: ByRoot) -> ByDoubt:
    found: ByDoubt = {}
    for root in recorded:
        scripts = {key_of(each.script): each.script for each in (*recorded[root], *trusted[root])}
        for how, candidates in at_edges(list(scripts.values())).items():
            new = [each for each in candidates if key_of(each.script) not in scripts]
            found[root, how] = list({each.code: each for each in recording.examples(new)}.values())
    return found


def _maker(context: Context[Any], suite: Suite, recording: Recording, public: set[str]) -> Maker:
    every_script = [script for scripts in recording.scripts.values() for script in scripts]
    known = constants_in({**suite.provided, **context.assignment.reference()})
    hidden: list[object] = []
    for key, scripts in recording.scripts.items():
        for script in scripts:
            (known if key in public else hidden).extend(script[-1].arguments)
    return Maker(every_script, set(map(key_of, every_script)), Secrets(hidden, known))


def _repeats(recording: Recording, examples: Sequence[Example]) -> list[Example]:
    """Some examples again, each after another. A mutable default argument shows only so."""
    usual = [e for e in examples if not e.is_wide and not e.script[-1].raised]
    middling = sorted(usual, key=lambda example: example.size)[len(usual) // 4 :]
    repeats = []
    for first, second in zip(middling[::7][:REPEATS], middling[3::7], strict=False):
        code = recording.code([first.script, second.script], second.aspect.argument)
        script = (*first.script, *second.script)
        mirrored = second.mirrored
        repeats.append(Example(script, second.aspect, code, mirrored=mirrored))
    return repeats


def _codes(groups: Iterable[Sequence[Example]]) -> list[str]:
    codes = [code for group in groups for each in group for code in (each.code, each.mirrored)]
    return [code for code in codes if code]


def _worth_more_lines(examples: Sequence[Example], observed: Observed) -> list[Example]:
    """Some of a function's examples on which the reference did not finish, if that is most."""
    unfinished = [each for each in examples if observed.get(each.code, {}).get("endless")]
    if len(examples) - len(unfinished) >= FEW_FINISHED:
        return []
    return sorted(unfinished, key=lambda example: example.size)[:MAX_RETRIED]


def _case(number: int, example: Example, observed: Observed, recording: Recording) -> Case:
    expected = dict(observed[example.code])
    del expected["jumps"], expected["situations"]
    code, rule = example.code, example.aspect.rule
    constant = recording.constants.get((example.script[-1].subject, repr(expected.get("value"))))
    if constant and rule.looks_at == "value" and example.aspect.argument is None:
        lines = [line for line in code.split("\n") if not line.startswith(("from ", "import "))]
        code = with_imports([*lines[:-1], f"{lines[-1]} == {constant}"], recording.homes)
        expected |= {"value": True, "text": "True"}
    return Case(f"example-{number}", code, rule, code, expected)
