"""Extents, ranges and fills never overflow or lose bits in silence, and values are shown as they are."""

import pytest


def values(kernel, code):
    return kernel.ok(code).tables("buffer")[-1]["values"]


@pytest.mark.parametrize(
    "line",
    [
        "%buffer o char[q * q + 4]",
        "%buffer o char[2][u * u + 4]",
        "%buffer o char[SQUARE(q) + 4] = 1",
        "%buffer o char[65536 * 65536 + 4]",
        "%buffer o char[(q << 16) + 4]",
        "%buffer o char[(size_t)(q * q) + 4]",
        "%buffer o char[big + big + 6]",
        "%buffer o char[std::max(q * q, 4)]",
        "%buffer o char[(1ull << 32) * (1ull << 32) + 4]",
        "%show x[0:q * q + 2]",
        "%check x[q * q:] == 0",
        "%check x[q * q] == 0",
        "%check x == x[q * q:] + 0 * i",
        "x[q * q + 1]",
    ],
)
def test_an_overflow_is_refused(kernel, line):
    kernel.ok("#define SQUARE(n) ((n) * (n))\nint q = 65536, big = INT_MAX; unsigned u = q;\n%buffer x int[4]")
    text = kernel.fails(line, "UsageError").error.text
    assert "overflows" in text and "wb" not in text
    assert [row["name"] for row in kernel.ok("%buffers").tables("buffers")[0]["rows"]] == ["x"]


def test_arithmetic_that_fits_keeps_its_meaning(kernel):
    kernel.ok("""
        template <int N> constexpr int twice = 2 * N;
        template <int N> int thrice() { return 3 * N; }
        struct { int a : 4; } bits{3}; struct T { int v; };
        int n = 5, *p = &n; unsigned one = 1; std::vector<int> v(3);""")
    extents = {
        "20 - n - 3 * 2": 9,
        "100 / n * 2 % 7 << 1 + 1": 20,
        "64 >> 2 << 1": 32,
        "one - 3 + 10": 8,
        "-n * -2 + *p * 2": 20,
        "(int)-n + 7": 2,
        "n > 2 && n < 9 ? n + 1 : n * 2": 6,
        "2 * twice<1 + 2> + 1": 13,
        "thrice<1 + 1>() * 2": 12,
        "sizeof(T *) * 2 + sizeof(int[1 + 1])": 24,
        "static_cast<size_t>(n * 1.5) * 2": 14,
        "bits.a * v.size() - 1": 8,
        "n & 4 | 1 + 1": 6,
        "[&] { int *r = p; return *r + 1; }() * 2": 12,
    }
    kernel.ok("\n".join(f"%buffer b{index:02} char[{extent}]" for index, extent in enumerate(extents)))
    rows = kernel.ok("%buffers").tables("buffers")[0]["rows"]
    assert [row["bytes"] for row in rows] == list(extents.values())


def test_a_macro_does_not_change_a_magics_own_code(kernel):
    kernel.ok("#define Type float\n#define value 2\n#define count 3\n#define apply(f) f\n#define store(a) a")
    assert values(kernel, "%buffer x Type[count * 1] = i * value\n%check x == 2 * i\n%show x[0:1 + 2]") == [0, 2, 4]


def test_a_fraction_is_no_index(kernel):
    assert "integer" in kernel.fails("%buffer x int[4]\n%check x[1.5] == 0", "CompileError").error.evalue


@pytest.mark.parametrize(
    ("line", "first"),
    [
        ("unsigned char[300] = i", 256),
        ("unsigned[4] = 1 - i", 2),
        ("int[4] = (1LL << 30) * i", 2),
        ("int[4] = 1e9f * i", 3),
        ("short[4] = i ? NAN : 0", 1),
        ("unsigned char[4] = 0.5f - i", 2),
        ("float[4] = 16777215 + i", 2),
        ("double[4] = (1LL << 53) + i", 1),
        ("half[4096] = i", 2049),
        ("half[4] = 3e4f * i", 3),
        ("half[4] = 1e-9f * i", 1),
        ("__nv_bfloat16[300] = i", 257),
        ("float[4] = 1e300 * i", 1),
    ],
)
def test_a_value_that_the_type_cannot_hold_gets_a_warning(kernel, line, first):
    text = kernel.ok(f"%buffer x {line}").text
    assert "can't hold" in text and f"for i = {first}." in text


@pytest.mark.parametrize(
    ("line", "first"),
    [
        ("%buffer x long long[50000] = i * i", 46341),
        ("%buffer x float[4] = 0.5f * (INT_MAX - 1 + i)", 2),
        ("%buffer x long long[40] = 1 << i", 32),
        ("%buffer x long long[4] = (1LL << 62) * i", 2),
        ("%buffer x int[50000]\n%check x == (i * i < 0 ? 0 : 0)", 46341),
    ],
)
def test_an_overflow_in_an_expression_gets_a_warning(kernel, line, first):
    text = kernel.ok(line).text
    assert "overflows" in text and f"for i = {first}." in text


def test_what_is_meant_gets_no_warning(kernel):
    result = kernel.ok("""
        namespace m { __device__ float2 operator*(int k, float2 v) { return {k * v.x, k * v.y}; } }
        using namespace m;
        %buffer a unsigned char[999] = uniform() * 256
        %buffer b unsigned char[999] = (unsigned char)i
        %buffer c unsigned[999] = i * 2654435761u
        %buffer d half[999] = i / 7.0
        %buffer e float[4] = i ? -INFINITY : NAN
        %buffer f bool[4] = i
        %buffer g int[4] = 255 << 24 | i
        %buffer h long long[2] = LLONG_MAX - 1 + i
        %buffer p float *[2] = 0
        %buffer v float2[2] = (i + 1) * make_float2(1, 2)""")
    assert not result.text.strip()
    assert values(kernel, "v") == [1, 2, 2, 4]


def test_an_index_that_hides_a_name_gets_a_warning(kernel):
    assert "`col` has two meanings" in kernel.ok("const int row = 3, col = 2;\n%buffer m int[row][col] = i % col").text
    assert "`i` has two meanings" in kernel.ok("int i = 1;\n%buffer x int[2]\n%check x <= i").text
    assert "two meanings" not in kernel.ok("%buffer n int[row][col] = 1\n%check i == 1\n%check x[i] == 0").text


def test_an_index_that_is_not_used_leaves_its_name_free(kernel):
    code = "#define row 5\n__device__ int col[2] = {7, 8};\n%buffer x int[2] = row + col[i]\nx"
    assert values(kernel, code) == [12, 13]


@pytest.mark.parametrize(
    ("code", "operand", "shown"),
    [
        ('std::vector<std::string> v{"a", "bc"};', "v", '["a", "bc"]'),
        ('std::vector<std::string> v{"a", "bc", "d"};', "v[1:]", '["bc", "d"]'),
        ('const char *v[] = {"a", "bc"};', "v", '["a", "bc"]'),
        ("std::vector<std::vector<int>> v{{1}, {2, 3}};", "v", "[[1], [2, 3]]"),
        ("std::vector<std::array<float, 2>> v{{1000001, 0.1f}};", "v", "[[1000001, 0.1]]"),
        ("std::vector<std::pair<int, double>> v{{1, 1.0000001}};", "v[0:1]", "[(1, 1.0000001)]"),
        ("std::vector<bool> v{true, false};", "v", "[true, false]"),
        ("#include <map>\nstd::map<int, int> v{{1, 2}};", "v", "{1: 2}"),
        ("int v[1][1][2][2] = {1, 2, 3, 4};", "v", "[[[[1, 2], [3, 4]]]]"),
        ("long double v = 1000000.5;", "v", "1000000.5"),
        ("__int128 v = -((__int128)1 << 64);", "v", "-18446744073709551616"),
        ("half v = 1000.5f;", "v", "1000.5"),
    ],
)
def test_values_are_shown_as_they_are(kernel, code, operand, shown):
    assert kernel.ok(f"{code}\n%show {operand}").text.strip() == f"{operand}: {shown}"
    if ":" not in operand:
        assert kernel.ok(operand).result == shown


@pytest.mark.parametrize(
    "definition",
    [
        "struct S { virtual void f() {} int n = 7; };",
        "struct S { long double n = 7; };",
        "struct S { int n : 4, m : 4; };",
        "#pragma pack(1)\nstruct S { char c; short n; char d; };",
        "struct P { float v; }; struct O { struct P { int v; }; }; struct S { O::P p; };",
    ],
)
def test_a_layout_is_not_guessed(kernel, definition):
    result = kernel.ok(definition + "\nS s[1] = {};\n%show s")
    assert not any("fields" in table for table in result.tables("buffer"))


def test_structs_are_shown_exactly(kernel):
    result = kernel.ok("struct S { long long n; };\n%buffer s S[2][1] = S{-(1LL << 60) - i}\ns")
    assert result.tables("buffer")[0]["values"] == [-(1 << 60), -(1 << 60) - 1]
    assert "[1][0]" in result.result


def test_a_struct_is_not_shown_by_its_conversion(kernel):
    assert values(kernel, "struct B { int n; operator bool() const { return true; } };\nB b{5};\nb") == [5]


def test_text_that_is_cut_says_so(kernel):
    assert kernel.ok("std::string(1 << 21, 'a')").result.endswith("(2097152 bytes in all)")
