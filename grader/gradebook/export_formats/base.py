"""What an export format must say about its LMS. `lms.py` and `export.py` use it, on the host."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from grader.gradebook.sheet import Sheet


@dataclass(frozen=True)
class GradeItem:
    """A column that takes points."""

    name: str
    column: int
    maximum: str  # as written; empty if the file does not say


@dataclass(frozen=True)
class BlankGradebook:
    """The least file that the LMS imports. Cells may hold {title}, {id} and {maximum}."""

    header: tuple[str, ...]
    row: tuple[str, ...]
    grade_column: int
    first_row: tuple[str, ...] = ()  # goes between the header and the students


@dataclass(frozen=True)
class ExportFormat:
    name: str  # also the kind of id that a student has if they came in this LMS's download
    find_items: Callable[[Sheet], Iterator[GradeItem]]
    gradebook_description: str  # what to ask the instructor for
    id_kind: str  # the kind of id by which it imports
    blank: BlankGradebook
    term_description: str = ""  # what to ask for in order to fill in a term, if it is another file
    excused: str = ""  # the cell that excuses a student, if the LMS imports one
    keeps_semicolons: bool = False  # between cells, if the gradebook had them; else commas
    imports_a_row_once: bool = False  # see HISTORY_COLUMNS in moodle.py
    report_preface: bytes = b""  # goes before each report that the LMS returns
    feedback_advice: str = ""  # what the instructor should tell the class
    uneven_team_advice: str = ""  # if the LMS may give one member's mark to the whole team
