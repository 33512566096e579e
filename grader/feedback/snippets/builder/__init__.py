"""Derives a pool of snippets from what tests do with the reference, on the author's machine.

The tests are recorded, the scripts in them are shrunk and varied, and the reference is run on the
results. Those that the tests give no ground to judge are dropped.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from grader.authoring import Case
from grader.feedback.snippets.builder import fair_examples
from grader.feedback.snippets.builder.candidates import Candidate, Maker, key_of
from grader.feedback.snippets.builder.fair_examples import Example
from grader.feedback.snippets.builder.rules import aspects
from grader.feedback.snippets.builder.scripts import Script, read_scripts, with_imports, write_lines
from grader.feedback.snippets.builder.situations import marked
from grader.feedback.snippets.builder.trials import (
    MAX_LINES,
    MAX_LINES_IF_COSTLY,
    Observed,
    observe,
    survey,
)
from grader.feedback.snippets.guest.trees import TOO_LARGE
from grader.feedback.snippets.host import KIND, SUSPECT_LINES
from grader.feedback.variations.answers import kinds_in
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
REPEATS = 6  # examples that come after another, to find what one call leaves for the next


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
) -> list[Series]:
    """`tests` has the name of each of the part's cases, by its key. `public` are keys too."""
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
    pools = _fair_pools(recorded, candidates, observed)
    for files in context.assignment.accepted().values():
        codes = [example.code for pool in pools.values() for example in pool]
        theirs = observe(context.runner, suite, files, {SUSPECT_LINES: codes})
        for pool in pools.values():
            pool[:] = [
                e for e in pool if fair_examples.agrees(e, observed[e.code], theirs.get(e.code))
            ]
    found = []
    for root, pool in pools.items():
        trusted, others = fair_examples.split_by_trust(pool, recorded[root], observed)
        cases = [_case(n, each, observed, recording) for n, each in enumerate(trusted + others, 1)]
        shown_cases, untested = tuple(cases[: len(trusted)]), tuple(cases[len(trusted) :])
        examples = Part(f"{part.id}/{root}", root, 0, kind=KIND, public=shown_cases)
        if cases:
            found.append(Series(part.id, examples, tuple(users[root]), untested))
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


def _fair_pools(
    recorded: Mapping[str, Sequence[Example]],
    candidates: Mapping[str, Sequence[Example]],
    observed: Observed,
) -> dict[str, list[Example]]:
    tested: set[tuple[str, int]] = set()
    by_subject: defaultdict[str, list[Example]] = defaultdict(list)
    unrepeatable: set[str] = set()
    usual: defaultdict[object, set[str]] = defaultdict(set)  # kinds, by subject and argument
    for example in (example for examples in recorded.values() for example in examples):
        subject, seen = example.script[-1].subject, observed.get(example.code, {})
        tested |= fair_examples.lines_run(seen)
        answer = seen["value"] if "value" in seen else example.script[-1].result
        if answer != TOO_LARGE:
            usual[subject, example.aspect.argument] |= kinds_in(answer)
        if fair_examples.is_reproduced(example, observed):
            by_subject[subject].append(example)
        elif seen.get("endless"):  # too long to repeat here, which says nothing against it
            by_subject[subject] += []
        elif "value" in seen:
            unrepeatable.add(subject)
    # A few may differ because their test changed an object in a way that was not recorded.
    repeatable = set()
    for subject, examples in by_subject.items():
        if subject not in unrepeatable or ("." in subject and len(examples) >= 3):
            repeatable.add(subject)
    orderless = {s for s in repeatable if fair_examples.ignores_order(by_subject[s], observed)}
    pools = {}
    for root, examples_ in candidates.items():
        fair = []
        for each in examples_:
            subject = each.script[-1].subject
            if subject not in repeatable or not fair_examples.is_fair(each, observed, tested):
                continue
            seen = observed[each.code]
            if "value" in seen and kinds_in(seen["value"]) - usual[subject, each.aspect.argument]:
                continue
            has_mirror = subject in orderless and each.mirrored
            if not has_mirror or fair_examples.ignores_order([each], observed):
                fair.append(each)
        pools[root] = fair
    return pools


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
