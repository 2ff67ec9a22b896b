"""The sizes are those that `ptxas -v` reports."""

import pytest

PROGRAM = """
__global__ void fixed(int *p) { __shared__ int room[10]; room[threadIdx.x] = 1; __syncthreads(); *p = room[*p]; }
__global__ void other(int *p) { DECLARATION; d[threadIdx.x] = 1; __syncthreads(); *p = d[*p]; }
int main() {
    cudaFuncAttributes about;
    cudaFuncGetAttributes(&about, fixed);
    printf("%zu", about.sharedSizeBytes);
    cudaFuncGetAttributes(&about, other);
}
"""


@pytest.mark.parametrize(
    ("declaration", "size"),
    [
        ("__shared__ char d[4]", 40),
        ("extern __shared__ char d[]", 48),
        ("extern __shared__ __align__(128) char d[]", 128),
    ],
)
def test_a_dynamic_array_pads_every_kernel_of_its_module(kernel, declaration, size):
    assert kernel.ok(PROGRAM.replace("DECLARATION", declaration)).stdout == str(size)
