"""How the cost of reading a cell grows with its size, without the compilers: ten times the work should cost about
ten times as much. Run it after scripts/setup: python3 bench/reading.py [N]."""

import os
import resource
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

BUILD = Path(os.environ.get("WARPBOOK_BUILD_DIR", Path(__file__).resolve().parents[1] / "build"))
NEXT_CELL = "\n----\n"


def each(pattern: str, n: int) -> str:
    """N copies, where `@` counts from 1 and `$` from 0."""
    return "".join(pattern.replace("@", str(i + 1)).replace("$", str(i)) for i in range(n))


def calls(n: int) -> str:
    return "int f0() { return 0; }\n" + each("int f@() { return f$(); }\n", n) + f"{NEXT_CELL}f{n}();"


SHAPES: dict[str, Callable[[int], str]] = {
    "kernels and launches": lambda n: each("__global__ void k@(int a) {}\nk@<<<1, 2>>>(3);\n", n),
    "statements": lambda n: "int a = 0;\n" + each("a += @;\n", n),
    "variables": lambda n: "int w0 = 0;\n" + each("int w@ = w$;\n", n) + NEXT_CELL + each("w@++;\n", n),
    "initialiser list": lambda n: "__constant__ int table[] = {" + each("@, ", 10 * n) + "};",
    "else-if chain": lambda n: "int f(int a) { if (!a) return 0;\n" + each("else if (a < @) return @;\n", n) + "}",
    "chain of calls": calls,
    "chain of calls, with prototypes": lambda n: each("int f@();\n", n) + calls(n),
    "chain of types": lambda n: "struct T0 {};\n" + each("struct T@ { T$ a; };\n", n) + f"T{n} S;",
    "enumerators": lambda n: "enum E {" + each("e@, ", n) + "};\n" + each("f(e@);\n", n),
    "members": lambda n: "struct S {" + each("int m@;", n) + "};\n" + each("S s@;\n", n),
    "chain of macros": lambda n: "#define M0 0\n" + each("#define M@ M$\n", n) + f"int a = M{n};",
}


def seconds(text: str) -> float:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "cells").write_text(text)
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        subprocess.run([BUILD / "tests/fuzz/fuzz_cell", folder], check=True, capture_output=True, timeout=60)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


if __name__ == "__main__":
    n = int(sys.argv[1]) if sys.argv[1:] else 2000
    print(f"{'CPU ms':34}{n:>8}{10 * n:>8}   ratio")
    for name, shape in SHAPES.items():
        small, large = seconds(shape(n)), seconds(shape(10 * n))
        print(f"{name:34}{1000 * small:8.0f}{1000 * large:8.0f}{large / small:8.1f}", flush=True)
