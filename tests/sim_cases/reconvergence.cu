// Lanes are together again after each kind of parting.
// out: -1 -1 -1 -1 1431655765
__device__ __noinline__ int depth(int n) { return n ? 1 + depth(n - 1) * n % 7 : 0; }
KERNEL(meet) {
    int t = threadIdx.x + in[0], x = t;
    for (int i = 0; i < 5000 * t; i++) {
        if (i % 3 == t % 3)
            continue;
        if (__builtin_expect(i == 1000 * t + 1, 0))
            break;
        x = x * 3 + i;
    }
    atomicAnd(&out[5], x);
    atomicAdd(&out[0], __activemask() == ~0U ? 1U << t : 0);
    if (__builtin_expect(t == 5, 0))
        x += depth(x & 3);
    atomicAdd(&out[1], __activemask() == ~0U ? 1U << t : 0);
    x += depth(t);
    atomicAdd(&out[2], __activemask() == ~0U ? 1U << t : 0);
    switch (t % 8) {
    case 0: x += depth(1); break;
    case 1: x *= 3; break;
    case 2: atomicAnd(&out[5], 2); break;
    case 3: atomicAnd(&out[6], 3);
    case 4: atomicAnd(&out[7], 4); break;
    }
    atomicAdd(&out[3], __activemask() == ~0U ? 1U << t : 0);
    if (t % 2 == 0)
        out[4] = __activemask();
    atomicAnd(&out[5], x);
}
