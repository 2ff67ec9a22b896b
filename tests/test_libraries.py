"""The toolkit's headers and libraries, and the code that only nvcc can compile."""

import re

import pytest

from harness import Kernel, installed_prefix


@pytest.fixture(scope="module")
def no_nvcc_kernel(simulated, tmp_path_factory):
    """A kernel in which falling back on nvcc fails."""
    started = Kernel(tmp_path_factory.mktemp("cwd"), env={"NVCC_APPEND_FLAGS": "--not-in-this-test"})
    yield started
    started.close()


THROUGH_NVRTC = {
    "groups": (
        """#include <cooperative_groups.h>
        #include <cooperative_groups/reduce.h>
        namespace cg = cooperative_groups;
        using Warp = cg::thread_block_tile<32>;
        __global__ void k() {
            Warp warp = cg::tiled_partition<32>(cg::this_thread_block());
            int sum = cg::reduce(warp, (int)warp.thread_rank(), cg::plus<int>());
            cg::this_grid().sync();
            if (cg::this_grid().thread_rank() == 40) printf("%d", sum);
        }""",
        "cudaLaunchCooperativeKernel((void *)k, 2, 32, nullptr);",
        "496",
    ),
    "wmma": (
        """#include <mma.h>
        using namespace nvcuda;
        typedef wmma::fragment<wmma::accumulator, 16, 16, 16, float> Sum;
        __global__ void k(half value) {
            wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> a;
            wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::col_major> b;
            Sum c;
            wmma::fill_fragment(a, value);
            wmma::fill_fragment(b, __hadd(value, value));
            wmma::fill_fragment(c, 1);
            wmma::mma_sync(c, a, b, c);
            if (threadIdx.x == 0) printf("%g", c.x[0]);
        }""",
        "k<<<1, 32>>>(__float2half(1.5f));",
        "73",
    ),
    "cub": (
        """#include <cub/cub.cuh>
        using Reduce = cub::BlockReduce<int, 64>;
        __global__ void k() {
            __shared__ Reduce::TempStorage storage;
            int sum = Reduce(storage).Sum(threadIdx.x);
            if (threadIdx.x == 0) printf("%d", sum);
        }""",
        "k<<<1, 64>>>();",
        "2016",
    ),
    "libcu++": (
        """#include <cuda/atomic>
        __device__ int total;
        __global__ void k() {
            cuda::atomic_ref<int, cuda::thread_scope_device> counter(total);
            if (counter.fetch_add(2) == 62) printf("%d", counter.load());
        }""",
        "k<<<1, 32>>>();",
        "64",
    ),
    "curand": (
        """#include <curand_kernel.h>
        __global__ void k(curandState *state) {
            curand_init(1, 0, 0, state);
            printf("%.4f", curand_uniform(state));
        }""",
        "curandState *state; cudaMalloc(&state, sizeof *state); k<<<1, 1>>>(state);",
        "0.6748",  # as when nvcc builds it
    ),
    "openmp": (
        "#include <omp.h>",
        'int n = 0;\nomp_set_num_threads(3);\n#pragma omp parallel reduction(+ : n)\nn++;\nprintf("%d", n);',
        "3",
    ),
}


@pytest.mark.parametrize("name", THROUGH_NVRTC)
def test_headers_that_need_no_nvcc(no_nvcc_kernel, name):
    definitions, statements, printed = THROUGH_NVRTC[name]
    no_nvcc_kernel.ok("%reset")
    assert no_nvcc_kernel.ok(f"{definitions}\n{statements}").stdout == printed
    program = f"{definitions}\nint main() {{\n{statements}\ncudaDeviceSynchronize(); }}"
    assert no_nvcc_kernel.ok(program).stdout == printed


def test_a_kernel_takes_a_reference(no_nvcc_kernel):
    program = """
        template <class... T> __global__ void bump(int &x, const T &...more) { x = (1 + ... + more); printf("%d", x); }
        int main() { int *p; cudaMalloc(&p, 8); cudaMemset(p, 0, 8); bump<<<1, 1>>>(p[0], p[1]); cudaDeviceSynchronize(); }"""
    assert no_nvcc_kernel.ok(program).stdout == "1"


def test_main_may_lack_its_type(kernel):
    assert kernel.ok('#include <stdio.h>\nmain()\n{\n    puts("old");\n}').stdout == "old\n"


def test_thrust_and_cub_work_on_buffers(fresh_kernel):
    kernel = fresh_kernel()  # in a new folder, so that nvcc has work to report on
    kernel.ok("%buffer x int[100] = 99 - i\n%buffer total int[1]")
    result = kernel.ok(
        """
        #include <cub/device/device_reduce.cuh>
        #include <thrust/execution_policy.h>
        #include <thrust/transform.h>
        thrust::transform(thrust::device, x, x + 100, x, [] __device__ (int v) { return 2 * v; });
        size_t bytes = 0;
        cub::DeviceReduce::Sum(nullptr, bytes, x, total, 100);
        void *scratch;
        cudaMalloc(&scratch, bytes);
        cub::DeviceReduce::Sum(scratch, bytes, x, total, 100);""",
        timeout=600,
    )
    assert any("nvcc" in shown["data"]["text/plain"] for shown in result.contents("display_data"))
    kernel.ok("%check x == 198 - 2 * i\n%check total == 9900")
    assert kernel.ok('printf("%d", bytes > 0);').stdout == "1"


def test_a_device_lambda_in_a_program(kernel):
    result = kernel.ok("""
        template <class F> __global__ void each(F f) { f(threadIdx.x); }
        int main() { int by = 3; each<<<1, 2>>>([=] __device__ (int i) { if (i) printf("%d", i * by); }); cudaDeviceSynchronize(); }""")
    assert result.stdout == "3"


def test_a_cell_falls_back_for_a_class_with_a_hosts_member(kernel):
    kernel.ok(
        "struct Image { int width; std::vector<int> *pixels; __device__ int area() const { return width * width; } };"
    )
    assert (
        kernel.ok('__global__ void k(Image image) { printf("%d", image.area()); }\nk<<<1, 1>>>(Image{3});').stdout
        == "9"
    )


NESTED = """__global__ void child() { printf("child"); }
__global__ void parent() { child<<<1, 1>>>(); }
"""
NESTED_FORMS = [NESTED + "parent<<<1, 1>>>();", NESTED + "int main() { parent<<<1, 1>>>(); cudaDeviceSynchronize(); }"]


@pytest.mark.simulator
@pytest.mark.parametrize("code", NESTED_FORMS, ids=["cell", "program"])
def test_dynamic_parallelism_needs_a_gpu(kernel, code):
    assert "dynamic parallelism" in kernel.fails(code, "NeedsGPU").error.text


@pytest.mark.gpu
@pytest.mark.parametrize("code", NESTED_FORMS, ids=["cell", "program"])
def test_dynamic_parallelism(kernel, code):
    assert kernel.ok(code).stdout == "child"


# Each leaves `status` 0, and x[0] as given. x starts as 1, 2, 3, 4.
HOST_LIBRARIES = {
    "cuBLAS": (
        "cublas_v2.h",
        "cublasHandle_t h; cublasCreate(&h); float by = 5; int status = cublasSscal(h, 4, &by, x, 1);",
        "x[0] == 5",
    ),
    "cuFFT": (
        "cufft.h",
        "cufftHandle h; cufftPlan1d(&h, 2, CUFFT_C2C, 1);"
        "int status = cufftExecC2C(h, (cufftComplex *)x, (cufftComplex *)x, CUFFT_FORWARD);",
        "x[0] == 4",
    ),
    "cuRAND": (
        "curand.h",
        "curandGenerator_t h; curandCreateGenerator(&h, CURAND_RNG_PSEUDO_DEFAULT);"
        "int status = curandGenerateUniform(h, x, 4);",
        "x <= 1",
    ),
    "cuSPARSE": ("cusparse.h", "cusparseHandle_t h; int status = cusparseCreate(&h);", "x[0] == 1"),
    "cuDNN": ("cudnn.h", "cudnnHandle_t h; int status = cudnnCreate(&h);", "x[0] == 1"),
    "NCCL": ("nccl.h", "int version; int status = ncclGetVersion(&version);", "x[0] == 1"),
}


def run_library(kernel, name):
    header, code, _ = HOST_LIBRARIES[name]
    result = kernel.run(f"#include <{header}>\n%buffer x float[4] = i + 1\n{code}")
    if result.error and "needs the library" in result.error.text:
        pytest.skip(f"{name} is not installed")
    return result


@pytest.mark.simulator
@pytest.mark.parametrize("name", HOST_LIBRARIES)
def test_a_host_library_needs_a_gpu(kernel, name):
    error = run_library(kernel, name).error
    assert error.ename == "NeedsGPU"
    assert name in error.text


@pytest.mark.gpu
@pytest.mark.parametrize("name", HOST_LIBRARIES)
def test_a_host_library_links_by_its_header(kernel, name):
    assert run_library(kernel, name).error is None
    kernel.ok(f"%check status == 0\n%check {HOST_LIBRARIES[name][2]}")


def test_a_missing_library_is_named(kernel):
    assert "no_such_library" in kernel.fails("%%program -lno_such_library\nint main() {}", "CompileError").error.text


def test_kernels_have_the_rarer_headers_and_macros(kernel):
    result = kernel.ok("""
        #include <cuda_awbarrier_primitives.h>
        #include <inttypes.h>
        #include <math_functions.h>
        #include <nv/target>
        __global__ void k(int n) {
            __shared__ __mbarrier_t barrier;
            __mbarrier_init(&barrier, 1);
            NV_IF_TARGET(NV_IS_DEVICE, (printf("%" PRId64 " %" PRIx32, INT64_C(1) << n, UINT8_C(255));))
        }
        k<<<1, 1>>>(40);""")
    assert result.stdout == f"{1 << 40} ff"


def test_each_maths_function_alone_takes_integers(kernel):
    header = installed_prefix() / "lib/warpbook/include/warpbook/device/maths_names.h"
    counts = {"UNARY": 1, "BINARY": 2, "TERNARY": 3, "REPLACED": 1}
    lists = re.findall(r"__WB_(\w+)_MATHS\(X\)([^#]*)", header.read_text())
    calls = [
        f"{name}({', '.join('n' * (2 if name == 'pow' else counts[kind]))})"
        for kind, names in lists
        if kind in counts
        for name in re.findall(r"X\((\w+)\)", names)
    ]
    assert len(calls) > 50
    for call in calls:
        # %ptx shows only what NVRTC has compiled.
        kernel.ok(f"__global__ void k(double *x, int n) {{ *x = {call}; }}\n%ptx k")
