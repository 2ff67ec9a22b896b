#include <cuda/atomic>
__global__ void chain(int *turn, int *x) {
    cuda::atomic_ref<int, cuda::thread_scope_device> flag(*turn);
    while (flag.load(cuda::memory_order_acquire) != blockIdx.x) {}
    *x = *x * 2 + 1;
    flag.store(blockIdx.x + 1, cuda::memory_order_release);
}
%buffer turn int[1]
%buffer x int[1]
chain<<<5, 1>>>(turn, x);
%check x == 31
