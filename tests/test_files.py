"""%buffer ... from and %save, against NumPy and Pillow."""

import io
import struct
import zlib

import numpy as np
import pytest
from PIL import Image

TYPES = {
    "bool": "bool", "i1": "signed char", "u1": "unsigned char", "<i2": "short", ">u2": "unsigned short",
    ">i4": "int", "<u4": "unsigned int", "<i8": "long long", ">u8": "unsigned long long", "<f2": "half",
    "<f4": "float", ">f8": "double",
}  # fmt: skip


def npy_bytes(array, **options):
    file = io.BytesIO()
    np.lib.format.write_array(file, array, **options)
    return file.getvalue()


def npy_header(shape):
    file = io.BytesIO()
    np.lib.format.write_array_header_1_0(file, {"descr": "<f4", "fortran_order": False, "shape": shape})
    return file.getvalue()


def png_bytes(image, **options):
    file = io.BytesIO()
    image.save(file, "PNG", **options)
    return file.getvalue()


def png_chunk(name, content):
    return struct.pack(">I", len(content)) + name + content + struct.pack(">I", zlib.crc32(name + content))


def png_claiming(width, height):
    whole = png_bytes(Image.new("L", (1, 1)))
    return whole[:8] + png_chunk(b"IHDR", struct.pack(">II", width, height) + whole[24:29]) + whole[33:]


def through_device(kernel, name, content):
    """Loads a file and saves it as .npy. Returns the buffer's table and the saved array."""
    (kernel.cwd / name).write_bytes(content)
    result = kernel.ok(f"%buffer a from {name}\n%show a\n%save a out.npy")
    return result.tables("buffer")[-1], np.load(kernel.cwd / "out.npy")


@pytest.mark.parametrize("dtype", TYPES)
def test_each_dtype_keeps_its_values(kernel, dtype):
    array = (np.arange(12).reshape(3, 4) * 9).astype(dtype)
    table, saved = through_device(kernel, "a.npy", npy_bytes(array))
    assert (table["type"], table["shape"], table["values"]) == (TYPES[dtype], [3, 4], array.ravel().tolist())
    assert saved.dtype == array.dtype.newbyteorder("<")
    assert np.array_equal(saved, array)


@pytest.mark.parametrize("version", [(1, 0), (2, 0), (3, 0)])
def test_fortran_order_loads_row_major_in_each_version(kernel, version):
    array = np.asfortranarray(np.arange(24, dtype="f4").reshape(2, 3, 4))
    table, saved = through_device(kernel, "a.npy", npy_bytes(array, version=version))
    assert table["values"] == list(range(24))
    assert np.array_equal(saved, array)


def test_complex_numbers_are_pairs(kernel):
    table, saved = through_device(kernel, "a.npy", npy_bytes(np.array([1 + 2j, 3 - 4j], ">c8")))
    assert table["type"] == "float2"
    assert saved.tolist() == [[1, 2], [3, -4]]


@pytest.mark.parametrize("mode", ["1", "L", "LA", "P", "RGB", "RGBA"])
def test_png_loads_as_grey_or_uchar4(kernel, mode):
    image = Image.fromarray(np.random.default_rng(1).integers(0, 256, (5, 7, 4), "u1")).convert(mode)
    table, saved = through_device(kernel, "a.png", png_bytes(image))
    grey = mode in ("1", "L")
    assert (table["type"], table["shape"]) == ("unsigned char" if grey else "uchar4", [5, 7])
    assert np.array_equal(saved, image.convert("L" if grey else "RGBA"))


def test_png_with_a_clear_colour_16_bits_or_interlacing(kernel):
    grey = np.array([[0, 7], [200, 255]], "u1")
    _, saved = through_device(kernel, "a.png", png_bytes(Image.fromarray(grey), transparency=7))
    assert saved[0].tolist() == [[0, 0, 0, 255], [7, 7, 7, 0]]
    _, saved = through_device(kernel, "a.png", png_bytes(Image.fromarray(grey.astype("u2") * 257)))
    assert np.array_equal(saved, grey.astype("u2") * 257)
    header = struct.pack(">II5B", 2, 2, 8, 0, 0, 0, 1)
    passes = bytes([0, 0, 0, 7, 0, 200, 255])  # Adam7's first, sixth and seventh, each after its filter
    chunks = png_chunk(b"IHDR", header) + png_chunk(b"IDAT", zlib.compress(passes)) + png_chunk(b"IEND", b"")
    assert np.array_equal(through_device(kernel, "a.png", b"\x89PNG\r\n\x1a\n" + chunks)[1], grey)


def test_a_kernel_works_on_a_picture_in_the_cell_that_loads_it(kernel):
    pixels = np.random.default_rng(2).integers(0, 256, (6, 8, 4), "u1")
    Image.fromarray(pixels).save(kernel.cwd / "my 照片.png")
    kernel.ok("""
__global__ void invert(uchar4 *p) { int i = blockIdx.x * blockDim.x + threadIdx.x; p[i].x = 255 - p[i].x; }
%buffer photo from "my 照片.png"
invert<<<extent(photo, 0), extent(photo, 1)>>>(photo);
%save photo "new 照片.png"
""")
    pixels[..., 0] = 255 - pixels[..., 0]
    assert np.array_equal(Image.open(kernel.cwd / "new 照片.png"), pixels)


def test_floats_are_saved_as_png_from_0_to_1(kernel):
    kernel.ok("%buffer x float[1][4] = col * 0.6f - 0.6f\n%save x x.png")
    assert np.array(Image.open(kernel.cwd / "x.png")).tolist() == [[0, 0, 153, 255]]


def test_host_arrays_and_ranges_are_saved(kernel):
    kernel.ok("std::vector<int> v{4, 5, 6};\n%buffer x float[9] = i\n%save v v.npy\n%save x[2 : 5] x.npy")
    assert np.load(kernel.cwd / "v.npy").tolist() == [4, 5, 6]
    assert np.load(kernel.cwd / "x.npy").tolist() == [2, 3, 4]


REFUSED = {
    "short.npy": (npy_bytes(np.zeros(100))[:-8], "cut short"),
    "huge.npy": (npy_header((1 << 40, 1 << 40)), "the limit is"),
    "deep.npy": (npy_bytes(np.zeros((1, 2, 3, 4))), "4 extents"),
    "objects.npy": (npy_bytes(np.array([{}])), "Python objects"),
    "records.npy": (npy_bytes(np.zeros(2, "f4,i4")), "structured"),
    "words.npy": (npy_bytes(np.array(["a"])), "no type like"),
    "text.npy": (b"1,2,3\n", "not a .npy file"),
    "short.png": (png_bytes(Image.new("L", (9, 9)))[:-20], "cut short"),
    "huge.png": (png_claiming(100_000, 100_000), "the limit is"),
    "photo.jpg": (b"\xff\xd8", ".npy or .png"),
    "absent.npy": (None, "No such file"),
}


def test_a_bad_file_is_refused_with_its_cause_and_the_buffer_is_kept(kernel):
    kernel.ok("%buffer a int[2] = 7")
    for name, (content, cause) in REFUSED.items():
        if content:
            (kernel.cwd / name).write_bytes(content)
        text = kernel.fails(f"%buffer a from {name}", "UsageError").error.text
        assert name in text
        assert cause in text
    assert kernel.ok("%show a").tables("buffer")[0]["values"] == [7, 7]


def test_a_refused_save_leaves_the_file_alone(kernel):
    (kernel.cwd / "kept.png").write_bytes(b"precious")
    assert "not a picture" in kernel.fails("%buffer x float[4]\n%save x kept.png", "UsageError").error.text
    assert (kernel.cwd / "kept.png").read_bytes() == b"precious"
    assert "No such file" in kernel.fails("%save x nowhere/x.npy", "UsageError").error.text
    assert "%save NAME FILE" in kernel.fails("%save x", "UsageError").error.text


def test_an_empty_array_with_a_long_extent_is_not_walked(kernel):
    file = io.BytesIO()
    np.lib.format.write_array_header_1_0(file, {"descr": "|u1", "fortran_order": True, "shape": (1 << 30, 0, 0)})
    table, saved = through_device(kernel, "a.npy", file.getvalue())
    assert (table["values"], saved.shape) == ([], (1 << 30, 0, 0))
