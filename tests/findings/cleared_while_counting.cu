// finds race by default: shared `count`; __syncthreads()
__global__ void count_threads(int *out) {
    __shared__ int count;
    if (threadIdx.x == 0) count = 0; // here
    __syncthreads(); // right
    atomicAdd(&count, out[threadIdx.x]); // here
    __syncthreads();
    out[threadIdx.x] = count;
}
%buffer out int[64] = 1
count_threads<<<1, 64>>>(out);
