"""Start-up and an empty cell, beside ipykernel; and whether a long notebook slows down."""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import zmq
from jupyter_client.connect import write_connection_file
from jupyter_client.session import Session
from notebook import Notebook, elapsed_ms, median_ms, notebook, report

CELLS = 1000


def first_reply_ms(*command: str) -> float:
    """Jupyter's own client retries only every 100 ms, which would hide a fast start."""
    with tempfile.TemporaryDirectory() as folder, zmq.Context() as context, context.socket(zmq.DEALER) as shell:
        path, _ = write_connection_file(f"{folder}/kernel.json", ip="127.0.0.1", key=b"bench")
        shell.setsockopt(zmq.RECONNECT_IVL, 1)
        shell.connect(f"tcp://127.0.0.1:{json.loads(Path(path).read_text())['shell_port']}")
        Session(key=b"bench").send(shell, "kernel_info_request", {})
        start = time.perf_counter()
        with subprocess.Popen([*command, "-f", path], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as kernel:
            shell.recv_multipart()
            elapsed = time.perf_counter() - start
            kernel.terminate()
    return elapsed * 1e3


def resident_mib(started: Notebook) -> float:
    status = Path(f"/proc/{started.manager.provisioner.process.pid}/statm").read_text()
    return int(status.split()[1]) / 256


def main() -> None:
    ours = median(first_reply_ms("warpbook", "kernel") for _ in range(7))
    report(
        "Start to first reply",
        ours,
        "ipykernel",
        median(first_reply_ms(sys.executable, "-m", "ipykernel_launcher") for _ in range(7)),
    )
    with notebook() as started, tempfile.TemporaryDirectory() as cache:
        python = Notebook("python3", cache)
        theirs = median_ms(lambda _: python.run(""), 201)
        python.close()
        report("An empty cell", median_ms(lambda _: started.run(""), 201), "ipykernel", theirs)
        started.run("%buffer x int[1]")
        times = []
        for number in range(CELLS + 10):
            cell = f"__device__ int f{number}() {{ return {number}; }}\n__global__ void k(int *x) {{ *x = f{number}(); }}\nk<<<1, 1>>>(x);"
            times.append(elapsed_ms(started.run, cell))
            if number in (10, CELLS):
                print(f"The kernel's memory at cell {number}: {resident_mib(started):.1f} MiB")
        report(f"Cell {CELLS} of a notebook", median(times[-19:]), "cell 10", median(times[1:20]))


if __name__ == "__main__":
    main()
