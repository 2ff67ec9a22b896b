// run: --grid 64 --block 32
// out: 1 1
__device__ int by_all, by_one;
KERNEL(race) {
    by_all += 1;
    if (threadIdx.x == 0)
        by_one += 1;
}
KERNEL(judge) {
    out[0] = by_all > 0 && by_all <= 64;
    out[1] = by_one > 0 && by_one < 64;
}
