"""What a container can reach, and what it is sent."""

import io
import socket
import tarfile
from contextlib import closing

import pytest

from grader.course.build import building
from grader.course.folder import find_course
from grader.marking.run import run_submission
from grader.runner import calls
from grader.sandbox import probes
from grader.sandbox.cache import Cache
from grader.sandbox.containers import DockerSandbox
from grader.sandbox.executor import SandboxType
from grader.sandbox.recipe import Recipe
from grader.session.local import LocalSandbox, can_change_user
from grader.session.session import Session
from tests.samples import RIGHT, suite_of

pytestmark = pytest.mark.docker


def evaluate(sandbox, expression):
    source = f"import os, socket\ndef f():\n    return {expression}"
    with closing(Session(sandbox, suite_of(), {"work.py": source})) as session:
        return session.begin(calls.__name__, ["f", []])


def test_a_listener_on_the_host_cannot_be_reached(sandbox):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        outcome = evaluate(sandbox, f"socket.create_connection({listener.getsockname()}, 0.2)")
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()
    assert outcome.message.startswith(("OSError", "ConnectionRefusedError"))
    assert len(evaluate(sandbox, "open('/proc/net/route').readlines()[1:]").value) == 0


def test_no_host_file_or_variable_is_within_reach(sandbox, tmp_path, monkeypatch):
    monkeypatch.setenv("GRADER_SEED", "secret")
    (tmp_path / "secret").touch()
    paths = [str(tmp_path / "secret"), __file__]
    found, variables = evaluate(sandbox, f"[*map(os.path.exists, {paths})], [*os.environ]").value
    assert found == [False, False]
    ours = {"PATH", "LD_LIBRARY_PATH", "HOME", "HOSTNAME", "OPENBLAS_NUM_THREADS", "LC_CTYPE"}
    ours |= {"LANG", "USER", "USERNAME", "LOGNAME", "TMPDIR", "MPLBACKEND", "OMP_NUM_THREADS"}
    assert {name for name in variables if not name.startswith("PYTHON")} <= ours


def test_no_expected_output_or_reference_code_enters_a_container(sandbox, course):
    reference = course / "reference/sums/sums.py"
    reference.write_text(RIGHT + "REFERENCE_ONLY = 1\n")
    (course / "assignments/sums/judge.py").write_text("JUDGE_ONLY = 1\n")
    sent, held = [], []

    class Tapped:
        check = sandbox.check

        def start(self):
            channel = sandbox.start()
            send, close = channel.send, channel.close
            channel.send = lambda data: (sent.append(data), send(data))
            (container,) = sandbox._alive
            export = lambda: b"".join(sandbox.client.api.get_archive(container, "/opt")[0])  # noqa: E731
            mounts = sandbox.client.api.inspect_container(container)["Mounts"]
            channel.close = lambda: (held.extend([export(), mounts]), close())
            return channel

    with building(find_course(course).assignment("sums"), SandboxType.DOCKER) as built:
        run_submission(Tapped(), built.suite, built.suite.template)
    hidden = [case for part in built.suite.parts for case in part.hidden]
    (files, mounts), traffic = held, b"".join(sent)
    assert mounts == []
    assert str(hidden[0].input[0]).encode() in traffic
    for secret in ("REFERENCE_ONLY", "JUDGE_ONLY", *(str(case.expected) for case in hidden)):
        assert secret.encode() not in traffic + files
    names = tarfile.open(fileobj=io.BytesIO(files)).getnames()  # noqa: SIM115
    assert "opt/sandbox/grader/runner/worker.py" in names
    assert not [name for name in names if "marking" in name or "sums" in name]


@pytest.mark.lengthy
def test_doctor_finds_every_limit_enforced(grader):
    printed = grader("doctor").stdout
    assert printed.count("  enforced ") == len(probes.PROBES)
    assert "works         SQL: on this machine" in printed and "BROKEN" not in printed


def test_a_compilers_allowance_does_not_make_the_memory_limit_look_ignored(sandbox, tmp_path):
    assert probes.unenforced(sandbox, Recipe(executes=True), Cache(tmp_path / "cache")) == []


def test_limits_that_an_engine_ignores_are_found(monkeypatch, tmp_path):
    strict = DockerSandbox.host_config
    ignored = ("Memory", "MemorySwap", "PidsLimit", "CpuQuota", "CpuPeriod")
    # Each probe stops by itself, and the container keeps wider limits.
    wider = {"Memory": 1 << 30, "MemorySwap": 1 << 30, "PidsLimit": 64}
    monkeypatch.setattr(
        DockerSandbox,
        "host_config",
        lambda self: {k: v for k, v in strict(self).items() if k not in ignored} | wider,
    )
    with closing(DockerSandbox(Recipe(), probes.LIMITS)) as lax:
        found = probes.unenforced(lax, Recipe(), Cache(tmp_path / "cache"))
    assert {probe.function for probe in found} == {"memory", "processes", "cpu_share"}


@pytest.mark.skipif(not can_change_user(), reason="needs root")
def test_local_sandboxes_that_cannot_see_each_other_seldom_take_the_same_user():
    def claimed():
        with closing(LocalSandbox().start()) as channel:
            return channel.settings["uid"]

    assert len({claimed() for _ in range(4)}) > 1
