// Preloaded, it shows NVIDIA's runtime as having three GPUs, of which FAKE_FREE_MIB gives the free memory,
// such as "100 900 500". One with none is full. They run nothing, and the simulator is left alone.
#include "sim/extension.h"

#include <cuda_runtime_api.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define UNLESS_SIMULATED(name, ...)                                                                          \
    if (dlsym(RTLD_DEFAULT, SIM_EXTENSION_SYMBOL))                                                           \
    return ((__typeof__(&(name)))dlsym(RTLD_NEXT, #name))(__VA_ARGS__)

enum { GPU_COUNT = 3 };

// A GPU's number is the last digit of its index or UUID. -1 past the last visible one.
static int gpu_at(int device) {
    const char *visible = getenv("CUDA_VISIBLE_DEVICES") ?: "0,1,2";
    for (; *visible; visible++)
        if ((visible[1] == ',' || !visible[1]) && device-- == 0)
            return *visible - '0';
    return -1;
}

static unsigned long long free_mib(int gpu) {
    char *rest = getenv("FAKE_FREE_MIB");
    unsigned long long mib = 0;
    for (int each = 0; each <= gpu; each++)
        mib = strtoull(rest, &rest, 10);
    return mib;
}

cudaError_t cudaDriverGetVersion(int *driverVersion) {
    *driverVersion = CUDART_VERSION;
    return cudaSuccess;
}

cudaError_t cudaGetDeviceCount(int *count) {
    UNLESS_SIMULATED(cudaGetDeviceCount, count);
    for (*count = 0; *count < GPU_COUNT && gpu_at(*count) >= 0;)
        ++*count;
    return cudaSuccess;
}

cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *prop, int device) {
    UNLESS_SIMULATED(cudaGetDeviceProperties, prop, device);
    *prop = (struct cudaDeviceProp){.major = 9, .uuid.bytes[15] = (char)gpu_at(device)};
    snprintf(prop->name, sizeof prop->name, "Fake %d", gpu_at(device));
    return cudaSuccess;
}

cudaError_t cudaSetDevice(int device) {
    UNLESS_SIMULATED(cudaSetDevice, device);
    return free_mib(gpu_at(device)) ? cudaSuccess : cudaErrorMemoryAllocation;
}

cudaError_t cudaDeviceSetLimit(enum cudaLimit limit, size_t value) {
    UNLESS_SIMULATED(cudaDeviceSetLimit, limit, value);
    return cudaSuccess;
}

int nvmlInit_v2(void) {
    return 0;
}

int nvmlDeviceGetHandleByUUID(const char *uuid, const char **device) {
    *device = uuid + strlen(uuid) - 1;
    return strlen(uuid) != strlen("GPU-00000000-0000-0000-0000-000000000000");
}

int nvmlDeviceGetMemoryInfo(const char *device, unsigned long long *total_free_used) {
    total_free_used[1] = free_mib(*device - '0') << 20;
    return 0;
}
