"""Tensor-core instructions: which lane holds which element, and how products are summed."""

import random
from array import array
from itertools import product

from ..case import ANY_NAN, WARP, form, vector
from ..values import columns, edges, random_operands
from .floating import ROUNDINGS

LAYOUTS = ("row", "col")
BITS = {"f16": 16, "bf16": 16, "tf32": 32, "f32": 32, "f64": 64, "s32": 32}
BITS |= {"s8": 8, "u8": 8, "s4": 4, "u4": 4, "b1": 1}
REGISTER = {"f16": "f16x2", "bf16": "bf16x2", "tf32": "f32", "f32": "f32", "f64": "f64"}
TILES = ((16, 16, 16), (32, 8, 16), (8, 32, 16))
# Shape, the type of A and B, and the types of C and D.
WMMA = (
    *((shape, "f16", ("f16", "f32")) for shape in TILES),
    *((shape, "bf16", ("f32",)) for shape in TILES),
    *((shape, type_, ("s32",)) for shape in TILES for type_ in ("s8", "u8")),
    ((16, 16, 8), "tf32", ("f32",)),
    ((8, 8, 4), "f64", ("f64",)),
    ((8, 8, 32), "s4", ("s32",)),
    ((8, 8, 32), "u4", ("s32",)),
    ((8, 8, 128), "b1", ("s32",)),
)
MMA = (
    *(((16, 8, k), "f16", sum_) for k in (8, 16) for sum_ in ("f16", "f32")),
    *(((16, 8, k), "bf16", "f32") for k in (8, 16)),
    *(((16, 8, k), "tf32", "f32") for k in (4, 8)),
    *((shape, type_, "s32") for shape in ((8, 8, 16), (16, 8, 16), (16, 8, 32)) for type_ in ("s8", "u8")),
    *((shape, type_, "s32") for shape in ((8, 8, 32), (16, 8, 32), (16, 8, 64)) for type_ in ("s4", "u4")),
    *((shape, "b1", "s32") for shape in ((8, 8, 128), (16, 8, 128), (16, 8, 256))),
    *((shape, "f64", "f64") for shape in ((8, 8, 4), (16, 8, 4), (16, 8, 8), (16, 8, 16))),
)


def shape_name(shape):
    return "m{}n{}k{}".format(*shape)


def extent(matrix, shape):
    m, n, k = shape
    return {"a": (m, k), "b": (k, n), "c": (m, n)}[matrix]


def fragment(matrix, shape, type_, wmma):
    """The types of a lane's registers."""
    rows, cols = extent(matrix, shape)
    count = (
        8 if wmma and type_ == "f16" and matrix != "c" else rows * cols * BITS[type_] // (WARP * max(BITS[type_], 32))
    )
    return (REGISTER.get(type_, "b32"),) * count


def layouts(matrix, type_):
    return LAYOUTS if BITS[type_] >= 8 else (LAYOUTS[matrix == "b"],)


def wmma_transfers():
    fragments = {(matrix, shape, type_): None for shape, type_, _ in WMMA for matrix in "ab"}
    fragments |= {("c", shape, sum_): None for shape, _, sums in WMMA for sum_ in sums}
    for matrix, shape, type_ in fragments:
        types = fragment(matrix, shape, type_, wmma=True)
        for layout, (space, stride) in product(
            layouts(matrix, type_), ((".global", ""), ("", f", {512 // BITS[type_] * 2}"))
        ):
            memory = array("H", range(0x3C00, 0x4400)).tobytes()
            suffix = f"sync.aligned.{layout}.{shape_name(shape)}{space}.{type_}"
            body = f"wmma.load.{matrix}.{suffix} {vector('o', len(types))}, [%memory]{stride};"
            yield form(f"wmma.load.{matrix}.{suffix}", " ".join(types), "", body=body, memory=memory)
            if matrix == "c":
                body = f"wmma.store.d.{suffix} [%memory], {vector('i', len(types))}{stride};"
                operands = random_operands(types, WARP)
                yield form(
                    f"wmma.store.d.{suffix}",
                    "",
                    " ".join(types),
                    body=body,
                    operands=operands,
                    memory=memory,
                    writes=True,
                )


def wmma_in_shared_memory():
    """What is stored by rows is loaded by columns."""
    types, shape = ("f16x2",) * 4, "m16n16k16.shared.f16"
    for matrix, count in (("a", 8), ("b", 8), ("c", 4)):
        body = f"""wmma.store.d.sync.aligned.row.{shape} [tile], {vector("i", 4)}; bar.sync 0;
            wmma.load.{matrix}.sync.aligned.col.{shape} {vector("o", count)}, [tile];"""
        options = {"body": body, "operands": random_operands(types, WARP)}
        yield form(f"wmma.load.{matrix}.{shape}", "f16x2 " * count, " ".join(types), **options)


def product_case(opcode, d, a, b, c, warps):
    """In the last warp, one operand in sixteen is an edge value."""
    generator = random.Random(1)
    inputs = a + b + c
    rows = list(zip(*random_operands(inputs, warps * WARP), strict=True))
    for row in rows[:WARP]:
        rows.append(
            [
                edges(t)[generator.getrandbits(4)] if generator.getrandbits(4) == 0 else x
                for t, x in zip(inputs, row, strict=True)
            ]
        )
    sources = f"{vector('i', len(a))}, {vector('i', len(b), len(a))}, {vector('i', len(c), len(a + b))}"
    body = f"{opcode} {vector('o', len(d))}, {sources};"
    tolerance = ANY_NAN if "f64" in d else None
    return form(opcode, " ".join(d), " ".join(inputs), body=body, operands=columns(rows), tolerance=tolerance)


def variants(type_):
    """Modifiers that stand before the shape, and after the types."""
    if type_ == "b1":
        return (".xor.popc", ".and.popc")
    return ("", ".satfinite") if type_[0] in "su" else ("",)


def wmma_products():
    for shape, type_, sums in WMMA:
        a, b = (fragment(matrix, shape, type_, wmma=True) for matrix in "ab")
        orders = product(layouts("a", type_), layouts("b", type_))
        for order, d, c, variant in product(orders, sums, sums, variants(type_)):
            types = f"{d}.{c}" if type_ == "f16" else f"{d}.{type_}.{type_}.{c}"
            middle = f".sync.aligned.{'.'.join(order)}.{shape_name(shape)}.{types}"
            opcode = f"wmma.mma{variant}{middle}" if type_ == "b1" else f"wmma.mma{middle}{variant}"
            yield product_case(opcode, fragment("c", shape, d, True), a, b, fragment("c", shape, c, True), 1)
    for rounding in ROUNDINGS:
        opcode = f"wmma.mma.sync.aligned.row.col.m8n8k4{rounding}.f64.f64.f64.f64"
        yield product_case(opcode, ("f64",) * 2, ("f64",), ("f64",), ("f64",) * 2, 1)


def mma_products():
    for shape, type_, sum_ in MMA:
        a, b, c = (
            fragment(matrix, shape, t, wmma=False) for matrix, t in zip("abc", (type_, type_, sum_), strict=True)
        )
        start, types = f"mma.sync.aligned.{shape_name(shape)}.row.col", f".{sum_}.{type_}.{type_}.{sum_}"
        for variant in variants(type_):
            yield product_case(start + (types + variant if type_ == "b1" else variant + types), c, a, b, c, 4)
        if type_ == "s8":
            yield product_case(f"{start}.s32.s8.u8.s32", c, a, b, c, 1)
        if shape == (8, 8, 4):
            yield from (product_case(start + rounding + types, c, a, b, c, 1) for rounding in (".rz", ".rm", ".rp"))


def matrix_moves():
    words = "b32 " * 4
    operands = random_operands(tuple(words.split()), WARP)
    # %r0 is the lane's own row of the tile, and %r1 the row that it names, so that rows are not in order.
    rows = "mov.u32 %r2, tile; mad.lo.u32 %r0, %lane, 16, %r2; xor.b32 %r1, %lane, 21; mad.lo.u32 %r1, %r1, 16, %r2;"
    fill = f"{rows} st.shared.v4.b32 [%r0], {vector('i', 4)}; bar.sync 0;"
    for count, transpose in product((1, 2, 4), ("", ".trans")):
        suffix = f"sync.aligned.m8n8.x{count}{transpose}.shared.b16"
        body = f"{fill} ldmatrix.{suffix} {vector('o', count)}, [%r1];"
        yield form(f"ldmatrix.{suffix}", "b32 " * count, words, body=body, operands=operands)
        body = f"{fill} stmatrix.{suffix} [%r1], {vector('i', count)}; bar.sync 0; ld.shared.v4.b32 {vector('o', 4)}, [%r0];"
        yield form(f"stmatrix.{suffix}", words, words, body=body, operands=operands)
    yield form("movmatrix.sync.aligned.m8n8.trans.b16", "b32", "b32")


FAMILIES = (wmma_transfers, wmma_in_shared_memory, wmma_products, mma_products, matrix_moves)
