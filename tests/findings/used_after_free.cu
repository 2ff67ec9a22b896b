// finds use_after_free by default: after it was freed
__global__ void fill(int *x) {
    x[threadIdx.x] = 1; // here
}
int *x;
cudaMalloc(&x, 32 * sizeof(int));
cudaFree(x); // wrong
fill<<<1, 32>>>(x);
cudaFree(x); // right
