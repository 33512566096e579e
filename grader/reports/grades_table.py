"""grades.csv: a row for each student who has handed something in."""

import csv
import io

from grader.model.text import points
from grader.results import ClassResults


def grades_csv(results: ClassResults) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    name_heading = "student name" if "name" in results.parts else "name"
    writer.writerow(["student", "score", "max_score", "status", *results.parts, name_heading])
    for row in results.rows:
        cells = [_as_text(row.student), _number(row.score), points(row.max_score), row.status]
        cells += [_number(row.parts.get(part)) for part in results.parts]
        writer.writerow([*cells, _as_text(row.name)])
    return text.getvalue()


def _as_text(cell: str) -> str:
    """The cell in a form that a spreadsheet does not run as a formula."""
    return f"'{cell}" if cell.startswith(tuple("=+-@\t\r")) else cell


def _number(score: float | None) -> str:
    return "" if score is None else points(score)
