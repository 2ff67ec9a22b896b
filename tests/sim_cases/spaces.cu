// One instruction reaches a different space in each lane.
// run: --block 5 --shared 8
// out: 10 11 12 13 14 -3 65533 7 8
__device__ int global = 10;
__constant__ int constant[] = {0, 11};
__device__ signed char bytes[] = {-3};
__device__ double2 pairs[2] = {{1, 2}, {7, 8}};
__device__ __noinline__ int fetch(const int *pointer) { return *pointer; }
KERNEL(generic) {
    __shared__ int fixed;
    extern __shared__ int dynamic[];
    int local = 14;
    fixed = 12;
    dynamic[1] = 13;
    const int *pointers[] = {&global, &constant[1], &fixed, &dynamic[1], &local};
    out[threadIdx.x] = fetch(pointers[threadIdx.x]);
    out[5] = bytes[in[0]];
    out[6] = (unsigned short)bytes[in[0]];
    pairs[in[0]] = pairs[in[0] + 1];
    __syncwarp();
    out[7] = pairs[0].x;
    out[8] = pairs[0].y;
}
