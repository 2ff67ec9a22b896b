// Warpbook's stand-in for the header of this name in NVIDIA's samples: error checks, and choosing a device.
// A helper_cuda.h beside the program, or in a folder named by -I, comes first.
#pragma once

#include "helper_string.h"
#include <cuda_runtime.h>
#include <stdint.h>

#ifndef MAX
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#endif

inline const char *_cudaGetErrorEnum(cudaError_t status) {
    return cudaGetErrorName(status);
}

// In every CUDA library, success is 0.
template <class Status> const char *_cudaGetErrorEnum(Status) {
    return "a library's error";
}

template <class Status> void __wb_check_status(Status status, const char *call, const char *file, int line) {
    if (!status)
        return;
    fprintf(stderr, "CUDA error at %s:%d: %s gave %s (%d)\n", file, line, call, _cudaGetErrorEnum(status),
            (int)status);
    exit(EXIT_FAILURE);
}

inline bool __wb_print_last_error(const char *message, const char *file, int line) {
    cudaError_t status = cudaGetLastError();
    if (status)
        fprintf(stderr, "CUDA error at %s:%d: %s: %s\n", file, line, message, cudaGetErrorString(status));
    return status;
}

#define checkCudaErrors(...) __wb_check_status((__VA_ARGS__), #__VA_ARGS__, __FILE__, __LINE__)
#define printLastCudaError(message) ((void)__wb_print_last_error(message, __FILE__, __LINE__))
#define getLastCudaError(message)                                                                            \
    (__wb_print_last_error(message, __FILE__, __LINE__) ? exit(EXIT_FAILURE) : (void)0)

inline int ftoi(float value) {
    return (int)(value < 0 ? value - 0.5 : value + 0.5);
}

// Single-precision lanes in an SM, for the devices that CUDA still serves.
inline int _ConvertSMVer2Cores(int major, int minor) {
    return major == 7 || (major == 8 && minor == 0) ? 64 : 128;
}

inline const char *_ConvertSMVer2ArchName(int major, int minor) {
    if (major == 7)
        return minor < 5 ? "Volta" : "Turing";
    if (major == 8)
        return minor < 9 ? "Ampere" : "Ada";
    return major == 9 ? "Hopper" : "Blackwell";
}

inline int __wb_attribute(cudaDeviceAttr attribute, int device) {
    int value = 0;
    checkCudaErrors(cudaDeviceGetAttribute(&value, attribute, device));
    return value;
}

inline int gpuGetMaxGflopsDeviceId() {
    int count = 0, best = 0;
    checkCudaErrors(cudaGetDeviceCount(&count));
    for (int device = 1; device < count; device++)
        if (__wb_attribute(cudaDevAttrMultiProcessorCount, device) >
            __wb_attribute(cudaDevAttrMultiProcessorCount, best))
            best = device;
    return best;
}

inline int gpuDeviceInit(int device) {
    device = device < 0 ? 0 : device;
    cudaDeviceProp properties;
    checkCudaErrors(cudaSetDevice(device));
    checkCudaErrors(cudaGetDeviceProperties(&properties, device));
    printf("GPU Device %d: \"%s\" with compute capability %d.%d\n\n", device, properties.name,
           properties.major, properties.minor);
    return device;
}

inline int findCudaDevice(int argc, const char *const *argv) {
    return gpuDeviceInit(checkCmdLineFlag(argc, argv, "device") ? getCmdLineArgumentInt(argc, argv, "device")
                                                                : gpuGetMaxGflopsDeviceId());
}

inline bool checkCudaCapabilities(int major, int minor) {
    int device = 0;
    checkCudaErrors(cudaGetDevice(&device));
    return __wb_attribute(cudaDevAttrComputeCapabilityMajor, device) * 10 +
               __wb_attribute(cudaDevAttrComputeCapabilityMinor, device) >=
           major * 10 + minor;
}
