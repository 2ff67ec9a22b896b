#include <cooperative_groups.h>
__global__ void rotate(int *x, int n) {
    auto grid = cooperative_groups::this_grid();
    int i = grid.thread_rank();
    for (int round = 0; round < 3; round++) {
        int next = x[(i + 70) % n];
        grid.sync();
        x[i] = next;
        grid.sync();
    }
}
int n = 256;
%buffer x int[n] = i
int *data = x;
void *arguments[] = {&data, &n};
cudaLaunchCooperativeKernel((void *)rotate, 4, 64, arguments);
%check x == (i + 210) % 256
