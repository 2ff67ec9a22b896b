// run: --block 32
// out: 496 28 65535 1227133513 31 1 0 17 16
KERNEL(together) {
    unsigned t = threadIdx.x, sum = t, eight = t;
    for (int step = 16; step; step /= 2)
        sum += __shfl_xor_sync(~0U, sum, step);
    for (int step = 4; step; step /= 2)
        eight += __shfl_down_sync(0xFFU << (t & 24), eight, step, 8);
    unsigned results[] = {sum, eight, __ballot_sync(~0U, t < 16), __match_any_sync(~0U, t % 3),
                          __reduce_max_sync(~0U, t), (unsigned)__any_sync(~0U, t == 9), (unsigned)__all_sync(~0U, t != 9)};
    // The two halves meet though they are at different instructions.
    if (t < 16) {
        int other = __shfl_sync(~0U, t, 17);
        if (t == 0) {
            for (int i = 0; i < 7; i++)
                out[i] = results[i];
            out[7] = other;
        }
    } else {
        atomicAdd(&out[8], __shfl_sync(~0U, t, 1));
    }
}
