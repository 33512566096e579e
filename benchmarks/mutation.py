"""Marks every mutant that mutmut's operators make of a reference solution.

    python -m benchmarks.mutation [ID ...]

A mutant must lose marks, or give the reference's outputs on every seed tried, or be listed in
benchmarks/survivors/ID.toml with the reason why it is another correct solution:

    [[survivor]]
    line = "the changed line, as this command prints it"
    reason = "It breaks ties the other way."

The exit code is 1 if any mutant is left over.
"""

import re
import sys
from argparse import ArgumentParser, RawTextHelpFormatter
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from difflib import ndiff
from pathlib import Path

import libcst
from mutmut.mutation.mutators import mutation_operators

from grader.course.build import BuiltAssignment, building
from grader.course.folder import Assignment, find_course
from grader.errors import InputError
from grader.marking.score import mark_part
from grader.model.source import parse
from grader.model.suite import Files
from grader.sandbox.executor import SandboxType
from grader.sandbox.parallel import in_parallel
from grader.tables import Table, load_toml

SURVIVORS = Path(__file__).parent / "survivors"
OTHER_SEEDS = 5
KILLED, SAME, CORRECT = "lose marks", "give the same outputs", "are other correct solutions"
ESCAPED, UNEXPLAINED = "lose marks only on other cases", "differ, with no reason recorded"


class Survivor(Table):
    line: str
    """The mutant's changed line, as this command prints it."""
    reason: str


class SurvivorsFile(Table):
    survivor: tuple[Survivor, ...] = ()


@dataclass(frozen=True)
class Mutant:
    place: str
    line: str
    files: Files
    function: str = ""
    """The top-level function that holds the change, if one does."""


def mutants(reference: Files) -> Iterator[Mutant]:
    """Each distinct, valid result of applying one operator to one node."""
    for path, source in reference.items():
        module, seen = libcst.parse_module(source), {source}
        for node in descendants(module):
            for kind, *_, operator in mutation_operators:
                for changed in operator(node) if isinstance(node, kind) else ():
                    text = libcst.ensure_type(
                        module.deep_replace(node, changed), libcst.Module
                    ).code
                    if text not in seen and parse(text):
                        seen.add(text)
                        number, line = difference(source, text)
                        files, function = {**reference, path: text}, function_at(source, number)
                        yield Mutant(f"{path}:{number}", line, files, function)


def function_at(source: str, number: int) -> str:
    above = "\n".join(source.splitlines()[:number])
    names = re.findall(r"^def (\w+)", above, re.MULTILINE)
    return names[-1] if names else ""


def descendants(node: libcst.CSTNode) -> Iterator[libcst.CSTNode]:
    for child in node.children:
        yield child
        yield from descendants(child)


def difference(source: str, text: str) -> tuple[int, str]:
    """The number of the first line that differs, and the new text."""
    lines = [line for line in ndiff(source.splitlines(), text.splitlines()) if line[0] != "?"]
    number = next(n for n, line in enumerate(lines, 1) if line[0] != " ")
    added = [line[1:].strip() for line in lines if line[0] == "+"]
    return number, " ".join(added) or f"without {lines[number - 1][1:].strip()}"


def loses_marks(built: BuiltAssignment, mutant: Mutant) -> bool:
    """Goes a part at a time, since a mutant that loops would use up every part's budget.

    The part that is named after the changed function is the likeliest to fail, so it goes first.
    """
    for part in sorted(built.suite.parts, key=lambda part: part.id != mutant.function):
        outcomes = built.runs.run(mutant.files, (part.id,)).parts[part.id]
        result = mark_part(built.suite, part, outcomes)
        if result.score < result.max_score:
            return True
    return False


def same_outputs(built: BuiltAssignment, files: Files) -> bool:
    run = built.runs.run(files)
    return all(
        run.parts[part.id][case.name].value == case.expected
        for part in built.suite.parts
        for case in (*part.public, *part.hidden)
    )


def fate(
    mutant: Mutant, built: BuiltAssignment, others: Sequence[BuiltAssignment], reasons: set[str]
) -> str:
    if loses_marks(built, mutant):
        return KILLED
    for other in others:
        other.runs.run(mutant.files)  # every part in one sandbox; the rest reads the cache
        if loses_marks(other, mutant):
            return ESCAPED
    if all(same_outputs(each, mutant.files) for each in (built, *others)):
        return SAME
    return CORRECT if mutant.line in reasons else UNEXPLAINED


def measure(assignment: Assignment, sandbox: SandboxType, jobs: int | None = None) -> bool:
    """Print what became of the mutants, and say whether all are accounted for."""
    path = SURVIVORS / f"{assignment.id}.toml"
    recorded = load_toml(path, SurvivorsFile) if path.exists() else SurvivorsFile()
    reasons = {survivor.line for survivor in recorded.survivor}
    with ExitStack() as stack:
        built, *others = (
            stack.enter_context(building(replace(assignment, seed=seed), sandbox))
            for seed in (assignment.seed, *(f"mutation {n}" for n in range(OTHER_SEEDS)))
        )
        others.append(replace(built, suite=built.suite.examples_only()))
        made = mutants(assignment.reference())
        fates = list(in_parallel(lambda m: (fate(m, built, others, reasons), m), made, jobs))
    counts = Counter(what for what, _ in fates)
    print(f"{assignment.id}: {len(fates)} mutants")
    for what in (KILLED, SAME, CORRECT, ESCAPED, UNEXPLAINED):
        print(f"{counts[what]:>6} {what}")
        listed = (m for each, m in fates if each == what != KILLED)
        for mutant in sorted(listed, key=lambda m: (len(m.place), m.place, m.line)):
            print(f"         {mutant.place}: {mutant.line}")
    stale = reasons - {mutant.line for what, mutant in fates if what == CORRECT}
    for line in sorted(stale):
        print(f"{path}: this reason is not needed: {line}")
    return not (counts[ESCAPED] or counts[UNEXPLAINED])


def main() -> int:
    parser = ArgumentParser(
        "python -m benchmarks.mutation", description=__doc__, formatter_class=RawTextHelpFormatter
    )
    parser.add_argument("ids", nargs="*", metavar="ID", help="default: every assignment")
    parser.add_argument(
        "--sandbox", type=SandboxType, choices=list(SandboxType), default=SandboxType.LOCAL
    )
    parser.add_argument("--jobs", type=int, metavar="N", help="the most mutants to run at once")
    arguments = parser.parse_args()
    course = find_course(None)
    assignments = [course.assignment(id) for id in arguments.ids or course.ids()]
    met = [measure(assignment, arguments.sandbox, arguments.jobs) for assignment in assignments]
    return 0 if all(met) else 1


if __name__ == "__main__":
    try:
        sys.exit(main())
    except InputError as error:
        print(error, file=sys.stderr)
        sys.exit(2)
