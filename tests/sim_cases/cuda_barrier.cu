// run: --block 96
// out: 95 0 95
#include <cuda/barrier>
__device__ int source[96];
KERNEL(exchange) {
    __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
    __shared__ int s[96], t[96];
    int me = threadIdx.x;
    if (me == 0)
        init(&barrier, blockDim.x);
    __syncthreads();
    source[me] = s[me] = me;
    barrier.arrive_and_wait();
    int mirrored = s[95 - me];
    cuda::memcpy_async(&t[me], &source[95 - me], cuda::aligned_size_t<4>(4), barrier);
    barrier.arrive_and_wait();
    if (me == 0) {
        out[0] = mirrored;
        out[1] = t[95];
        out[2] = t[0];
    }
}
