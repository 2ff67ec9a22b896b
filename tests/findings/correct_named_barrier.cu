// One warp produces, and another consumes.
__global__ void hand_over(int *x) {
    __shared__ int s[32];
    if (threadIdx.x < 32) {
        s[threadIdx.x] = threadIdx.x;
        asm volatile("bar.arrive 1, 64;" ::: "memory");
    } else if (threadIdx.x < 64) {
        asm volatile("bar.sync 1, 64;" ::: "memory");
        x[threadIdx.x - 32] = s[63 - threadIdx.x];
    }
}
%buffer x int[32]
hand_over<<<1, 96>>>(x);
%check x == 31 - i
