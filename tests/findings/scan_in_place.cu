// finds race by default: shared `s`; local variable
__global__ void scan(int *x) {
    __shared__ int s[64];
    int t = threadIdx.x;
    s[t] = x[t];
    __syncthreads();
    for (int step = 1; step < blockDim.x; step *= 2) {
        if (t >= step) s[t] += s[t - step]; // wrong, here
        int before = t >= step ? s[t - step] : 0; // right
        __syncthreads(); // right
        s[t] += before; // right
        __syncthreads();
    }
    x[t] = s[t];
}
%buffer x int[64] = 1
scan<<<1, 64>>>(x);
