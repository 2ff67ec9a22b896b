"""Cuts a program into cells at seeded random places. It shares no code with the kernel's own splitter."""

import os
import random
import re

SEED = os.environ.get("CUT_SEED", "0")
TOKEN = re.compile(
    r"""(?P<comment>//[^\n]*|/\*.*?\*/)
      | (?P<directive>^[ \t]*\#(?:\\\n|[^\n])*)
      | R"(?P<delimiter>\w*)\(.*?\)(?P=delimiter)" | "(?:\\.|[^"\\])*" | '(?:\\.|[^'\\])*'
      | \d[\w.']* | \w+ | \S""",
    re.S | re.M | re.X,
)


def tokens_of(text):
    return [token for token in TOKEN.finditer(text) if not token["comment"]]


def nesting_change(token):
    opens = token[0] in ("(", "[", "{") or re.match(r"\s*#\s*if", token[0])
    closes = token[0] in (")", "]", "}") or re.match(r"\s*#\s*endif", token[0])
    return bool(opens) - bool(closes)


def top_level_pieces(text):
    """The definitions or statements. Those that share a line stay together."""
    tokens, starts, depth, first = tokens_of(text), [0], 0, None
    for token, following in zip(tokens, tokens[1:], strict=False):
        first = first or token
        depth += nesting_change(token)
        if token["directive"]:
            is_end = first["directive"] and not re.search(r"pragma (unroll|omp)", token[0])
        else:
            is_end = token[0] in (";", "}")
        goes_on = following[0] in (";", ",", "else", "catch") or (first[0], following[0]) == ("do", "while")
        line_end = text.find("\n", token.end(), following.start() + 1)
        if depth == 0 and is_end and not goes_on and line_end >= 0:
            starts.append(line_end + 1)
            first = None
    return [text[start:end] for start, end in zip(starts, [*starts[1:], None], strict=True) if text[start:end].strip()]


def take_main_apart(program):
    """The text outside `main`, and the statements of `main` without its last `return`."""
    heading = re.search(r"^int main\(.*?\)\s*\{", program, re.M)
    depth = 1
    for token in tokens_of(program[heading.end() :]):
        depth += nesting_change(token)
        if depth == 0:
            end = heading.end() + token.start()
            body = re.sub(r"^\s*return (0|EXIT_SUCCESS);\s*\Z", "", program[heading.end() : end], flags=re.M)
            return program[: heading.start()] + program[end + 1 :], body
    raise ValueError("main has no end")


def join_inseparable(statements):
    """A stream capture stays in one cell, and so do a call and the reading of its error."""
    joined, is_capturing = [], False
    for statement in statements:
        if joined and (is_capturing or re.search(r"cuda(Get|PeekAt)LastError", statement)):
            joined[-1] += statement
        else:
            joined.append(statement)
        is_capturing = joined[-1].count("cudaStreamBeginCapture") > joined[-1].count("cudaStreamEndCapture")
    return joined


def cut_into_cells(name, definitions, statements, cut_count):
    """The places depend on `name` and on CUT_SEED. CUT_COUNT overrides the number of cuts."""
    pieces = top_level_pieces(definitions) + join_inseparable(top_level_pieces(statements))
    places = range(1, len(pieces))
    cut_count = min(int(os.environ.get("CUT_COUNT", cut_count)), len(places))
    cuts = sorted(random.Random(f"{SEED} {name}").sample(places, cut_count))
    return ["".join(pieces[start:end]) for start, end in zip([0, *cuts], [*cuts, None], strict=True)]


def printed_by(kernel, cells, flags=""):
    """Runs the cells in order, and returns all that they print. A failure shows the cells."""
    __tracebackhide__ = True
    if flags:
        kernel.ok(f"%flags {flags}")
    printed = ""
    for count, cell in enumerate(cells, 1):
        result = kernel.run(cell, timeout=300)
        assert result.reply["status"] == "ok", "// ---\n".join(cells[:count]) + f"\n{result}"
        printed += result.stdout
    return printed
