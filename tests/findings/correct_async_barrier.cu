#include <cooperative_groups.h>
#include <cuda/barrier>
__global__ void reverse(int *x) {
    __shared__ alignas(16) int s[128];
#pragma nv_diag_suppress static_var_with_dynamic_init
    __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
    auto block = cooperative_groups::this_thread_block();
    if (threadIdx.x == 0) init(&barrier, block.size());
    block.sync();
    for (int round = 0; round < 3; round++) {
        cuda::memcpy_async(block, s, x, sizeof s, barrier);
        barrier.arrive_and_wait();
        x[threadIdx.x] = s[127 - threadIdx.x];
        barrier.arrive_and_wait();
    }
}
%buffer x int[128] = i
reverse<<<1, 128>>>(x);
%check x == 127 - i
