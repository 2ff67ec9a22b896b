// finds out_of_bounds by default: third value
__global__ void stage(int *x) {
    extern __shared__ int s[];
    s[threadIdx.x] = x[threadIdx.x]; // here
    __syncthreads();
    x[threadIdx.x] = s[63 - threadIdx.x];
}
%buffer x int[64]
stage<<<1, 64, 64>>>(x); // wrong
stage<<<1, 64, 64 * sizeof(int)>>>(x); // right
