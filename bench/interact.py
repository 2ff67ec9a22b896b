"""From a slider's message to the new output, beside editing the same value in the cell and running it again.

Needs `warpbook` on PATH, and the packages of the tests. On a GPU, exits with 1 if a target is missed."""

import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tests"))

from harness import Kernel
from widgets import Panel

DRAGS = 100
EDITS = 5

SETUP = """
__global__ void scale(float *x, float by) { x[blockIdx.x * blockDim.x + threadIdx.x] *= by; }
__global__ void ripple(float *out, float waves) {
    int col = threadIdx.x, row = blockIdx.x;
    out[row * 512 + col] = sinf(waves * hypotf(row - 256, col - 256) / 512);
}
%buffer x float[4096] = i
%buffer picture float[512][512]
"""


@dataclass
class Case:
    name: str
    body: str  # it uses `k`
    target_ms: float


CASES = [
    Case("a small kernel", "scale<<<16, 256>>>(x, k);\n%show x[0:8]", 16),
    Case("a 512 x 512 image", "ripple<<<512, 512>>>(picture, k);\n%image picture", 50),
]


def times_ms(action: Callable[[int], object], count: int) -> list[float]:
    times = []
    for value in range(2, count + 2):
        started = time.perf_counter()
        action(value)
        times.append((time.perf_counter() - started) * 1000)
    return times


def measure(kernel: Kernel, case: Case) -> tuple[list[float], list[float]]:
    panel = Panel(kernel, f"%%interact k=1:1000\n{case.body}")
    drags = times_ms(lambda value: panel.move("k", value=value), DRAGS)
    if any(output["output_type"] == "error" for output in panel.outputs):
        raise RuntimeError(panel.text)
    unseen = time.time_ns() % 1_000_000  # so that no earlier run of this has filled the cache
    return drags, times_ms(lambda value: kernel.ok(f"float k = {value}.{unseen};\n{case.body}"), EDITS)


def main() -> int:
    missed = False
    with tempfile.TemporaryDirectory() as folder:
        kernel = Kernel(folder)
        try:
            kernel.ok(SETUP)
            device = kernel.ok("%device").tables("device")[0]["rows"][0]
            print(f"{device['name']}; times in ms")
            print(f"{'':20}{'drag':>8}{'95th':>8}{'target':>8}{'edit':>8}{'edit / drag':>13}")
            for case in CASES:
                drags, edits = measure(kernel, case)
                drag, edit = statistics.median(drags), statistics.median(edits)
                misses = drag >= case.target_ms and not device["simulated"]
                missed |= misses
                figures = [drag, statistics.quantiles(drags, n=20)[-1], case.target_ms, edit]
                columns = "".join(f"{figure:8.1f}" for figure in figures)
                print(f"{case.name:20}{columns}{edit / drag:13.1f}" + "  MISSED" * misses)
        finally:
            kernel.close()
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
