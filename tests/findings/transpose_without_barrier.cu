// finds race by default: shared `tile`; Thread (
__global__ void transpose(const float *in, float *out) {
    __shared__ float tile[16][17];
    tile[threadIdx.y][threadIdx.x] = in[threadIdx.y * 16 + threadIdx.x]; // here
    __syncthreads(); // right
    out[threadIdx.y * 16 + threadIdx.x] = tile[threadIdx.x][threadIdx.y]; // here
}
%buffer in float[16][16] = i
%buffer out float[16][16]
transpose<<<1, dim3(16, 16)>>>(in, out);
