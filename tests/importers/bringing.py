"""What the tests of notebooks and packages share: writing a course's files, and marking."""

import json
import re
import subprocess
import sys
from textwrap import dedent

from grader.checker.folder import wanted_by
from grader.marking.handed_in.contents import contents
from grader.marking.handed_in.selection import select
from grader.marking.handed_in.tree import on_disk


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text if isinstance(text, bytes) else dedent(text).encode())
    return folder


def notebook(*sources, output=""):
    """A source that starts with `# ` and a capital is prose."""
    cells = []
    for source in (dedent(source).strip("\n") for source in sources):
        cell = {"cell_type": "markdown", "metadata": {}, "source": source.splitlines(True)}
        if not re.match("# [A-Z][a-z]", source):
            outputs = [{"output_type": "stream", "name": "stdout", "text": output}]
            cell |= {"cell_type": "code", "execution_count": 1, "outputs": outputs}
        cells.append(cell)
    return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4})


def marked(built, folder):
    """The marks of the work in a folder, as `grade` gives them."""
    files = select(contents(on_disk(folder).inside()), wanted_by(built.suite)).files
    return built.runner.mark(built.suite, files)


def passed(marks):
    return {case.name for part in marks.parts for case in part.cases if case not in part.failures}


def passed_under_pytest(folder, *arguments):
    command = [sys.executable, "-m", "pytest", "-rp", "-q", "-p", "no:cacheprovider", *arguments]
    environment = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    return set(re.findall(r"^PASSED \S+?::(\S+)", done.stdout, re.M))
