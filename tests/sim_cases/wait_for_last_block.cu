// Each block waits for the next, so all must be running at once.
// run: --grid 100 --block 40
// out: 100
KERNEL(chain) {
    if (threadIdx.x == 0) {
        while (atomicAdd(out, 0) != gridDim.x - 1 - blockIdx.x) {}
        atomicAdd(out, 1);
    }
    __syncthreads();
}
