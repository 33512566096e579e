from grader.gradebook.decisions.assessment import Assessment
from grader.gradebook.runs import scores_of
from grader.model.marks import Marks
from grader.model.verdict import CaseResult, Verdict
from grader.reports.feedback import Feedback
from grader.reports.pages import staff_page, student_page
from grader.reports.student_result import result_of
from grader.results import Provenance
from tests.intake.downloads import write
from tests.records import marks_of, outline_for


def test_both_pages_give_the_cause_of_a_doubtful_import_and_the_python(tmp_path):
    files = {"sums.py": "import turtle\n"}
    failure = CaseResult("import", True, Verdict.EXCEPTION, doubt="The grader lacks <turtle>.")
    marks = Marks((), import_failure=failure)
    ((mark, _),) = marks_of([write(tmp_path, files)], scores=scores_of(marks))
    produced_by = Provenance(version="1", sandbox="", suite="", submission="", python="3.12")
    feedback = Feedback(files, marks, produced_by)
    result = result_of(mark, outline_for(), feedback)
    assert result.status == "needs_review"
    for render in (student_page, staff_page):
        page = render(outline_for(), result, feedback, Assessment())
        assert "The grader lacks &lt;turtle&gt;." in page
        assert "Python 3.12" in page
