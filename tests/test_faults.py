"""A seeded run of cells, struck at random moments. Timing decides where a blow lands, so the tests assert only
what must hold wherever it does. WARPBOOK_FAULT_SEED picks another run."""

import collections
import contextlib
import ctypes
import os
import random
import signal
import time
from pathlib import Path

import pytest

from harness import TIMEOUT, built_program, wait_until

SEED = int(os.environ.get("WARPBOOK_FAULT_SEED", "1"))
STEPS = 500
SET_CHILD_SUBREAPER = 36
HEADER_BUILDERS = 2  # may be at work in the background, and each takes a descriptor

SETUP = """
__global__ void add_one(int *x) { x[threadIdx.x]++; }
__global__ void spin(volatile int *x) { while (x[0] != -1) {} }
__global__ void stray(int *x) { x[1LL << 40] = 1; }
__global__ void trap() { __trap(); }
%buffer kept int[8] = 7 * i
%buffer spare int[4096]
"""
COUNT = "add_one<<<1, 8>>>(kept);"
ENDLESS = "endless"
# Each cell, with the error that it gives when left alone. STEP makes it new, so that it is compiled.
CELLS = {
    "add_one<<<1, 32>>>(spare);": None,
    "%buffer spare int[4096] = i": None,
    "%buffer passing float[1000]\n%free passing": None,
    "%check kept >= 7 * i": None,
    "%%each n=1,2,3\nadd_one<<<1, n>>>(spare);": None,
    "%%time\nadd_one<<<1, 32>>>(spare);": None,
    "%%profile sim\nadd_one<<<1, 32>>>(spare);": None,
    'for (int i = 0; i < 1000; i++) printf("%d\\n", i);': None,
    "__global__ void k() {}\nint main() { k<<<1, 1>>>(); }": None,
    "__global__ void edited(int *x) { *x = STEP; }": None,
    "__global__ void wrong() { nothing_STEP; }": "CompileError",
    "stray<<<1, 1>>>(spare);": "DeviceFault",
    "trap<<<1, 1>>>();": "DeviceFault",
    "*(volatile int *)0 = 1;": "HostFault",
    'puts("started"); spin<<<2, 32>>>(kept);': ENDLESS,
    'puts("started"); for (volatile int i = 0; i == 0;) {}': ENDLESS,
    'system("echo started; sleep 600");': ENDLESS,
    "!echo started; sleep 600 | cat": ENDLESS,
}
NEW_HOST_CODE = "int number = STEP;"  # rarer, since it costs more than the rest
# The errors that each blow may cause in the cell that it hits.
BLOWS = {
    "none": set(),
    "interrupt": {"KeyboardInterrupt"},
    "kill runner": {"HostFault"},
    "kill compiler": {"CompileError"},
    "unwritable cache": set(),
    "full cache": set(),
    "full temporary folder": {"UsageError"},
}


def proc_text(pid, name):
    try:
        return Path(f"/proc/{pid}/{name}").read_text()
    except OSError:
        return ""


def children(pid):
    with contextlib.suppress(OSError):
        tasks = os.listdir(f"/proc/{pid}/task")
        return [int(child) for task in tasks for child in proc_text(pid, f"task/{task}/children").split()]
    return []


def descendants(pid):
    return [each for child in children(pid) for each in [child, *descendants(child)]]


def has_ended(pid):
    status = proc_text(pid, "status")
    return not status or ("State:\tZ" in status and "Threads:\t1\n" in status)


def name_of(pid):
    return proc_text(pid, "comm").strip()


class Victim:
    """A kernel with a cache and a temporary folder of its own. It counts the answers to every request."""

    def __init__(self, fresh_kernel, folder):
        self.earlier_children = set(children(os.getpid()))
        self.temporary, self.cache, self.full = folder / "tmp", folder / "cache/warpbook", folder / "full"
        self.temporary.mkdir()
        self.cache.mkdir(parents=True)
        headers = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "warpbook/headers"
        if headers.is_dir():  # they take seconds to build
            (self.cache / "headers").symlink_to(headers)
        self.kernel = fresh_kernel(
            TMPDIR=self.temporary,
            XDG_CACHE_HOME=self.cache.parent,
            LD_PRELOAD=built_program("libfull_disk.so"),
            FULL_DISK=self.full,
        )
        self.pid = self.kernel.process.pid
        self.replies = collections.Counter()
        self.requests = []
        self.kernel.ok(SETUP)
        receive = self.kernel.client.shell_channel.get_msg

        def receive_and_count(timeout):
            message = receive(timeout)
            self.replies[message["parent_header"]["msg_id"]] += 1
            return message

        self.kernel.client.shell_channel.get_msg = receive_and_count

    def start(self, code):
        self.requests.append(self.kernel.start(code, stop_on_error=False))
        return self.requests[-1]

    def ok(self, code):
        result = self.kernel.finish(self.start(code))
        assert result.reply["status"] == "ok", result
        return result

    def interrupt(self):
        """Waits for the reply: an interrupt still on its way could hit the next cell."""
        self.kernel.request("interrupt_request", "control")

    def kill(self, *names):
        doomed = [pid for pid in descendants(self.pid) if name_of(pid) in names]
        for pid in doomed:
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        wait_until(lambda: all(has_ended(pid) for pid in doomed), TIMEOUT)

    @contextlib.contextmanager
    def disk_trouble(self, blow):
        with contextlib.ExitStack() as undo:
            if blow.startswith("full"):
                self.full.symlink_to(self.cache if blow == "full cache" else self.temporary)
                undo.callback(self.full.unlink)
            if blow == "unwritable cache":  # by a file in its place, since permissions don't stop root
                units = self.cache / "units"
                undo.callback(units.rename(self.cache / "away").rename, units)
                units.touch()
                undo.callback(units.unlink)
            yield

    def strike(self, code, blow, delay, is_endless):
        with self.disk_trouble(blow):
            result = self.start(code)
            time.sleep(delay)
            if blow == "interrupt":
                self.interrupt()
            elif blow == "kill runner":
                self.kill("warpbook-runner")
            elif blow == "kill compiler":
                self.kill("warpbook-compil", "g++", "cc1plus", "as", "ld")
            deadline = time.monotonic() + TIMEOUT
            while is_endless and result.reply is None and time.monotonic() < deadline:
                self.interrupt()
                time.sleep(0.005)
            return self.kernel.finish(result)

    def settle(self):
        """Brings the kernel to a known state: two buffers, a runner and its spare, and the device compiler."""
        self.ok("int main() {}")
        self.ok("%buffer passing float[1000]\n%free passing")
        self.ok("%buffer spare int[4096] = i")
        self.ok(f"__global__ void edited(int *x) {{ *x = -{len(self.requests)}; }}")

    def count_descriptors(self):
        return len(os.listdir(f"/proc/{self.pid}/fd"))

    def orphans(self):
        adopted = set(children(os.getpid())) - self.earlier_children - {self.pid}
        return {pid: name_of(pid) for pid in adopted if not has_ended(pid)}

    def assert_nothing_is_left(self):
        with contextlib.suppress(AssertionError):
            wait_until(lambda: has_ended(self.pid) and not self.orphans())
        assert self.orphans() == {}
        assert list(self.temporary.rglob("*")) == []
        assert [path.name for path in self.cache.glob("units/*.*") if path.suffix != ".inputs"] == []


@pytest.fixture
def victim(fresh_kernel, tmp_path):
    """This process adopts whatever the kernel leaves behind, so that it can be found."""
    prctl = ctypes.CDLL(None).prctl
    assert prctl(SET_CHILD_SUBREAPER, 1, 0, 0, 0) == 0
    made = Victim(fresh_kernel, tmp_path)
    yield made
    for pid in made.orphans():
        os.kill(pid, signal.SIGKILL)
    prctl(SET_CHILD_SUBREAPER, 0, 0, 0, 0)


def take_step(victim, chance, step):
    code, usual = (NEW_HOST_CODE, None) if chance.random() < 0.04 else chance.choice(list(CELLS.items()))
    blow = chance.choices(list(BLOWS), weights=[2, 8, 8, 4, 1, 2, 2])[0]
    delay = 10 ** chance.uniform(-4, -1)
    print(f"step {step}: {blow} after {delay:.4f} s in {code!r}")
    result = victim.strike(code.replace("STEP", str(step)), blow, delay, usual == ENDLESS)
    allowed = BLOWS[blow] | {"KeyboardInterrupt" if usual == ENDLESS else usual}
    assert (result.error and result.error.ename) in allowed, result
    assert (result.reply["status"] == "ok") == (result.error is None)


@pytest.mark.simulator  # a GPU takes most of a second to start again, each time
def test_no_blow_loses_a_reply_or_a_buffer_or_leaves_anything_behind(victim):
    chance = random.Random(SEED)
    for code in [code for code, usual in CELLS.items() if usual == ENDLESS]:
        victim.kernel.wait_for("started", victim.start(code))  # or it might never get past compiling
        victim.interrupt()
        victim.kernel.finish(victim.requests[-1])
    victim.settle()
    descriptors = victim.count_descriptors()
    count = 0
    for step in range(STEPS):
        take_step(victim, chance, step)
        if step % 4 == 0:
            victim.ok(COUNT)
            count += 1
        assert victim.ok("%show kept").tables("buffer")[0]["values"] == [7 * i + count for i in range(8)], step

    victim.settle()
    wait_until(lambda: victim.count_descriptors() <= descriptors + HEADER_BUILDERS)
    wait_until(lambda: not victim.orphans() and not any(has_ended(pid) for pid in children(victim.pid)))
    jobs = {path.name: os.listdir(path) for path in victim.temporary.glob("*/job*")}
    assert len(jobs) <= 1, f"only the warm-up may be left: {jobs}"
    assert victim.replies == {request.msg_id: 1 for request in victim.requests}
    victim.kernel.manager.shutdown_kernel()
    victim.assert_nothing_is_left()


@pytest.mark.parametrize("magic", ["%show kept", "%buffer other int[4]", "%check kept == 7 * i"])
def test_a_runner_that_dies_while_a_magic_is_served(victim, magic):
    """The runner announces the magic while the kernel is stopped, and is dead before the kernel reads that."""
    result = victim.start(f"#include <signal.h>\nraise(SIGSTOP);\n{magic}")
    stopped = []

    def runner_has_stopped():
        stopped[:] = [pid for pid in children(victim.pid) if "State:\tT" in proc_text(pid, "status")]
        return stopped

    wait_until(runner_has_stopped, TIMEOUT)
    os.kill(victim.pid, signal.SIGSTOP)
    try:
        os.kill(stopped[0], signal.SIGCONT)
        wait_until(lambda: "State:\tS" in proc_text(stopped[0], "status"), TIMEOUT)
        victim.kill("warpbook-runner")
    finally:
        os.kill(victim.pid, signal.SIGCONT)
    assert victim.kernel.finish(result).error.ename == "HostFault"
    victim.ok("%check kept == 7 * i")


@pytest.mark.parametrize(
    ("code", "awaited"),
    [
        ("!sleep 600 > /dev/null 2>&1 &", "sleep"),
        ("!sleep 600 | cat", "sleep"),
        ('system("sleep 600; true");', "sleep"),
        ('int main() { system("sleep 600; true"); }', "sleep"),
        ('#include <regex>\nstd::regex pattern("a");', "cc1plus"),
        ("#include <cub/cub.cuh>\n__global__ void k() { cub::BlockScan<int, 64>::TempStorage s; }", "warpbook-compil"),
    ],
    ids=["background", "shell", "cell", "program", "host compiler", "device compiler"],
)
def test_a_killed_kernel_leaves_nothing_behind(victim, code, awaited):
    result = victim.start(code)
    if code.endswith("&"):
        victim.kernel.finish(result)
    if awaited != "sleep":
        wait_until(lambda: any(victim.temporary.glob("*/job*")), TIMEOUT)
    wait_until(lambda: awaited in map(name_of, descendants(os.getpid())), TIMEOUT)
    os.kill(victim.pid, signal.SIGKILL)
    victim.assert_nothing_is_left()
