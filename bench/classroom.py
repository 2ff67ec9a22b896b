"""A class of kernels on one machine: latency and memory for each learner, beside ipykernel, in one run.

Usage: classroom.py [--learners 30] [sim] [gpu]

Every learner has a cache of their own, and all press Shift+Enter at the same moment. Needs `warpbook` on PATH,
and ipykernel and psutil. Exits with 1 if a cell fails, or an idle kernel holds no less memory than ipykernel.
"""

import argparse
import asyncio
import contextlib
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import AsyncIterator, Callable
from pathlib import Path

import psutil
from jupyter_client.manager import AsyncKernelManager

MIB = 1 << 20
ROUNDS = 5
IDLE_SECONDS = 10
PATIENCE_SECONDS = 600
SAMPLE_SECONDS = 0.25
DEFINITION = """__global__ void scale(const float *x, float *y, int n) {{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) y[i] = 2 * x[i] + (i == {edit} - n);
}}
"""
BUFFERS = "const int n = 1 << 20;\n%buffer x float[n] = i\n%buffer y float[n]\n"
LAUNCH = "scale<<<n / 256, 256>>>(x, y, n);\n"
CHECK = "%check y == 2 * x\n"


class Learner:
    def __init__(self, kernel: str, folder: Path, settings: dict[str, str]) -> None:
        folder.mkdir()
        self.environment = {**os.environ, **settings, "XDG_CACHE_HOME": str(folder)}
        self.manager = AsyncKernelManager(kernel_name=kernel, transport="ipc", ip=str(folder / "socket"))

    async def start(self) -> None:
        await self.manager.start_kernel(env=self.environment)
        self.client = self.manager.client()
        self.client.start_channels(hb=False)
        await self.client.wait_for_ready(PATIENCE_SECONDS)
        self.process = psutil.Process(self.manager.provisioner.pid)  # type: ignore[union-attr]

    async def run(self, code: str) -> float:
        started = time.perf_counter()
        reply = await self.client.execute_interactive(code, output_hook=lambda _: None, timeout=PATIENCE_SECONDS)
        if reply["content"]["status"] != "ok":
            sys.exit("A cell failed:\n" + "\n".join(reply["content"]["traceback"]))
        return time.perf_counter() - started

    def private_bytes(self) -> int:
        total = 0
        for process in (self.process, *self.process.children(recursive=True)):
            with contextlib.suppress(psutil.Error):
                total += process.memory_full_info().uss
        return total


@contextlib.asynccontextmanager
async def classroom(count: int, kernel: str, **settings: str) -> AsyncIterator[list[Learner]]:
    with tempfile.TemporaryDirectory() as folder:
        learners = [Learner(kernel, Path(folder, str(number)), settings) for number in range(count)]
        try:
            await asyncio.gather(*(learner.start() for learner in learners))
            yield learners
        finally:
            await asyncio.gather(*(each.manager.shutdown_kernel() for each in learners if each.manager.has_kernel))


async def run_together(learners: list[Learner], cells: list[str]) -> list[float]:
    return [each for cell in cells for each in await asyncio.gather(*(learner.run(cell) for learner in learners))]


async def report_latency(title: str, learners: list[Learner], cells: list[str]) -> None:
    seconds = await run_together(learners, cells)
    print(f"  {title:34}{statistics.median(seconds) * 1e3:9,.0f} ms median{max(seconds) * 1e3:9,.0f} ms worst")


def private_mib(learners: list[Learner]) -> float:
    return statistics.mean(learner.private_bytes() for learner in learners) / MIB


def gpu_mib() -> float:
    query = ["nvidia-smi", "--query-gpu=memory.used", "--format=csv,noheader,nounits"]
    return sum(map(float, subprocess.check_output(query).split()))


async def wait_until(condition: Callable[[], bool]) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        if time.monotonic() > deadline:
            sys.exit("The kernels' helpers did not end.")
        await asyncio.sleep(SAMPLE_SECONDS)


async def busiest_mib(learners: list[Learner], cells: list[str]) -> float:
    work = asyncio.ensure_future(run_together(learners, cells))
    most = 0.0
    while not work.done():
        most = max(most, await asyncio.to_thread(private_mib, learners))
    await work
    return most


async def measure_warpbook(count: int, device: str) -> float:
    """Prints its figures, and returns an idle learner's private memory."""
    print(f"Warpbook, {count} at once, WARPBOOK_DEVICE={device}")
    gpu_before = gpu_mib() if device == "gpu" else None
    settings = {"WARPBOOK_DEVICE": device, "WARPBOOK_IDLE_SECONDS": str(IDLE_SECONDS), "WARPBOOK_SIM_THREADS": "2"}
    edits = [DEFINITION.format(edit=edit) + LAUNCH + CHECK for edit in range(2 * ROUNDS + 2)]

    def report_memory(title: str, mib: float) -> float:
        on_gpu = "" if gpu_before is None else f"{(gpu_mib() - gpu_before) / count:9,.0f} MiB on the GPU"
        print(f"  {title:34}{mib:9,.1f} MiB private{on_gpu}")
        return mib

    async with classroom(count, "warpbook", **settings) as learners:
        await report_latency("first cell ever", learners, [BUFFERS + edits.pop()])
        await run_together(learners, ["!warpbook doctor", edits.pop(), LAUNCH + CHECK])  # doctor waits for headers
        await report_latency("edit the kernel, run, check", learners, edits[:ROUNDS])
        await report_latency("run and check again", learners, [LAUNCH + CHECK] * ROUNDS)
        report_memory("busy", await busiest_mib(learners, edits[ROUNDS:]))
        await wait_until(lambda: not any(learner.process.children() for learner in learners))
        idle_mib = report_memory("idle, and released", private_mib(learners))
        await report_latency("first cell after the release", learners, [CHECK])
    return idle_mib


async def measure_ipykernel(count: int) -> float:
    print(f"ipykernel, {count} at once")
    async with classroom(count, "python3") as learners:
        await report_latency("1 + 1", learners, ["1 + 1"] * ROUNDS)
        mib = private_mib(learners)
    print(f"  {'idle':34}{mib:9,.1f} MiB private")
    return mib


async def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--learners", type=int, default=30)
    parser.add_argument("devices", nargs="*", default=["sim"], help="sim, gpu or both")
    options = parser.parse_args()
    idle_mib = [await measure_warpbook(options.learners, device) for device in options.devices]
    ratio = max(idle_mib) / await measure_ipykernel(options.learners)
    print(f"An idle Warpbook kernel holds {ratio:.2f} of ipykernel's private memory.")
    return int(ratio >= 1)


if __name__ == "__main__":
    sys.exit(asyncio.run(main()))
