"""The instructions that lanes run together."""

import random
from itertools import product

from ..case import form
from ..values import columns, random_operands, width

MASKS = (0, 0xFFFFFFFF, 1, 0xFFFF, 0x7FFFFFFF, 0xA5A5F00F)
FLAGS = columns([(mask >> lane & 1,) for mask in MASKS for lane in range(32)])


def collectives():
    generator = random.Random(1)
    controls = [(32 - span) << 8 | clamp for span in (32, 16, 4, 1) for clamp in (0, 31, 9)]
    rows = [
        (100 + lane, generator.getrandbits(6) if offset is None else offset, control)
        for control, offset, lane in product(controls, (0, 1, 5, 16, 33, None), range(32))
    ]
    for mode in ("up", "down", "bfly", "idx"):
        opcode = f"shfl.sync.{mode}.b32"
        body = f"{opcode} %o0|%o1, %i0, %i1, %i2, -1;"
        yield form(opcode, "b32 pred", "b32 b32 b32", body=body, operands=columns(rows))

    keys = [(generator.getrandbits(2) << 31 | 7) * spread for spread in (0, 1, 1) for _ in range(32)]
    groups = {"whole": "mov.b32 %r0, -1;", "halves": "setp.lt.u32 %p, %lane, 16; selp.b32 %r0, 0xFFFF, 0xFFFF0000, %p;"}
    for group, members in groups.items():
        for mode, negation in product(("all.pred", "any.pred", "uni.pred", "ballot.b32"), ("", "!")):
            body = f"{members} vote.sync.{mode} %o0, {negation}%i0, %r0;"
            yield form(f"vote.sync.{mode} {negation}{group}", mode.split(".")[1], "pred", body=body, operands=FLAGS)
        for type_ in ("b32", "b64"):
            operands = columns([(key % (1 << width(type_)),) for key in keys])
            body = f"{members} match.any.sync.{type_} %o0, %i0, %r0;"
            yield form(f"match.any.sync.{type_} {group}", "b32", type_, body=body, operands=operands)
            body = f"{members} match.all.sync.{type_} %o0|%o1, %i0, %r0;"
            yield form(f"match.all.sync.{type_} {group}", "b32 pred", type_, body=body, operands=operands)
        for mode in (*product(("add", "min", "max"), ("s32", "u32")), *product(("and", "or", "xor"), ("b32",))):
            opcode = "redux.sync." + ".".join(mode)
            body = f"{members} {opcode} %o0, %i0, %r0;"
            yield form(f"{opcode} {group}", "b32", "b32", body=body, operands=random_operands(("b32",), 128))
    for mode in ("popc.u32", "and.pred", "or.pred"):
        yield form(f"bar.red.{mode}", mode.split(".")[1], "pred", body=f"bar.red.{mode} %o0, 0, %i0;", operands=FLAGS)


def barriers():
    # Each lane reads what its neighbour wrote before the barrier.
    write = "mov.u32 %r2, tile; mad.lo.u32 %r0, %lane, 4, %r2; st.shared.b32 [%r0], %i0;"
    read = "xor.b32 %r0, %r0, 4; ld.shared.b32 %o0, [%r0];"
    for barrier in (
        *("bar.sync 0", "bar.cta.sync 15, 32", "barrier.sync 1", "barrier.cta.sync.aligned 2, 32"),
        *("bar.warp.sync -1", "bar.arrive 1, 32; bar.sync 2", "barrier.arrive 1, 32; barrier.sync 2"),
    ):
        yield form(barrier, "b32", "b32", body=f"{write} {barrier}; {read}")
    for opcode, mode, operands in product(
        ("bar.cta", "barrier"), ("popc.u32", "and.pred", "or.pred"), ("0, !%i0", "3, 32, %i0")
    ):
        body = f"{opcode}.red.{mode} %o0, {operands};"
        yield form(body, mode.split(".")[1], "pred", body=body, operands=FLAGS)


def divergent_collectives():
    """The two sides of a branch meet, each at its own copy of the instruction."""
    for opcode, sources in (
        ("shfl.sync.bfly.b32", "{}, 5, 31"),
        ("match.any.sync.b32", "{}"),
        ("redux.sync.add.u32", "{}"),
        ("vote.sync.ballot.b32", "%p"),
    ):
        odd, even = (f"{opcode} %o0, {sources.format(value)}, -1;" for value in ("%i0", "%r1"))
        body = f"and.b32 %r1, %i0, 1; setp.eq.b32 %p, %r1, 0; @%p bra even; {odd} bra joined; even: {even} joined:"
        yield form(f"{opcode} from two places", "b32", "b32", body=body)
    yield form("activemask.b32", "b32", "")
    body = "mov.b32 %o0, 0; @%i0 activemask.b32 %o0;"
    yield form("guarded activemask.b32", "b32", "pred", body=body, operands=FLAGS)


FAMILIES = (collectives, barriers, divergent_collectives)
