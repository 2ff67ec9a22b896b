// out: 1 1
__device__ unsigned long long now() {
    unsigned long long time;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time));
    return time;
}
KERNEL(spin) {
    long long start = clock64();
    while (clock64() - start < 100000) {}
    out[0] = clock64() - start >= 100000;
    unsigned long long before = now();
    __nanosleep(200000);
    out[1] = now() - before >= 200000;
}
