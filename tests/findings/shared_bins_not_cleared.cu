// finds uninitialized by default: shared `bins`; atomically updates
__global__ void histogram(const int *x, int *out) {
    __shared__ int bins[8];
    if (threadIdx.x < 8) bins[threadIdx.x] = 0; // right
    __syncthreads();
    atomicAdd(&bins[x[threadIdx.x] % 8], 1); // here
    __syncthreads();
    if (threadIdx.x < 8) out[threadIdx.x] = bins[threadIdx.x];
}
%buffer x int[64] = i
%buffer out int[8]
histogram<<<1, 64>>>(x, out);
