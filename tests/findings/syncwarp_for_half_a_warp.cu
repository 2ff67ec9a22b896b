// finds race by default: shared `s`
__global__ void swap_halves(int *x) {
    __shared__ int s[32];
    s[threadIdx.x] = x[threadIdx.x]; // here
    __syncwarp(threadIdx.x < 16 ? 0x0000ffff : 0xffff0000); // wrong
    __syncwarp(); // right
    x[threadIdx.x] = s[threadIdx.x ^ 16]; // here
}
%buffer x int[32] = i
swap_halves<<<1, 32>>>(x);
