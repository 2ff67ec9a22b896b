// run: --grid 300 --block 100
// out: 30000 -99 99 5 30000 30000 30000
__device__ float single;
__device__ double twice;
__device__ unsigned long long wide;
KERNEL(update) {
    __shared__ int count;
    count = 0;
    __syncthreads();
    atomicAdd(&count, 1);
    atomicMin(&out[1], -(int)threadIdx.x);
    atomicMax(&out[2], threadIdx.x);
    atomicInc((unsigned *)&out[3], 6);
    atomicAdd(&single, 1);
    atomicAdd(&twice, 1);
    atomicAdd(&wide, 1ULL << 31);
    __syncthreads();
    if (threadIdx.x == 0)
        atomicAdd(&out[0], count);
}
KERNEL(collect) {
    out[4] = single;
    out[5] = twice;
    out[6] = wide >> 31;
}
