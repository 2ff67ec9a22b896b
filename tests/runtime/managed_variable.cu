// A __managed__ variable, seen from both sides and across a reset.
#include "show.cuh"

__managed__ int total = 5;

__global__ void add_one() {
    atomicAdd(&total, 1);
}

int main() {
    total += 10;
    add_one<<<1, 4>>>();
    OK(cudaDeviceSynchronize());
    int copied = 0;
    OK(cudaMemcpyFromSymbol(&copied, total, sizeof copied));
    printf("%d %d", total, copied);
    OK(cudaDeviceReset());
    printf(" %d\n", total);
}
