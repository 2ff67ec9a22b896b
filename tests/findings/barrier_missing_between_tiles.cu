// finds race by default: shared `tile`; after line 8 and before line 6 comes round again
__global__ void row_sums(const float *a, float *out, int n) {
    __shared__ float tile[8][8];
    float sum = 0;
    for (int first = 0; first < n; first += 8) {
        tile[threadIdx.y][threadIdx.x] = a[threadIdx.y * n + first + threadIdx.x]; // here
        __syncthreads();
        for (int k = 0; k < 8; k++) sum += tile[k][threadIdx.x]; // here
        __syncthreads(); // right
    }
    out[threadIdx.y * 8 + threadIdx.x] = sum;
}
%buffer a float[8][72] = i
%buffer out float[64]
row_sums<<<1, dim3(8, 8)>>>(a, out, 72);
