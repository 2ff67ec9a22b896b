"""The command line. `run` is tested here with the scripted interpreter, for what the terminal does."""

import json
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from harness import ROOT, built_program, run_command


@pytest.fixture
def prefix(tmp_path):
    """An installation of the scripted program, with a small course."""
    root = tmp_path / "an installation"
    (root / "bin").mkdir(parents=True)
    shutil.copy(built_program("scripted"), root / "bin/warpbook")
    shutil.copytree(ROOT / "kernelspec", root / "share/jupyter/kernels/warpbook")
    lessons = root / "share/warpbook/lessons"
    (lessons / "data").mkdir(parents=True)
    for name in ("01.ipynb", "02.ipynb", "data/picture.png"):
        (lessons / name).write_text(name)
    return root


@pytest.fixture
def warpbook(prefix, tmp_path):
    return lambda *arguments, **options: run_command(prefix / "bin/warpbook", *arguments, cwd=tmp_path, **options)


@pytest.fixture
def run_argv(tmp_path):
    def write(script):
        (tmp_path / "cell.cu").write_text(script)
        return [built_program("scripted"), "run", tmp_path / "cell.cu"]

    return write


def test_version_and_help(warpbook):
    assert warpbook("--version").stdout.startswith(b"warpbook 0.")
    usage = warpbook("--help")
    assert usage.returncode == 0
    for command in ("run", "doctor", "lessons", "install", "kernel"):
        assert f"warpbook {command}".encode() in usage.stdout
        assert warpbook(command, "--help").stdout in usage.stdout


@pytest.mark.parametrize(
    "line", ["", "fly", "run", "run a b", "kernel", "kernel -f", "install", "install --prefix", "lessons -x"]
)
def test_a_wrong_command_line_shows_the_usage(warpbook, line):
    done = warpbook(*line.split())
    assert (done.returncode, done.stdout) == (2, b"")
    assert b"Usage:" in done.stderr


def test_doctor_reports_on_stdout(warpbook):
    assert warpbook("doctor").stdout == b"All is well.\n"


def test_run_passes_streams_through(run_argv):
    done = run_command(*run_argv("hex ff00c3\nerr warning;\nshow table\nresult 42"))
    assert (done.returncode, done.stdout, done.stderr) == (0, b"\xff\x00\xc342\n", b"warning;table\n")


def test_run_has_no_output_limit(run_argv):
    assert len(run_command(*run_argv("shell head -c 5000000 /dev/zero")).stdout) == 5_000_000


def test_run_reports_an_error(run_argv):
    done = run_command(*run_argv("out so far\nfail line 1\\ndetail"))
    assert (done.returncode, done.stdout, done.stderr) == (1, b"so far", b"CompileError: line 1\ndetail\n")


def test_run_reads_stdin(run_argv):
    assert run_command(*run_argv("5*ask"), stdin=b"one\n\nlast").stdout == b"<one><><last>EOFEOF"


@pytest.mark.parametrize(
    ("path", "complaint"), [("missing.cu", b"can't open"), (".", b"can't read"), ("/dev/zero", b"16 MiB")]
)
def test_run_refuses_what_is_no_source(warpbook, path, complaint):
    done = warpbook("run", path)
    assert done.returncode == 1
    assert complaint in done.stderr


@pytest.mark.parametrize("wait", ["pause -1", "ask"])
def test_ctrl_c_interrupts_a_run(run_argv, tmp_path, wait):
    argv = run_argv(f"scratch left-over\nout ready\\n\n{wait}")
    with subprocess.Popen(argv, cwd=tmp_path, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdout.readline() == b"ready\n"
        process.send_signal(signal.SIGINT)
        assert process.wait(20) == 130
    assert not (tmp_path / "left-over").exists()


def test_a_run_ends_when_its_reader_does(run_argv):
    with subprocess.Popen(run_argv("shell yes"), stdout=subprocess.PIPE) as process:
        assert process.stdout.readline() == b"y\n"
        process.stdout.close()
        assert process.wait(20) > 0


def test_lessons_never_overwrite(warpbook, tmp_path):
    assert b"Copied 3 files" in warpbook("lessons", "my/course").stdout
    course = tmp_path / "my/course"
    (course / "01.ipynb").write_text("my work")
    (course / "data/picture.png").unlink()
    assert b"kept 2" in warpbook("lessons", "my/course").stdout
    assert (course / "01.ipynb").read_text() == "my work"
    assert (course / "data/picture.png").read_text() == "data/picture.png"


def test_lessons_need_a_folder_of_their_own(warpbook, prefix, tmp_path):
    (tmp_path / "file").touch()
    assert b"can't make the folder" in warpbook("lessons", "file").stderr
    assert b"choose another folder" in warpbook("lessons", prefix / "share/warpbook/lessons/copy").stderr


@pytest.mark.parametrize(
    ("arguments", "data_dir"),
    [
        (["--user"], "data/jupyter"),
        (["--prefix", "there"], "there/share/jupyter"),
        (["--prefix=there"], "there/share/jupyter"),
        (["--sys-prefix"], "venv/share/jupyter"),
    ],
)
def test_install_registers_a_working_kernel(warpbook, start_kernel, tmp_path, arguments, data_dir):
    subprocess.run([Path(sys.executable).resolve(), "-m", "venv", "--without-pip", tmp_path / "venv"], check=True)
    env = {"XDG_DATA_HOME": tmp_path / "data", "JUPYTER_DATA_DIR": None, "PATH": tmp_path / "venv/bin"}
    assert warpbook("install", *arguments, **env).returncode == 0
    kernels = tmp_path / data_dir / "kernels"
    assert (kernels / "warpbook/logo-64x64.png").exists()
    assert start_kernel(kernels_dir=kernels).ok("out hi").stdout == "hi"


def test_an_installation_can_be_moved(warpbook, start_kernel, prefix, tmp_path):
    assert warpbook("install", "--prefix", prefix).returncode == 0
    kernels = prefix.rename(tmp_path / "moved") / "share/jupyter/kernels"
    assert json.loads((kernels / "warpbook/kernel.json").read_text())["argv"][0].startswith("{resource_dir}")
    assert start_kernel(kernels_dir=kernels).ok("out hi").stdout == "hi"
