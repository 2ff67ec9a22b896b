// A thread that has returned is not waited for.
__global__ void total(int *x, int n) {
    __shared__ int s[128];
    int t = threadIdx.x;
    if (t >= n) return;
    s[t] = x[t];
    for (int step = n / 2; step > 0; step /= 2) {
        __syncthreads();
        if (t >= step) return;
        s[t] += s[t + step];
    }
    x[0] = s[0];
}
%buffer x int[64] = i
total<<<1, 128>>>(x, 64);
%check x[0:1] == 2016
