"""What a file or a picture can't hold of an array is said."""

import base64
import io
import zlib

import numpy as np
import pytest
from PIL import Image

from test_files import npy_bytes, png_chunk, through_device


def test_16_bit_grey_keeps_every_bit(kernel):
    result = kernel.ok("%buffer u unsigned short[2][2] = i * 100\n%save u u.png\n%buffer v from u.png\n%show v")
    table = result.tables("buffer")[0]
    assert (table["type"], table["values"]) == ("unsigned short", [0, 100, 200, 300])
    assert np.array(Image.open(kernel.cwd / "u.png")).tolist() == [[0, 100], [200, 300]]
    assert ".npy" not in result.text


@pytest.mark.parametrize(
    ("colour_type", "samples", "pixel"),
    [
        (2, [1, 258, 65534], [1, 258, 65534, 65535]),
        (4, [258, 3], [258, 258, 258, 3]),
        (6, [1, 258, 65534, 513], [1, 258, 65534, 513]),
    ],
)
def test_16_bit_colour_keeps_every_bit(kernel, colour_type, samples, pixel):
    header = png_chunk(b"IHDR", bytes([0, 0, 0, 1, 0, 0, 0, 1, 16, colour_type, 0, 0, 0]))
    data = png_chunk(b"IDAT", zlib.compress(b"\0" + np.array(samples, ">u2").tobytes()))
    table, saved = through_device(kernel, "a.png", b"\x89PNG\r\n\x1a\n" + header + data + png_chunk(b"IEND", b""))
    assert (table["type"], saved.tolist()) == ("ushort4", [[pixel]])
    assert kernel.ok("%save a b.png\n%buffer b from b.png\n%show b").tables("buffer")[0]["values"] == pixel


def load(kernel, array):
    np.save(kernel.cwd / "a.npy", array)
    kernel.ok("%buffer a from a.npy")


@pytest.mark.parametrize(
    ("values", "dtype", "note"),
    [
        ([0, 100, 200, 300], "f4", "3 values were clipped to the range from 0 to 1. A"),
        ([-1, 0, 255, 256], "i4", "2 values were clipped to the range from 0 to 255. A"),
        ([0, 0.5, 1], "f8", "1 value was rounded to 8 bits. A"),
        ([np.inf, np.nan], "f2", "1 value was clipped to the range from 0 to 1. 1 value was NaN, and became 0. A"),
        (np.arange(256) / 255, "f4", None),
        (np.arange(256) / 255, "f2", None),
        ([0, 255], "i8", None),
        ([0, 1], "bool", None),
    ],
)
def test_saving_a_png_counts_what_it_loses(kernel, values, dtype, note):
    load(kernel, np.array([values], dtype))
    notes = kernel.ok("%save a a.png").text.splitlines()[1:]
    assert notes == ([f"{note} .npy file keeps every value."] if note else [])


def test_what_loading_leaves_out_is_said(kernel):
    (kernel.cwd / "two.npy").write_bytes(npy_bytes(np.zeros(1)) * 2)
    assert "136 more bytes" in kernel.ok("%buffer a from two.npy").text
    Image.new("L", (2, 2)).save(kernel.cwd / "film.png", save_all=True, append_images=[Image.new("L", (2, 2), 9)])
    assert "only its first picture" in kernel.ok("%buffer a from film.png").text


def test_structs_are_said_to_be_saved_as_bytes(kernel):
    assert "as its 8 bytes" in kernel.ok("struct P { int a; float b; };\n%buffer p P[2]\n%save p p.npy").text


@pytest.mark.parametrize(
    ("array", "line", "words"),
    [
        (np.arange(6.0).reshape(2, 3), "%image a --range 1 3", "runs from 1 to 3: 3 values."),
        (np.array([[[2.0, -1, 0.5]]]), "%image a", "runs from 0 to 1: 2 values."),
        (np.array([[[300, 0, 0]]]), "%image a", "runs from 0 to 255: 1 value."),
        (np.array([[[40.0, 1, 1]]]), "%image a", "Intensity runs from 0 to 255."),
        (np.array([[[9, 9, 9, 0]]], "u1"), "%image a", "drawn opaque"),
        (np.array([[[1, 1, 1, np.nan], [1, 1, 1, 1]]]), "%image a", "alpha: 1 value, 1; 1 NaN"),
        (np.zeros((1, 1, 3)), "%image a --grey", "do not apply"),
        (np.array([[123456, 149999]]), "%image a", "cells are rounded"),
        (np.array([16777216, 16777217], "i4"), "%plot a", "from 16777216 to 16777217"),
        (np.array([1, 1 + 2.0**-23], "f4"), "%plot a", "from 1 to 1.0000001"),
        (np.array([1, 1 + 1e-12]), "%hist a", "from 1 to 1.000000000001"),
        (np.array([2**60 + 1, 2**60]), "%plot a", f"from {2**60} to {2**60 + 1}"),
        (np.array([-(2**60), 2**60 + 1]), "%hist a", "rounded to 53 bits"),
        (np.array([1000.25, 1000.75]), "%hist a --bins 2", "1000.5 to 1000.8"),
        (np.ones((5, 4)), "%points a", "fourth number"),
    ],
)
def test_a_picture_says_what_it_does_not_show(kernel, array, line, words):
    load(kernel, array)
    assert words in kernel.ok(line).text


@pytest.mark.parametrize(("pixel", "options"), [([255, 0, 0, 1], ""), ([8, 0, 0, 1], "--range 0 8")])
def test_an_alpha_of_1_is_opaque_whatever_the_scale_of_the_colours(kernel, pixel, options):
    load(kernel, np.array([[pixel, [0, 0, 0, 0.2]]], "f4"))
    png = base64.b64decode(kernel.ok(f"%image a {options}").displays[0]["image/png"])
    assert np.array(Image.open(io.BytesIO(png))).tolist() == [[[255, 0, 0, 255], [0, 0, 0, 51]]]


@pytest.mark.parametrize("bins", [22, 49, 100])
def test_a_value_on_an_edge_is_counted_as_numpy_does(kernel, bins):
    load(kernel, np.arange(bins + 1))
    counts = kernel.ok(f"%hist a --bins {bins}").tables("hist")[0]["rows"][0]["counts"]
    assert counts == np.histogram(np.arange(bins + 1), bins)[0].tolist()


@pytest.mark.parametrize("line", ["%hist a --bins 2.5", "%image a --width 2.5"])
def test_a_fraction_is_not_cut_to_a_count(kernel, line):
    load(kernel, np.arange(10))
    assert "2.5" in kernel.fails(line, "UsageError").error.text
