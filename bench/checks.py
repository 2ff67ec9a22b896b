"""What the simulator's checks cost: each kernel's time with them, over its time with bounds checks alone.

Needs `warpbook` and `nvcc` on PATH. Exits with 1 if a target is missed."""

import sys
import tempfile
from pathlib import Path

from simulator import build, simulator_library, timings

MOST_TIMES = {"default": 2, "all": 10}
ROUNDS = 3


def best_seconds(program: Path, threads: str) -> dict[tuple[str, str], float]:
    """By kernel and level. The levels take turns, so that a busy moment does not fall on one alone."""
    best: dict[tuple[str, str], float] = {}
    for level in ["bounds", *MOST_TIMES] * ROUNDS:
        settings = {"WARPBOOK_SIM_THREADS": threads, "WARPBOOK_SIM_CHECKS": level}
        for name, timing in timings(program, LD_LIBRARY_PATH=simulator_library(), **settings).items():
            best[name, level] = min(timing.seconds, best.get((name, level), timing.seconds))
    return best


def main() -> int:
    missed = False
    print(f"{'kernel':14}{'cores':>6}{'unchecked, ms':>15}" + "".join(f"{level:>9}" for level in MOST_TIMES))
    with tempfile.TemporaryDirectory() as folder:
        program = build(Path(folder))
        for threads in "12":
            seconds = best_seconds(program, threads)
            for name in dict.fromkeys(name for name, _ in seconds):
                ratios = {level: seconds[name, level] / seconds[name, "bounds"] for level in MOST_TIMES}
                misses = any(ratios[level] > most for level, most in MOST_TIMES.items())
                missed |= misses
                figures = "".join(f"{ratio:9.2f}" for ratio in ratios.values())
                print(f"{name:14}{threads:>6}{seconds[name, 'bounds'] * 1000:15.1f}{figures}" + "  MISSED" * misses)
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
