"""%grid, %occupancy, %ptx and %sass."""

import pytest

from harness import installed_prefix

SCALE = """\
__device__ float twice(float x) {
    return x + x;
}
__global__ void scale(float *x, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        x[i] = twice(__shfl_down_sync(~0u, x[i], 1));
}
__global__ void other(int *x) { atomicAdd(x, 1); }
"""

TILES = """
template <class T, int N> __global__ void tiles(T *x) {
    __shared__ T tile[N];
    tile[threadIdx.x] = x[threadIdx.x];
    __syncthreads();
    x[threadIdx.x] = tile[N - 1 - threadIdx.x];
}
"""


def runtime_blocks(kernel, name, block, shared=0):
    call = f"cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, {name}, {block}, {shared})"
    return int(kernel.ok(f"int blocks;\n{call};\nblocks").result)


def lines_with(table, instruction):
    return {row["line"] for row in table["rows"] if instruction in row["assembly"]}


def test_grid_counts_warps_idle_lanes_and_waves(kernel):
    kernel.ok(SCALE)
    result = kernel.ok("int n = 1 << 12;\n%grid scale<<<dim3(n >> 2, 3), {10, 10}>>>(nullptr, n);")
    (table,) = result.tables("grid")
    assert (table["grid"], table["block"]) == ([1024, 3, 1], [10, 10, 1])
    assert (table["warps_per_block"], table["idle_lanes"]) == (4, 28)
    assert table["blocks_per_sm"] == runtime_blocks(kernel, "scale", 100)
    assert table["waves"] == -(-3072 // (table["sm_count"] * table["blocks_per_sm"]))
    assert "(6,9) to (9,9)" in result.text
    assert not result.tables("launches")


def test_grid_takes_templates_and_shared_memory(kernel):
    (table,) = kernel.ok(TILES + "%grid tiles<float, 64><<<std::min<int>(9, 7), 64, 30000>>>").tables("grid")
    assert table["grid"] == [7, 1, 1]
    assert table["blocks_per_sm"] == runtime_blocks(kernel, "tiles<float, 64>", 64, 30000)


def test_occupancy_names_its_limit(kernel):
    (table,) = kernel.ok(TILES + "%occupancy tiles<float, 10240> 2 * 32").tables("occupancy")
    assert (table["shared_bytes"], table["limited_by"]) == (40960, ["shared memory"])
    assert table["blocks_per_sm"] == runtime_blocks(kernel, "tiles<float, 10240>", 64)
    (table,) = kernel.ok("%occupancy tiles<float, 256> dim3(16, 16) --shared 16").tables("occupancy")
    assert (table["shared_bytes"], table["occupancy"], table["limited_by"]) == (1040, 1, ["warps"])


def test_occupancy_limited_by_registers(kernel):
    result = kernel.ok("""
__global__ void greedy(float *x, int n) {
    float kept[96];
#pragma unroll
    for (int k = 0; k < 96; k++) kept[k] = x[k];
    for (int step = 0; step < n; step++)
#pragma unroll
        for (int k = 0; k < 96; k++) kept[k] *= kept[(k + 1) % 96];
#pragma unroll
    for (int k = 0; k < 96; k++) x[k] = kept[k];
}
%occupancy greedy 256
""")
    (table,) = result.tables("occupancy")
    assert table["registers"] >= 96
    assert "limited by registers" in result.text
    assert "this kernel allows" in kernel.fails("%grid greedy<<<1, 1024>>>", "LaunchError").error.text


def test_ptx_stands_beside_its_lines(kernel):
    kernel.ok(SCALE)
    result = kernel.ok("%ptx scale")
    (table,) = result.tables("ptx")
    assert lines_with(table, "%ctaid.x") == {5}
    assert lines_with(table, "shfl.sync.down") == {7}  # not the line of the toolkit's header
    assert lines_with(table, "add.f32") == {2}
    assert "2 | return x + x;" in result.text
    assert "if (i &lt; n)" in result.displays[-1]["text/html"]
    assert "atom" not in result.text


def test_ptx_follows_calls_and_redefinition(kernel):
    kernel.ok("__device__ int fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }")
    result = kernel.ok("__global__ void k(int *x) { *x = fib(*x); }\n%ptx k")
    assert result.text.count(".func") == 1
    assert "1 | __device__ int fib" in result.text
    assert "fib" not in kernel.ok("__global__ void k(int *x) { *x = 1; }\n%ptx k").text


def test_sass_stands_beside_its_lines(kernel):
    result = kernel.ok(SCALE + "%sass scale")
    (table,) = result.tables("sass")
    assert lines_with(table, "SHFL.DOWN") == {7}
    assert lines_with(table, "FADD") == {2}
    assert table["rows"][-1]["assembly"].strip() == "EXIT ;"  # no padding
    assert "RED" not in result.text


def test_sass_says_how_to_get_its_tool(fresh_kernel):
    result = fresh_kernel(PATH=f"{installed_prefix()}/bin:/usr/bin:/bin").run(SCALE + "%sass scale")
    if result.tables("sass"):
        pytest.skip("this toolkit has an nvdisasm of its own")
    assert result.error.ename == "UsageError"
    assert "pip install nvidia-cuda-nvdisasm" in result.error.text


def test_mistakes_are_explained(kernel):
    kernel.ok(SCALE + TILES)
    for line, (ename, said) in {
        "%grid": ("UsageError", "Usage: %grid"),
        "%grid scale": ("UsageError", "launch settings"),
        "%grid scale<<<4>>>": ("UsageError", "a grid and a block"),
        "%grid scale<<<4, 32": ("UsageError", "a grid and a block"),
        "%grid scale<<<1, 2048>>>": ("LaunchError", "2048 threads in a block; this device allows 1024"),
        "%grid scale<<<0, 32>>>": ("LaunchError", "0 blocks"),
        "%grid scale<<<1, dim3(-1, -1, -1)>>>": ("LaunchError", "this device allows 1024"),
        "%occupancy scale": ("UsageError", "threads in a block"),
        "%occupancy scale 32 --shared 1000000": ("LaunchError", "dynamic shared memory"),
        "%ptx": ("UsageError", "which kernel"),
        "%ptx twice": ("UsageError", "no kernel is named twice"),
        "%sass tiles": ("UsageError", "is a template"),
    }.items():
        assert said in kernel.fails(line, ename).error.text
