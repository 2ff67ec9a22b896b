// finds race by default: shared `text`; Only one of the values
__global__ void spell(char *out) {
    __shared__ char text[64];
    text[threadIdx.x / 2] = 'A' + threadIdx.x; // wrong, here
    text[threadIdx.x] = 'A' + threadIdx.x; // right
    __syncthreads();
    out[threadIdx.x] = text[threadIdx.x / 2];
}
%buffer out char[64]
spell<<<1, 64>>>(out);
