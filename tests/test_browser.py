"""A notebook as a person uses it: in JupyterLab, with a mouse."""

import pytest

from harness import TIMEOUT
from lab import browser_page, command, drag, lab_server, open_notebook, write_notebook

CELLS = [
    """__global__ void rings(float *out, int waves) {
    out[blockIdx.x * 64 + threadIdx.x % 64] = sinf(waves * hypotf(blockIdx.x, threadIdx.x % 64) / 16);
}
%buffer picture float[64][64]""",
    """%%interact waves=1:9 block=64,2048
rings<<<64, block>>>(picture, waves);
printf("drawn with %d waves\\n", waves);
%image picture""",
    "rings<<<1, 1>>>(picture, missing);",
]


@pytest.fixture
def page(simulated, tmp_path):
    pytest.importorskip("jupyterlab", reason="needs JupyterLab")
    write_notebook(tmp_path / "rings.ipynb", CELLS)
    with browser_page(viewport={"width": 1100, "height": 1400}) as page, lab_server(tmp_path) as address_of:
        open_notebook(page, address_of("rings.ipynb"))
        yield page


def wait_for_text(locator, text):
    locator.get_by_text(text).first.wait_for(timeout=TIMEOUT * 1000)


def test_cells_run_and_a_slider_redraws_their_output(page):
    command(page, "notebook:run-all-cells")
    _, widget, mistake = (page.locator(".jp-Cell-outputArea").nth(index) for index in range(3))
    wait_for_text(mistake, "CompileError")
    wait_for_text(widget, "drawn with 1 waves")
    first_picture = widget.locator("img").first.get_attribute("src")

    drag(page, widget.locator(".widget-slider"), 1)
    wait_for_text(widget, "drawn with 9 waves")
    assert widget.get_by_text("drawn with").count() == 1
    assert widget.locator("img").first.get_attribute("src") != first_picture

    widget.locator("select").select_option("2048")
    wait_for_text(widget, "2048 threads in a block")
    widget.locator("select").select_option("64")
    widget.locator("img").first.wait_for()

    command(page, "docmanager:save")
    open_notebook(page, page.url)
    wait_for_text(widget, "drawn with 9 waves")
    drag(page, widget.locator(".widget-slider"), 0.5)
    wait_for_text(widget, "drawn with 5 waves")
