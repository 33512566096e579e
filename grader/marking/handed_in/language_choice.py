"""Finds the language that a student has chosen, where an assignment takes several.

`selection.py` calls this, outside the sandbox.
"""

from collections.abc import Sequence

from grader.languages import main_language, suffix_of
from grader.marking.handed_in.contents import SubmittedFile, with_text
from grader.marking.handed_in.wanted_files import WantedFiles

# What is wanted in one language, and the student's only program in it if that has another name.
Choice = tuple[WantedFiles, SubmittedFile | None]


def languages_used(
    found: Sequence[SubmittedFile], wanted: WantedFiles, chosen: SubmittedFile | None
) -> list[Choice]:
    """The languages in which there is work. A file with the assignment's name outranks others."""
    named: list[Choice] = []
    unnamed: list[Choice] = []
    for choice in wanted.in_each_language:
        programs = _programs([chosen] if chosen else found, choice, wanted)
        if any(choice.is_named(file.name) for file in programs):
            named.append((choice, None))
        elif programs:
            with_main = [file for file in programs if "main" in (file.text or "")]
            likely = programs if len(programs) == 1 else with_main
            unnamed.append((choice, likely[0] if len(likely) == 1 else None))
    return named or unnamed


def _programs(
    found: Sequence[SubmittedFile], choice: WantedFiles, wanted: WantedFiles
) -> list[SubmittedFile]:
    """The files in one language that are not empty, and that were not handed out."""
    handed_out = {"", *(text.strip() for text in wanted.template.values())}
    programs = []
    for file in found:
        if suffix_of(file.name) not in main_language(choice.file).suffixes or file.clutter:
            continue
        file = with_text(file, choice.file)
        is_ours = file.name in wanted.provided or wanted.is_handout_file(file.name)
        is_blank = file.text is not None and file.text.strip() in handed_out
        if not is_ours and not is_blank and not wanted.is_handout_file(file.path):
            programs.append(file)
    return programs
