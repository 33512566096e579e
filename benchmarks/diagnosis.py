"""Measures diagnosis on generated submissions: known mistakes rewritten in other styles.

    python -m benchmarks.diagnosis [ID ...]

benchmarks/restyled/ID.toml holds them, as edits to the accepted solutions. The grader never
reads that file.

    [[variant]]
    mistake = "never_removes"  # reference/ID/wrong/never_removes.toml
    style = "lecture"          # reference/ID/accepted/lecture.py
    edit = [{ old = "facts.discard(fact)", new = "pass" }]

GRADER_SEED picks other hidden cases. The exit code is 1 if a target is missed.
"""

import random
import sys
from argparse import ArgumentParser, RawTextHelpFormatter
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path

from grader.course.build import BuiltAssignment, building
from grader.course.folder import Assignment, find_course
from grader.course.known_mistakes import known_mistakes
from grader.course.models import Edit
from grader.errors import InputError
from grader.feedback.diagnosis import KnownMistake, diagnose
from grader.model.marks import Marks
from grader.model.source import parse
from grader.model.suite import Files
from grader.sandbox.executor import SandboxType
from grader.sandbox.parallel import in_parallel
from grader.tables import Table, load_toml

RESTYLED = Path(__file__).parent / "restyled"
LEAST_RIGHT, MOST_WRONG = 0.90, 0.02
PAIRS = 40  # of each kind, for each assignment
ONE, LEFT_OUT = "one mistake", "one mistake, left out of the known set"
SAME_PART, OTHER_PARTS = "two in the same part", "two in independent parts"
NEEDED_PART = "two, in a part and one that it needs"


class Variant(Table):
    mistake: str
    style: str
    edit: tuple[Edit, ...]


class RestyledFile(Table):
    variant: tuple[Variant, ...]


@dataclass(frozen=True)
class Submission:
    kind: str
    style: str
    mistakes: frozenset[str]
    files: Files

    def __str__(self) -> str:
        return f"{' + '.join(sorted(self.mistakes)) or 'no mistake'} in {self.style}"


def submissions(assignment: Assignment) -> Iterator[Submission]:
    """The correct solutions, every variant, and a fixed sample of pairs of variants."""
    path = RESTYLED / f"{assignment.id}.toml"
    variants, styles = load_toml(path, RestyledFile).variant, assignment.accepted()
    loses = {mistake.id: set(mistake.about.loses) for mistake in assignment.mistakes()}
    needs = {part.id: set(part.needs) for part in assignment.settings.parts}

    def made(kind: str, *chosen: Variant) -> Submission:
        style, edits = chosen[0].style, [edit for variant in chosen for edit in variant.edit]
        origin = Path(f"{path} ({chosen[0].mistake} in {style})")
        files = assignment.edited(styles[style], edits, origin)
        if not all(map(parse, files.values())):
            raise InputError(f"{origin}: the edited solution is not valid Python.")
        return Submission(kind, style, frozenset(variant.mistake for variant in chosen), files)

    for style, files in {"reference": assignment.reference(), **styles}.items():
        yield Submission("correct", style, frozenset(), files)
    for number, variant in enumerate(variants, 1):
        if variant.mistake not in loses or variant.style not in styles:
            raise InputError(f"{path}: variant[{number}] names an unknown mistake or style.")
        yield made(ONE, variant)

    pairs: dict[str, list[Submission]] = {SAME_PART: [], OTHER_PARTS: [], NEEDED_PART: []}
    for first, second in combinations(variants, 2):
        one, other = loses[first.mistake], loses[second.mistake]
        if first.style == second.style and first.mistake != second.mistake:
            kind = SAME_PART if one & other else OTHER_PARTS
            if any(needs[p] & b for a, b in ((one, other), (other, one)) for p in a):
                kind = NEEDED_PART
            try:
                if (pair := made(kind, first, second)) == made(kind, second, first):
                    pairs[kind].append(pair)
            except InputError:
                continue  # both rewrite the same lines, so nobody could make both
    for found in pairs.values():
        yield from random.Random(0).sample(found, min(PAIRS, len(found)))


def grade(made: frozenset[str], named: set[str]) -> str:
    if named - made:
        return "wrong"
    return "silent" if not named else "right" if named == made else "one of two"


def measure(built: BuiltAssignment) -> Counter[tuple[str, str]]:
    """Count the outcomes by kind of submission, and print each miss."""
    suite, known = built.suite, known_mistakes(built)
    counts: Counter[tuple[str, str]] = Counter()

    def marked(submission: Submission) -> tuple[Submission, Marks]:
        return submission, built.runs.mark(submission.files)[0]

    def names(marks: Marks, among: Sequence[KnownMistake]) -> set[str]:
        return {diagnosis.mistake for diagnosis in diagnose(suite, marks, among)}

    misses = []
    for submission, marks in in_parallel(marked, list(submissions(built.assignment))):
        named = names(marks, known)
        outcome = grade(submission.mistakes, named)
        counts[submission.kind, outcome] += 1
        if outcome == "wrong":
            misses.append(f"wrong: {submission} is taken for {', '.join(sorted(named))}")
        elif submission.kind == ONE and outcome == "silent":
            lost = any(part.failures for part in marks.parts)
            misses.append(f"silent: {submission}" + " loses no marks" * (not lost))
        if submission.kind == ONE:
            others = names(marks, [m for m in known if m.id not in submission.mistakes])
            counts[LEFT_OUT, "wrong" if others else "silent"] += 1
            if others:
                misses.append(f"left out: {submission} is taken for {', '.join(sorted(others))}")
    print(suite.id, *sorted(misses), sep="\n  ")
    return counts


def report(counts: Counter[tuple[str, str]]) -> bool:
    """Print the rates, and say whether they meet the targets."""
    totals = Counter(kind for kind, _ in counts.elements())
    for kind in ("correct", ONE, SAME_PART, OTHER_PARTS, NEEDED_PART, LEFT_OUT):
        rates = [
            f"{outcome} {count} ({count / totals[kind]:.1%})"
            for outcome in ("right", "one of two", "silent", "wrong")
            if totals[kind] and ((count := counts[kind, outcome]) or outcome == "wrong")
        ]
        print(f"  {kind:<40}{totals[kind]:>4}   {', '.join(rates)}")
    return (
        not counts["correct", "wrong"]
        and counts[ONE, "right"] >= LEAST_RIGHT * totals[ONE]
        and counts[ONE, "wrong"] <= MOST_WRONG * totals[ONE]
    )


def main() -> int:
    parser = ArgumentParser(
        "python -m benchmarks.diagnosis", description=__doc__, formatter_class=RawTextHelpFormatter
    )
    parser.add_argument("ids", nargs="*", metavar="ID", help="default: all that are restyled")
    parser.add_argument(
        "--sandbox", type=SandboxType, choices=list(SandboxType), default=SandboxType.LOCAL
    )
    arguments = parser.parse_args()
    course, met, total = find_course(None), True, Counter[tuple[str, str]]()
    ids = arguments.ids or sorted(path.stem for path in RESTYLED.glob("*.toml"))
    for id in ids:
        with building(course.assignment(id), arguments.sandbox) as built:
            counts = measure(built)
        met &= report(counts)
        total += counts
    if len(ids) > 1:
        print("all")
        report(total)
    target = f"at least {LEAST_RIGHT:.0%} right and at most {MOST_WRONG:.0%} wrong, for one mistake"
    print(f"{'Met' if met else 'MISSED'}: {target}.")
    return 0 if met else 1


if __name__ == "__main__":
    try:
        sys.exit(main())
    except InputError as error:
        print(error, file=sys.stderr)
        sys.exit(2)
