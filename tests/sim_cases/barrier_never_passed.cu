// run: --block 64
KERNEL(stuck) {
    if (threadIdx.x < 32)
        asm volatile("bar.sync 1;"); // error: Thread 0 of block 0 waits at a barrier that can never be passed: thread 32 waits at another `bar.sync`, on line 6.
    else
        asm volatile("bar.sync 2;");
}
KERNEL(mask_too_wide) {
    if (threadIdx.x < 16)
        out[0] = __shfl_sync(~0U, 1, 0); // error: for the lanes 0xffffffff: thread 16 waits at another `bar.sync`, on line 11.
    __syncthreads();
}
