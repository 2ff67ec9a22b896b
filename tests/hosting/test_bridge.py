"""%load_ext warpbook, in a real IPython kernel."""

import json

import pytest

from harness import Kernel

from .environments import activated


@pytest.fixture(scope="module")
def python(teachers_environment, tmp_path_factory):
    folder = tmp_path_factory.mktemp("python")
    argv = [str(teachers_environment / "bin/python"), "-m", "ipykernel_launcher", "-f", "{connection_file}"]
    (folder / "warpbook").mkdir()  # the name that the harness asks for
    (folder / "warpbook/kernel.json").write_text(json.dumps({"argv": argv, "display_name": "Python"}))
    kernel = Kernel(folder.parent, kernels_dir=folder, env=activated(teachers_environment))
    kernel.ok("%load_ext warpbook")
    yield kernel
    kernel.close()


def test_cells_share_state_and_show_their_outputs(python):
    python.ok('%%cuda\n__global__ void greet(int *x) { printf("from %d\\n", x[3]); }\n%buffer x int[4] = 2 * i')
    assert python.ok("6 * 7").result == "42"
    result = python.ok("%%cuda\ngreet<<<1, 1>>>(x);\nx")
    assert result.stdout == "from 6\n"
    assert result.tables("launches")[0]["rows"][0]["kernel"] == "greet"
    assert result.tables("buffer")[0]["values"] == [0, 2, 4, 6]


def test_an_error_fails_the_cell_and_names_its_line(python):
    error = python.fails("%%cuda\nint a = 1;\nint b = missing;", "CompileError").error
    assert "line 3" in error.text and "missing" in error.text and "bridge.py" not in error.text


def test_input_is_passed_on(python):
    assert python.ok('%%cuda\nint n;\nscanf("%d", &n);\nprintf("%d\\n", n + 1);', stdin="41").stdout == "42\n"


def test_an_interrupt_stops_the_cell_and_keeps_the_buffers(python):
    python.ok("%%cuda\n%buffer kept int[8] = i")
    python.start('%%cuda\nputs("spinning");\nfor (volatile int on = 1; on;) {}')
    python.wait_for("spinning")
    python.interrupt()
    assert python.finish().error.ename == "KeyboardInterrupt"
    python.ok("%%cuda\n%check kept == i")


def test_a_dead_kernel_is_replaced(python):
    assert "has died" in python.fails("%%cuda\n!kill -KILL $PPID; sleep 60", "CudaError").error.text
    assert "42" in python.ok("%%cuda\n6 * 7").text.splitlines()
