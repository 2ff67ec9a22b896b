// finds race by default: shared `s`; after this line
__global__ void total(const int *x, int *out) {
    __shared__ int s[256];
    int t = threadIdx.x;
    s[t] = x[blockIdx.x * 256 + t];
    __syncthreads();
    for (int step = blockDim.x / 2; step > 0; step /= 2) {
        if (t < step) s[t] += s[t + step]; // here
        __syncthreads(); // right
    }
    if (t == 0) out[blockIdx.x] = s[0];
}
%buffer x int[4096] = i
%buffer out int[16]
total<<<16, 256>>>(x, out);
