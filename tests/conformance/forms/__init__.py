"""The instruction forms under test. A family is a function that yields cases, and is loaded as one module."""

from . import control, convert, floating, integer, matrix, memory, texture, warp

FAMILIES = {
    family.__name__: family
    for module in (integer, floating, convert, memory, control, warp, matrix, texture)
    for family in module.FAMILIES
}
