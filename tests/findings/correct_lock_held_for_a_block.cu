// One thread takes the lock, and the whole block works under it.
__global__ void add(int *lock, int *x) {
    if (threadIdx.x == 0) {
        while (atomicCAS(lock, 0, 1) != 0) {}
        __threadfence();
    }
    __syncthreads();
    x[(threadIdx.x + blockIdx.x) % 64] += 1;
    __threadfence();
    __syncthreads();
    if (threadIdx.x == 0) atomicExch(lock, 0);
}
%buffer lock int[1]
%buffer x int[64]
add<<<6, 64>>>(lock, x);
%check x == 6
