"""Each snippet of tests/snippets, cut into cells, prints what it printed on a real GPU when nvcc built it."""

import pytest

from cutting import cut_into_cells, printed_by
from snippet_files import all_snippets


@pytest.mark.parametrize("snippet", all_snippets(), ids=lambda snippet: snippet.name)
def test_as_several_cells(kernel, snippet):
    cells = cut_into_cells(snippet.name, snippet.definitions, snippet.statements, cut_count=3)
    assert len(cells) > 1
    assert printed_by(kernel, cells, snippet.flags) == snippet.output, "// ---\n".join(cells)
