"""Writes a fuzzer's first inputs, taken from the project's own tests and lessons: seeds.py NAME FOLDER."""

import ast
import json
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

TESTS = Path(__file__).resolve().parents[1]
MAX_BYTES = 6000
KERNEL = '#define KERNEL(name) extern "C" __global__ void name(int *out, const int *in)'


def strings_by_test() -> Iterator[list[str]]:
    for path in sorted(TESTS.glob("test_*.py")):
        for statement in ast.parse(path.read_text()).body:
            constants = [node for node in ast.walk(statement) if isinstance(node, ast.Constant)]
            constants.sort(key=lambda node: node.lineno)
            yield [node.value for node in constants if isinstance(node.value, str)]


def notebooks() -> Iterator[str]:
    for strings in strings_by_test():
        cells = [text for text in strings if re.search(r"[;{#%]", text)]
        yield from ("\n----\n".join(cells[at : at + 6]) for at in range(0, len(cells), 6))


def cell() -> Iterator[str]:
    yield from notebooks()
    yield from (path.read_text() for path in sorted(TESTS.glob("programs/*.cu")))


def magics() -> Iterator[str]:
    lessons = [json.loads(path.read_text()) for path in TESTS.parent.glob("notebooks/*.ipynb")]
    cells = ["".join(each["source"]) for lesson in lessons for each in lesson["cells"]]
    yield from sorted({line for text in [*cells, *notebooks()] for line in re.findall(r"(?m)^ *(%.*)", text)})


def ptx() -> Iterator[str]:
    yield from (text for strings in strings_by_test() for text in strings if ".entry" in text)
    with tempfile.TemporaryDirectory() as folder:
        for path in sorted(TESTS.glob("sim_cases/*.cu")):
            source, output = Path(folder, path.name), Path(folder, "seed.ptx")
            source.write_text(f"{KERNEL}\n{path.read_text()}")
            subprocess.run(["nvcc", "-ptx", "-lineinfo", "-arch=sm_80", "-w", source, "-o", output], check=True)
            yield re.sub(r"[ \t]+", " ", re.sub(r"//.*", "", output.read_text()))


def npy() -> Iterator[bytes]:
    for kind in ["|b1", "|u1", "<i2", ">i4", "<u8", "<f2", ">f4", "<f8", "<c8", ">c16"]:
        for version, order, shape in [(1, False, ()), (1, False, (3,)), (2, True, (2, 3)), (3, True, (2, 1, 2))]:
            header = repr({"descr": kind, "fortran_order": order, "shape": shape}).encode() + b"\n"
            length = len(header).to_bytes(2 if version == 1 else 4, "little")
            yield b"\x93NUMPY" + bytes([version, 0]) + length + header + bytes(range(96))


def message(kind: str, route: str = "shell", **content: object) -> str:
    header = json.dumps({"msg_type": kind, "msg_id": "1"})
    return "\n".join([route, "<IDS|MSG>", "signature", header, "{}", "{}", json.dumps(content)])


def wire() -> Iterator[str]:
    cell = message("execute_request", code="a\u00e9\r\n", user_expressions={"a": "b"}, stop_on_error=True)
    later = [
        message("execute_request", code="x", silent=True, store_history=False, allow_stdin=True),
        message("history_request", hist_access_type="tail", n=2, output=True),
        message("history_request", hist_access_type="range", session=0, start=1, stop=3),
        message("history_request", hist_access_type="search", pattern="a*?", unique=True, n=1),
        message("comm_info_request", target_name="jupyter.widget"),
        message("input_reply", "stdin", value="7"),
        *(
            message(f"comm_{verb}", comm_id="a\u00e9\r\n", data={"method": "update"})
            for verb in ["open", "msg", "close"]
        ),
        *(message(f"{verb}_request", "control", restart=True) for verb in ["kernel_info", "interrupt", "shutdown"]),
    ]
    yield from (f"{cell}\n\n{each}" for each in later)
    for code in ["%buf", "threadIdx.x", "cudaMalloc(&p, f(\U0001f600", "%%time\nif (a) {", 'R"(']:
        yield from (
            message(f"{verb}_request", code=code, cursor_pos=4) for verb in ["complete", "inspect", "is_complete"]
        )


SEEDS: dict[str, Callable[[], Iterator[str | bytes]]] = {
    "cell": cell,
    "magics": magics,
    "ptx": ptx,
    "npy": npy,
    "wire": wire,
}

if __name__ == "__main__":
    name, folder = sys.argv[1:]
    for index, seed in enumerate(SEEDS[name]()):
        data = seed if isinstance(seed, bytes) else seed.encode(errors="replace")
        if len(data) <= MAX_BYTES:
            Path(folder, f"seed-{index}").write_bytes(data)
