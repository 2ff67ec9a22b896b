"""%%interact, through the widgets' own messages."""

import nbformat
import pytest
from nbclient import NotebookClient

from harness import run_command
from widgets import Panel

SETUP = """
__global__ void add(int *x, int by) { x[threadIdx.x % 1024] += by; }
%buffer x int[1024] = 100
"""
CELL = """%%interact block=32:2048:32 by=1,10
add<<<1, block>>>(x, by);
printf("block %d\\n", block);
%show x[31:33]
"""


@pytest.fixture
def panel(kernel):
    kernel.ok(SETUP)
    return Panel(kernel, CELL)


def test_each_form_gets_its_control(kernel):
    cell = """%%interact a=32:128:32 b=0:1:0.25 c=1:8:*2 d=sinf,cosf e,f=(1,2),(3,4) --define G=1:2
    printf("%d %g %d %g %d %d %d", a, b, c, d(0), e, f, G);"""
    panel = Panel(kernel, cell)
    assert {name: panel.state(name)["_model_name"].removesuffix("Model") for name in panel.ids} == {
        "a": "IntSlider",
        "b": "FloatSlider",
        "c": "SelectionSlider",
        "d": "Dropdown",
        "e, f": "Dropdown",
        "G": "IntSlider",
    }
    assert [panel.state("a")[key] for key in ("value", "min", "max", "step")] == [32, 32, 128, 32]
    assert panel.state("e, f")["_options_labels"] == ["1, 2", "3, 4"]
    assert panel.state("a")["continuous_update"] and not panel.state("G")["continuous_update"]
    assert panel.text == "32 0 1 0 1 2 1"
    for name, state in {"a": 70, "b": 0.75, "G": 99}.items():
        panel.move(name, value=state)
    for name, index in {"c": 3, "d": 1, "e, f": 1}.items():
        panel.move(name, index=index)
    assert panel.text == "64 0.75 8 1 3 4 2"


def test_a_drag_starts_from_the_same_buffers_and_replaces_the_output(panel):
    assert panel.table("buffer")["values"] == [101, 100]
    assert panel.move("block", value=64)
    assert panel.table("buffer")["values"] == [101, 101]
    assert panel.move("by", index=1)
    assert panel.table("buffer")["values"] == [110, 110]
    assert panel.outputs[0] == {"output_type": "stream", "name": "stdout", "text": "block 64\n"}


def test_a_drag_redraws_a_picture(kernel):
    panel = Panel(kernel, "%%interact k=1:9\n%buffer rings float[32][32] = (row * col) % (k + 1)\n%image rings")
    first = panel.outputs[0]["data"]["text/html"]
    panel.move("k", value=5)
    assert "<img" in first and panel.outputs[0]["data"]["text/html"] != first


def test_a_drag_compiles_nothing(fresh_kernel, tmp_path):
    cache = tmp_path / "cache"
    kernel = fresh_kernel(XDG_CACHE_HOME=cache)
    kernel.ok(SETUP)
    panel = Panel(kernel, CELL)
    before = compiled_files(cache)
    assert before and panel.move("block", value=256) and panel.move("by", index=1)
    assert compiled_files(cache) == before


def compiled_files(cache):
    return {path for path in cache.rglob("*") if path.suffix in (".so", ".cubin", ".ptx")}


def test_a_refused_launch_does_not_end_the_widget(panel):
    panel.move("block", value=2048)
    assert "2048 threads in a block; this device allows 1024" in panel.text
    panel.move("block", value=1024)
    assert panel.table("buffer")["values"] == [101, 101]


def test_a_fault_does_not_end_the_widget_or_move_its_start(kernel):
    kernel.ok(SETUP)
    panel = Panel(kernel, "%%interact bad=0,1\nadd<<<1, 32>>>(x, 1);\nadd<<<1, 32>>>(bad ? 0 : x, 1);\n%show x[0:1]")
    panel.move("bad", index=1)
    assert panel.outputs[-1]["ename"] == "DeviceFault" and "with bad = 1" in panel.text
    panel.move("bad", index=0)
    assert panel.table("buffer")["values"] == [102]


def test_stale_values_are_dropped(panel):
    kernel = panel.kernel
    busy = kernel.start("getchar();", allow_stdin=True)
    kernel.wait_for(lambda result: result.prompts)
    moves = [panel.send("block", value=value) for value in range(64, 1025, 32)]
    kernel.request("kernel_info_request", channel="control")
    kernel.client.input("go")
    kernel.finish(busy)
    redrawn = [panel.follow(kernel.finish(move)) for move in moves]
    assert redrawn[-1] and sum(redrawn) < len(moves) / 2
    assert "block 1024" in panel.text


def test_nonsense_from_the_front_end_changes_nothing(panel):
    assert not panel.move("block", value="wide") and not panel.move("by", index=None)
    assert panel.move("by", index=7) and panel.table("buffer")["values"] == [110, 100]


def test_a_reloaded_page_gets_every_state(panel):
    panel.move("block", value=96)
    for comm_id, state in panel.states.items():
        answer = panel.kernel.finish(panel.kernel.send("comm_msg", comm_id=comm_id, data={"method": "request_state"}))
        assert answer.contents("comm_msg")[0]["data"]["state"] == state


@pytest.mark.parametrize(("cell", "reason"), [("%reset", "at %reset"), (CELL, "run again")])
def test_controls_that_have_stopped_say_so(panel, cell, reason):
    panel.follow(panel.kernel.ok(cell))
    assert panel.state("block")["disabled"] and reason in panel.text and "block 32" in panel.text
    assert not panel.move("block", value=64)


def test_a_drag_may_reset_the_notebook(kernel):
    panel = Panel(kernel, '%%interact a=1:2\n%reset\nprintf("%d;", a);')
    assert panel.move("a", value=2) and "2;" in panel.text and panel.state("a")["disabled"]


def test_closing_one_widget_closes_the_rest(panel):
    closed = panel.kernel.finish(panel.kernel.send("comm_close", comm_id=panel.output_id, data={}))
    assert {each["comm_id"] for each in closed.contents("comm_close")} == set(panel.states) - {panel.output_id}


def test_a_cell_that_fails_at_first_has_no_widget(kernel):
    result = kernel.fails('%%interact n=1:5\nputs("so far");\n%check n == 0', "CheckFailed")
    assert result.stdout == "so far\n" and not result.contents("comm_open")
    assert "Move it above" in kernel.fails("%%time\n%%interact n=1:5\nn", "UsageError").error.text


def test_a_saved_notebook_shows_the_first_run_without_widgets(simulated, tmp_path):
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(cell) for cell in (SETUP, CELL)])
    NotebookClient(notebook, kernel_name="warpbook", resources={"metadata": {"path": tmp_path}}).execute()
    nbformat.validate(notebook)
    (output,) = notebook.cells[1].outputs
    assert "block = 32, by = 1" in output.data["text/plain"] and "<pre>block 32" in output.data["text/html"]


def test_a_terminal_gets_one_run(simulated, tmp_path):
    (tmp_path / "cell.cu").write_text('%%interact n=3:9\nprintf("n is %d\\n", n);\n')
    done = run_command("warpbook", "run", "cell.cu", cwd=tmp_path)
    assert done.returncode == 0 and b"n is 3\n" in done.stdout
    assert b"one run, with n = 3" in done.stdout + done.stderr
