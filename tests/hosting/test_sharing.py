"""Many learners on one machine: idle release, the administrator's limits, and the choice of a GPU."""

import stat

import psutil
import pytest

from harness import built_program, wait_until

FILL = "%buffer x float[1000] = i\nint n = 1000;\nn += 24;"
TWICE = "__global__ void twice(float *x) { x[threadIdx.x] *= 2; }"


def helpers(kernel):
    names = []
    for child in psutil.Process(kernel.process.pid).children():
        try:
            names.append(child.name().removeprefix("warpbook-")[:6])
        except psutil.NoSuchProcess:
            continue
    return sorted(names)


def wait_for_helpers(kernel, *names):
    wait_until(lambda: helpers(kernel) == list(names), timeout=60)


@pytest.fixture
def limited(fresh_kernel, tmp_path):
    """Starts kernels that share an allowance with each other, and with no other test."""
    return lambda size: fresh_kernel(WARPBOOK_DEVICE_MEMORY=size, XDG_RUNTIME_DIR=tmp_path)


def test_an_idle_kernel_ends_its_helpers_and_loses_nothing(fresh_kernel):
    kernel = fresh_kernel(WARPBOOK_IDLE_SECONDS=1)
    wait_for_helpers(kernel)  # even if it has never run a cell
    kernel.ok(f"{TWICE}\n{FILL}")
    kernel.ok("int main() {}")  # which leaves a spare runner
    for factor in (2, 4):
        wait_for_helpers(kernel)
        result = kernel.ok(f"twice<<<1, 1000>>>(x);\n%check x == {factor} * i\nn")
        assert result.result == "1024"
        assert "Lost" not in result.text


def test_a_runner_that_holds_something_is_kept(fresh_kernel):
    kernel = fresh_kernel(WARPBOOK_IDLE_SECONDS=1)
    for setting, reading in [
        ("std::vector<int> v{7};", "v[0]"),
        (
            "__device__ int d;\n__global__ void k() { d = 7; }\nk<<<1, 1>>>();",
            "int h;\ncudaMemcpyFromSymbol(&h, d, 4);\nh",
        ),
        ("int next() { static int calls = 5; return ++calls; }\nnext();", "next()"),
        ('setenv("KEPT", "7", 1);', 'atoi(getenv("KEPT"))'),
    ]:
        kernel.ok(setting)
        wait_for_helpers(kernel, "runner")
        assert kernel.ok(reading).result == "7"
        kernel.ok("%reset")


def test_an_administrator_may_release_it_anyway(fresh_kernel):
    kernel = fresh_kernel(WARPBOOK_IDLE_SECONDS=1, WARPBOOK_IDLE_RELEASE="always")
    kernel.ok(f"{FILL}\nstd::vector<int> v{{7}};")
    wait_for_helpers(kernel)
    assert "Lost: v" in kernel.ok("%check x == i").text
    assert "Lost" not in kernel.ok("n").text
    assert "while the kernel was idle" in kernel.fails("v[0]", "CompileError").error.text


def test_a_cell_is_stopped_at_the_time_limit(fresh_kernel, simulated):
    seconds = 2 if simulated else 6  # a busy GPU is slow to give a context
    kernel = fresh_kernel(WARPBOOK_CELL_SECONDS=seconds)
    for endless in ("!sleep 1000", "__global__ void spin() { for (;;) __nanosleep(100); }\nspin<<<1, 1>>>();"):
        assert f"{seconds} s that WARPBOOK_CELL_SECONDS" in kernel.fails(endless, "UsageError").error.evalue
    kernel.ok("%who")


def test_buffers_and_allocations_share_the_memory_limit(limited):
    kernel = limited("64M")
    kernel.ok("%buffer a char[40 << 20]\nchar *p;")
    kernel.ok("%buffer a char[48 << 20]")  # in place of the first
    refusal = "needs 32.0 MiB, but you have 16.0 MiB left of the 64.0 MiB"
    assert refusal in kernel.fails("%buffer b char[32 << 20]", "UsageError").error.evalue
    for call in ("cudaMalloc(&p, 32 << 20);", "cudaMallocAsync(&p, 32 << 20, 0);"):
        assert refusal in kernel.fails(call, "UsageError").error.evalue
    assert kernel.ok("size_t left, all;\ncudaMemGetInfo(&left, &all);\nleft >> 20").result == "16"
    kernel.ok("%free a\nfor (int i = 0; i < 4; i++) { cudaMalloc(&p, 48 << 20); cudaFree(p); }")
    kernel.ok("cudaMalloc(&p, 48 << 20);")
    assert refusal in kernel.fails("%buffer b char[32 << 20]", "UsageError").error.evalue
    assert refusal not in kernel.fails("%buffer b char[1 << 30][1 << 30][1 << 30]", "UsageError").error.evalue


def test_the_memory_limit_spans_a_learners_notebooks(limited, tmp_path):
    first, second = limited("64M"), limited("64M")
    first.ok("%buffer a char[48 << 20]")
    assert "other notebooks" in second.fails("%buffer a char[48 << 20]", "UsageError").error.text
    first.process.kill()
    first.process.wait()
    second.ok("%buffer a char[48 << 20]")
    assert stat.S_IMODE((tmp_path / "warpbook-device-memory").stat().st_mode) == 0o600


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("WARPBOOK_IDLE_SECONDS", "soon"),
        ("WARPBOOK_IDLE_RELEASE", "yes"),
        ("WARPBOOK_CELL_SECONDS", "-1"),
        ("WARPBOOK_DEVICE_MEMORY", "512"),
    ],
)
def test_a_wrong_limit_is_named(fresh_kernel, name, value):
    assert f'{name} is "{value}"' in fresh_kernel(**{name: value}).fails("1", "UsageError").error.evalue


@pytest.fixture
def fake_gpus(start_kernel):
    def start(free_mib, visible=None, device="auto"):
        fake = {"LD_PRELOAD": built_program("libnvidia-ml.so.1"), "FAKE_FREE_MIB": free_mib}
        return start_kernel(env={**fake, "CUDA_VISIBLE_DEVICES": visible, "WARPBOOK_DEVICE": device})

    return start


@pytest.mark.parametrize(
    ("free_mib", "visible", "order"),
    [("100 900 500", None, "102"), ("100 900 500", "0,2", "20"), ("500 500 500", None, "012"), ("0 0 1", None, "201")],
)
def test_the_gpu_with_most_free_memory_becomes_device_0(fake_gpus, free_mib, visible, order):
    kernel = fake_gpus(free_mib, visible)
    for _ in range(2):  # the second time in a later runner
        (table,) = kernel.ok("%device").tables("device")
        assert [row["name"] for row in table["rows"]] == [f"Fake {gpu}" for gpu in order]
        kernel.ok("%device use sim\n%device use 0")


def test_a_full_gpu_offers_the_simulator(fake_gpus):
    assert "simulator, since the GPU's memory is full" in fake_gpus("0 0 0").ok("1").text
    kernel = fake_gpus("0 0 0", device="gpu")
    message = kernel.fails("1", "NeedsGPU").error.text
    assert "memory is full" in message and "%device use sim" in message
    kernel.ok("%device use sim")
    assert kernel.ok("WARPBOOK_SIMULATED").result == "1"
