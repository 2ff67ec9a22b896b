// Values from absent lanes do no harm where they are not used.
__global__ void guarded(int *x) {
    int own = x[threadIdx.x];
    for (int step = 16; step > 0; step /= 2) {
        int other = __shfl_down_sync((1u << blockDim.x) - 1, own, step);
        if (threadIdx.x + step < blockDim.x) own += other;
    }
    x[threadIdx.x] = own;
}
__global__ void half_warp(int *x) {
    int own = x[threadIdx.x];
    for (int step = 8; step > 0; step /= 2) own += __shfl_down_sync(0xffff, own, step);
    if (threadIdx.x == 0) x[0] = own;
}
%buffer x int[32] = 1
guarded<<<1, 20>>>(x);
half_warp<<<1, 16>>>(x);
