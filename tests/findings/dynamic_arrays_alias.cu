// finds race by default: shared `space`
__global__ void two_arrays(int *x) {
    extern __shared__ int space[];
    int *first = space, t = threadIdx.x;
    int *second = space + blockDim.x / 2; // wrong
    int *second = space + blockDim.x; // right
    first[t] = x[t]; // here
    second[t] = -x[t]; // here
    __syncthreads();
    x[t] = first[63 - t] * second[63 - t];
}
%buffer x int[64] = i + 1
two_arrays<<<1, 64, 128 * sizeof(int)>>>(x);
