"""The simulator's speed, beside a plain C loop and Numba's CUDA simulator, in one run.

Needs `warpbook` and `nvcc` on PATH, and Numba (pip install numba). Exits with 1 if a target is missed."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

SOURCES = Path(__file__).resolve().parent / "simulator_kernels"
ROUNDS = 4  # one core and two take turns, so that a busy moment spoils neither
MOST_TIMES_C = 2  # for naive matmul
LEAST_TIMES_NUMBA = 1000
LEAST_GAIN_ON_TWO_CORES = 1.7


class Timing(NamedTuple):
    work: float  # multiply-adds, or elements
    seconds: float
    loop_seconds: float = 0

    @property
    def rate(self) -> float:
        return self.work / self.seconds


def build(folder: Path) -> Path:
    subprocess.run(["cc", "-O2", "-c", SOURCES / "loops.c"], cwd=folder, check=True)
    flags = ["-O2", "-arch=compute_80", "-lineinfo", "-cudart=shared", "--no-compress"]
    subprocess.run(["nvcc", *flags, SOURCES / "kernels.cu", "loops.o", "-o", "kernels"], cwd=folder, check=True)
    return folder / "kernels"


def timings(*command: str | Path, **environment: str) -> dict[str, Timing]:
    lines = subprocess.check_output(command, env=os.environ | environment, text=True).splitlines()
    return {name: Timing(*map(float, figures)) for name, *figures in map(str.split, lines)}


def best(runs: list[dict[str, Timing]]) -> dict[str, Timing]:
    return {name: Timing(*map(min, zip(*(run[name] for run in runs), strict=True))) for name in runs[0]}


def simulator_library() -> str:
    warpbook = shutil.which("warpbook") or sys.exit("warpbook is not on PATH")
    return str(Path(warpbook).resolve().parents[1] / "lib/warpbook/sim")


def main() -> int:
    library = simulator_library()
    with tempfile.TemporaryDirectory() as folder:
        program = build(Path(folder))
        runs = [timings(program, LD_LIBRARY_PATH=library, WARPBOOK_SIM_THREADS=count) for count in "12" * ROUNDS]
    one, two = best(runs[0::2]), best(runs[1::2])
    numba = timings(sys.executable, SOURCES / "numba_kernels.py")
    print(f"{'kernel':14}{'one core, ms':>14}{'time / C loop':>15}{'rate / Numba':>14}{'two cores':>11}")
    missed = False
    for name, timing in one.items():
        times_c, times_numba = timing.seconds / timing.loop_seconds, timing.rate / numba[name].rate
        gain = timing.seconds / two[name].seconds
        slow = name == "naive_matmul" and times_c > MOST_TIMES_C
        misses = slow or times_numba < LEAST_TIMES_NUMBA or gain < LEAST_GAIN_ON_TWO_CORES
        missed |= misses
        print(
            f"{name:14}{timing.seconds * 1000:14.1f}{times_c:15.2f}{times_numba:14,.0f}{gain:11.2f}"
            + "  MISSED" * misses
        )
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
