// finds out_of_bounds by default: `x[100]`
__global__ void clear(int *x, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return; // right
    x[i] = 0; // here
}
%buffer x int[100]
clear<<<2, 64>>>(x, 100);
