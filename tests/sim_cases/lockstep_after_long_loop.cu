// A turn may run out anywhere in the last loop. The lanes that have left it must still wait for the others.
// run: --grid 300
// out: 0
KERNEL(sum) {
    __shared__ volatile int s[32];
    int t = threadIdx.x, x = 1;
#pragma unroll 1
    for (int i = 0; i < blockIdx.x; i++)
        x = x * x + in[0];
    s[t] = x;
#pragma unroll 1
    for (int step = 16; step > t; step /= 2)
        s[t] += s[t + step];
    atomicAdd(out, s[0] != 32);
}
