// finds race by default: of block 39
__global__ void broadcast(int *x) {
    __shared__ int s[64];
    s[threadIdx.x] = x[blockIdx.x * 64 + threadIdx.x];
    __syncthreads();
    int other = s[63 - threadIdx.x]; // here
    __syncthreads(); // right
    if (blockIdx.x == 39) s[threadIdx.x] = other; // here
    __syncthreads();
    x[blockIdx.x * 64 + threadIdx.x] = other + s[0];
}
%buffer x int[40 * 64] = i
broadcast<<<40, 64>>>(x);
