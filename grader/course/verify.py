"""The checks of `grader verify`, which show that an assignment marks fairly.

`workflows/verify.py` calls this on the author's machine. It runs the course's own solutions in the
sandbox, adds each kind's own checks, and reports every fault in one run.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from grader.activities import doing
from grader.authoring import Picture
from grader.course import bundles, soundness
from grader.course.build import BuiltAssignment
from grader.course.folder import Mistake
from grader.course.follow_through import follow_through_checks
from grader.course.known_mistakes import known_mistakes
from grader.course.leaks import find_leaks
from grader.course.passed_checks import PassedChecks
from grader.course.unused import unread_files
from grader.errors import InputError
from grader.feedback.diagnosis import KnownMistake, diagnose_part
from grader.feedback.text import rules_text
from grader.marking.ci import Check
from grader.marking.score import mark
from grader.model.marks import Marks, PartResult
from grader.model.suite import Files, Suite
from grader.model.text import points
from grader.parts.builder import Note
from grader.parts.pictures import picture_of
from grader.sandbox.parallel import in_parallel

HEADROOM = 5  # a correct solution must pass with each limit divided by this
_TIGHTENED = ("cpu_seconds", "part_seconds", "wall_seconds", "memory_mb", "steps", "reply_kb")
_ALL_READ = "every file is read"
_NO_LEAKS = "the handout holds nothing hidden"

Faults = Iterator[str]  # and any Note, which does not fail its check


def verify(built: BuiltAssignment) -> list[Check]:
    """One check for each solution, and one for each property that the cases must have."""
    checks = _all_checks(built)

    def perform(title: str) -> tuple[str, list[str]]:
        return title, [message for check in checks[title] for message in check()]

    messages = {}
    with doing(f"Checking {built.suite.id}", total=len(checks)) as checking:
        for title, found in in_parallel(perform, checks, built.jobs):
            messages[title] = found
            checking.done += 1
    # These come last, since any mistake can be taken for any other.
    known = known_mistakes(built)
    for mistake in known:
        if not mistake.is_saved:
            messages[_title_of(mistake.id)] += _told_apart(mistake, known)
    return [_as_check(built.suite, title, messages[title]) for title in checks]


def _as_check(suite: Suite, title: str, messages: list[str]) -> Check:
    if faults := [message for message in messages if not isinstance(message, Note)]:
        return Check(suite.id, title, "failure", "\n".join(faults))
    return Check(suite.id, title, "passed", "\n".join(messages))


def _title_of(mistake: str) -> str:
    return f"wrong/{mistake} is caught"


def _all_checks(built: BuiltAssignment) -> dict[str, list[Callable[[], Faults]]]:
    """The checks by title, of which several kinds may each have one."""
    assignment, passed = built.assignment, PassedChecks(built)
    sources = [_shared_checks(built)]
    for builder, context in built.runner.builders():
        sources.append(dict(builder.checks(context, built.suite)))
    mistakes = {_title_of(mistake.id): repr(mistake) for mistake in assignment.mistakes()}
    if assignment.settings.check_hints:
        mistakes[_NO_LEAKS] = repr(mistakes)  # the handout then holds their hints
    checks: dict[str, list[Callable[[], Faults]]] = {}
    for number, source in enumerate(sources):
        for title, check in source.items():
            once = partial(passed.unless_passed, check, number, title, mistakes.get(title))
            checks.setdefault(title, []).append(check if title == _ALL_READ else once)
    return checks


def _shared_checks(built: BuiltAssignment) -> dict[str, Callable[[], Faults]]:
    """The checks that hold for every kind of part, by title."""
    assignment, suite = built.assignment, built.suite
    if assignment.is_all_manual:
        return {_ALL_READ: partial(unread_files, assignment)}
    checks: dict[str, Callable[[], Faults]] = {}
    checks["reference gets full marks"] = partial(_correct, built, assignment.reference())
    for name, files in assignment.accepted().items():
        checks[f"accepted/{name} gets full marks"] = partial(_correct, built, files)
    checks["template gets nothing"] = partial(_template_imports, built)
    checks["no whole part is passed without work"] = partial(_sound, built)
    for mistake in assignment.mistakes():
        checks[_title_of(mistake.id)] = partial(_caught, built, mistake)
    checks |= follow_through_checks(assignment, suite, built.runner)
    checks[_ALL_READ] = partial(unread_files, assignment)
    checks["the pictures can be drawn"] = partial(_pictures, suite)
    checks["building twice gives the same cases"] = partial(_reference_repeats, built)
    checks[_NO_LEAKS] = partial(_leaks, built)
    return checks


def _template_imports(built: BuiltAssignment) -> Faults:
    marks = built.runner.mark(built.suite, built.suite.template)
    if marks.import_failure:
        yield from _losses(marks)


def _sound(built: BuiltAssignment) -> Faults:
    passes = soundness.trivial_passes(built)
    yield from soundness.describe_unsound_parts(built, passes)
    yield from map(Note, soundness.describe_trivial_cases(passes))


def _leaks(built: BuiltAssignment) -> Faults:
    try:
        leaks = find_leaks(built, bundles.handout(built))
    except InputError as error:
        yield str(error)
        return
    yield from leaks.faults
    yield from map(Note, leaks.notes)


def tightened(suite: Suite) -> Suite:
    lowered = {}
    for name in _TIGHTENED:
        limit = getattr(suite.limits, name)
        lowered[name] = type(limit)(limit / HEADROOM)
    return replace(suite, limits=replace(suite.limits, **lowered))


def _first_failure(part: PartResult) -> str:
    case = part.failures[0]
    return f"{part.id}/{case.name} ({len(part.failures)} failed): {case.message}"


def _losses(marks: Marks) -> list[str]:
    """A line for each part that loses marks."""
    if marks.import_failure:
        return [f"It cannot be imported: {marks.import_failure.message}"]
    return [_first_failure(part) for part in marks.parts if part.failures]


def _correct(built: BuiltAssignment, files: Files) -> Faults:
    """A correct solution passes everything with room to spare, and keeps the coding rules."""
    marks = built.runner.mark(tightened(built.suite), files)
    if losses := _losses(marks):
        losses_anyway = _losses(mark(built.suite, files, built.runs.run(files)))
        yield from losses_anyway or (f"With a fifth of each limit, {loss}" for loss in losses)
    if marks.violations:
        yield rules_text(marks, files)
    examples = built.suite.examples_only()
    if examples.parts:
        yield from _losses(built.runner.mark(examples, files))


def _caught(built: BuiltAssignment, mistake: Mistake) -> Faults:
    """A known mistake loses marks in the parts that it names, and only there."""
    if not mistake.about.loses:
        return  # it is for students' tests to catch, and building has shown that the model does
    suite = built.suite
    marks = mark(suite, mistake.files, built.runs.run(mistake.files))
    if marks.import_failure:
        yield from _losses(marks)
        return
    affected = set(mistake.about.loses)
    for part, result in zip(suite.parts, marks.parts, strict=True):
        if affected.intersection(part.needs):
            affected.add(part.id)
        hidden = [case for case in result.failures if not case.shown or not part.hidden]
        if part.id in mistake.about.loses and not hidden:
            yield f"No hidden case of {part.id} catches it. Strengthen the generator."
        elif part.id not in affected and result.failures:
            yield f"It also loses marks in a part that it should keep: {_first_failure(result)}"
    yield from _cost(built, mistake)
    yield from _can_be_shown(built, mistake, marks)


def _told_apart(mistake: KnownMistake, known: list[KnownMistake]) -> Faults:
    for part, observed in mistake.behaviour.items():
        for diagnosis in diagnose_part(part, observed, known):
            if diagnosis.mistake != mistake.id:
                yield f"In {part} it is taken for {diagnosis.mistake}."


def _cost(built: BuiltAssignment, mistake: Mistake) -> Faults:
    """What the mistake costs a student, with any follow-through."""
    marks, _ = built.runs.mark(mistake.files)
    cost = round(marks.max_score - marks.score, 2)
    losses = []
    for part in marks.parts:
        if part.score < part.max_score:
            losses.append(f"{points(part.max_score - part.score)} in {part.id}")
    told = f"costs {points(cost)} of {points(marks.max_score)}"
    if losses:
        told += f" ({', '.join(losses)})"
    least, most = mistake.about.cost or (0, marks.max_score)
    if least <= cost <= most:
        yield Note(f"wrong/{mistake.id} {told}.")
    else:
        yield (
            f"It {told}, but its `cost` is {points(least)} to {points(most)}. "
            "Change how many groups of hidden cases it fails, or the range."
        )


def _can_be_shown(built: BuiltAssignment, mistake: Mistake, marks: Marks) -> Faults:
    """Some public case or small example fails, so that the student has something to try."""
    failures = [case for part in marks.parts for case in part.failures]
    if not failures or any(case.shown for case in failures):
        return
    pool = built.suite.examples_only()
    examples = tuple(part for part in pool.parts if part.id in mistake.about.loses)
    if examples and _losses(built.runner.mark(replace(pool, parts=examples), mistake.files)):
        return
    advice = "passes every public case and small example. Add one that it fails."
    # Courses written for format 1, which may leave the key out, were not asked for this.
    settings = built.assignment.settings
    if examples and "format_version" in settings.model_fields_set and settings.format_version > 1:
        yield f"It {advice}"
    else:
        yield Note(f"wrong/{mistake.id} {advice}")


def _reference_repeats(built: BuiltAssignment) -> Faults:
    reference = built.assignment.reference()
    uncached = built.executor.run(built.suite, reference, trusted=True)
    for loss in _losses(mark(built.suite, reference, uncached)):
        yield f"A second run of the reference fails {loss}"


def _pictures(suite: Suite) -> Faults:
    """A report leaves out a picture that fails, so this is where its author hears of it."""
    for part in suite.parts:
        for case in (*part.public, *part.examples):
            try:
                _check_edges(picture_of(suite, part.id, case, case.expected))
            except Exception as error:
                yield f"draw.py fails on {part.id}/{case.name}: {error!r}"
                break


def _check_edges(picture: Picture | None) -> None:
    if picture is None:
        return
    ids = {vertex.id for vertex in picture.vertices}
    for edge in picture.edges:
        if not {edge.start, edge.end} <= ids:
            raise ValueError(f"{edge} names a vertex that is not there")
