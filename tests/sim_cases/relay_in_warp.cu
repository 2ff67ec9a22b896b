// Lanes wait with plain volatile reads, the highest first.
// run: --block 64
// out: 64 63 62 61
KERNEL(relay) {
    volatile int *turn = out;
    while (*turn != 63 - threadIdx.x) {}
    if (*turn < 3)
        out[1 + *turn] = threadIdx.x;
    *turn += 1;
}
