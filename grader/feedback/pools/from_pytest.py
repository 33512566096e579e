"""Derives a part's pool of small examples from its tests, on the author's machine."""

from pathlib import Path

from grader.feedback.snippets.builder import derive, record
from grader.kinds.pytest.builder.settings import TestsSettings
from grader.kinds.pytest.host import gradescope_utils
from grader.kinds.pytest.host.run import KIND
from grader.model.pool import Series
from grader.model.suite import Part, Suite
from grader.parts.builder import Context


def pool_of(
    context: Context[TestsSettings], suite: Suite, part: Part, for_audit: bool
) -> list[Series]:
    """Every part's tests are recorded, since an example may repeat none of them."""
    sources = dict(suite.materials[KIND].files)
    if not any(name.startswith("gradescope_utils") for name in sources):
        sources["gradescope_utils.py"] = Path(gradescope_utils.__file__).read_text("utf-8")
    files = sorted({settings.file for settings in context.settings})
    recording = record(context, suite, sources, files)
    tests = {case.input[0]: case.name for case in (*part.public, *part.hidden)}
    public = [case.input[0] for each in context.parts(suite) for case in each.public]
    return derive(context, suite, part, recording, tests, public, for_audit)
