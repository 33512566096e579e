"""What the tests make the reference do, and so whether an example asks for something else.

It runs on the author's machine, once the reference has been tried on the recorded scripts.
"""

from collections import defaultdict
from collections.abc import Iterable

from grader.feedback.snippets.builder import fair_examples
from grader.feedback.snippets.builder.fair_examples import Example
from grader.feedback.snippets.builder.trials import Observed
from grader.feedback.snippets.guest.trees import TOO_LARGE
from grader.feedback.variations.answers import kinds_in


class Coverage:
    def __init__(self, recorded: Iterable[Example], observed: Observed) -> None:
        """`observed` must also hold each example that is asked about, by the time that it is."""
        self._observed = observed
        self._lines: set[tuple[str, int]] = set()
        self._kinds: defaultdict[object, set[str]] = defaultdict(set)  # by subject and argument
        by_subject: defaultdict[str, list[Example]] = defaultdict(list)
        unrepeatable: set[str] = set()
        for example in recorded:
            subject, seen = example.script[-1].subject, observed.get(example.code, {})
            self._lines |= fair_examples.lines_run(seen)
            answer = seen["value"] if "value" in seen else example.script[-1].result
            if answer != TOO_LARGE:
                self._kinds[subject, example.aspect.argument] |= kinds_in(answer)
            if fair_examples.is_reproduced(example, observed):
                by_subject[subject].append(example)
            elif seen.get("endless"):  # too long to repeat here, which says nothing against it
                by_subject[subject] += []
            elif "value" in seen:
                unrepeatable.add(subject)
        self._repeatable: set[str] = set()
        self._orderless: set[str] = set()
        for subject, examples in by_subject.items():
            # A few may differ because their test changed an object in a way that was not recorded.
            if subject not in unrepeatable or ("." in subject and len(examples) >= 3):
                self._repeatable.add(subject)
                if fair_examples.ignores_order(examples, observed):
                    self._orderless.add(subject)

    def can_judge(self, example: Example) -> bool:
        """Whether the reference gave it an answer that can be shown, and would give it again."""
        is_repeatable = example.script[-1].subject in self._repeatable
        return is_repeatable and fair_examples.has_answer(example, self._observed)

    def doubt(self, example: Example) -> str:
        """For one that can be judged, why the task may rule it out. Empty if nothing says so."""
        subject, seen = example.script[-1].subject, self._observed[example.code]
        if not fair_examples.lines_run(seen) <= self._lines:
            return "It reaches a line of the reference that no test reaches."
        kinds = kinds_in(seen["value"]) if "value" in seen else set()
        if new := kinds - self._kinds[subject, example.aspect.argument]:
            return f"No test has an answer of this kind: {', '.join(sorted(new))}."
        has_mirror = subject in self._orderless and example.mirrored
        if has_mirror and not fair_examples.ignores_order([example], self._observed):
            return "It has a tie that no test settles."
        return ""
