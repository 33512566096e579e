"""Does the first step of `otter assign`, with otter's library: no zip, no PDF and no upload.

It runs in the master notebook's folder. The request names the `master`, and the folder for the
`result`. The answer has the folder of test files, and the settings that could bear on a score.
"""

import json
import shutil
import sys
from pathlib import Path
from typing import Any

import nbformat
from otter.assign.assignment import Assignment
from otter.assign.blocks import (
    BlockType,
    extract_all_fenced_otter_cells,
    get_cell_config,
    is_block_boundary_cell,
)
from otter.assign.output import write_output_directories


class _Assignment(Assignment):  # type: ignore[misc]
    def update(self, user_config: dict[str, Any]) -> None:
        """The public tests go into the students' notebook, so that it needs no other file."""
        super().update(user_config)
        self.tests.files, self.tests.url_prefix = False, None


def assign(master: Path, result: Path) -> dict[str, object]:
    assignment = _Assignment(require_valid_keys=True)
    assignment.master, assignment.result = master, result
    write_output_directories(assignment)
    settings = assignment.generate.get_user_config() if assignment.generate else {}
    settings["plugins"] = [*settings.get("plugins", []), *assignment.plugins]
    settings["lang"] = assignment.lang
    if assignment.seed and assignment.seed.variable:
        settings["seed"] = assignment.seed.autograder_value
        settings["seed_variable"] = assignment.seed.variable
    return {
        "tests": shutil.move(assignment.generate_tests_dir, str(result / "tests")),
        "settings": settings,
        "autograder_files": assignment.autograder_files,
        "manual": manual_questions(master),
    }


def manual_questions(master: Path) -> list[str]:
    cells = nbformat.read(master, 4).cells  # type: ignore[no-untyped-call]
    names = []
    for cell in extract_all_fenced_otter_cells(cells):
        if cell.source.strip() and is_block_boundary_cell(cell, BlockType.QUESTION):
            question = get_cell_config(cell)
            if question.get("manual"):
                names.append(str(question["name"]))
    return names


def main() -> None:
    exchange = Path(sys.argv[1])
    request = json.loads(exchange.read_text("utf-8"))
    try:
        answer = assign(Path(request["master"]), Path(request["result"]))
    except Exception as error:  # otter raises errors of many classes for a faulty master
        cause = str(error) or type(error).__name__
        answer = {"error": f"{request['master']}: otter cannot assign this notebook: {cause}"}
    exchange.write_text(json.dumps(answer), "utf-8")


if __name__ == "__main__":
    main()
