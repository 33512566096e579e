"""One assignment's marks, as a term needs them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from grader.gradebook.policy import Allowance
from grader.gradebook.term.settings import AssignmentTable
from grader.results import StudentRow


@dataclass(frozen=True)
class GradedAssignment:
    id: str
    title: str
    folder: Path
    table: AssignmentTable
    rows: Mapping[str, StudentRow]  # by the student's id in this folder, with no allowance
    row_with: Callable[[str, Allowance], StudentRow]  # a student's row, with this allowance
    due: str = ""  # for the class; empty if it is not known
    roster: Path | None = None
    doubts: Mapping[str, str] = field(default_factory=dict)  # why a mark is not final
    remarks: tuple[str, ...] = ()

    @property
    def max_score(self) -> float:
        return max((row.max_score for row in self.rows.values()), default=0)
