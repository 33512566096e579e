"""`check.py` names a known mistake from the public cases, where the author allows it."""

import subprocess
import sys

import pytest

from tests.samples import SKIPS_FIRST

HINT = "Your total starts at the second number."


@pytest.mark.parametrize("allowed", [True, False])
def test_a_handout_has_hints_only_if_allowed_and_never_a_solution(grader, course, allowed):
    folder = course / "assignments/sums"
    cases, settings = folder / "cases.py", folder / "assignment.toml"
    cases.write_text(cases.read_text().replace("case(part, 3)]", "case(part, 3), case(part, 5)]"))
    settings.write_text(f"check_hints = {str(allowed).lower()}\n{settings.read_text()}")
    grader("handout", "sums", "--out", course / "given", "--sandbox", "local", cwd=course)
    given = b"".join(p.read_bytes() for p in (course / "given").rglob("*") if p.is_file())
    assert (HINT.encode() in given) is allowed
    assert b"sum(numbers" not in given
    assert b"hidden-number" not in given
    (course / "given/sums.py").write_text(SKIPS_FIRST)
    done = subprocess.run(
        [sys.executable, "check.py"], cwd=course / "given", capture_output=True, text=True
    )
    assert (f"Likely cause: {HINT}" in done.stdout) is allowed
    assert ("This is a guess" in done.stdout) is allowed
