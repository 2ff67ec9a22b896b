// A copy is not there until it is waited for.
// run: --block 1
// out: 0 5 0 6 0
__device__ int source[2] = {5, 6};
__device__ void copy(volatile int *to, int *from, int bytes) {
    asm volatile("cp.async.ca.shared.global [%0], [%1], 4, %2; cp.async.commit_group;" ::"r"(
                     (unsigned)__cvta_generic_to_shared((int *)to)), "l"(__cvta_generic_to_global(from)), "r"(bytes));
}
KERNEL(stage) {
    __shared__ volatile int s[3];
    s[0] = s[1] = 0;
    s[2] = 9;
    copy(&s[0], &source[0], 4);
    copy(&s[1], &source[1], 4);
    copy(&s[2], nullptr, 0);
    out[0] = s[0];
    asm volatile("cp.async.wait_group 2;");
    out[1] = s[0];
    out[2] = s[1];
    asm volatile("cp.async.wait_all;");
    out[3] = s[1];
    out[4] = s[2];
}
