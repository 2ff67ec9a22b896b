"""%check forgives rounding and nothing more."""

import re

import pytest

DOT = """
    __global__ void dot(const float *a, const float *b, float *c, double *d) {
        int t = blockIdx.x * 64 + threadIdx.x; float s = 0; double e = 0;
        for (int k = 0; k < 512; k++) s += a[t * 512 + k] * b[k], e += double(a[t * 512 + k]) * b[k];
        c[t] = s, d[t] = e;
    }
    %buffer a float[4096][512] = SCALE * normal()
    %buffer b float[512] = normal()
    %buffer c float[4096]
    %buffer d double[4096]
    dot<<<64, 64>>>(a, b, c, d);"""


def pair(declared, got, want, wanted=None):
    return f"%buffer got {declared} = {got}\n%buffer want {wanted or declared} = {want}\n%check got == want"


WRONG = {
    "every element off by one": "%buffer x float[1 << 20] = i + 1\n%check x == i",
    "off by one, against floats": pair("float[1 << 20]", "i + 1", "i"),
    "off by a little": "%buffer x float[1 << 20] = i + 0.03f\n%check x == i * 1.0f",
    "one element off": pair("float[1 << 20]", "i == 3 ? 1.51f : i * 0.5f", "i * 0.5f"),
    "a transpose that reads its neighbour": pair(
        "float[1024][1024]", "(col * 1024 + row + 1) * 0.1f", "(col * 1024 + row) * 0.1f"
    ),
    "whole numbers off by 0 to 2": pair("float[1024][1024]", "col * 1024 + row + i % 3", "col * 1024 + row"),
    "a large sum off by one": "%buffer t float[1] = 1000001\nint n = 1000000;\n%check t[0] == n",
    "a large double off by one": "%buffer t double[2] = (1LL << 45) + 1\n%check t == 1LL << 45",
    "a mask": pair("float[8][8]", "col > row ? -1e9f : 0", "col > row ? -1e9f : 0.01f * i"),
    "a wide mask": pair("float[1000]", "i % 100 ? -1e9f : 0", "i % 100 ? -1e9f : 0.01f * i"),
    "a wide mask of infinity": pair("float[1000]", "i % 100 ? INFINITY : 0", "i % 100 ? INFINITY : 1e-7f * i"),
    "a wide mask of ones": pair("float[1000]", "i % 100 ? 1 : 0", "i % 100 ? 1 : 1e-9f * i"),
    "a mask beside zeros": pair("float[1000]", "i ? -1e9f : 0.001f", "i ? -1e9f : 0"),
    "a mask that was rounded": pair("float[1000]", "i ? -1e30 - i : 2", "i ? -1e30 - i : 1", "double[1000]"),
    "far larger elements, a little off": pair(
        "float[1000]", "i < 10 ? 0 : 1e6f * i * (1 + i % 3 * 1e-6f)", "i < 10 ? 0.01f * i : 1e6f * i"
    ),
    "a geometric series": pair(
        "float[80]", "i < 8 ? 0 : exp(1.0 * i) * (1 + i % 3 * 1e-6)", "exp(1.0 * i)", "double[80]"
    ),
    "a mask in half": pair("half[1000]", "i % 100 ? -60000 : 1.5f", "i % 100 ? -60000 : 1"),
    "a mask in bfloat16": pair("__nv_bfloat16[1000]", "i % 100 ? -1e9f : 1.5f", "i % 100 ? -1e9f : 1"),
    "a mask in double": pair("double[1000]", "i % 100 ? -1e300 : 1 + 1e-9", "i % 100 ? -1e300 : 1"),
    "one small lane": pair(
        "float4[64]", "make_float4(1e9f, 1e8f * i, 1e9f, 0)", "make_float4(1e9f, 1e8f * i, 1e9f, 1)"
    ),
    "tiny numbers": pair("float[100]", "2e-20f * i", "1e-20f * i"),
    "a double that went through float": "%buffer x double[9] = (float)(i / 7.0)\n%check x == i / 7.0",
    "infinity for a large number": "%buffer x float[2] = INFINITY\n%check x == 1e300 + i",
    "a fraction for 64 bits": "%buffer x long long[4] = 2\n%check x == sqrt(4.0 + i)",
    "beyond 2^53": "%buffer x long long[2] = (1LL << 60) + 1\n%check x == 0x1p60 + 0 * i",
    "unsigned for signed": "%buffer x unsigned long long[2] = ~0ull\n%check x == 0 * i - 1",
    "signed for unsigned": "%buffer x long long[2] = -1\n%check x == ~0ull + 0 * i",
    "signed above unsigned": "%buffer x long long[2] = -1\n%check x > 0ull * i",
    "one unsigned number": "unsigned u = -1;\n%check u == -1",
    "a bool for 2": "%buffer x bool[2] = 1\n%check x == 1 + i",
    "an enum for a fraction": "enum E { A, B };\nE e[2] = {A, B};\n%check e == i + 0.5",
    "a 64-bit bound": "%buffer x long long[2] = 2\n%check x >= 2.5 + 0 * i",
    "a bound met only by rounding": "%buffer x float[2] = 0.7f\n%check x < 0.7 + 0 * i",
    "a NaN lane": "%buffer p float2[2] = make_float2(NAN, 1)\n%check p != make_float2(0, i + 2)",
    "a tolerance under a mask": pair("float[100]", "i ? -1e9f : 2", "i ? -1e9f : 1") + " within 1e-3",
    "structs that differ only in padding": """
        struct P { char c; int n; };
        P a, b; memset(&a, 1, sizeof a); memset(&b, 2, sizeof b); a.c = b.c = 0; a.n = b.n = 0;
        %check a != b""",
    "a struct's small member": """
        struct P { float m[6][6]; };
        P a{}, b{}; a.m[0][0] = b.m[0][0] = 1e9; b.m[5][5] = 1;
        %check a == b""",
    "a NaN in a library's struct": "std::vector<std::array<float, 2>> a{{1, NAN}}, b = a;\n%check a == b",
    "a template's member": "template <class T> struct W { T a, b; };\nW<double> p{1e9, 1}, q{1e9, 1.001};\n%check p == q",
    "longer text": 'char t[8] = "abc";\n%check t == "ab"',
    "a long double member": "struct L { long double v; };\nL a{1}, b{2};\n%check a == b",
    "bit-fields": "struct B { int a : 4, b : 4; float f; };\nB p{1, 1, 1}, q{1, 2, 1};\n%check p == q",
    "a struct with a namesake": """
        namespace n { struct P { int a, b; }; }
        struct P { float a, b; };
        n::P p{1000000000, 0}, q{1000000001, 0};
        %check p == q""",
}

RIGHT = {
    "sums that cancel": "#define SCALE 1\n" + DOT + "\n%check c == d",
    "large sums that cancel": "#define SCALE 1e6f\n" + DOT + "\n%check c == d",
    "small sums that cancel": "#define SCALE 1e-6f\n" + DOT + "\n%check c == d",
    "sums that cancel, under a mask": "#define SCALE 1\n"
    + DOT
    + "\n%buffer c float[4096] = i % 8 ? -1e9f : c\n%check c == (i % 8 ? -1e9 : d)",
    "sums that cancel, then relu": "#define SCALE 1\n"
    + DOT
    + "\n%buffer c float[4096] = fmaxf(c, 0)\n%check c == fmax(d, 0.0)",
    "a running sum": """
        %buffer x float[4096] = normal()
        auto got = host(x); std::vector<double> want(got.begin(), got.end());
        std::partial_sum(got.begin(), got.end(), got.begin());
        std::partial_sum(want.begin(), want.end(), want.begin());
        %check got == want""",
    "one sum that cancels to 0": "float got[] = {0.1f + 0.2f + 0.4f - 0.7f, 1, 2};\n%check got == i",
    "rows that cancel to 0": """
        %buffer u float[512] = 300 * normal()
        %buffer w float[512] = 300 * normal()
        %buffer x float[512] = u + w - u - (i % 4 ? 0 : w)
        %check x == (i % 4 ? w : 0)""",
    "a mean that was subtracted": "%buffer u float[999] = 1000 * normal()\n%buffer x float[999] = u - 7.001f\n%check x == u - 7.0",
    "a sine's zeros": "%buffer x float[256] = sinpif(i / 32.0f)\n%check x == sin(M_PI * i / 32)",
    "a line through 0": "%buffer x float[100000] = __fmul_rn(i, 0.1f) - 5000\n%check x == i * 0.1 - 5000",
    "integers that a float can't hold": "%buffer x float[9] = 1e8f + i\n%check x == 100000000 + i",
    "half": "%buffer x half[4096] = i * 1e-8f + i * i * 1e-3f\n%check x == i * 1e-8 + i * i * 1e-3",
    "bfloat16": "%buffer x __nv_bfloat16[4096] = i\n%check x == i",
    "64 bits": "%buffer x unsigned long long[4] = ~0ull - i\n%check x == ~0ull - i\n%check x > -1 + 0 * i",
    "bounds": "%buffer x float[2] = 0.1f\n%check x <= 0.1 + 0 * i\n%check x <= 0.1\n%check x[0] >= 0.1",
    "rows and columns in a range": "%buffer m int[3][4] = 10 * row + col\n%check m[5:11] == 10 * row + col",
    "a struct with rounded members": """
        using real = float; constexpr int N = 7; enum Kind { ONE };
        struct P { real m[N][N]; Kind kind; };
        P a{}, b{}, c{}; a.m[6][6] = 1; b.m[6][6] = 1.000001f;
        %check a == b
        %check a != c""",
    "structs of the library, templates and derived structs": """
        #include <complex>
        template <class T> struct W { T a[2]; };
        struct D : W<float> { float2 b; };
        std::vector<std::complex<float>> c{{1, 2}}, d{{1, 2.000001f}};
        std::vector<std::array<double, 2>> e{{1, 2}}, f{{1, 2 + 1e-15}};
        D g{1, 2, 3, 4}, h{1, 2, 3, 4.000001f};
        %check c == d
        %check e == f
        %check g == h""",
    "text": 'std::string s = "abc"; char t[8] = "abc";\n%check s == "abc"\n%check t == "abc" "a hint"',
}


@pytest.mark.parametrize("case", WRONG)
def test_a_wrong_answer_fails(kernel, case):
    kernel.fails(WRONG[case], "CheckFailed")


@pytest.mark.parametrize("case", RIGHT)
def test_rounding_is_forgiven(kernel, case):
    assert "Check passed" in kernel.ok(RIGHT[case]).text


SIZES = """
    std::vector<int> two = {0, 1}, four = {0, 1, 2, 3};
    __device__ int symbol[4] = {0, 1, 2, 3};
    std::vector<int> counting() { return {0, 1, 2, 3}; }
    int grid[3][2] = {{0, 1}, {2, 3}, {4, 5}};
    %buffer x int[2] = i
    %buffer m float[2][3] = i
    %buffer t float[3][2] = i
    %buffer flat float[6] = i"""


def test_sizes_must_agree(kernel):
    kernel.ok(SIZES)
    for check, one, other in [
        ("two == four", "has 2 elements", "has 4"),
        ("four == two", "has 4 elements", "has only 2"),
        ("two <= four", "has 2 elements", "has 4"),
        ("two == four[0:3]", "has 2 elements", "has 3"),
        ("x == four + 0 * i", "has 2 elements", "has 4"),
        ("x == 2 * flat - x", "has 2 elements", "has 6"),
        ("x == symbol", "has 2 elements", "has 4"),
        ("x == counting()", "has 2 elements", "has 4"),
        ("x == counting() + 0 * i", "has 2 elements", "has 4"),
        ("m == t", "[2][3]", "[3][2]"),
        ("m == t * 1", "[2][3]", "[3][2]"),
        ("m == grid", "[2][3]", "[3][2]"),
    ]:
        text = kernel.fails(f"%check {check}", "CheckFailed").error.text
        assert one in text and other in text, check
    assert "Warning" not in kernel.ok("%check four == symbol").text
    assert "symbol has 4 elements" in kernel.fails("%check flat == symbol", "UsageError").error.text
    kernel.ok("""
        float *p = flat;
        %check m == flat
        %check flat == t * 1
        %check m[0:] == t
        %check two[0:2] == four
        %check two == four[0:2]
        %check two == four[0:]
        %check x == symbol[2:4] - 2
        %check x == flat[i]
        %check x == p""")


@pytest.mark.parametrize(
    "check",
    ["x == (i + 1) * 1.0003f", "x[5] == 6.001", "x == i + 1.002f", "tiny == 0"],
)
def test_a_near_miss_suggests_a_tolerance_that_passes(kernel, check):
    kernel.ok("%buffer x float[100] = i + 1\n%buffer tiny float[4] = 3e-7f * i")
    suggestion = re.search(r"`(within .*)`", kernel.fails(f"%check {check}", "CheckFailed").error.text)
    kernel.ok(f"%check {check} {suggestion[1]}")


@pytest.mark.parametrize("check", ["x == 2 * i", "n == i + 1e-9", "x > i + 1.0001f", "x == (i ? i + 1.001f : NAN)"])
def test_a_wide_miss_suggests_none(kernel, check):
    kernel.ok("%buffer x float[100] = i + 1\n%buffer n int[4] = i")
    assert "near miss" not in kernel.fails(f"%check {check}", "CheckFailed").error.text


@pytest.mark.parametrize(
    "code",
    [
        'std::vector<std::string> a{"x"}, b{"x"};',
        "std::vector<std::vector<int>> a{{1}}, b{{1}};",
        "struct V { virtual int f() { return 0; } int n; }; V a, b; a.n = 1; b.n = 2;",
    ],
)
def test_objects_are_not_judged_by_their_bytes(kernel, code):
    kernel.ok(code)
    for relation in ("==", "!="):
        assert "let C++ compare" in kernel.fails(f"%check a {relation} b", "UsageError").error.text


def test_an_infinite_tolerance_is_refused(kernel):
    kernel.fails("%check 1.0 == 2 within INFINITY", "UsageError")
