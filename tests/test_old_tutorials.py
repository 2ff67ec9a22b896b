"""Code written for older toolkits, and for NVIDIA's samples."""

import pytest

OLD_KERNEL = """
__global__ void fold(int *out) {
    int sum = threadIdx.x;
    for (int delta = 16; delta; delta /= 2) sum += __shfl_down(sum, delta);
    int votes = __popc(__ballot(threadIdx.x < 5)) + __any(threadIdx.x == 7) + __all(threadIdx.x == 7);
    int last = __shfl(threadIdx.x, 31), partner = __shfl_xor(threadIdx.x, 3);
    if (threadIdx.x == 0) printf("%d %d %d %d\\n", sum, votes, last, partner);
}
"""
OLD_STATEMENTS = """
struct cudaDeviceProp prop;
cudaGetDeviceProperties(&prop, 0);
int clockRate = 0;
cudaDeviceGetAttribute(&clockRate, cudaDevAttrClockRate, 0);
fold<<<1, 32>>>(nullptr);
cudaThreadSynchronize();
printf("%d %d\\n", prop.clockRate == clockRate, prop.deviceOverlap);
"""
OLD_PROGRAM = f"#include <stdio.h>\n{OLD_KERNEL}int main() {{{OLD_STATEMENTS}}}"
NEEDS_NVCC = "auto twice = [] __device__ (int x) { return 2 * x; };"


def check_old_forms(result):
    assert result.stdout == "496 6 31 3\n1 1\n"
    for modern in ("__shfl_down_sync", "__ballot_sync", "cudaDeviceSynchronize", "cudaDevAttrClockRate"):
        assert modern in result.text


@pytest.mark.parametrize(
    "code",
    [
        pytest.param(OLD_KERNEL + OLD_STATEMENTS, id="cell"),
        pytest.param(OLD_PROGRAM, id="program"),
        pytest.param(OLD_KERNEL + NEEDS_NVCC + OLD_STATEMENTS, id="cell-nvcc"),
        pytest.param(OLD_PROGRAM.replace("main() {", "main() {" + NEEDS_NVCC), id="program-nvcc"),
    ],
)
def test_removed_forms_work_with_a_note(kernel, code):
    check_old_forms(kernel.ok(code))


def test_removed_forms_work_in_the_shell_with_a_dropped_target(kernel):
    kernel.ok(f"%%writefile old.cu\n{OLD_PROGRAM}")
    result = kernel.ok("!nvcc -arch=sm_37 -o old old.cu && nvprof --print-gpu-trace ./old")
    check_old_forms(result)
    assert "sm_37" in result.text


def test_a_later_cell_reads_a_removed_field(kernel):
    assert "removed" not in kernel.ok("cudaDeviceProp prop; cudaGetDeviceProperties(&prop, 0);").text
    assert kernel.ok('printf("%d", prop.memoryClockRate > 0 && prop.warpSize == 32);').stdout == "1"


@pytest.mark.simulator
def test_prefetching_takes_a_device_number_or_a_location(kernel):
    kernel.ok("float *p; cudaMallocManaged(&p, 64);")
    old = kernel.ok("""printf("%d %d", cudaMemPrefetchAsync(p, 64, 0),
                              cudaMemAdvise(p, 64, cudaMemAdviseSetPreferredLocation, cudaCpuDeviceId));""")
    new = kernel.ok('printf("%d", cudaMemPrefetchAsync(p, 64, cudaMemLocation{cudaMemLocationTypeDevice, 0}, 0));')
    assert (old.stdout, new.stdout) == ("0 0", "0")
    assert "cudaMemLocation" in old.text
    assert "removed" not in new.text


def test_old_code_may_overload_a_shuffle(kernel):
    result = kernel.ok("""
        __device__ int2 __shfl_down(int2 v, int by) { return {__shfl_down(v.x, by), __shfl_down(v.y, by)}; }
        __global__ void k() {
            int2 next = __shfl_down(make_int2(threadIdx.x, 7), 2);
            if (threadIdx.x == 0) printf("%d %d", next.x, next.y);
        }
        k<<<1, 32>>>();""")
    assert result.stdout == "2 7"


@pytest.mark.parametrize("ending", ["", "int main() { cudaBindTexture(0, image, nullptr, 4); }"])
def test_a_texture_reference_names_its_replacement(kernel, ending):
    code = "texture<float, 1, cudaReadModeElementType> image;\n__global__ void k(float *x) { *x = tex1Dfetch(image, 0); }\n"
    error = kernel.fails(code + ending, "CompileError").error
    assert "line 1" in error.text
    assert "cudaTextureObject_t" in error.text


def test_the_samples_helpers_are_supplied(kernel):
    result = kernel.fails(
        """%%program -- -count=12
        #include "helper_cuda.h"
        #include <helper_functions.h>
        int main(int argc, char **argv) {
            StopWatchInterface *timer = NULL;
            sdkCreateTimer(&timer);
            sdkStartTimer(&timer);
            int device = findCudaDevice(argc, (const char **)argv);
            sdkStopTimer(&timer);
            printf("%d %d %d\\n", device, getCmdLineArgumentInt(argc, (const char **)argv, "count"),
                   sdkGetTimerValue(&timer) > 0);
            getLastCudaError("so far");
            checkCudaErrors(cudaSetDevice(99));
        }""",
        "ExitStatus",
    )
    assert result.stdout.endswith("0 12 1\n")
    assert "cudaSetDevice(99) gave cudaErrorInvalidDevice" in result.stderr


def test_the_samples_helpers_read_and_write_pgm(kernel):
    (kernel.cwd / "in.pgm").write_bytes(b"P5\n# a comment\n2 1\n255\n\x0a\xff")
    result = kernel.ok("""#include <helper_functions.h>
        int main() {
            float *pixels = NULL;
            unsigned width, height;
            sdkLoadPGM(sdkFindFilePath("in.pgm", NULL), &pixels, &width, &height);
            sdkSavePGM("out.pgm", pixels, width, height);
            printf("%g", pixels[1]);
        }""")
    assert result.stdout == "1"
    assert (kernel.cwd / "out.pgm").read_bytes() == b"P5\n2 1\n255\n\x0a\xff"


def test_nvtx_is_found_by_its_old_names(kernel):
    program = '#include <nvToolsExt.h>\nint main() { nvtxRangePushA("all"); puts("marked"); nvtxRangePop(); }'
    assert kernel.ok(f"%%program -lnvToolsExt\n{program}").stdout == "marked\n"


def test_the_users_own_helper_comes_first(fresh_kernel):
    kernel = fresh_kernel()
    kernel.ok('%%writefile helper_cuda.h\n#define checkCudaErrors(call) puts("mine")')
    assert kernel.ok('#include "helper_cuda.h"\nint main() { checkCudaErrors(0); }').stdout == "mine\n"


def test_a_first_line_of_flags_with_another_target(kernel):
    result = kernel.ok('// flags: -arch=sm_35 -DN=3\nint main() { printf("%d", N); }')
    assert result.stdout == "3"
    assert "sm_35" in result.text
