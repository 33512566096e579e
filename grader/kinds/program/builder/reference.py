"""Runs the reference on a program's inputs, and holds it to the answers that the author gave."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from grader.authoring import Case
from grader.errors import InputError
from grader.kinds.program.builder.io_folder import GivenCase
from grader.kinds.program.builder.settings import ProgramSettings
from grader.kinds.program.host import HOST
from grader.kinds.program.host.details import Details
from grader.kinds.program.host.verdicts import output_difference, runs_of
from grader.model.ending import Ending
from grader.model.outcome import Outcome
from grader.model.suite import Part, Suite
from grader.model.verdict import Verdict
from grader.parts.builder import Context, reference_fault

MAX_LISTED = 5


def check_reference(
    context: Context[ProgramSettings], suite: Suite, given: Mapping[str, Mapping[str, GivenCase]]
) -> None:
    """`given` has the files of each case, by part and then by name."""
    parts = context.parts(suite)
    run = context.runner.run(replace(suite, parts=tuple(parts)), context.assignment.reference())
    faults: list[str] = []
    for part in parts:
        if (built := run.prepared[part.id]).ending is not Ending.RETURNED:
            raise InputError(reference_fault(context.assignment, "its build", built))
        for case in (*part.public, *part.hidden):
            outcome, files = run.parts[part.id][case.name], given.get(part.id, {}).get(case.name)
            if outcome.ending is not Ending.RETURNED:
                name = str(next(iter(files.paths.values()), case.name) if files else case.name)
                raise InputError(reference_fault(context.assignment, name, outcome))
            faults += _disagreements(suite, part, case, outcome, files)
    if len(faults) > MAX_LISTED:
        faults[MAX_LISTED:] = [f"And {len(faults) - MAX_LISTED} more."]
    if faults:
        advice = "Fix the file or the solution, or choose a comparison that allows the difference."
        raise InputError("\n".join([*faults, advice]))


def _disagreements(
    suite: Suite, part: Part, case: Case, outcome: Outcome, files: GivenCase | None
) -> Iterator[str]:
    """The reference is judged as a student would be, with the author's file as the answer."""
    details = Details.of(part)
    own = case._replace(expected=outcome.value)
    if len(runs_of(outcome)) > 1 and HOST.judge(suite, part, own, False, outcome).doubt:
        yield (
            f"The reference gives different results each time it runs {part.id}/{case.name}. "
            "It may use a variable that has no value yet."
        )
    elif details.compare in ("patterns", "kattis"):
        if difference := output_difference(own, outcome.value["stdout"], details):
            yield f"The reference fails {part.id}/{case.name}. {difference.message}"
    elif details.compare == "rows" or details.conversation:
        return  # an author's file of answers is not in their form
    elif files and "answer" in files.paths:
        answer = {**outcome.value, "stdout": files.text("answer", details.compare == "exact")}
        result = HOST.judge(suite, part, case._replace(expected=answer), False, outcome)
        if result.verdict is not Verdict.PASSED:
            yield f"{files.paths['answer']}: the reference disagrees with it. {result.message}"
