"""Each snippet of tests/snippets, uncut, prints what it printed on a real GPU when nvcc built it."""

import pytest

from cutting import printed_by
from snippet_files import all_snippets

each_snippet = pytest.mark.parametrize("snippet", all_snippets(), ids=lambda snippet: snippet.name)


@each_snippet
def test_as_a_program(kernel, snippet):
    assert printed_by(kernel, [snippet.program]) == snippet.output


@each_snippet
def test_as_one_cell(kernel, snippet):
    assert printed_by(kernel, [snippet.definitions + snippet.statements], snippet.flags) == snippet.output
