// run: --grid 6 --block 96
// out: 0 576
KERNEL(count) {
    while (atomicCAS(out, 0, 1) != 0) {}
    __threadfence();
    *(volatile int *)&out[1] += 1;
    __threadfence();
    atomicExch(out, 0);
}
