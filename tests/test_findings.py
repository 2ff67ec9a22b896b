"""Each cell in findings/ has one bug, and becomes its own fixed twin.

Its first line says what must be found, and some words of the message. A line that ends in `// wrong` is only in the
bug, one that ends in `// right` only in the twin, and `here` marks the lines to be named."""

import re
from dataclasses import dataclass

import pytest

from harness import ROOT

pytestmark = pytest.mark.simulator

CELLS = sorted((ROOT / "tests/findings").glob("*.cu"))
CORRECT = [path for path in CELLS if path.stem.startswith("correct_")]
FAULTS = {"out_of_bounds", "misaligned", "use_after_free", "invalid_pointer"}
PROGRAMS = [path for path in sorted((ROOT / "tests/programs").glob("*.cu")) if "cublas" not in path.stem]


@dataclass
class Bug:
    type: str
    by_default: bool
    words: list
    lines: set
    text: str

    @classmethod
    def read(cls, path):
        text = path.read_text()
        type_, by_default, words = re.match(r"// finds (\w+)( by default)?: (.*)", text).groups()
        lines = {number for number, line in enumerate(text.splitlines(), 1) if line.endswith("here")}
        return cls(type_, bool(by_default), words.split("; "), lines, text)

    def cell(self, magic, without):
        """The magic takes the first line's place, so that numbers stay."""
        return "\n".join([magic, *("" if f"// {without}" in line else line for line in self.text.splitlines()[1:])])


BUGS = {path.stem: Bug.read(path) for path in CELLS if path not in CORRECT}


def findings(result):
    return [row for table in result.tables("findings") for row in table["rows"]]


def assert_found(result, bug):
    assert [row["type"] for row in findings(result)] == [bug.type], result
    (row,) = findings(result)
    assert {row["line"], row["other_line"]} - {None} == bug.lines, result
    for words in bug.words:
        assert words in row["message"]


@pytest.mark.parametrize("name", BUGS)
def test_sanitize_finds_the_bug_on_its_lines(kernel, name):
    bug = BUGS[name]
    result = kernel.fails(
        bug.cell("%%sanitize", without="right"), "DeviceFault" if bug.type in FAULTS else "CheckFailed"
    )
    assert_found(result, bug)
    assert result.error.evalue.startswith(f"line {max(bug.lines)}: ")
    for line in bug.lines:
        assert f"{line} | " in result.error.text


@pytest.mark.parametrize("name", [name for name, bug in BUGS.items() if bug.type not in FAULTS])
def test_a_plain_cell_warns_of_the_cheap_findings_alone(kernel, name):
    bug = BUGS[name]
    result = kernel.ok(bug.cell("", without="right"))
    if bug.by_default:
        assert_found(result, bug)
    else:
        assert not findings(result)


@pytest.mark.parametrize("name", BUGS)
def test_the_twin_has_no_finding(kernel, name):
    for magic in "%%sanitize", "":
        assert not findings(kernel.ok(BUGS[name].cell(magic, without="wrong")))


@pytest.mark.parametrize("path", CORRECT, ids=lambda path: path.stem)
def test_correct_synchronisation_is_no_race(kernel, path):
    assert "No findings" in kernel.ok("%%sanitize\n" + path.read_text()).text
    assert not findings(kernel.ok(path.read_text()))


@pytest.mark.parametrize("path", PROGRAMS, ids=lambda path: path.stem)
def test_programs_have_no_finding(kernel, path):
    result = kernel.run("%%sanitize\n" + path.read_text())
    assert not findings(result), result
    assert not result.error, result
    assert result.stdout == path.with_suffix(".out").read_text()
