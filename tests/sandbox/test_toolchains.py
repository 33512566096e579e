"""Compilers work in a locked-down container, whether they come from this machine or an image."""

import json
import shutil
import sys
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest

from grader.course.folder import find_course
from grader.errors import InputError
from grader.model.suite import Limits
from grader.runner import calls
from grader.sandbox.bases import Base, with_jdk
from grader.sandbox.containers import DockerSandbox, connect
from grader.sandbox.dockerfiles import build_image, dockerfile
from grader.sandbox.executor import LocalExecutor, SandboxType
from grader.sandbox.recipe import Recipe
from grader.sandbox.rootfs import RootFileSystem, shared_libraries
from grader.sandbox.toolchains import add_toolchain, find_toolchain
from grader.session.session import Session
from tests.conftest import cannot_run_without
from tests.samples import suite_of, write

pytestmark = pytest.mark.lengthy

ROOMY = Limits(cpu_seconds=30, wall_seconds=60, memory_mb=512)
ON_LINUX = pytest.mark.skipif(sys.platform != "linux", reason="copies this machine's programs")

C = """#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>
int main(int count, char **words) { printf("%d %.0f\\n", getuid(), cbrt(27.0 * count)); }
"""
CPP = """#include <bits/stdc++.h>
int main() { try { throw std::string("caught"); } catch (std::string s) { std::cout << s; } }
"""
SHELL = """
import subprocess
def f(name, source, command):
    open(name, "w").write(source)
    return subprocess.run(command, shell=True, stdout=-1, stderr=-2, text=True).stdout
"""


def shell(recipe, command, name="empty", source=""):
    with (
        closing(DockerSandbox(recipe, ROOMY)) as sandbox,
        closing(Session(sandbox, suite_of(limits=ROOMY), {"work.py": SHELL})) as session,
    ):
        outcome = session.begin(calls.__name__, ["f", [name, source, command]])
    return outcome.value or outcome.message or outcome.ending


@pytest.mark.docker
@pytest.mark.parametrize(
    ("tools", "name", "source", "command", "printed"),
    [
        pytest.param(
            ("make", "gcc"),
            "main.c",
            C,
            "make -s main LDLIBS=-lm && ./main && gcc -static main.c -lm && ./a.out",
            "65534 3\n65534 3\n",
            id="c",
        ),
        pytest.param(
            ("g++",),
            "main.cpp",
            CPP,
            "g++ main.cpp && ./a.out",
            "caught",
            id="c++",
        ),
    ],
)
def test_a_student_can_compile_and_run(tools, name, source, command, printed):
    if not all(map(shutil.which, tools)):
        cannot_run_without(tools)
    assert shell(Recipe(tools=tools, executes=True), command, name, source) == printed


@pytest.mark.docker
@pytest.mark.parametrize(("executes", "printed"), [(True, "ran\n"), (False, "refused\n")])
def test_files_in_scratch_space_run_only_if_the_recipe_says_so(executes, printed):
    command = "python3 -c 'import os; os.chmod(\"s\", 0o755)'; ./s 2>&- || echo refused"
    assert shell(Recipe(executes=executes), command, "s", "#!/bin/sh\necho ran") == printed


@pytest.mark.parametrize(
    "kind",
    [SandboxType.LOCAL, pytest.param(SandboxType.DOCKER, marks=[pytest.mark.docker, ON_LINUX])],
)
def test_a_missing_tool_is_refused_with_what_to_install(kind, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(InputError, match=r"needs `javac`.*apt install default-jdk-headless"):
        LocalExecutor(kind, Recipe(tools=("javac",)), ROOMY)


@pytest.fixture(scope="module")
def image_without_python(tmp_path_factory):
    """It has a shell and `env`, and a PATH and an entry point of its own."""
    root, tag = RootFileSystem(), "grader-test:no-python"
    programs = {"/bin/sh": Path("/bin/sh"), "/tools/env": Path(shutil.which("env"))}
    for path in shared_libraries(programs.values()).values():
        root.mirror(path)
    for name, path in programs.items():
        root.add(name, path)
    tar = tmp_path_factory.mktemp("image") / "root.tar"
    with tar.open("wb") as file:
        root.write(file)
    with closing(connect()) as client:
        if not client.images.list(tag):
            changes = ["ENV PATH=/tools", 'ENTRYPOINT ["/tools/env", "false"]']
            client.api.import_image(str(tar), *tag.split(":"), changes=changes)
    return tag


@pytest.mark.docker
@ON_LINUX
def test_a_named_image_need_not_have_python_and_keeps_its_environment(image_without_python):
    recipe = Recipe(image_without_python, tools=("env",))
    assert shell(recipe, 'env /bin/sh -c "echo $PATH:$LD_LIBRARY_PATH"') == "/tools:\n"


@pytest.mark.docker
@ON_LINUX
def test_a_named_image_must_have_the_tools(image_without_python):
    with pytest.raises(InputError, match="needs gcc, which the image grader-test:no-python lacks"):
        DockerSandbox(Recipe(image_without_python, tools=("env", "gcc")), ROOMY)


@pytest.mark.docker
@ON_LINUX
def test_one_images_jdk_is_added_to_another(image_without_python):
    plain, jdk = Base(image_without_python, "plain"), Base("grader-test:jdk", "jdk")
    files = {"/opt/java/openjdk/bin/java": b"#!/bin/sh\necho started"}
    with closing(connect()) as client:
        build_image(
            client, dockerfile("add-python.Dockerfile"), {"BASE": plain.tag}, files, jdk.tag
        )
        both = with_jdk(client, plain, jdk).tag
        assert client.containers.run(both, entrypoint=["java"], remove=True) == b"started\n"


COURSE = {"course.toml": 'title = "T"\nseed = 1\n', "assignments/a/io/1.ans": "the answer"}
PART = '[[parts]]\nid = "p"\nkind = "program"\npoints = 1\nio = "io"\n'


def assignment_with(folder, keys, files=()):
    settings = f'title = "A"\nfile = "a.py"\n{keys}\n{PART}'
    write(folder, {**COURSE, "assignments/a/assignment.toml": settings, **dict(files)})
    return find_course(folder).assignment("a")


@pytest.mark.parametrize(
    ("dockerfile", "copied"),
    [("Dockerfile", ["Dockerfile"]), ("docker/Dockerfile", ["Dockerfile", "setup.sh"])],
)
def test_a_dockerfile_cannot_copy_the_answers(tmp_path, dockerfile, copied):
    files = {f"assignments/a/{name}": "" for name in (dockerfile, "docker/setup.sh")}
    recipe = assignment_with(tmp_path, f'dockerfile = "{dockerfile}"', files).recipe
    assert sorted(recipe.build_context) == copied


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ('image = "a"\nconda = "b"', "give one of image, dockerfile"),
        ('conda = "no-such-environment"', "has no environment no-such-environment"),
        ('system_packages = ["no-such-package"]', "apt install no-such-package"),
        ('system_files = ["/no/such/folder"]', "/no/such/folder, which is not there"),
        ('system_files = ["COURSE/.."]', "would show the course's answers"),
    ],
)
def test_a_sandbox_that_cannot_be_made_is_refused(tmp_path, keys, cause):
    with pytest.raises(InputError, match=cause):
        find_toolchain(assignment_with(tmp_path, keys.replace("COURSE", str(tmp_path))).recipe)


@pytest.mark.docker
@ON_LINUX
def test_an_assignment_has_its_own_dockerfile_variables_and_room(tmp_path, image_without_python):
    files = {
        "assignments/a/docker/Dockerfile": f"FROM {image_without_python}\nCOPY . /own/",
        "assignments/a/docker/note": "copied\n",
    }
    recipe = assignment_with(tmp_path, 'dockerfile = "docker/Dockerfile"', files).recipe
    limits = replace(ROOMY, cores=2, files=5000)
    suite = replace(suite_of(limits=limits), environment={"WORD": "set"})
    command = "i=0; while [ $i -lt 3000 ] && : > f$i; do i=$((i+1)); done; "
    command += "read note < /own/note; echo $note $WORD $i"
    with (
        closing(DockerSandbox(recipe, limits)) as sandbox,
        closing(Session(sandbox, suite, {"work.py": SHELL})) as session,
    ):
        said = session.begin(calls.__name__, ["f", ["empty", "", command]]).value
        assert (said, sandbox.host_config()["CpuQuota"]) == ("copied set 3000\n", 200_000)


@ON_LINUX
def test_a_conda_tool_comes_with_the_packages_that_it_needs(tmp_path, monkeypatch):
    files = {"bin/tool": "#!/bin/sh", "share/needed": "", "share/other": ""}
    for name, needs, path in (
        ("tool", ["needed >=1"], "bin/tool"),
        ("needed", [], "share/needed"),
        ("other", [], "share/other"),
    ):
        about = {"name": name, "version": "1", "depends": needs, "files": [path]}
        files[f"conda-meta/{name}.json"] = json.dumps(about)
    (write(tmp_path, files) / "bin/tool").chmod(0o755)

    def copied(recipe):
        root = RootFileSystem()
        add_toolchain(root, find_toolchain(recipe))
        assert root.links["/usr/local/bin/tool"].endswith("/bin/tool")
        return {path.name for path in root.files.values() if path.parent == tmp_path / "share"}

    assert copied(Recipe(tools=("tool",), conda=str(tmp_path))) == {"needed", "other"}
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=":")
    assert copied(Recipe(tools=("tool",))) == {"needed"}
