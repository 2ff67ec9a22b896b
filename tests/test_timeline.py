"""%%timeline."""

import pytest

KERNEL = "__global__ void add(float *x) { x[blockIdx.x * blockDim.x + threadIdx.x] += 1; }\n"
PIPELINE = """%%timeline
const int n = 1 << 14;
%buffer x float[2 * n] = i
float *pinned;
cudaMallocHost(&pinned, 2 * n * sizeof(float));
for (int k = 0; k < 2 * n; k++) pinned[k] = 0;
cudaStream_t streams[2];
for (int k = 0; k < 2; k++) {
    cudaStreamCreate(&streams[k]);
    cudaMemcpyAsync(x + k * n, pinned + k * n, n * sizeof(float), cudaMemcpyHostToDevice, streams[k]);
    add<<<n / 256, 256, 0, streams[k]>>>(x + k * n);
}
cudaEvent_t done;
cudaEventCreate(&done);
cudaEventRecord(done, streams[0]);
cudaStreamWaitEvent(streams[1], done);
cudaMemcpyAsync(pinned, x, 2 * n * sizeof(float), cudaMemcpyDeviceToHost, streams[1]);
%check x == 1
add<<<1, 32>>>(x);
"""
OPERATIONS = [
    (1, "copy to device"),
    (1, "add"),
    (2, "copy to device"),
    (2, "add"),
    (2, "copy to host"),
    (0, "add"),
]


def rows_of(result):
    (table,) = result.tables("timeline")
    return table["rows"]


def operations(result):
    return [(row["stream"], row["operation"]) for row in rows_of(result)]


def assert_pipeline(result):
    assert operations(result) == OPERATIONS
    rows = rows_of(result)
    assert min(row["start_ms"] for row in rows) == 0 and all(row["end_ms"] >= row["start_ms"] for row in rows)
    for before, after in [(0, 1), (2, 3), (3, 4), (1, 4), (4, 5)]:
        assert rows[before]["end_ms"] <= rows[after]["start_ms"] + 0.002


def test_streams_keep_their_order_and_magics_are_left_out(kernel, simulated):
    kernel.ok(KERNEL)
    result = kernel.ok(PIPELINE)
    assert_pipeline(result)
    assert all(row["simulated"] == simulated for row in rows_of(result))
    assert ("not a GPU's timing" in result.text) == simulated
    assert "<img" in result.displays[-1]["text/html"] and not result.tables("launches")


@pytest.mark.simulator
def test_the_simulator_lets_independent_streams_overlap(kernel):
    kernel.ok(KERNEL)
    rows = rows_of(kernel.ok(PIPELINE))
    assert rows[0]["start_ms"] == rows[2]["start_ms"] == 0
    assert sorted(rows[4]["after"]) == [1, 3]


@pytest.mark.gpu
def test_without_cupti_events_serve_and_it_says_so(fresh_kernel, tmp_path):
    kernel = fresh_kernel(WARPBOOK_CUPTI=tmp_path / "missing.so")
    kernel.ok(KERNEL)
    result = kernel.ok(PIPELINE)
    assert_pipeline(result)
    assert "come from CUDA events" in result.text


def test_a_whole_program(kernel):
    program = """int main() {
        float *x, first = 0;
        cudaMalloc(&x, 128);
        cudaMemcpy(x, &first, 4, cudaMemcpyHostToDevice);
        add<<<1, 1>>>(x);
        cudaDeviceReset();
    }"""
    assert operations(kernel.ok(f"%%timeline\n{KERNEL}{program}")) == [(0, "copy to device"), (0, "add")]


def test_each_run_has_a_timeline_of_its_own(kernel):
    kernel.ok(KERNEL + "%buffer x float[32]")
    result = kernel.ok("%%each n=2,0,1\n%%timeline\nfor (int k = 0; k < n; k++) add<<<1, 32>>>(x);")
    assert [len(table["rows"]) for table in result.tables("timeline")] == [2, 0, 1]
    assert "No kernel or copy ran" in result.text
    assert kernel.ok("add<<<1, 32>>>(x);").tables("launches")[0]["rows"][0]["ms"] > 0


def test_a_very_long_timeline_says_what_is_left_out(kernel):
    kernel.ok(KERNEL + "%buffer x float[32]")
    result = kernel.ok("%%timeline\nfor (int k = 0; k < 10500; k++) add<<<1, 1>>>(x);")
    assert f"{10500 - len(rows_of(result)):,} later operations are left out" in result.text


def test_failures_are_the_cells_own(kernel):
    kernel.ok(KERNEL)
    kernel.fails("%%timeline now\n1", "UsageError")
    assert not kernel.fails("%%timeline\nadd<<<1, 1>>>(nullptr);", "DeviceFault").tables("timeline")
