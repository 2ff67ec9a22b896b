"""%%each, %%time and %%sweep."""

import pytest

KERNELS = """
#define STEP 1
const int N = 64;
__global__ void add(float *x, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) x[i] += STEP;
}
__global__ void twice(float *x, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) x[i] *= 2;
}
__global__ void gather(float *x, int n, int stride) { x[threadIdx.x * stride % n] += 1; }
%buffer x float[N] = i
"""


@pytest.fixture
def book(kernel):
    kernel.ok(KERNELS)
    return kernel


def rows(result, kind):
    (table,) = result.tables(kind)
    return table["rows"]


def values(kernel, name="x"):
    return kernel.ok(f"%show {name}").tables("buffer")[0]["values"]


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("a=1,31,1000", [1, 31, 1000]),
        ("a = -2, 0x10 , 1 << 10  // a comment", [-2, 16, 1024]),
        ("a=32:128:32", [32, 64, 96, 128]),
        ("a=1:3", [1, 2, 3]),
        ("a=1:6:4,9", [1, 5, 9]),
        ("a=3:1:-1", [3, 2, 1]),
        ("a=1:1000:*10", [1, 10, 100, 1000]),
        ("a=0:0.3:0.1", [0, 0.1, 0.2, 0.3]),
        ("a=1,2.5", [1, 2.5]),
        ("a=1,5000000000", [1, 5e9]),
        ("a=N / 2:N:N / 2", [32, 64]),
        ("a=N - 1,N > 1 ? 7 : 8,std::max(1, 2)", [63, 7, 2]),
    ],
)
def test_each_takes_lists_ranges_and_expressions(book, arguments, expected):
    printed = book.ok(f'%%each {arguments}\nprintf("%.15g\\n", (double)a);').stdout
    assert [float(line) for line in printed.split()] == expected


def test_parameters_have_their_values_types(kernel):
    cell = '%%each a=1 b=0.5f c=0.5 d=1:2 e=true\nprintf("%zu %zu %zu %d %zu;", sizeof a, sizeof b, sizeof c, d / 2, sizeof e);'
    assert kernel.ok(cell).stdout == "4 4 8 0 1;4 4 8 1 1;"


def test_tuples_vary_together_and_the_last_parameter_fastest(kernel):
    result = kernel.ok('%%each rows,cols=(1,1),(3, 1025) k=7,8\nprintf("%d %d %d;", rows, cols, k);')
    assert result.stdout == "1 1 7;1 1 8;3 1025 7;3 1025 8;"
    assert "rows = 3, cols = 1025, k = 7" in result.text


def test_each_starts_from_the_same_buffers_and_leaves_one_result(book):
    result = book.ok("%%each version=add,twice,add\nversion<<<1, N>>>(x, N);\n%show x[3:4]")
    assert [table["values"] for table in result.tables("buffer")] == [[4], [6], [4]]
    assert [row["kernel"] for row in rows(result, "launches")] == ["add", "twice", "add"]
    assert values(book)[:3] == [1, 2, 3]


def test_a_parameter_is_local_to_its_cell(book):
    book.ok("int size = 5;")
    book.ok("%%each size=1,3 N=2\n%buffer y int[size] = size * N\n%check y == size * N")
    assert book.ok("size + N").result == "69"
    assert values(book, "y") == [6, 6, 6]


def test_buffers_are_restored_once_in_a_cell_that_runs_in_parts(book):
    result = book.ok("%%each n=N,N\nadd<<<1, n>>>(x, N);\n%timings on\nadd<<<1, N>>>(x, N);\n%check x == i + 2")
    assert len(rows(result, "launches")) == 4


def test_a_repeated_cell_may_reset_the_notebook(book):
    assert book.ok('%%each a=1,2\n%reset\nprintf("%d;", a);').stdout == "1;2;"


@pytest.mark.parametrize("line", ["%%each n=1", "%%time", "%%sweep n=1", "%%interact n=1"])
def test_a_magic_with_no_code_below_it(kernel, line):
    assert "nothing to repeat" in kernel.fails(line, "UsageError").error.text


def test_define_reaches_an_earlier_kernel_and_then_gives_way(book):
    book.ok("%%each --define STEP=2,5\nadd<<<1, N>>>(x, N);\n%check x == i + STEP")
    book.ok("add<<<1, N>>>(x, N);\n%check x == i + 6")


@pytest.mark.parametrize("flags", ["", "// flags: -rdc=true\n"], ids=["split", "nvcc"])
def test_define_wins_over_a_programs_own(kernel, flags):
    cell = f'%%each --define T=double\n{flags}#define T int\nint main() {{ printf("%zu;", sizeof(T)); }}'
    assert kernel.ok(cell).stdout == "8;"


def test_a_refused_launch_is_a_row(book):
    found = rows(book.ok("%%each block=64,2048\nadd<<<1, block>>>(x, N);"), "launches")
    assert [row["parameters"] for row in found] == [{"block": 64}, {"block": 2048}]
    assert "2048 threads in a block; this device allows 1024" in found[1]["error"]
    assert values(book)[0] == 1


def test_a_check_that_a_refusal_kept_from_running_does_not_pass(book):
    result = book.fails("%%each block=2048,64\nadd<<<1, block>>>(x, N);\n%check x == i + 1", "LaunchError")
    assert "line 2: with block = 2048" in result.error.evalue
    assert len(rows(result, "launches")) == 2


@pytest.mark.parametrize("magic", ["each", "sweep"])
def test_a_failed_check_names_its_combination(book, magic):
    cell = f"%%{magic} block=64,32,16\nadd<<<1, block>>>(x, N);\n%check x == i + 1"
    assert "line 3: with block = 32: 32 of 64" in book.fails(cell, "CheckFailed").error.evalue
    assert "with block = 64" in book.ok(f"%%expect CheckFailed\n{cell}").text


def test_each_above_other_magics(book):
    launch = "gather<<<1, 32>>>(x, N, stride);"
    profiles = book.ok(f"%%each stride=1,2\n%%profile sim\n{launch}").tables("profile")
    assert [sum(row["global_sectors"] for row in table["rows"]) for table in profiles] == [8, 16]
    book.ok("%buffer x float[N] = i")
    assert len(book.ok(f"%%each stride=1,2\n%%time\n{launch}").tables("time")) == 2
    assert values(book)[:3] == [1, 1, 3]


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ("%%each", "what should vary"),
        ("%%each n", "NAME=VALUES"),
        ("%%each n=", "is missing"),
        ("%%each n=1,,2", "is missing"),
        ("%%each n=1 n=2", "given twice"),
        ("%%each n=1\n%%sweep n=2", "given twice"),
        ("%%each n=5:1", "never reaches"),
        ("%%each n=1:5:0", "never reaches"),
        ("%%each n=1:", "FIRST:LAST"),
        ("%%each n=1:2000000000", "more than 100000 values"),
        ("%%each n=1:100 m=1:100", "10000 combinations; the limit is 4096"),
        ("%%each n,m=(1,2),(3)", "`(3)`"),
        ("%%each n,m=1,2", "vary together"),
        ("%%each n=1 unused=1,2", "never uses the parameter unused"),
        ("%%each n=1 i=1,2", "never uses the parameter i"),
        ("%%each n=1 --define UNUSED=1,2", "macro UNUSED"),
        ("%%each n=1 --bytes 4", "no option --bytes"),
        ("%%sweep n=1 --byte 4", "Did you mean --bytes"),
        ("%%sweep n=1 --bytes", "one expression"),
        ("%%sweep n=1 --flops -n", "negative"),
        ("%%sweep n=1 --flops 1.0 / (n - 1)", "finite"),
        ("%%time n=1", "%%sweep does"),
    ],
)
def test_misuse(book, line, complaint):
    assert complaint in book.fails(f"{line}\nadd<<<1, 1>>>(x, n);", "UsageError").error.text


def test_values_of_different_types_are_explained(book):
    assert "of one type" in book.fails("%%each k=add,gather\nk<<<1, 1>>>(x, 1);", "CompileError").error.text


def test_time_shows_one_runs_output_and_leaves_one_runs_result(book, simulated):
    result = book.ok('%%time\nadd<<<1, N>>>(x, N);\nputs("once");\n%check x == i + 1')
    (row,) = rows(result, "time")
    assert result.stdout == "once\n" and result.text.count("passed") == 1 and not result.tables("launches")
    assert row["runs"] >= 1 and row["low_ms"] <= row["ms"] <= row["high_ms"] and row["simulated"] == simulated
    assert row["kernel_ms"] > 0 and row["copy_ms"] == 0 and row["fits_l2"]
    assert "fits in the L2 cache" in result.text
    assert values(book)[0] == 1


def test_time_tells_the_host_from_transfers_and_kernels(book):
    cell = """%%time
    #include <unistd.h>
    float copy[N];
    usleep(20000);
    cudaMemcpy(copy, x, sizeof copy, cudaMemcpyDeviceToHost);"""
    (row,) = rows(book.ok(cell), "time")
    assert row["kernel_ms"] == 0 and row["copy_ms"] > 0 and row["ms"] >= 20
    assert row["host_ms"] == pytest.approx(row["ms"] - row["copy_ms"])


def test_time_fails_as_its_cell_does(book):
    book.fails("%%time\nadd<<<1, 2048>>>(x, N);", "LaunchError")
    assert "no statement" in book.fails("%%time\n__global__ void idle() {}", "UsageError").error.text


def test_rates_use_the_cells_variables_and_only_a_gpu_has_peaks(book, simulated):
    book.ok("const int big = WARPBOOK_SIMULATED ? 1 << 21 : 1 << 27;\n%buffer y float[big]\nint m = 0;")
    cell = """%%time --bytes 2.0 * m * sizeof(float) --flops m
    int m = WARPBOOK_SIMULATED ? 256 : big;
    add<<<m / 256, 256>>>(y, m);"""
    result = book.ok(cell)
    (row,) = rows(result, "time")
    assert row["bytes"] == 8 * row["flops"] == 8 * (256 if simulated else 1 << 27)
    assert "does not fit in the L2" in result.text
    assert ("of the measured peak" in result.text) == ("the limit is memory" in result.text) == (not simulated)
    if simulated:
        assert result.text.index("global sectors") < result.text.index("CPU time") and "bytes_per_s" not in row
    else:
        assert row["bytes_per_s"] == pytest.approx(row["bytes"] / min(row["kernel_ms"], row["ms"]) * 1000)
        assert "wb_" not in book.ok("%who").text


def test_sweep_has_a_row_for_each_combination(book, simulated):
    result = book.ok('%%sweep block=32,256,2048 --bytes 8 * block\nadd<<<1, block>>>(x, N);\nprintf("%d;", block);')
    small, large, refused = rows(result, "sweep")
    assert result.stdout == "32;256;2048;"
    assert (small["parameters"], small["bytes"], large["bytes"]) == ({"block": 32}, 256, 2048)
    assert 0 < small["occupancy"] < large["occupancy"] == 1
    assert "2048 threads" in refused["error"] and "ms" not in refused
    assert [row for row in (small, large) if row.get("best")] == (
        [] if simulated else [min(small, large, key=lambda row: row["ms"])]
    )
    assert "block" in result.labels
    assert values(book)[-1] == 64


@pytest.mark.simulator
def test_a_simulated_sweep_leads_with_counts(book):
    result = book.ok("%%sweep stride=1,2\ngather<<<1, 32>>>(x, N, stride);")
    assert [row["global_sectors"] for row in rows(result, "sweep")] == [8, 16]
    assert result.text.index("global sectors") < result.text.index("CPU time")


@pytest.mark.simulator
@pytest.mark.parametrize(
    ("code", "charted"),
    [
        ("gather<<<1, 32>>>(x, N, k);", ["global sectors"]),
        ("for (int j = 0; j < k; j++) idle<<<1, 32>>>();", ["launches"]),
        ("idle<<<k, 32>>>();", []),
    ],
)
def test_a_simulated_sweep_charts_what_differs(book, code, charted):
    book.ok("__global__ void idle() {}")
    result = book.ok(f"%%sweep k=1,2\n{code}")
    assert [label for label in result.labels if label in ("global sectors", "launches")] == charted
    assert ("No count differs" in result.text) == (not charted)


def test_a_long_sweep_shows_progress_and_keeps_its_rows_when_interrupted(book):
    started = book.start("%%sweep k=1:4000\n#include <unistd.h>\nusleep(20000 + k);")
    book.wait_for(lambda result: "of 4000" in result.text and "(1 of" not in result.text)
    book.interrupt()
    result = book.finish(started)
    assert result.error.ename == "KeyboardInterrupt"
    assert rows(result, "sweep")[0]["parameters"] == {"k": 1} and "of 4000" not in result.text
    assert values(book)[1] == 1


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("%%each n=1,2\nint n = 5;\nn", "declares it again"),
        ("%%sweep n=1,2\nconst int n = 5, m = n;\nm + n", "declares it again"),
        ("%%time\n%%sweep n=1,2\nn", "on one %%sweep"),
    ],
)
def test_repeats_that_would_mislead_are_refused(kernel, code, words):
    error = kernel.fails(code, "UsageError").error
    assert error.evalue.startswith("line 2")
    assert words in error.text


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("%%each M=4,8", "--define M"),
        ("%%each --define C=4,8", "#define C"),
        ("%%each --define v=4,8", "#define v"),
        ("%%each T=float,double", "--define T"),
    ],
)
def test_a_name_that_cannot_vary_so_is_refused_and_left_alone(kernel, line, words):
    kernel.ok("#define M 1\nconst int C = 2;\nint v = 3;")
    assert words in kernel.fails(f"{line}\nM + C + v", "UsageError").error.text
    assert kernel.ok("M + C + v").result == "6"


def test_a_parameter_that_hides_a_kernels_constant_gets_one_warning(kernel):
    kernel.ok("const int TILE = 16, n = 4;\n__global__ void tiled(int n) { assert(n < TILE); }")
    assert kernel.ok("%%each TILE=4,8\ntiled<<<1, TILE>>>(0);").text.count("earlier constant") == 1
    assert "constant" not in kernel.ok("%%each n=1,2\ntiled<<<1, TILE>>>(n);").text


def test_a_define_ends_with_its_cell(kernel):
    kernel.ok("int mode() {\n#ifdef MODE\nreturn MODE;\n#else\nreturn 0;\n#endif\n}")
    assert kernel.ok('%%each --define MODE=1,2\nprintf("%d", mode());').stdout == "12"
    assert kernel.ok("mode()").result == "0"


def test_a_buffer_that_is_read_and_then_made_again_is_restored(kernel):
    kernel.ok("%buffer y int[2] = 10")
    kernel.ok("%%each b=1,2\n%buffer y int[2] = y + b\n%check y == 10 + b")
    kernel.ok("%%each b=1,2\n%check y == 12\n%buffer y int[2] = b")
    kernel.ok("%%time\n%buffer y int[2] = y + 1")
    kernel.ok("%check y == 3")
    kernel.ok("%%each b=1,2\n%buffer y int[2] = b\n%timings off\n%check y[0] + 0 * b == b")
    kernel.ok("%%each b=1,2,3\n%buffer y int[b] = b\n%check y == b")


def test_a_cell_that_reads_input_is_not_timed(kernel):
    result = kernel.fails('%%time\nint n; scanf("%d", &n);', "UsageError", stdin=["1", "2"])
    assert (len(result.prompts), "reads input" in result.error.evalue) == (1, True)
