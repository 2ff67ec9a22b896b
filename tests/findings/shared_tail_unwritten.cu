// finds uninitialized by default: shared `s`; of block 15
__global__ void pair_sums(const int *x, int *out, int n) {
    __shared__ int s[64];
    int i = blockIdx.x * 64 + threadIdx.x;
    if (i < n) s[threadIdx.x] = x[i]; // wrong
    s[threadIdx.x] = i < n ? x[i] : 0; // right
    __syncthreads();
    if (threadIdx.x < 32) out[blockIdx.x * 32 + threadIdx.x] = s[threadIdx.x] + s[threadIdx.x + 32]; // here
}
%buffer x int[1000] = i
%buffer out int[512]
pair_sums<<<16, 64>>>(x, out, 1000);
