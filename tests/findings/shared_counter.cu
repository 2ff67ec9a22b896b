// finds race by default: shared `count`; atomicAdd
__global__ void count_odd(const int *x, int *out) {
    __shared__ int count;
    if (threadIdx.x == 0) count = 0;
    __syncthreads();
    if (x[threadIdx.x] % 2) count++; // wrong, here
    if (x[threadIdx.x] % 2) atomicAdd(&count, 1); // right
    __syncthreads();
    if (threadIdx.x == 0) *out = count;
}
%buffer x int[96] = i
%buffer out int[1]
count_odd<<<1, 96>>>(x, out);
