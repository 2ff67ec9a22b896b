__global__ void add(int *locks, int *out) {
    __shared__ int sum;
    if (threadIdx.x == 0) sum = 0;
    __syncthreads();
    while (atomicCAS(&locks[blockIdx.x], 0, 1) != 0) {}
    __threadfence_block();
    sum += 1;
    __threadfence_block();
    atomicExch(&locks[blockIdx.x], 0);
    __syncthreads();
    if (threadIdx.x == 0) out[blockIdx.x] = sum;
}
%buffer locks int[2]
%buffer out int[2]
add<<<2, 48>>>(locks, out);
%check out == 48
