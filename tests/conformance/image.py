"""A texture or surface to make for a case, and the runtime's structures that describe one."""

from ctypes import Structure, Union, c_float, c_int, c_size_t, c_void_p
from dataclasses import dataclass

from .values import width

ADDRESS_MODES = ("wrap", "clamp", "mirror", "border")
BORDER = (0.25, 0.5, 0.75, 1.0)


@dataclass(frozen=True)
class Image:
    """Its texels are the case's `memory`."""

    size: tuple  # width, height and depth or layers; 0 for a missing dimension
    channel: str = "f32"
    channels: int = 1
    storage: str = "array"  # or "layered", "cube", "layered cube", "pitched", "linear"
    address: str = "clamp"
    linear: bool = False
    normalized: bool = False
    unit_read: bool = False
    surface: bool = False

    @property
    def row_bytes(self):
        return self.size[0] * self.channels * width(self.channel) // 8

    def format(self):
        bits = [width(self.channel) * (index < self.channels) for index in range(4)]
        return ChannelFormat((c_int * 4)(*bits), "suf".index(self.channel[0]))

    def sampling(self):
        modes = (c_int * 3)(*[ADDRESS_MODES.index(self.address)] * 3)
        border = BORDER if self.channel == "f32" else ()
        return TextureDesc(modes, self.linear, self.unit_read, 0, (c_float * 4)(*border), self.normalized)


class ChannelFormat(Structure):
    _fields_ = (("bits", c_int * 4), ("kind", c_int))


class Triple(Structure):
    _fields_ = (("x", c_size_t), ("y", c_size_t), ("z", c_size_t))


class PitchedPointer(Structure):
    _fields_ = (("pointer", c_void_p), ("pitch", c_size_t), ("width", c_size_t), ("height", c_size_t))


class CopySide(Structure):
    _fields_ = (("array", c_void_p), ("position", Triple), ("pitched", PitchedPointer))


class Copy3D(Structure):
    _fields_ = (("source", CopySide), ("target", CopySide), ("extent", Triple), ("kind", c_int))


class Storage(Structure):
    """`sizes` holds a linear resource's bytes, or a pitched one's width, height and pitch."""

    _fields_ = (("pointer", c_void_p), ("format", ChannelFormat), ("sizes", Triple))


class Resource(Union):
    _fields_ = (("storage", Storage), ("reserved", c_int * 32))


class ResourceDesc(Structure):
    _fields_ = (("type", c_int), ("resource", Resource), ("flags", c_int))


class TextureDesc(Structure):
    _fields_ = (
        ("address_modes", c_int * 3),
        ("filter_mode", c_int),
        ("read_mode", c_int),
        ("srgb", c_int),
        ("border", c_float * 4),
        ("normalized", c_int),
        ("mipmapping", c_int * 7),
    )
