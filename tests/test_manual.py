"""The manual stays true: its lessons are played, its commands exist, and its links lead somewhere.

In a lesson, a code block after a line that starts with a path in backticks is that file, and a
`diff` block is an edit to it. A `console` block is run, and must print each line that it shows.
"""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import typer

from grader.cli.commands import app
from tests.conftest import ROOT

PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md"))]
LESSONS = ("docs/tutorial.md", "docs/recipes.md")
BLOCK = re.compile(r"^```(?P<language>\w*)\n(?P<body>.*?)^```$", re.M | re.S)


def edit(path, diff):
    removed = "".join(re.findall(r"^-(.*\n)", diff, re.M))
    added = "".join(re.findall(r"^\+(.*\n)", diff, re.M))
    text = path.read_text()
    assert removed in text
    path.write_text(text.replace(removed, added) if removed else text + added)


def play(transcript, folder):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    for step in re.split(r"^\$ ", transcript, flags=re.M)[1:]:
        command, *expected = step.splitlines()
        done = subprocess.run(
            shlex.split(command),
            cwd=folder,
            env=os.environ | {"PATH": path},
            capture_output=True,
            text=True,
            check=False,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        for line in expected:
            assert line in done.stdout + done.stderr, command


@pytest.mark.docker
@pytest.mark.lengthy
def test_the_tutorial_and_the_recipes_give_what_they_show(tmp_path):
    played = 0
    for lesson in LESSONS:
        for block in BLOCK.finditer((ROOT / lesson).read_text()):
            line_before = block.string[: block.start()].rstrip().splitlines()[-1]
            if block["language"] == "console":
                play(block["body"], tmp_path)
                played += 1
            elif named := re.match(r"(?:In )?`([^`]+)`.*:$", line_before):
                path = tmp_path / named[1]
                path.parent.mkdir(parents=True, exist_ok=True)
                if block["language"] == "diff":
                    edit(path, block["body"])
                else:
                    path.write_text(block["body"])
    assert played == sum((ROOT / lesson).read_text().count("```console") for lesson in LESSONS)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_command_and_option_that_a_page_shows_exists(page):
    commands = typer.main.get_command(app).commands
    text = page.read_text().replace("\\\n", " ")
    for name, rest in re.findall(r"(?:^|^\$ |`)grader ([a-z]+)([^`#\n]*)", text, re.M):
        assert name in commands
        known = {"--help"}
        for parameter in commands[name].params:
            known.update(parameter.opts, parameter.secondary_opts)
        unquoted = re.sub(r"'.*?'|\".*?\"", "", rest)
        assert set(re.findall(r"(?<!\S)--[a-z][a-z-]*", unquoted)) <= known, name


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_within_the_project_leads_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!\w+:)([^)#\s]*)#?([^)\s]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"
