"""Fixtures that start kernels, and markers that say which device a test needs."""

import functools
import json
import os
import shutil
import sys

import pytest

pytest.register_assert_rewrite("harness")

from harness import ROOT, Kernel, built_program, installed_prefix, run_command

GPU_PROBE = "import ctypes, sys; sys.exit(ctypes.CDLL('libcuda.so.1').cuInit(0))"


@functools.cache
def device_in_use():
    """Which of "gpu" and "sim" a kernel should choose, or None. The product is not asked, so that a fault of
    its own can't turn failures into skips."""
    wanted = os.environ.get("WARPBOOK_DEVICE") or "auto"
    if wanted != "sim" and run_command(sys.executable, "-I", "-c", GPU_PROBE).returncode == 0:
        return "gpu"
    if wanted != "gpu" and (installed_prefix() / "lib/warpbook/sim").is_dir():
        return "sim"
    return None


def pytest_configure():
    if shutil.which("warpbook"):  # for nbclient and the like, which find the kernel by its name
        os.environ["JUPYTER_PATH"] = str(installed_prefix() / "share/jupyter")


def pytest_runtest_setup(item):
    if item.get_closest_marker("gpu") and device_in_use() != "gpu":
        pytest.skip("needs a GPU")
    if item.get_closest_marker("simulator") and device_in_use() != "sim":
        pytest.skip("needs the simulator: run with WARPBOOK_DEVICE=sim")


@pytest.fixture(scope="session")
def simulated():
    """Whether cells run on the simulator. It skips a test where there is no device at all."""
    if device_in_use() is None:
        pytest.skip("needs a GPU or the simulator")
    return device_in_use() == "sim"


@pytest.fixture(scope="module")
def module_kernel(simulated, tmp_path_factory):
    started = Kernel(tmp_path_factory.mktemp("cwd"))
    started.ok("%reset")  # it takes the first cell's note, so that each test sees only its own outputs
    yield started
    started.close()


@pytest.fixture
def kernel(module_kernel):
    """The module's kernel, reset after each test. `kernel.cwd` is its temporary folder."""
    yield module_kernel
    if module_kernel.busy or not module_kernel.manager.is_alive():
        module_kernel.restart()
    else:
        module_kernel.ok("%reset")


@pytest.fixture
def start_kernel(tmp_path):
    """Starts kernels in `tmp_path` with the arguments of Kernel, and ends them after the test."""
    kernels = []

    def start(**arguments):
        kernels.append(Kernel(tmp_path, **arguments))
        return kernels[-1]

    yield start
    for started in kernels:
        started.close()


@pytest.fixture
def fresh_kernel(simulated, start_kernel):
    """`fresh_kernel(NAME="value")` starts a kernel in `tmp_path`, with changes to the environment."""
    return lambda **env: start_kernel(env=env)


@pytest.fixture(scope="session")
def scripted_kernels_dir(tmp_path_factory):
    """A folder of kernelspecs in which `warpbook` is tests/unit/scripted.c."""
    spec = json.loads((ROOT / "kernelspec/kernel.json").read_text())
    spec["argv"][0] = str(built_program("scripted"))
    folder = tmp_path_factory.mktemp("scripted") / "kernels"
    (folder / "warpbook").mkdir(parents=True)
    (folder / "warpbook/kernel.json").write_text(json.dumps(spec))
    return folder
