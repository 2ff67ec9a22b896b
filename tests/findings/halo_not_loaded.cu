// finds uninitialized by default: element 0 of shared `s`
__global__ void differences(const float *x, float *out) {
    __shared__ float s[65];
    s[threadIdx.x + 1] = x[threadIdx.x];
    if (threadIdx.x == 0) s[0] = 0; // right
    __syncthreads();
    out[threadIdx.x] = s[threadIdx.x + 1] - s[threadIdx.x]; // here
}
%buffer x float[64] = i
%buffer out float[64]
differences<<<1, 64>>>(x, out);
