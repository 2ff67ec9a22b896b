"""Makes Python environments, and runs lessons in them."""

import json
import sys

import pytest

from harness import run_command

SLOW_SECONDS = 850
LESSON = "01-hello-gpu.ipynb"
SYSTEM_PATH = "/usr/sbin:/usr/bin:/sbin:/bin"


def succeed(*argv, **options):
    """The output of a command that must not fail."""
    done = run_command(*argv, timeout=SLOW_SECONDS, **options)
    output = (done.stdout + done.stderr).decode(errors="replace")
    assert done.returncode == 0, output[-6000:]
    return output


def install(folder, *arguments, **env):
    succeed(sys.executable, "-m", "venv", "--without-pip", folder)
    pip = [sys.executable, "-m", "pip", "--python", folder / "bin/python"]
    succeed(*pip, "install", "--no-compile", *arguments, cwd=folder, **env)
    return folder


def activated(folder):
    """The changes to the environment that leave only this installation in sight."""
    return {"PATH": f"{folder}/bin:{SYSTEM_PATH}", "JUPYTER_PATH": None, "PYTHONPATH": None}


def code_cells(notebook):
    return ["".join(cell["source"]) for cell in notebook["cells"] if cell["cell_type"] == "code"]


def run_first_lesson(environment, kernel):
    succeed(environment / "bin/warpbook", "lessons", kernel.cwd)
    results = [kernel.ok(cell) for cell in code_cells(json.loads((kernel.cwd / LESSON).read_text()))]
    assert any(result.tables("launches") for result in results)


def with_own_mounts(script, *arguments):
    """A command that runs a shell script with mounts that no other process sees."""
    if run_command("unshare", "--mount", "true").returncode != 0:
        pytest.skip("needs root, and the right to make a mount namespace")
    return ["unshare", "--mount", "sh", "-ec", script, "sh", *map(str, arguments)]
