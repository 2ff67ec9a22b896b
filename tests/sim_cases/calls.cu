// run: --block 8
// out: 0 12 1 36 3 60 8 84
struct Shape {
    __device__ virtual int area(int size) = 0;
};
struct Bar : Shape {
    int width = 12;
    __device__ int area(int size) override { return size * width; }
};
struct Pair {
    char small;
    long long large;
};
__device__ __noinline__ Pair fibonacci(Pair p) {
    int local[3] = {0, 1, 2};
    if (p.large < 2)
        return {p.small, local[p.large]};
    return {p.small, fibonacci({1, p.large - 1}).large + fibonacci({2, p.large - 2}).large};
}
struct Spiral : Shape {
    __device__ int area(int size) override { return fibonacci({0, size}).large; }
};
KERNEL(call) {
    Shape *shape = threadIdx.x % 2 ? (Shape *)new Bar : new Spiral;
    out[threadIdx.x] = shape->area(threadIdx.x);
    free(shape);
}
