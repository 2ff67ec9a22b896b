// finds race by default: shared `s`
__global__ void rotate(int *x) {
    __shared__ int s[64];
    s[threadIdx.x] = x[threadIdx.x]; // here
    __syncwarp(); // wrong
    __syncthreads(); // right
    x[threadIdx.x] = s[(threadIdx.x + 1) % 64]; // here
}
%buffer x int[64] = i
rotate<<<1, 64>>>(x);
