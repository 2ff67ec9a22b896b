"""From pasting a whole program to its output on a GPU, beside nvcc's build and run, over tests/programs."""

import re
import time
from pathlib import Path
from statistics import median

from notebook import elapsed_ms, gpu_of, notebook, report, run_with_nvcc

PROGRAMS = sorted((Path(__file__).resolve().parent.parent / "tests/programs").glob("*.cu"))
READING_SECONDS = 0.5  # a person's pause, in which the spare runner gets ready


def main() -> None:
    first, again, nvcc = [], [], []
    with notebook() as started:
        device = gpu_of(started)
        started.run("int main() {}")
        time.sleep(READING_SECONDS)
        for program in PROGRAMS:
            source = program.read_text()
            flags = re.match(r"// *flags:(.*)", source)
            first.append(elapsed_ms(started.run, source))
            time.sleep(READING_SECONDS)
            again.append(elapsed_ms(started.run, source))
            time.sleep(READING_SECONDS)
            nvcc.append(elapsed_ms(run_with_nvcc, source, device, *(flags[1].split() if flags else [])))
            report(program.stem, first[-1], "nvcc", nvcc[-1])
    report("Median, pasted", median(first), "nvcc", median(nvcc))
    report("Median, run again unchanged", median(again), "nvcc", median(nvcc))


if __name__ == "__main__":
    main()
