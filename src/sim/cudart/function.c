// Kernels' attributes, and occupancy by the rules of compute capability 8.0.
#include "sim/cudart/function.h"

#include "base/rounding.h"
#include "sim/cudart/report.h"

#define REGISTER_FILES 4 // in a multiprocessor; a warp's registers lie in one
#define REGISTER_UNIT 256
#define SHARED_UNIT 128

// A mere estimate must never be why a launch is refused.
static int registers_of(const Symbol *function) {
    if (function->registers)
        return function->registers;
    return CLAMP((int)sim_kernel_info(function->kernel)->registers, 8, SM_REGISTERS / BLOCK_THREADS);
}

static int warps_by_registers(const Symbol *function) {
    int warp_registers = (int)round_up(registers_of(function) * WARP_THREADS, REGISTER_UNIT);
    return SM_REGISTERS / REGISTER_FILES / warp_registers * REGISTER_FILES;
}

int function_register_limit(const Symbol *function) {
    return MIN(warps_by_registers(function) * WARP_THREADS, BLOCK_THREADS);
}

static int thread_limit(const Symbol *function) {
    int bound = (int)sim_kernel_info(function->kernel)->max_threads,
        limit = function_register_limit(function);
    return bound ? MIN(bound, limit) : limit;
}

size_t function_shared_limit(const Symbol *function) {
    const FunctionSettings *settings = &function->settings[this_thread.device];
    uint32_t fixed = sim_kernel_info(function->kernel)->shared_bytes;
    return settings->has_shared_limit ? (size_t)settings->dynamic_shared_limit
                                      : BLOCK_SHARED_BYTES - MIN(fixed, BLOCK_SHARED_BYTES);
}

int function_blocks_per_multiprocessor(const Symbol *function, int block_threads,
                                       size_t dynamic_shared_bytes) {
    if (block_threads > BLOCK_THREADS || dynamic_shared_bytes > function_shared_limit(function))
        return 0;
    int warps = (block_threads + WARP_THREADS - 1) / WARP_THREADS;
    size_t shared = sim_kernel_info(function->kernel)->shared_bytes + dynamic_shared_bytes;
    int by_shared = (int)(SM_SHARED_BYTES / round_up(shared + BLOCK_SHARED_BYTES_RESERVED, SHARED_UNIT));
    int by_warps = MIN(warps_by_registers(function), SM_THREADS / WARP_THREADS) / warps;
    return MIN(MIN(by_shared, by_warps), SM_BLOCKS);
}

cudaError_t cudaFuncGetAttributes(struct cudaFuncAttributes *attr, const void *func) {
    DEVICE_CALL();
    Symbol *function;
    VALID(attr);
    TRY(function_find(func, &function));
    const SimKernelInfo *info = sim_kernel_info(function->kernel);
    const FunctionSettings *settings = &function->settings[this_thread.device];
    *attr = (struct cudaFuncAttributes){
        .sharedSizeBytes = info->shared_bytes,
        .constSizeBytes = info->constant_bytes,
        .localSizeBytes = info->local_bytes,
        .maxThreadsPerBlock = thread_limit(function),
        .numRegs = registers_of(function),
        .ptxVersion = info->target,
        .binaryVersion = COMPUTE_CAPABILITY,
        .maxDynamicSharedSizeBytes = (int)function_shared_limit(function),
        .preferredShmemCarveout = settings->has_carveout ? settings->carveout : cudaSharedmemCarveoutDefault,
    };
    return cudaSuccess;
}

cudaError_t cudaKernelSetAttributeForDevice(cudaKernel_t kernel, enum cudaFuncAttribute attr, int value,
                                            int device) {
    DEVICE_CALL();
    Symbol *function;
    REQUIRE(device_exists(device), cudaErrorInvalidDevice);
    TRY(function_find(kernel, &function));
    FunctionSettings *settings = &function->settings[device];
    if (attr == cudaFuncAttributeMaxDynamicSharedMemorySize) {
        VALID(value >= 0 &&
              value + sim_kernel_info(function->kernel)->shared_bytes <= BLOCK_SHARED_BYTES_OPT_IN);
        settings->has_shared_limit = true;
        settings->dynamic_shared_limit = value;
    } else if (attr == cudaFuncAttributePreferredSharedMemoryCarveout) {
        VALID(value >= cudaSharedmemCarveoutDefault && value <= cudaSharedmemCarveoutMaxShared);
        settings->has_carveout = true;
        settings->carveout = value;
    } else {
        VALID(attr >= cudaFuncAttributeClusterDimMustBeSet && attr < cudaFuncAttributeMax);
        return needs_gpu(NO_CLUSTERS);
    }
    return cudaSuccess;
}

cudaError_t cudaFuncSetAttribute(const void *func, enum cudaFuncAttribute attr, int value) {
    API_CALL();
    return cudaKernelSetAttributeForDevice((cudaKernel_t)func, attr, value, this_thread.device);
}

// The next two are preferences, which a device may ignore.
cudaError_t cudaFuncSetCacheConfig(const void *func, enum cudaFuncCache cacheConfig) {
    DEVICE_CALL();
    VALID(cacheConfig <= cudaFuncCachePreferEqual);
    return function_find(func, &(Symbol *){NULL});
}

cudaError_t cudaFuncSetSharedMemConfig(const void *func, enum cudaSharedMemConfig config) {
    DEVICE_CALL();
    VALID(config <= cudaSharedMemBankSizeEightByte);
    return function_find(func, &(Symbol *){NULL});
}

cudaError_t cudaFuncGetName(const char **name, const void *func) {
    API_CALL();
    Symbol *function;
    VALID(name);
    TRY(function_find(func, &function));
    *name = function->name;
    return cudaSuccess;
}

cudaError_t cudaFuncGetParamInfo(const void *func, size_t paramIndex, size_t *paramOffset,
                                 size_t *paramSize) {
    API_CALL();
    Symbol *function;
    TRY(function_find(func, &function));
    const SimKernelInfo *info = sim_kernel_info(function->kernel);
    VALID(paramIndex < info->parameter_count);
    SET_IF_WANTED(paramOffset, info->parameters[paramIndex].offset);
    SET_IF_WANTED(paramSize, info->parameters[paramIndex].bytes);
    return cudaSuccess;
}

// A kernel's handle is its host address, so a kept handle follows the latest registration.
cudaError_t cudaGetKernel(cudaKernel_t *kernelPtr, const void *entryFuncAddr) {
    API_CALL();
    VALID(kernelPtr);
    const Symbol *function = symbol_at(entryFuncAddr);
    REQUIRE(function && function->is_kernel, cudaErrorInvalidDeviceFunction);
    *kernelPtr = (cudaKernel_t)entryFuncAddr;
    return cudaSuccess;
}

EXPORT cudaError_t __cudaGetKernel(cudaKernel_t *kernel, const void *address) {
    *kernel = (cudaKernel_t)address;
    return cudaSuccess;
}

cudaError_t cudaGetFuncBySymbol(cudaFunction_t *functionPtr, const void *symbolPtr) {
    return cudaGetKernel((cudaKernel_t *)functionPtr, symbolPtr);
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *numBlocks, const void *func,
                                                                   int blockSize, size_t dynamicSMemSize,
                                                                   unsigned flags) {
    DEVICE_CALL();
    Symbol *function;
    TRY(function_find(func, &function));
    VALID(numBlocks && blockSize > 0 && !(flags & ~cudaOccupancyDisableCachingOverride));
    *numBlocks = function_blocks_per_multiprocessor(function, blockSize, dynamicSMemSize);
    return cudaSuccess;
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *numBlocks, const void *func, int blockSize,
                                                          size_t dynamicSMemSize) {
    API_CALL();
    return cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(numBlocks, func, blockSize, dynamicSMemSize,
                                                                  0);
}

cudaError_t cudaOccupancyAvailableDynamicSMemPerBlock(size_t *dynamicSmemSize, const void *func,
                                                      int numBlocks, int blockSize) {
    DEVICE_CALL();
    Symbol *function;
    TRY(function_find(func, &function));
    VALID(dynamicSmemSize && numBlocks > 0 && blockSize > 0);
    VALID(numBlocks <= function_blocks_per_multiprocessor(function, blockSize, 0));
    size_t share = SM_SHARED_BYTES / numBlocks / SHARED_UNIT * SHARED_UNIT;
    size_t spare = share - BLOCK_SHARED_BYTES_RESERVED - sim_kernel_info(function->kernel)->shared_bytes;
    *dynamicSmemSize = MIN(spare, function_shared_limit(function));
    return cudaSuccess;
}
