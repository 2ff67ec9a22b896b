"""One instruction form under test, and the kernel that runs it."""

import hashlib
import math
import re
from array import array
from dataclasses import dataclass

from .values import FLOATS, PAIRS, decode, edge_operands, width

WARP = 32
MODULE_HEADER = ".version 8.7\n.target sm_90\n.address_size 64\n"
DECLARATIONS = f"""
.const .align 16 .b8 constants[64] = {{{", ".join(str(index * 37 % 256) for index in range(64))}}};
.func (.param .b32 result) triple(.param .b32 x) {{
.reg .b32 %x; ld.param::func.b32 %x, [x]; mul.lo.u32 %x, %x, 3; st.param::func.b32 [result], %x; ret.uni;
}}
"""


@dataclass(frozen=True)
class Tolerance:
    """A result may be off by the largest of these."""

    ulps: float = 0
    relative: float = 0
    absolute: float = 0

    def allows(self, type_, got, expected):
        if type_ in PAIRS:
            return all(self.allows(PAIRS[type_], got >> at & 0xFFFF, expected >> at & 0xFFFF) for at in (0, 16))
        if got == expected or type_ not in FLOATS:
            return got == expected
        ours, theirs = decode(type_, got), decode(type_, expected)
        if not (math.isfinite(ours) and math.isfinite(theirs)) or ours == theirs:
            return math.isnan(ours) and math.isnan(theirs)
        ulp = abs(decode(type_, expected ^ 1) - theirs)
        return abs(ours - theirs) <= max(self.ulps * ulp, self.relative * abs(theirs), self.absolute)


# Exact, except that one NaN is as good as another.
ANY_NAN = Tolerance()


@dataclass(frozen=True)
class Case:
    """Each thread runs `body` on one row of operands, %i0, %i1..., and gives %o0, %o1...

    The body may also use %lane, %thread (its row), %memory (the global address of a copy of `memory`, whose final
    contents are compared if `writes` is set), `tile` (512 bytes shared by the warp), `stack` (16 local bytes),
    %object (a handle to `image`), the DECLARATIONS, and the scratch registers %p, %h0, %r0 to %r7 and %d0 to %d3.
    """

    name: str
    body: str
    outputs: tuple
    inputs: tuple
    operands: tuple
    tolerance: Tolerance | None = None
    memory: bytes = b""
    image: object = None
    writes: bool = False

    @property
    def threads(self):
        return len(self.operands[0]) if self.operands else WARP

    @property
    def needs_whole_warp(self):
        return bool(re.search(r"sync|bar|activemask", self.body))

    def packed_operands(self):
        return b"".join(array("Q", column).tobytes() for column in self.operands)

    def digest(self):
        """Changes whenever the recorded result might."""
        question = repr((self.body, self.outputs, self.inputs, self.image)).encode()
        return hashlib.sha256(question + self.packed_operands() + self.memory).hexdigest()[:8]


def form(opcode, outputs, inputs, *, body=None, operands=None, **options):
    """A case whose types are given as words. By default it is `opcode outputs, inputs;` over edge values."""
    outputs, inputs = tuple(outputs.split()), tuple(inputs.split())
    if body is None:
        body = f"{opcode} {', '.join(registers('o', len(outputs)) + registers('i', len(inputs)))};"
    if operands is None:
        operands = edge_operands(inputs) if inputs else ()
    return Case(opcode, body, outputs, inputs, operands, **options)


def registers(letter, count, first=0):
    return [f"%{letter}{index}" for index in range(first, first + count)]


def vector(letter, count, first=0):
    return "{" + ", ".join(registers(letter, count, first)) + "}"


def register_bytes(type_):
    return max(width(type_), 16) // 8


def register_type(type_):
    return "pred" if type_ == "pred" else f"b{8 * register_bytes(type_)}"


def transfer(type_, register, address, load):
    """Loads a register, or stores it."""
    if type_ == "pred":
        if load:
            return f"ld.global.b32 %r0, {address}; setp.ne.b32 {register}, %r0, 0;"
        return f"selp.b32 %r0, 1, 0, {register}; st.global.b32 {address}, %r0;"
    bits = 8 * register_bytes(type_)
    return f"ld.global.b{bits} {register}, {address};" if load else f"st.global.b{bits} {address}, {register};"


def in_two_turns(body, inputs):
    """Some lanes run the body, then the others. The first spoil their operands, so that a stray write shows."""
    spoil = (f"not.{register_type(type_)} {register}, {register};" for type_, register in inputs)
    return f"""
.reg .pred %waits; .reg .b32 %turn, %side;
shr.u32 %side, 0x5A00FF31, %lane; and.b32 %side, %side, 1; mov.b32 %turn, 0;
turn: setp.ne.b32 %waits, %side, %turn; @%waits bra next_turn;
{body}
{" ".join(spoil)}
next_turn: add.u32 %turn, %turn, 1; setp.lt.u32 %waits, %turn, 2; @%waits bra turn;"""


def kernel_text(case, name, divergent):
    """Operands lie in columns of 8-byte cells; results in columns of their own width."""
    lines = [
        f".visible .entry {name}(.param .u64 in, .param .u64 out, .param .u64 memory, .param .u64 object) {{",
        ".reg .pred %p; .reg .b16 %h0; .reg .b32 %r<8>, %lane, %thread; .reg .b64 %d<4>, %at, %memory, %object;",
        ".shared .align 32 .b8 tile[512]; .local .align 16 .b8 stack[16];",
    ]
    inputs = list(zip(case.inputs, registers("i", len(case.inputs)), strict=True))
    outputs = list(zip(case.outputs, registers("o", len(case.outputs)), strict=True))
    for type_, register in inputs + outputs:
        lines.append(f".reg .{register_type(type_)} {register};")
    lines += [
        f"mov.u32 %lane, %tid.x; mov.u32 %thread, %ctaid.x; mad.lo.u32 %thread, %thread, {WARP}, %lane;",
        "ld.param.u64 %memory, [memory]; ld.param.u64 %object, [object];",
        "ld.param.u64 %at, [in]; mad.wide.u32 %at, %thread, 8, %at;",
    ]
    for index, (type_, register) in enumerate(inputs):
        lines.append(transfer(type_, register, f"[%at+{8 * case.threads * index}]", load=True))
    lines.append(in_two_turns(case.body, inputs) if divergent and not case.needs_whole_warp else case.body)
    offset = 0
    for type_, register in outputs:
        lines.append(f"ld.param.u64 %at, [out]; mad.wide.u32 %at, %thread, {register_bytes(type_)}, %at;")
        lines.append(transfer(type_, register, f"[%at+{offset}]", load=False))
        offset += register_bytes(type_) * case.threads
    return "\n".join([*lines, "ret;", "}\n"])


def module_text(cases, divergent):
    kernels = (kernel_text(case, f"case{index}", divergent) for index, case in enumerate(cases))
    return MODULE_HEADER + DECLARATIONS + "".join(kernels)


def output_bytes(case):
    return case.threads * sum(map(register_bytes, case.outputs))


def output_columns(case, result):
    offset = 0
    for type_ in case.outputs:
        size = register_bytes(type_)
        yield array({2: "H", 4: "I", 8: "Q"}[size], result[offset : offset + size * case.threads])
        offset += size * case.threads


def differences(case, got, expected):
    """A line for each result that is not acceptable."""
    if got == expected:
        return
    for index, (ours, theirs) in enumerate(zip(output_columns(case, got), output_columns(case, expected), strict=True)):
        type_ = case.outputs[index]
        for row, (a, b) in enumerate(zip(ours, theirs, strict=True)):
            if a != b and not (case.tolerance and case.tolerance.allows(type_, a, b)):
                operands = " ".join(f"{column[row]:x}" for column in case.operands[:4])
                yield f"row {row} ({operands}): %o{index} is {a:x}, recorded {b:x}"
    if got[output_bytes(case) :] != expected[output_bytes(case) :]:
        yield "memory differs"
