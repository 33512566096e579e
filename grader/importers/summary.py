"""What `grader new` tells an author: what it found in their files, and what it had to assume."""

from collections.abc import Iterable, Iterator

from grader.importers.assignment_draft import TOTAL_POINTS, Draft, states_points
from grader.importers.limits import Fit
from grader.model.text import points

MAX_LISTED = 12


def what_was_found(draft: Draft, fit: Fit) -> Iterator[str]:
    solution, parts = draft.solution, fit.suite.parts
    public = sum(len(part.public) for part in parts)
    hidden = sum(len(part.hidden) for part in parts)
    shares = listed(f"{part.id} ({part.points:g} points)" for part in parts)
    yield f"Tests: {public} public, {hidden} hidden. The solution passes them all. Parts: {shares}."
    if "/" in draft.file:
        package = draft.file.partition("/")[0]
        yield f"Students hand in the folder {package}, and write {listed(solution.written)}."
    else:
        yield f"Students hand in {listed(solution.written)}."
    if draft.packages:
        yield f"Packages: {listed(draft.packages)}."
    if draft.data:
        yield f"Data that the solution reads, which students get: {listed(draft.data)}."
    if draft.suite_files.data:
        yield f"Data that the tests read: {listed(draft.suite_files.data)}."
    if helpers := draft.suite_files.sources.keys() - draft.suite_files.tests.keys():
        yield f"Modules that stay with the tests: {listed(sorted(helpers))}."
    yield fit.sentence()
    for note in fit.notes:
        yield from note.split("\n")


def what_was_assumed(draft: Draft, fit: Fit) -> Iterator[str]:
    solution, parts = draft.solution, fit.suite.parts
    yield from solution.renamed
    if solution.provided:
        yield (
            f"Students are given these files: {listed(solution.provided)}. "
            "If they should write one of them, name it with another --solution."
        )
    if made := [name for name in solution.written if name not in draft.template]:
        yield (
            f"The template for {listed(made)} was made from the solution. Read it in "
            f"student_template/{draft.id} before you hand it out, or give --template."
        )
    sources = fit.suite.material_files().values()
    is_for_gradescope = any("gradescope_utils" in text for text in sources)
    if is_for_gradescope:
        yield (
            'Students get the source of public tests, so only those marked @visibility("visible"), '
            "and without @hide_errors, are public. There is no leaderboard, and tags are not shown."
        )
    if states_points(fit.suite):
        total = sum(group.weight for part in parts for group in part.groups)
        others = "Any other test is worth 1."
        if is_for_gradescope:
            others = "As on Gradescope, a test with no weight is worth nothing."
        yield f"The tests' own points stand, {points(total)} in all. {others}"
    else:
        yield f"Every test is worth the same, {TOTAL_POINTS} points in all."
    if not any(part.public for part in parts):
        settings = f"assignments/{draft.id}/assignment.toml"
        yield f"Every test is hidden. To show some, list them under `public` in {settings}."


def listed(names: Iterable[str]) -> str:
    names = list(names)
    more = f" and {len(names) - MAX_LISTED} more" if len(names) > MAX_LISTED else ""
    return ", ".join(names[:MAX_LISTED]) + more
