__global__ void largest(const float *x, float *best) {
    float own = x[blockIdx.x * blockDim.x + threadIdx.x];
    int *word = (int *)best, old = *word, assumed;
    do {
        assumed = old;
        old = atomicCAS(word, assumed, __float_as_int(fmaxf(own, __int_as_float(assumed))));
    } while (old != assumed);
}
%buffer x float[256] = i
%buffer best float[1]
largest<<<4, 64>>>(x, best);
%check best == 255
