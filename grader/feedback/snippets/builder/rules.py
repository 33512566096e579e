"""From what the tests mind about a subject, to the examples that a script makes and their rules."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from grader.feedback.snippets.builder.scripts import Step
from grader.feedback.snippets.host.comparison import Rule
from grader.feedback.variations.values import COLLECTIONS, leaves

Minded = Mapping[str, bool]  # by probe, whether a test failed under it; absent if none could


class Aspect(NamedTuple):
    """One thing about a step that the tests look at."""

    rule: Rule
    argument: int | None = None  # the position of the one to look at afterwards
    is_untouched: bool = False  # the point is that the argument must stay as it was


def aspects(step: Step, minded: Minded) -> Iterator[Aspect]:
    if step.raised:
        any_exception, any_message = not minded.get("exception"), not minded.get("message")
        yield Aspect(Rule(any_exception=any_exception, any_message=any_message))
        return
    found = []
    if minded.get("spoil") or step.is_lazy:
        found.append(Aspect(_rule_for_values(step, minded)))
    if minded.get("printed start") and minded.get("printed end"):
        rule = Rule(
            looks_at="printed" if minded["printed extra"] else "printed among more",
            any_spacing=not minded["printed spacing"],
            any_case=not minded["printed case"],
        )
        found.append(Aspect(rule))
    if minded.get("undo"):
        found += [Aspect(Rule(tolerance=1e-6), position) for position in step.changed]
    if not found and "__" not in step.subject:  # Python calls some of those of its own accord
        found.append(Aspect(Rule(looks_at="nothing")))
    yield from found
    for position, value in enumerate(step.arguments) if minded.get("clobber") else ():
        is_changeable = isinstance(value, COLLECTIONS) and not isinstance(value, tuple)
        is_typed = step.reads_input and position == len(step.arguments) - 1
        if is_changeable and leaves(value) and not minded.get("undo") and not is_typed:
            yield Aspect(Rule(), position, is_untouched=True)


def _rule_for_values(step: Step, minded: Minded) -> Rule:
    tolerance = 1e-9
    if minded.get("rounding") is False:
        tolerance = 0.051
    elif minded.get("fine rounding") is False:
        tolerance = 3e-4
    if minded.get("long rounding") is False:
        tolerance = max(tolerance, 0.0051)
    elif minded.get("fine long rounding") is False:
        tolerance = max(tolerance, 1e-4)
    # The spy follows neither floats nor what Python converts, as with `len`.
    is_exact = minded.get("spy", True) or "rounding" in minded or "__" in step.subject
    return Rule(
        looks_at="value" if is_exact else "kind",
        any_order=minded.get("order") is False,
        any_inner_order=minded.get("inner order") is False,
        any_container=not minded.get("container"),
        any_number_type=not minded.get("number type"),
        any_truth=minded.get("truth") is False,
        any_spacing=minded.get("spacing") is False,
        any_case=minded.get("case") is False,
        tolerance=tolerance,
    )
