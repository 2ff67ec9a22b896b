"""pip installs a working kernel, from the wheel and from a git URL."""

import json
import re
import shlex
import shutil
import zipfile
from pathlib import Path

import pytest

from harness import ROOT, run_command

from .environments import activated, install, run_first_lesson, succeed, with_own_mounts

KERNELS = "share/jupyter/kernels"
THRUST = """#include <thrust/device_vector.h>
#include <thrust/reduce.h>
thrust::device_vector<int> ones(100, 1);
printf("%d\\n", thrust::reduce(ones.begin(), ones.end()));"""
HALF = """#include <cuda_fp16.h>
__global__ void square(half *x) { x[threadIdx.x] = __hmul(x[threadIdx.x], x[threadIdx.x]); }
%buffer x half[32] = i
square<<<1, 32>>>(x);
%check x == i * i"""


def files_of(environment):
    (package,) = environment.glob("lib/python3*/site-packages/warpbook")
    paths = [*package.rglob("*"), *(environment / KERNELS / "warpbook").iterdir(), environment / "bin/warpbook"]
    return [path for path in paths if path.is_file()]


def assert_stands_alone(environment):
    assert [path for path in files_of(environment) if bytes(ROOT) in path.read_bytes()] == []
    for path in (path for path in files_of(environment) if path.read_bytes().startswith(b"\x7fELF")):
        for folders in re.findall(r"R(?:UN)?PATH.*\[(.+)\]", succeed("readelf", "-d", path)):
            assert all(folder.startswith("$ORIGIN") for folder in folders.split(":")), path


def test_the_wheel_holds_nothing_of_nvidias(wheel):
    with zipfile.ZipFile(wheel) as archive:
        names = archive.namelist()
        simulator = archive.read("warpbook/lib/warpbook/sim/libcudart.so.13")
        # A few lines of ours stand in front of a toolkit's header, under its name.
        wrappers = {name for name in names if "/device/nvrtc/cuda_" in name}
        assert all(b"#include_next" in archive.read(name) and len(archive.read(name)) < 1000 for name in wrappers)
    assert b"WARPBOOK_SIM_THREADS" in simulator
    assert {name for name in names if re.search(r"/lib(cu|nv)|/cuda\w*\.h", name)} - wrappers == {
        "warpbook/lib/warpbook/sim/libcudart.so.13",
        "warpbook/lib/warpbook/link/libcudart.so",  # two lines for the linker
    }
    for library in ("glib", "jansson", "zmq", "crypto", "png"):
        assert any(name.startswith(f"warpbook.libs/lib{library}") for name in names), library


def test_the_wheel_runs_a_lesson(teachers_environment, start_kernel):
    assert_stands_alone(teachers_environment)
    kernel = start_kernel(kernels_dir=teachers_environment / KERNELS, env=activated(teachers_environment))
    assert Path(f"/proc/{kernel.process.pid}/exe").resolve().is_relative_to(teachers_environment)
    run_first_lesson(teachers_environment, kernel)


def test_the_wheels_kernel_can_be_registered_elsewhere(teachers_environment, start_kernel, tmp_path):
    succeed(teachers_environment / "bin/warpbook", "install", "--prefix", tmp_path)
    assert start_kernel(kernels_dir=tmp_path / KERNELS).ok("6 * 7").result == "42"


def test_with_no_cxx_compiler_the_cure_is_given(teachers_environment, start_kernel):
    bare = {"PATH": teachers_environment / "bin", "CXX": None}
    cure = r"`sudo \w+ (install|-S) g[c+]"
    kernel = start_kernel(kernels_dir=teachers_environment / KERNELS, env=bare)
    assert re.search(cure, kernel.fails('printf("hello");', "UsageError").error.text)
    doctor = run_command(teachers_environment / "bin/warpbook", "doctor", **bare)
    assert doctor.returncode == 1 and re.search(cure, doctor.stdout.decode())


def without_system_toolkit(*command):
    nvcc = shutil.which("nvcc")
    homes = {*Path("/usr/local").glob("cuda*"), *([Path(nvcc).resolve().parents[1]] if nvcc else [])}
    if Path("/usr") in homes:
        pytest.skip("a toolkit in /usr can't be hidden")
    hiding = "".join(f"mount -t tmpfs hidden {shlex.quote(str(home))}; " for home in {home.resolve() for home in homes})
    return with_own_mounts(hiding + 'exec "$@"', *command)


def test_with_no_toolkit_the_extra_brings_one(wheel, start_kernel, tmp_path):
    environment = install(tmp_path / "environment", wheel)
    env = {**activated(environment), "CUDA_HOME": None, "LD_LIBRARY_PATH": None, "LIBRARY_PATH": None}
    doctor = without_system_toolkit(environment / "bin/warpbook", "doctor")
    assert b"pip install 'warpbook[toolkit]'" in run_command(*doctor, **env).stdout

    install(environment, f"{wheel}[toolkit]")
    assert "site-packages/nvidia" in succeed(*doctor, **env)
    spec_file = environment / KERNELS / "warpbook/kernel.json"
    spec = json.loads(spec_file.read_text())
    spec_file.write_text(json.dumps({**spec, "argv": without_system_toolkit(*spec["argv"])}))
    kernel = start_kernel(kernels_dir=environment / KERNELS, env=env)
    run_first_lesson(environment, kernel)
    kernel.ok("%reset")
    kernel.ok(HALF)
    assert re.search(r"H(MUL|FMA)2", kernel.ok("%sass square").text)
    assert kernel.ok(THRUST, timeout=600).stdout == "100\n"
    kernel.ok(
        '%%writefile a.cu\n#include <cstdio>\n__global__ void k() { printf("built"); }\nint main() { k<<<1, 1>>>(); cudaDeviceSynchronize(); }'
    )
    assert kernel.ok("!nvcc a.cu && ./a.out").stdout == "built"
    kernel.ok("%device use sim")
    assert "cuFFT" in kernel.fails("#include <cufft.h>\ncufftHandle plan; cufftDestroy(plan);", "NeedsGPU").error.text


def test_a_git_url_runs_a_lesson(start_kernel, tmp_path):
    """This builds the latest commit, with no optimisation, to be quick."""
    if not (ROOT / ".git").exists():
        pytest.skip("needs a git checkout")
    quick = "--config-settings=setup-args=-Doptimization=0"
    environment = install(tmp_path / "environment", quick, f"git+{ROOT.as_uri()}")
    assert_stands_alone(environment)
    run_first_lesson(environment, start_kernel(kernels_dir=environment / KERNELS, env=activated(environment)))
