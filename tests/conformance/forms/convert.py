"""Every kind of cvt."""

from itertools import product

from ..case import form
from ..values import FLOATS, columns, width
from .floating import FTZ, ROUNDINGS, SAT
from .integer import INTEGERS

WHOLE = ("s8", "u8", *INTEGERS)
INTEGER_ROUNDINGS = tuple(rounding + "i" for rounding in ROUNDINGS)


def cvt(modes, to, source):
    return form(f"cvt{modes}.{to}.{source}", to, source)


def holds(to, source):
    """Whether every value of one integer type fits the other."""
    return width(to) >= width(source) if to[0] == source[0] else to[0] == "s" and width(to) > width(source)


def pairs_with(float_, integer):
    return float_ != "bf16" or width(integer) > 8


def integer_to_integer():
    for to, source in product(WHOLE, WHOLE):
        yield cvt("", to, source)
        if not holds(to, source):
            yield cvt(".sat", to, source)
    # Registers may be wider than the instruction's types.
    for to, source in product(("s8", "u8", "s16", "u16"), ("s8", "u16", "s32")):
        yield form(f"cvt.{to}.{source} in words", "b32", "b32", body=f"cvt.{to}.{source} %o0, %i0;")
    for to in ("s16", "u16"):
        yield form(f"cvt.pack.sat.{to}.s32", "b32", "s32 s32")
    for to in ("s8", "u8", "s4", "u4", "s2", "u2"):
        yield form(f"cvt.pack.sat.{to}.s32.b32", "b32", "s32 s32 b32")


def integer_to_float():
    for to, source, rounding in product(FLOATS, WHOLE, ROUNDINGS):
        if pairs_with(to, source):
            yield cvt(rounding, to, source)
    yield cvt(".rn.ftz", "f32", "s32")
    yield from (cvt(".rn.sat", to, "s32") for to in ("f16", "f32", "f64"))


def float_to_integer():
    for to, source, rounding in product(WHOLE, FLOATS, INTEGER_ROUNDINGS):
        if pairs_with(source, to):
            yield from (cvt(rounding + ftz, to, source) for ftz in (FTZ if source == "f32" else ("",)))
    yield from (cvt(".rzi.sat", to, "f32") for to in WHOLE)


def float_to_float():
    for to, source in product(FLOATS, FLOATS):
        roundings = ("",) if width(to) > width(source) else ROUNDINGS
        if to == source:
            roundings = ("", *INTEGER_ROUNDINGS)
        flushes = FTZ if "f32" in (to, source) else ("",)
        for modes in product(roundings, flushes, ("",) if "bf16" in (to, source) else SAT):
            yield cvt("".join(modes), to, source)


def narrow_floats():
    for rounding, relu, finite in product((".rn", ".rz"), ("", ".relu"), ("", ".satfinite")):
        for to in ("f16", "bf16"):
            if relu or finite:
                yield cvt(rounding + relu + finite, to, "f32")
            yield form(f"cvt{rounding}{relu}{finite}.{to}x2.f32", to + "x2", "f32 f32")
    for modes in (".rna", ".rna.satfinite", ".rn", ".rz", ".rn.relu", ".rz.relu"):
        yield form(f"cvt{modes}.tf32.f32", "b32", "f32")
    every_byte = columns([(byte | (255 - byte) << 8,) for byte in range(256)])
    for type_, relu in product(("e4m3x2", "e5m2x2"), ("", ".relu")):
        opcode = f"cvt.rn.satfinite{relu}.{type_}"
        yield form(f"{opcode}.f32", "b16", "f32", body=f"{opcode}.f32 %o0, %i0, 0f3FC00000;")
        yield form(f"{opcode}.f16x2", "b16", "f16x2")
        yield form(f"cvt.rn{relu}.f16x2.{type_}", "f16x2", "b16", operands=every_byte)


FAMILIES = (integer_to_integer, integer_to_float, float_to_integer, float_to_float, narrow_floats)
