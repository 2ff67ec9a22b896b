// CUB's block algorithms share their storage, and read padding that they never use.
#include <cub/cub.cuh>
__global__ void sort_and_scan(int *x, int valid) {
    using Sort = cub::BlockRadixSort<int, 96, 2>;
    using Scan = cub::BlockScan<int, 96>;
    using Reduce = cub::BlockReduce<int, 96, cub::BLOCK_REDUCE_RAKING>;
    using WarpReduce = cub::WarpReduce<int, 7>;
    __shared__ Sort::TempStorage sorting;
    __shared__ Scan::TempStorage scanning;
    __shared__ Reduce::TempStorage reducing;
    __shared__ WarpReduce::TempStorage in_warp;
    int own[2] = {x[threadIdx.x], x[96 + threadIdx.x]};
    Sort(sorting).Sort(own);
    Scan(scanning).ExclusiveSum(own, own);
    int total = Reduce(reducing).Sum(own[0], valid);
    if (threadIdx.x < 7) total += WarpReduce(in_warp).Sum(own[1]);
    if (threadIdx.x == 0) x[0] = total;
}
%buffer x int[192] = i * 37 % 101
sort_and_scan<<<1, 96>>>(x, 50);
