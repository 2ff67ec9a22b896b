// Many threads may raise one flag.
__global__ void any_odd(const int *x, int *found) {
    __shared__ bool seen;
    seen = false;
    __syncthreads();
    if (x[blockIdx.x * 64 + threadIdx.x] % 2) seen = true;
    __syncthreads();
    if (seen) *found = 1;
}
%buffer x int[256] = i
%buffer found int[1]
any_odd<<<4, 64>>>(x, found);
