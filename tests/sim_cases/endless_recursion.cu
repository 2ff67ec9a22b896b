__device__ __noinline__ int down(int n, int *out) {
    return n == -1 ? 0 : atomicAdd(out, down(n + 1, out)); // error: Thread 0 of block 0 ran out of its 1024 bytes of stack.
}
KERNEL(recurse) { down(0, out); }
