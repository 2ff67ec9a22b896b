// finds race by default: shared `s`; after line 4 and before line 6
__global__ void reverse(int *x) {
    __shared__ int s[128];
    s[threadIdx.x] = x[threadIdx.x]; // here
    __syncthreads(); // right
    x[threadIdx.x] = s[127 - threadIdx.x]; // here
}
%buffer x int[128] = i
reverse<<<1, 128>>>(x);
