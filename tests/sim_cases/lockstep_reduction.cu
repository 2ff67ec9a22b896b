// The old way to end a reduction, after a loop in which lanes part.
// run: --block 64
// out: 85344
KERNEL(sum) {
    __shared__ volatile int s[64];
    int t = threadIdx.x, square = 0;
    for (int i = 0; i < t; i++)
        square += t + in[0];
    s[t] = square;
    __syncthreads();
    for (int step = 32; step > 0; step /= 2)
        if (t < step)
            s[t] += s[t + step];
    out[0] = s[0];
}
