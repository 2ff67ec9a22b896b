"""Random statements that use memory or other threads. None of them races."""

from conformance.values import width

CELL_BYTES = 16  # that each thread owns in each space
INPUT_WORDS = 256
COUNTERS = ("add.u32", "max.u32", "xor.b32", "min.s32")  # a word for each, since their order must not matter


def below(out, limit):
    return out.compute("rem.u32", out.register("b32"), limit)


def own_memory(out):
    space = out.choose(("local", "shared", "global"))
    address, suffix = f"%{space}", f".{space}"
    if out.chance(0.3):  # a generic address, whose space may differ from lane to lane
        choices = [out.compute(f"cvta.{name}.u64", f"%{name}", kind="b64") for name in (space, "shared")]
        address, suffix = out.compute("selp.b64", *choices, out.register("pred"), kind="b64"), ""
    type_ = out.choose(("s8", "u8", "s16", "u16", "u32", "u32", "u64"))
    size = width(type_) // 8
    if out.chance(0.5):
        place = f"[{out.compute('mad.wide.u32', below(out, CELL_BYTES // size), size, address, kind='b64')}]"
    else:
        place = f"[{address}+{out.choose(range(0, CELL_BYTES, size))}]"
    if out.chance(0.2):
        out.emit(f"st{suffix}.v2.b32 [{address}+8], {{{out.register('b32')}, {out.register('b32')}}};")
    elif out.chance(0.4):
        out.emit(f"st{suffix}.{type_} {place}, {out.register(type_)};")
    else:
        out.assign(f"ld{suffix}.{type_}", type_, place)


def read_input(out):
    step = out.choose((0, 1, 1, 2, None))
    index = out.register("b32") if step is None else out.compute("mad.lo.u32", "%thread", step, "%pass")
    address = out.compute("mad.wide.u32", out.compute("and.b32", index, INPUT_WORDS - 1), 4, "%in", kind="b64")
    out.assign(out.choose(("ld.global.b32", "ld.global.nc.b32")), "b32", f"[{address}]")


def count(out):
    index = out.choose(range(len(COUNTERS)))
    space, base = out.choose((("shared", "counters"), ("global", "%out")))
    operands = f"[{base}+{4 * index}], {out.register('b32')}"
    if out.chance(0.5):
        out.emit(f"red.{space}.{COUNTERS[index]} {operands};")
    else:
        out.compute(f"atom.{space}.{COUNTERS[index]}", operands)


def member_lane(out):
    """Any lane that is here: the thread's own, if the first choice is not."""
    lane = out.compute("and.b32", out.register("b32"), 31)
    present = out.compute("setp.ne.b32", out.compute("bfe.u32", out.scope.members, lane, 1), 0, kind="pred")
    return out.compute("selp.b32", lane, "%lane", present)


def shuffle(out):
    if not out.scope.whole_warp:
        out.assign("shfl.sync.idx.b32", "b32", out.register("b32"), member_lane(out), 31, out.scope.members)
        return
    mode = out.choose(("up", "down", "bfly", "idx"))
    bounds = (32 - out.choose((32, 32, 16, 8, 2))) << 8 | 31 * (mode != "up")
    lane = out.choose(range(32)) if out.chance(0.6) else below(out, 32)
    out.assign(f"shfl.sync.{mode}.b32", "b32", out.register("b32"), lane, bounds, -1)


def vote(out):
    opcode, type_, source = out.choose(
        (
            ("vote.sync.ballot.b32", "b32", out.predicate()),
            (f"vote.sync.{out.choose(('all', 'any', 'uni'))}.pred", "pred", out.predicate()),
            ("match.any.sync.b32", "b32", below(out, 5)),
            (f"redux.sync.{out.choose(COUNTERS)}", "b32", out.register("b32")),
        )
    )
    out.assign(opcode, type_, source, out.scope.members)


def exchange(out, barrier, other_thread):
    out.emit(f"st.shared.b32 [%shared], {out.register('b32')}; {barrier};")
    address = out.compute("mad.lo.u32", other_thread, CELL_BYTES, out.compute("mov.u32", "cells"))
    out.assign("ld.shared.b32", "b32", f"[{address}]")
    out.emit(f"{barrier};")


def warp_exchange(out):
    other = out.compute("add.u32", out.compute("and.b32", "%thread", -32), member_lane(out))
    exchange(out, f"bar.warp.sync {out.scope.members}", other)


def block_exchange(out):
    exchange(out, "bar.sync 0", below(out, out.threads))


def block_vote(out):
    mode, kind = out.choose((("popc.u32", "b32"), ("and.pred", "pred"), ("or.pred", "pred")))
    out.add_to_sum(out.compute(f"bar.red.{mode}", 0, out.predicate(), kind=kind), kind)
    out.assign("ld.shared.b32", "b32", f"[counters+{4 * out.choose(range(len(COUNTERS)))}]")
    out.emit("bar.sync 0;")


ANYWHERE = (own_memory, own_memory, read_input, count)
IN_WARP = (shuffle, shuffle, vote, warp_exchange)
IN_BLOCK = (block_exchange, block_exchange, block_vote)
