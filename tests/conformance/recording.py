"""What a real GPU gave for each case. To record again: `PYTHONPATH=tests python -m conformance.recording`."""

import json
import lzma
import os
import subprocess
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from .device import RUNTIME, Device
from .forms import FAMILIES

PATH = Path(__file__).with_name("recording.xz")
MAX_CONTEXTS = 16  # each takes device memory


def load(path):
    """Each result, by its question's digest."""
    header, _, data = lzma.decompress(path.read_bytes()).partition(b"\n")
    results, offset = {}, 0
    for digest, size in json.loads(header)["cases"]:
        results[digest] = data[offset : offset + size]
        offset += size
    return results


def save(path, results):
    """A line of JSON that gives the card and each digest and size, then the results, end to end."""
    query = ["nvidia-smi", "--id=0", "--query-gpu=name,driver_version", "--format=csv,noheader"]
    card = subprocess.check_output(query, text=True).strip()
    header = json.dumps({"card": card, "cases": [(digest, len(result)) for digest, result in results.items()]})
    path.write_bytes(lzma.compress(header.encode() + b"\n" + b"".join(results.values()), preset=9))
    print(f"{len(results)} results recorded on {card}")


def record(path, run_batch, batches):
    """The driver's compiler takes most of the time, so batches run side by side."""
    with ProcessPoolExecutor(min(os.cpu_count(), MAX_CONTEXTS)) as pool:
        save(path, {digest: result for batch in pool.map(run_batch, batches) for digest, result in batch.items()})


def run_family(name):
    cases = list(FAMILIES[name]())
    return {case.digest(): result for case, result in zip(cases, Device(RUNTIME).run(cases), strict=True)}


if __name__ == "__main__":
    record(PATH, run_family, FAMILIES)
