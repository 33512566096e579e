"""Does the steps of `nbgrader generate_assignment` that need no database, with nbgrader's library.

It runs in the course's folder, whose nbgrader_config.py it follows. The request lists `notebooks`,
and the answer has for each the students' version, the solution, and its cells.
"""

import copy
import json
import sys
from pathlib import Path
from typing import Any

import nbformat
from nbgrader import preprocessors, utils
from traitlets.config.loader import Config, PyFileConfigLoader

_NUMBER = "number_in_source"  # a key in a cell's metadata, while the steps run
# These settings replace steps of nbgrader's with the course's own, which are not run here.
_OWN_STEPS = ("preprocessors", "sanitize_preprocessors", "autograde_preprocessors")


def read_config() -> Config:
    file = Path("nbgrader_config.py").resolve()
    config = Config()
    if file.is_file():
        config = PyFileConfigLoader(str(file)).load_config()
    for section, settings in config.items():
        for key in _OWN_STEPS:
            if isinstance(settings, dict) and key in settings:
                raise ValueError(f"{file} sets {section}.{key}, which the grader cannot follow")
    config.ClearSolutions.enforce_metadata = False  # an answer is removed wherever it is marked
    return config


def apply(steps: list[str], notebook: Any, path: Path, config: Config) -> Any:
    resources = {"metadata": {"path": str(path.parent)}, "nbgrader": {}}
    notebook = copy.deepcopy(notebook)
    for step in steps:
        notebook, resources = getattr(preprocessors, step)(config=config)(notebook, resources)
    return notebook


def convert(path: Path, config: Config) -> dict[str, object]:
    source = nbformat.reads(path.read_text("utf-8-sig"), 4)  # type: ignore[no-untyped-call]
    kernel = source.metadata.get("kernelspec")
    source.metadata.kernelspec = {"name": "python3", "language": "python", "display_name": "Python"}
    for number, cell in enumerate(source.cells, 1):
        cell.metadata[_NUMBER] = number
    whole = apply(["IncludeHeaderFooter", "InstantiateTests", "LockCells"], source, path, config)
    numbers = [cell.metadata.pop(_NUMBER, 0) for cell in whole.cells]
    solution = apply(["ClearOutput", "ClearHiddenTests"], whole, path, config)
    release = apply(["ClearSolutions", "ClearMarkScheme"], solution, path, config)
    release.metadata.kernelspec = kernel or source.metadata.kernelspec
    cells = []
    for number, cell, shown in zip(numbers, whole.cells, solution.cells, strict=True):
        fields, is_code = cell.metadata.get("nbgrader", {}), cell.cell_type == "code"
        is_test = is_code and utils.is_grade(cell) and not utils.is_solution(cell)
        described = {
            "number": number,
            "id": fields.get("grade_id", ""),
            "code": cell.source if is_code else "",
            "shown": shown.source if is_code else "",
            "points": float(fields.get("points") or 0),
            "is_test": is_test,
            "is_marked_by_hand": utils.is_task(cell) or (utils.is_grade(cell) and not is_test),
        }
        cells.append(described)
    pairs = zip(solution.cells, release.cells, strict=True)
    return {
        "cells": cells,
        "solution": json.dumps(solution),
        "release": json.dumps(release),
        "has_answers": any(a.cell_type == "code" and a.source != b.source for a, b in pairs),
    }


def main() -> None:
    exchange = Path(sys.argv[1])
    answer: dict[str, Any] = {"notebooks": []}
    for name in json.loads(exchange.read_text("utf-8"))["notebooks"]:
        try:
            answer["notebooks"].append(convert(Path(name), read_config()))
        except Exception as error:  # nbgrader has no error class of its own for a faulty source
            cause = str(error).strip().rpartition("\n")[2] or type(error).__name__
            answer = {"error": f"{name}: nbgrader cannot make the students' version: {cause}"}
            break
    exchange.write_text(json.dumps(answer), "utf-8")


if __name__ == "__main__":
    main()
