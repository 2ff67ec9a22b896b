"""Edge values of each PTX type, as bit patterns, and the operand rows made from them."""

import itertools
import math
import random
from functools import cache

# The exponent and fraction bits of each floating type.
FLOATS = {"f16": (5, 10), "bf16": (8, 7), "f32": (8, 23), "f64": (11, 52)}
PAIRS = {"f16x2": "f16", "bf16x2": "bf16", "s16x2": "s16", "u16x2": "u16"}
# Operands whose interesting values are not those of their type.
SPECIAL = {
    "pred": [0, 1],
    "count": [0, 1, 31, 32, 33, 8, 63, 64, 255, 0xFFFFFFFF, 7, 15, 16, 17, 24, 65, 256, 257, 0x80000000],
}


def width(type_):
    """The bits that a value of the type takes."""
    if type_ in FLOATS:
        return 1 + sum(FLOATS[type_])
    return 32 if type_ in PAIRS or type_ in SPECIAL else int(type_[1:])


def encode(type_, number):
    """The bits of a finite number, cut towards zero, or of infinity if it is too large."""
    exponent_bits, fraction_bits = FLOATS[type_]
    bias = (1 << exponent_bits - 1) - 1
    exponent = max(math.frexp(number)[1] - 1, 1 - bias) if number else 1 - bias
    bits = (exponent + bias - 1 << fraction_bits) + int(math.ldexp(abs(number), fraction_bits - exponent))
    infinity = (1 << exponent_bits) - 1 << fraction_bits
    return min(bits, infinity) | (math.copysign(1, number) < 0) << exponent_bits + fraction_bits


def decode(type_, bits):
    exponent_bits, fraction_bits = FLOATS[type_]
    bias = (1 << exponent_bits - 1) - 1
    sign = -1 if bits >> exponent_bits + fraction_bits else 1
    field, fraction = divmod(bits % (1 << exponent_bits + fraction_bits), 1 << fraction_bits)
    if field == 2 * bias + 1:
        return math.nan if fraction else sign * math.inf
    return sign * math.ldexp(fraction + (bool(field) << fraction_bits), max(field, 1) - bias - fraction_bits)


def float_edges(type_):
    """Most telling first, since forms with several operands take only a prefix."""
    exponent_bits, fraction_bits = FLOATS[type_]
    sign, normal = 1 << exponent_bits + fraction_bits, 1 << fraction_bits
    infinity, one = sign - normal, encode(type_, 1)
    first = [0, sign, one + 1, sign | one, infinity, infinity | normal >> 1, infinity - 1, sign | normal - 1]
    first += [normal, one - 1, sign | infinity, 1, one, encode(type_, 0.5 / normal), encode(type_, 3)]
    first += [sign | infinity - 1, sign | infinity | 1, encode(type_, 0.5), normal + 1, encode(type_, -2.5)]
    numbers = [0.1, 0.25, 0.75, 1.5, 2, 2.5, 3.5, 127.5, 255.5, 448, 464, 480, 57344, 61440, 65504, 65520]
    numbers += [2.0**power for power in (7, 8, 15, 16, 31, 32, 63, 64, 126, 127, 128)]
    numbers += [2.0**-power for power in (6, 9, 10, 14, 16, 17, 24, 25, 126, 127, 133, 134, 149, 150)]
    # Ties when narrowing to each format, towards an even and an odd neighbour.
    numbers += [1 + odd * 2.0**-bits for bits in (3, 4, 8, 11, 24) for odd in (1, 3)]
    numbers += [2.0**-126 * (1 - 2.0**-bits) for bits in (24, 25)]
    near = [(encode(type_, number) + step) % sign for number in numbers for step in (-1, 0, 1)]
    return first + near + [sign | bits for bits in near] + [sign - 1, infinity | normal >> 2]


def integer_edges(bits):
    top = 1 << bits - 1
    first = [0, 1, -1, top, top - 1, 2, -7, 0x123456789ABCDEF5, 0xFFFFFF, 0x800000, top + 1, 3, 0x80FF7F01]
    powers = [(1 << power) + step for power in (7, 8, 15, 16, 31, 32) for step in (-1, 0, 1)]
    ties = [(1 << power) + odd for power in (8, 11, 24, 53) for odd in (1, 3)] + [65519, 65520]
    return [value % (2 * top) for value in first + powers + ties + [-value for value in powers + ties]]


@cache
def edges(type_):
    if type_ in SPECIAL:
        return SPECIAL[type_]
    if type_ in PAIRS:
        halves = edges(PAIRS[type_])
        return [low | high << 16 for low, high in zip(halves, halves[3:] + halves[:3], strict=True)]
    return list(dict.fromkeys(float_edges(type_) if type_ in FLOATS else integer_edges(width(type_))))


def ordinary(type_, generator):
    """A random value; floating ones are near enough in size for sums to round."""
    if type_ in SPECIAL:
        return generator.getrandbits(1 if type_ == "pred" else 5)
    if type_ in PAIRS:
        return ordinary(PAIRS[type_], generator) | ordinary(PAIRS[type_], generator) << 16
    if type_ in FLOATS:
        return encode(type_, (generator.random() - 0.5) * 2.0 ** generator.getrandbits(3))
    return generator.getrandbits(width(type_))


def columns(rows):
    """Rows of operands as one tuple for each operand, padded to whole warps."""
    return tuple(zip(*rows, *rows[:1] * (-len(rows) % 32), strict=True))


@cache
def random_operands(types, count):
    generator = random.Random(1)
    return columns([[ordinary(type_, generator) for type_ in types] for _ in range(count)])


@cache
def edge_operands(types):
    """Every combination of the operands' leading edge values, then random rows."""
    prefix = {1: None, 2: 20, 3: 10, 4: 5}[len(types)]
    rows = list(itertools.product(*(edges(type_)[:prefix] for type_ in types)))
    return columns(rows + list(zip(*random_operands(types, 64), strict=True)))
