"""The teaching programs, cut into cells, print what they printed as programs on a real GPU."""

import re

import pytest

from cutting import cut_into_cells, printed_by, take_main_apart
from harness import ROOT

PROGRAMS = sorted((ROOT / "tests/programs").glob("*.cu"))


@pytest.mark.parametrize(
    "program",
    [pytest.param(path, id=path.stem, marks=[pytest.mark.gpu] if "cublas" in path.name else []) for path in PROGRAMS],
)
def test_cells_print_the_recorded_output(kernel, program):
    text = program.read_text()
    flags = re.match(r"// flags: (.*)", text)
    cells = cut_into_cells(program.stem, *take_main_apart(text), cut_count=5)
    assert len(cells) > 1
    printed = printed_by(kernel, cells, flags[1] if flags else "")
    assert printed == program.with_suffix(".out").read_text(), "// ---\n".join(cells)
