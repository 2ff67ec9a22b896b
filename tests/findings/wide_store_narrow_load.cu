// finds race by default: shared `quads`
__global__ void unpack(const float4 *in, float *out) {
    __shared__ float4 quads[32];
    if (threadIdx.x < 32) quads[threadIdx.x] = in[threadIdx.x]; // here
    __syncthreads(); // right
    out[threadIdx.x] = ((float *)quads)[threadIdx.x]; // here
}
%buffer in float4[32]
%buffer out float[128]
unpack<<<1, 128>>>(in, out);
