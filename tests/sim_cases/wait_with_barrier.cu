// run: --grid 3 --block 64
// out: 1 128
KERNEL(wait) {
    if (blockIdx.x == 2) {
        *(volatile int *)out = 1;
        return;
    }
    while (!__syncthreads_or(*(volatile int *)out)) {}
    atomicAdd(&out[1], 1);
}
