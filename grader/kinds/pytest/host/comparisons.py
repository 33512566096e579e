"""Decides whether a pass that rests on the student's `==`, `<`, `in` or truth can be believed.

`value_policy.py` calls this in the process of the tests, before such an operator runs. The sandbox
tries the operator on other operands. It must tell apart what the reference's did in the same test.
"""

from __future__ import annotations

from collections import Counter

from grader.kinds.pytest.guest.operations import Examine, Findings
from grader.kinds.pytest.guest.standins import ORDER
from grader.kinds.pytest.host.link import Link
from grader.model.ending import Ending
from grader.model.outcome import Outcome
from grader.model.text import printable

MAX_EXAMINED = 10  # uses of each family of operators, in one test
SECONDS_AN_EXAMINATION = 0.05  # of CPU time, which is not the student's to pay for

_FAMILIES = {
    **dict.fromkeys(("__eq__", "__ne__"), "equality"),
    **dict.fromkeys(ORDER, "order"),
    "__contains__": "membership",
    "__bool__": "truth",
}


class Comparisons:
    def __init__(self, link: Link) -> None:
        self._link = link
        self._examined: Counter[str] = Counter()  # by family
        self.doubt: Outcome | None = None  # what this test comes to, if it passes

    def start_test(self) -> None:
        self._examined.clear()
        self.doubt = None

    def examine(self, target: object, name: str, arguments: tuple[object, ...]) -> None:
        link, family = self._link, _FAMILIES.get(name)
        if family is None or self._examined[family] >= MAX_EXAMINED or self.doubt:
            return
        self._examined[family] += 1
        link.array_seconds += SECONDS_AN_EXAMINATION
        findings = self._findings(name, (target, *arguments))
        doubts = [each for each in findings.doubts if not link.permits(f"{family} {each}")]
        if family == "equality" and self._overlooks(findings):
            doubts.append("finds objects equal that hold different values")
        if doubts:
            method = f"{type(target).__name__}.{name}"
            message = f"The test relies on {method}, which {doubts[0]}. So its pass does not count."
            self.doubt = Outcome(Ending.VALUE_WITHHELD, message=printable(message, 300))

    def is_indiscriminate(self, target: object, name: str, other: object) -> bool:
        """Whether the operator plainly does not compare, as when it finds anything equal."""
        return bool(self._findings(name, (target, other)).doubts)

    def _findings(self, name: str, operands: tuple[object, ...]) -> Findings:
        reply = self._link.ask(Examine(name, operands, is_thorough=self._link.allowed is None))
        if not _are_findings(reply):
            self._link.stop(Outcome(Ending.GARBLED))
        return Findings(*reply)

    def _overlooks(self, findings: Findings) -> bool:
        """Whether `==` ignores a value that the reference's minded at this point in the test."""
        link, prefix = self._link, f"minds {self._examined['equality']} "
        if link.allowed is None:
            if findings.minded:
                link.permits(prefix + " ".join(sorted(findings.minded)))
            return False
        for permission in link.allowed:
            if permission.startswith(prefix):
                lacking = Counter(permission.split()[2:]) - Counter(findings.minded)
                return any(key in lacking for key in findings.ignored)
        return False


def _are_findings(reply: object) -> bool:
    if type(reply) is not tuple or len(reply) != len(Findings._fields):
        return False
    return all(type(row) is tuple and {str}.issuperset(map(type, row)) for row in reply)
