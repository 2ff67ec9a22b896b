"""Reads the snippets of tests/snippets. Run as a program, it records their outputs with nvcc on a GPU."""

import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from os import cpu_count
from pathlib import Path

FOLDER = Path(__file__).resolve().parent / "snippets"
# What a cell may use without an #include.
HEADERS = ["algorithm", "cassert", "cmath", "cstdint", "cstdio", "cstdlib", "iostream", "string", "vector"]
SNIPPET = re.compile(r"(\w+)\n(?:// flags: (.*?)\n)?(.*?)^--- main\n(.*?)(?:^--- output\n(.*))?", re.S | re.M)


@dataclass
class Snippet:
    name: str
    flags: str
    definitions: str
    statements: str
    output: str

    @property
    def flags_line(self):
        return f"// flags: {self.flags}\n" if self.flags else ""

    @property
    def program(self):
        includes = "".join(f"#include <{header}>\n" for header in HEADERS)
        return f"{self.flags_line}{includes}{self.definitions}int main() {{\n{self.statements}}}\n"

    def __str__(self):
        code = f"{self.flags_line}{self.definitions}--- main\n{self.statements}"
        return f"=== {self.name}\n{code}--- output\n{self.output}"


def read_snippets(path):
    texts = re.split(r"^=== ", path.read_text(), flags=re.M)[1:]
    return [Snippet(*SNIPPET.fullmatch(text.rstrip("\n") + "\n").groups("")) for text in texts]


def all_snippets():
    return [snippet for path in sorted(FOLDER.glob("*.txt")) for snippet in read_snippets(path)]


def record(snippet):
    """Sets the snippet's output. Returns what went wrong, if anything."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "main.cu").write_text(snippet.program)
        standard = [] if "-std=" in snippet.flags else ["-std=c++17"]
        build = ["nvcc", "-arch=native", *standard, *snippet.flags.split(), "main.cu"]
        outputs = []
        for command in (build, ["./a.out"], ["./a.out"]):
            done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=120, check=False)
            if done.returncode:
                return f"{command[0]} ended with status {done.returncode}\n{done.stderr}"
            outputs.append(done.stdout)
    if outputs[1] != outputs[2]:
        return "two runs printed different things"
    if not re.search(r"[^\n]\n\Z", outputs[1]):
        return "the output must end with one newline"
    snippet.output = outputs[1]
    return None


def main(names):
    """Records the snippets of these names, or else all."""
    subprocess.run(["nvidia-smi", "--query-gpu=name,driver_version", "--format=csv,noheader"], check=True)
    files = {path: read_snippets(path) for path in sorted(FOLDER.glob("*.txt"))}
    chosen = [snippet for snippets in files.values() for snippet in snippets if not names or snippet.name in names]
    with ThreadPoolExecutor(cpu_count()) as pool:
        problems = list(pool.map(record, chosen))
    for path, snippets in files.items():
        path.write_text("\n".join(map(str, snippets)))
    for snippet, problem in zip(chosen, problems, strict=True):
        if problem:
            print(f"{snippet.name}: {problem}")
    print(f"Recorded {problems.count(None)} of {len(chosen)} snippets.")
    return 1 if any(problems) else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
