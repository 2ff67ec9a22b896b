// finds race by default: shared `s`
__global__ void warp_total(int *x) {
    __shared__ volatile int s[64];
    int t = threadIdx.x;
    s[t] = x[t];
    s[t + 32] = 0;
    __syncwarp();
    for (int step = 16; step > 0; step /= 2) {
        s[t] += s[t + step]; // wrong, here
        int sum = s[t] + s[t + step]; __syncwarp(); s[t] = sum; __syncwarp(); // right
    }
    if (t == 0) x[0] = s[0];
}
%buffer x int[32] = i
warp_total<<<1, 32>>>(x);
