// Devices, limits, launch configurations, function attributes, printf's timing, and errors that stick.
#include "show.cuh"
#include <cooperative_groups.h>
#include <thread>

__global__ void nothing() {}
__global__ void __launch_bounds__(128) bounded() {}

__global__ void tiled(int *out) {
    __shared__ int fixed[256];
    extern __shared__ int more[];
    fixed[threadIdx.x] = more[threadIdx.x] = threadIdx.x;
    __syncthreads();
    *out = fixed[1] + more[2];
}

__global__ void say(int n) {
    printf("device says %d\n", n);
}

__global__ void meet(int *count, int *seen) {
    atomicAdd(count, 1);
    cooperative_groups::this_grid().sync();
    atomicMin(seen, *(volatile int *)count);
}

__global__ void borrow() {
    void *volatile memory = malloc(16);
    free(memory);
}

static void devices() {
    int n;
    size_t limit;
    cudaDeviceProp properties;
    SHOW(cudaSetDevice(99));
    SHOW(cudaSetDevice(-1));
    SHOW(cudaGetDeviceProperties(&properties, 99));
    SHOW(cudaGetDeviceCount(nullptr));
    SHOW(cudaDeviceGetAttribute(&n, (cudaDeviceAttr)9999, 0));
    SHOW(cudaDeviceEnablePeerAccess(0, 0));
    SHOW(cudaDeviceCanAccessPeer(&n, 0, 0));
    VALUE(n);
    SHOW(cudaSetDeviceFlags(cudaDeviceMapHost | cudaDeviceScheduleBlockingSync));
    SHOW(cudaSetDeviceFlags(0x1000));
    for (cudaLimit which : {cudaLimitStackSize, cudaLimitMallocHeapSize}) {
        OK(cudaDeviceGetLimit(&limit, which));
        VALUE(limit);
    }
    SHOW(cudaDeviceGetLimit(&limit, (cudaLimit)99));
    SHOW(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 32 << 20));
    OK(cudaDeviceGetLimit(&limit, cudaLimitMallocHeapSize));
    VALUE(limit);
    for (int code :
         {1, 2, 9, 12, 13, 21, 98, 101, 209, 218, 400, 600, 700, 701, 710, 716, 719, 720, 801, 900, 4242})
        printf("%d %s: %s\n", code, cudaGetErrorName((cudaError_t)code),
               cudaGetErrorString((cudaError_t)code));

    cudaSetDevice(99);
    std::thread([] { SHOW(cudaPeekAtLastError()); }).join();
    OK(cudaDeviceSynchronize());
    SHOW(cudaPeekAtLastError());
}

static void configurations() {
    int *d, blocks;
    OK(cudaMalloc(&d, 8));
    LAUNCH(nothing<<<0, 1>>>());
    LAUNCH(nothing<<<1, 0>>>());
    LAUNCH(nothing<<<1, 1025>>>());
    LAUNCH(nothing<<<1, dim3(32, 32, 2)>>>());
    LAUNCH(nothing<<<1, dim3(1, 1, 65)>>>());
    LAUNCH(nothing<<<dim3(1, 65536), 1>>>());
    LAUNCH(nothing<<<1, 1, 49152>>>());
    LAUNCH(nothing<<<1, 1, 49153>>>());
    LAUNCH(bounded<<<1, 128>>>());
    LAUNCH(bounded<<<1, 129>>>());
    LAUNCH(tiled<<<1, 3, 49152>>>(d));
    SHOW(cudaLaunchKernel((void *)devices, 1, 1, nullptr, 0, 0));
    SHOW(cudaLaunchKernel((void *)nullptr, 1, 1, nullptr, 0, 0));
    SHOW(cudaLaunchKernel((void *)tiled, 1, 1, nullptr, 0, 0));

    cudaFuncAttributes attributes;
    SHOW(cudaFuncGetAttributes(&attributes, (void *)devices));
    OK(cudaFuncGetAttributes(&attributes, tiled));
    VALUE(attributes.sharedSizeBytes);
    VALUE(attributes.maxDynamicSharedSizeBytes);
    VALUE(attributes.ptxVersion);
    OK(cudaFuncGetAttributes(&attributes, bounded));
    VALUE(attributes.maxThreadsPerBlock);
    SHOW(cudaFuncSetAttribute(tiled, cudaFuncAttributeMaxDynamicSharedMemorySize, 1 << 20));
    SHOW(cudaFuncSetAttribute(tiled, cudaFuncAttributeMaxDynamicSharedMemorySize, 60000));
    LAUNCH(tiled<<<1, 3, 60000>>>(d));
    VALUE(fetch(d));
    SHOW(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, nothing, 0, 0));
    SHOW(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, nothing, 2048, 0));
    VALUE(blocks);
    SHOW(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, nothing, 32, 60000));
    VALUE(blocks);

    cudaLaunchConfig_t config = {1, 1};
    SHOW(cudaLaunchKernelEx(&config, append, d, 4));
    VALUE(fetch(d));

    int start[2] = {0, 9999}, *seen = d + 1;
    void *arguments[] = {&d, &seen};
    OK(cudaMemcpy(d, start, 8, H2D));
    SHOW(cudaLaunchCooperativeKernel(meet, 4, 64, arguments));
    VALUE(fetch(seen));
    SHOW(cudaLaunchCooperativeKernel(meet, 1 << 20, 64, arguments));
}

static void libraries() {
    cudaLibrary_t library;
    cudaKernel_t kernel;
    int *stored, value = 12;
    void *arguments[] = {&value};
    size_t bytes;
    OK(cudaLibraryLoadData(&library, storing_ptx(30).c_str(), nullptr, nullptr, 0, nullptr, nullptr, 0));
    SHOW(cudaLibraryGetKernel(&kernel, library, "missing"));
    SHOW(cudaLibraryGetKernel(&kernel, library, "store"));
    SHOW(cudaLaunchKernel((void *)kernel, 1, 1, arguments, 0, 0));
    SHOW(cudaLibraryGetGlobal((void **)&stored, &bytes, library, "stored"));
    VALUE(bytes);
    VALUE(fetch(stored));
    SHOW(cudaLibraryUnload(library));
}

static void printing() {
    cudaEvent_t event;
    int *d;
    OK(cudaEventCreate(&event));
    OK(cudaMalloc(&d, 4));
    say<<<1, 1>>>(1);
    puts("launched");
    SHOW(cudaDeviceSynchronize());
    say<<<1, 1>>>(2);
    SHOW(cudaStreamSynchronize(0));
    say<<<1, 1>>>(3);
    OK(cudaEventRecord(event));
    SHOW(cudaEventSynchronize(event));
    say<<<1, 1>>>(4);
    fetch(d);
    puts("copied");
    SHOW(cudaDeviceSetLimit(cudaLimitPrintfFifoSize, 16 << 20));
    borrow<<<1, 1>>>();
    SHOW(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 16 << 20));
    say<<<1, 1>>>(5);
    SHOW(cudaFree(d));
    say<<<1, 1>>>(6);
    SHOW(cudaDeviceReset());
}

static void faults() {
    int *d, n;
    cudaStream_t stream;
    append<<<1, 1>>>(nullptr, 1);
    SHOW(cudaDeviceSynchronize());
    SHOW(cudaGetLastError());
    SHOW(cudaPeekAtLastError());
    SHOW(cudaMalloc(&d, 4));
    SHOW(cudaFree(nullptr));
    SHOW(cudaStreamCreate(&stream));
    SHOW(cudaGetDevice(&n));
    SHOW(cudaDeviceGetAttribute(&n, cudaDevAttrWarpSize, 0));
    LAUNCH(nothing<<<1, 1>>>());
    SHOW(cudaDeviceReset());
}

int main() {
    devices();
    configurations();
    libraries();
    printing();
    faults();
}
