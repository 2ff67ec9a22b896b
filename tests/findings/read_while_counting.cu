// finds race by default: shared `bins`; atomically updates
__global__ void histogram(const int *x, int *out) {
    __shared__ int bins[8];
    if (threadIdx.x < 8) bins[threadIdx.x] = 0;
    __syncthreads();
    atomicAdd(&bins[x[threadIdx.x] % 8], 1); // here
    __syncthreads(); // right
    if (threadIdx.x < 8) out[threadIdx.x] = bins[threadIdx.x]; // here
}
%buffer x int[128] = i * 3
%buffer out int[8]
histogram<<<1, 128>>>(x, out);
