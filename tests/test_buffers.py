"""%buffer, %buffers, %free and %show."""

import statistics

import pytest


def values(kernel, code):
    return kernel.ok(code).tables("buffer")[-1]["values"]


@pytest.mark.parametrize(
    ("line", "wanted"),
    [
        ("x int[3]", [0, 0, 0]),
        ("x unsigned char[2][2] = row * 10 + col", [0, 1, 10, 11]),
        ("x short[2][1][2] = 100 * row + chan - i", [0, 0, 98, 98]),
        ("x half[2] = i + 0.5f", [0.5, 1.5]),
        ("x __nv_bfloat16[2] = i", [0, 1]),
        ("x float2[2] = make_float2(i, -1)", [0, -1, 1, -1]),
        ("x int2[1] = {4, 5}", [4, 5]),
        ("x long long[1] = 1LL << 40 // a comment", [1 << 40]),
        ("x double[sizeof(short)] = i % 2 ? M_PI * 0 : 1;", [1, 0]),
        ("x float[0] = i", []),
    ],
)
def test_types_and_extents(kernel, line, wanted):
    assert values(kernel, f"%buffer {line}\n%show x") == wanted


def test_an_expression_sees_arrays_numbers_and_device_functions(kernel):
    kernel.ok("""
        #define HUNDRED 100
        __device__ int total(const int *p, int n) { int t = 0; while (n--) t += *p++; return t; }
        std::vector<int> v{1, 2, 3}; int grid[1][3] = {{10, 20, 30}}; int i = 999;
        %buffer a int[3] = i""")
    line = (
        "auto k = 2;\n%buffer b int[extent(a, 0)] = v * k + grid[0][col + row] + a[2 - i] * HUNDRED + total(a + 1, 2)"
    )
    assert values(kernel, line + "\nb") == [215, 127, 39]


def test_random_values_depend_only_on_name_index_and_seed(kernel):
    def drawn(line):
        return [
            float(word)
            for word in kernel.ok(f'%buffer {line}\nfor (float v : host({line[0]})) printf("%.9g ", v);').stdout.split()
        ]

    first = drawn("u float[4000] = uniform()")
    assert 0 <= min(first) <= max(first) < 1
    assert statistics.mean(first) == pytest.approx(0.5, abs=0.02)
    assert drawn("u float[5] = uniform()") == first[:5]
    assert drawn("u float[5] = uniform() --seed 1") != first[:5]
    assert drawn("w float[5] = uniform()") != first[:5]
    normal = drawn("n float[4000] = normal()")
    assert (statistics.mean(normal), statistics.stdev(normal)) == pytest.approx((0, 1), abs=0.06)


def test_running_the_line_again_refills_the_same_memory(kernel):
    kernel.ok("%buffer x int[4] = i\nint *first = x;")
    assert kernel.ok("%buffer x int[4]\nfirst == x && host(x)[3] == 0").result == "true"
    assert values(kernel, "%buffer x float[2] = 1\nx") == [1, 1]


def test_an_expression_sees_the_old_meaning_of_the_buffers_name(kernel):
    kernel.ok("""
        std::vector<int> w(1000); std::iota(w.begin(), w.end(), 0);
        %buffer w int[1000] = w
        int *first = w;
        %buffer w int[1000] = w[999 - i]
        %check w == 999 - i
        %check (w == first) == true
        %buffer w float[2][2 * extent(w, 0)] = w[col / 2] + row
        %check w == 999 - col / 2 + row""")


def test_a_buffer_of_structs(kernel):
    kernel.ok("struct P { float x; int id; };")
    assert kernel.ok("%buffer p P[3] = P{i * 0.5f, i}\nhost(p)[2].x + p[1].id").result == "2"
    kernel.ok("struct Q { unsigned char tag; float2 at; P two[2]; __device__ int f() { return 1; } };")
    (shown,) = kernel.ok("%buffer q Q[1] = Q{7, {1, 2}, {p[1], p[2]}}\nq").tables("buffer")
    assert shown["fields"] == ["tag", "at.x", "at.y", "two[0].x", "two[0].id", "two[1].x", "two[1].id"]
    assert shown["values"] == [7, 1, 2, 0.5, 1, 1, 2]
    kernel.ok("%check p == P{i * 0.5000001f, i}")
    assert "p[2].id is 2" in kernel.fails("%check p == P{i * 0.5f, i % 2}", "CheckFailed").error.text
    assert "`p` is dropped" in kernel.ok("struct P { double x; };").text


def test_show_takes_any_array(kernel):
    kernel.ok("""
        %buffer x int[100] = i
        float h[2][2] = {{1, 2}, {3, 4}}; std::vector<double> v{5, 6}; int *p = new int[2]{7, 8}, *d;
        cudaMalloc(&d, 8); cudaMemcpy(d, p, 8, cudaMemcpyHostToDevice);""")
    shown = kernel.ok("%show x[2:4] h v\n%show p[0:2]\n%show d[1:1 + 1]\n%show x[98:]").tables("buffer")
    assert [table["values"] for table in shown] == [[2, 3], [1, 2, 3, 4], [5, 6], [7, 8], [8], [98, 99]]
    assert shown[1]["shape"] == [2, 2]
    for line, words in [
        ("d", "range"),
        ("x[5:101]", "100 elements"),
        ("x[3:1]", "no range"),
        ("d[0:1 << 24]", "can't be read"),
        ("nothing", "nothing"),
    ]:
        assert words in kernel.fails(f"%show {line}", "UsageError").error.text


def test_listing_and_freeing(kernel):
    kernel.ok("%buffer a float[256]\n%buffer b int[2][3]")
    rows = kernel.ok("%free a\n%buffers").tables("buffers")[0]["rows"]
    assert [(row["name"], row["shape"], row["bytes"]) for row in rows] == [("b", [2, 3], 24)]
    assert "freed" in kernel.fails("a[0] = 1;", "CompileError").error.evalue
    kernel.fails("%free a", "UsageError")
    assert "%free b" in kernel.fails("cudaFree(b);", "UsageError").error.text
    assert values(kernel, "b") == [0] * 6


@pytest.mark.parametrize(
    ("line", "ename", "words"),
    [
        ("x float[1LL << 45]", "UsageError", "128 TiB"),
        ("x float[1LL << 40][1LL << 40]", "UsageError", "free"),
        ("x float[-1]", "UsageError", "negative"),
        ("x float", "UsageError", "extents"),
        ("x float[1][1][1][1]", "UsageError", "three"),
        ("--unifed x float[1]", "UsageError", "--unified"),
        ("x flot[1]", "CompileError", "flot"),
        ("x float[2.5]", "CompileError", "integer"),
        ("x float[2] = nothing", "CompileError", "nothing"),
    ],
)
def test_a_bad_line_loses_nothing(kernel, line, ename, words):
    kernel.ok("%buffer x int[1] = 7")
    error = kernel.fails(f"\n%buffer {line}", ename).error
    assert error.evalue.startswith("line 2")
    assert words in error.text
    assert "wb_" not in error.text
    assert values(kernel, "x") == [7]


def test_buffers_outlive_a_device_reset(kernel):
    kernel.ok("%buffer x int[2] = i + 1\ncudaDeviceReset();")
    assert values(kernel, "__global__ void k(int *x) { x[0] += x[1]; }\nk<<<1, 1>>>(x);\nx") == [3, 2]


@pytest.mark.simulator
def test_host_code_may_index_a_unified_buffer(kernel):
    kernel.ok("%buffer --unified u int[3] = i\nu[0] = u[2] + 5;")
    kernel.fails("abort();", "HostFault")
    assert values(kernel, "u[1] = 9;\nu") == [7, 9, 2]


@pytest.mark.gpu
def test_buffers_move_between_the_gpu_and_the_simulator(fresh_kernel):
    kernel = fresh_kernel()
    kernel.ok("__global__ void k(int *x) { x[0] += 1 + 10 * WARPBOOK_SIMULATED; }\n%buffer x int[2] = i\nint n = 4;")
    assert values(kernel, "%device use sim\nk<<<1, 1>>>(x);\nx") == [11, 1]
    assert values(kernel, "%device use 0\nk<<<1, 1>>>(x);\nx") == [12, 1]
    assert kernel.ok("n").result == "4"
