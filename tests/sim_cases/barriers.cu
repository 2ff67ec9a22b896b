// run: --block 128
// out: 43 1 0 77 40
KERNEL(votes) {
    out[0] = __syncthreads_count(threadIdx.x % 3 == 0);
    out[1] = __syncthreads_or(threadIdx.x == 100);
    out[2] = __syncthreads_and(threadIdx.x != 100);
}
KERNEL(named) {
    __shared__ int message;
    if (threadIdx.x < 32) {
        asm volatile("bar.sync 3, 64;" ::: "memory");
        out[3] = message;
    } else if (threadIdx.x >= 96) {
        message = 77;
        asm volatile("bar.arrive 3, 64;" ::: "memory");
    }
}
KERNEL(some_have_left) {
    if (threadIdx.x >= 40)
        return;
    out[4] = __syncthreads_count(1);
}
