"""Tries each limit in a real container, because some engines accept a limit and ignore it.

`doctor` and grading call this on the host. Only SOURCE runs in the container.
"""

from contextlib import closing
from dataclasses import dataclass

from grader.activities import doing
from grader.model.ending import Ending
from grader.model.suite import Limits, Suite, digest
from grader.runner import calls
from grader.sandbox.cache import Cache
from grader.sandbox.containers import DockerSandbox
from grader.sandbox.recipe import Recipe
from grader.session.session import Session

LIMITS = Limits(
    cpu_seconds=0.15, wall_seconds=0.3, memory_mb=32, build_memory_mb=32, processes=4, scratch_mb=1
)

# Each function returns False if it got past its limit, and stops soon after, so it does no harm.
SOURCE = """
import errno, glob, mmap, os, socket, time

def memory():
    block = mmap.mmap(-1, 200 << 20)  # shared memory, which only the cgroup counts
    for offset in range(0, len(block), mmap.PAGESIZE):
        block[offset] = 1
    return False

def processes():
    try:
        for _ in range(16):
            if os.fork() == 0:
                time.sleep(5)
                os._exit(0)
    except OSError:
        return True
    return False

def cpu_time():
    while time.process_time() < 3:
        pass
    return False

def wall_time():
    time.sleep(3)
    return False

def cpu_share():
    files = glob.glob("/sys/fs/cgroup/cpu.stat") + glob.glob("/sys/fs/cgroup/*/cpu.stat")
    words = " ".join(open(file).read() for file in files).split()
    return "nr_periods" in words and words[words.index("nr_periods") + 1] != "0"

def scratch():
    try:
        for name in range(8):
            with open(str(name), "wb") as file:
                file.write(bytes(1 << 19))
    except OSError as error:
        return error.errno == errno.ENOSPC
    return False

def network():
    up = [p for p in glob.glob("/sys/class/net/*/flags") if int(open(p).read(), 16) & 1]
    return set(up) <= {"/sys/class/net/lo/flags"}

def read_only():
    return bool(os.statvfs("/").f_flag & os.ST_RDONLY)

def unprivileged():
    try:
        os.kill(1, 0)
    except PermissionError:
        return os.getuid() != 0
    return False
"""

_CGROUPS = (
    "Use an engine that runs as root, or give rootless Docker cgroup v2 and systemd, with "
    "`Delegate=cpu memory pids` set for user@.service."
)
_OPTIONS = "The engine ignored an option of the container. Use Docker 20.10 or later."


@dataclass(frozen=True)
class Probe:
    function: str
    title: str
    remedy: str
    stopped_by: tuple[str, ...] = ()  # the endings that show the limit at work


PROBES = (
    Probe("cpu_time", "CPU time", _OPTIONS, (Ending.CPU_LIMIT, Ending.WAIT_LIMIT)),
    Probe("wall_time", "waiting time", _OPTIONS, (Ending.WAIT_LIMIT,)),
    Probe("cpu_share", "one core for each container", _CGROUPS),
    Probe("processes", "processes", _CGROUPS),
    Probe("scratch", "scratch space", _OPTIONS),
    Probe("network", "no network", _OPTIONS),
    Probe("read_only", "read-only files", _OPTIONS),
    Probe("unprivileged", "an unprivileged user", _OPTIONS),
    Probe("memory", "memory", _CGROUPS, (Ending.MEMORY_LIMIT, Ending.EXITED, Ending.SANDBOX_LOST)),
)


@doing("Trying the sandbox's limits")
def try_limits(sandbox: DockerSandbox) -> dict[str, bool]:
    """Whether each probe's limit holds, in a sandbox that was opened with LIMITS."""
    suite, held = Suite("doctor", "", "probe.py", (), limits=LIMITS), {}
    with closing(Session(sandbox, suite, {"probe.py": SOURCE})) as session:
        for probe in PROBES:
            session.start_seconds = 0 if probe.function == "cpu_time" else 5
            outcome = session.begin(calls.__name__, [probe.function, []])
            held[probe.function] = outcome.value is True or outcome.ending in probe.stopped_by
    return held


def unenforced(sandbox: DockerSandbox, recipe: Recipe, cache: Cache) -> list[Probe]:
    """The limits that this engine ignores. They are tried once, and again if the engine changes."""
    info = sandbox.client.info()
    facts = ("ID", "ServerVersion", "KernelVersion", "CgroupDriver", "SecurityOptions")
    flags = ("MemoryLimit", "SwapLimit", "PidsLimit", "CpuCfsQuota")
    key = digest(SOURCE, [info.get(fact) for fact in (*facts, *flags)])
    if (held := cache.get([key]).get(key)) is None:
        with closing(DockerSandbox(recipe, LIMITS)) as small:
            held = try_limits(small)
        if all(held.values()):  # a fault is tried again, so that mending it ends the warning
            cache.put({key: held})
    return [probe for probe in PROBES if not held[probe.function]]
