"""The wheel's Python side: the `warpbook` command, and `%load_ext warpbook`. The kernel itself lies beside this file."""

import os
import signal
import sys
from pathlib import Path
from typing import Any

PREFIX = Path(__file__).resolve().parent
PROGRAM = PREFIX / "bin" / "warpbook"


def main() -> None:
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    os.execv(PROGRAM, [str(PROGRAM), *sys.argv[1:]])


def load_ipython_extension(shell: Any) -> None:
    from .bridge import Bridge  # the command needs no Jupyter

    Bridge(shell).register()
