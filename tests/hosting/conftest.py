"""The wheel, and fresh Python environments outside the checkout. Each is made once for a run."""

import fcntl
import os

import pytest

from harness import ROOT

from .environments import install, succeed


@pytest.fixture(scope="session")
def made_once(tmp_path_factory):
    """`made_once(name, make)` is a folder that `make` has filled, in whichever of pytest's workers asked first."""
    base = tmp_path_factory.getbasetemp()
    shared = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base

    def folder(name, make):
        with (shared / f"{name}.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not (shared / f"{name}.done").exists():
                make(shared / name)
                (shared / f"{name}.done").touch()
        return shared / name

    return folder


@pytest.fixture(scope="session")
def wheel(made_once):
    """WARPBOOK_TEST_WHEEL names one to test in place of a new one."""
    if "WARPBOOK_TEST_WHEEL" in os.environ:
        return os.path.abspath(os.environ["WARPBOOK_TEST_WHEEL"])
    (built,) = made_once("dist", lambda folder: succeed(ROOT / "scripts/wheel", folder)).glob("*.whl")
    return str(built)


@pytest.fixture(scope="session")
def teachers_environment(made_once, wheel):
    """The wheel, with the system's toolkit, beside nbgrader and ipykernel."""
    return made_once("teacher", lambda folder: install(folder, wheel, "nbgrader", "ipykernel"))
