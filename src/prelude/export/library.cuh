// The entry points that every exported library has. Each int is a cudaError_t, so 0 means success.
//
// library.cu adds, for each kernel and each host function:
//     int launch_KERNEL(unsigned blocks, unsigned threads, ARGUMENTS...)
//     int launch_KERNEL_3d(const unsigned grid[3], const unsigned block[3], size_t shared_bytes,
//     ARGUMENTS...) call_FUNCTION(ARGUMENTS...)
// A launch returns once the kernel has finished. From Python:
//     library = ctypes.CDLL("./libNAME.so")
//     x = ctypes.c_void_p()
//     library.device_allocate(ctypes.byref(x), ctypes.c_size_t(4 * n))
//     library.launch_scale(blocks, 256, x, ctypes.c_float(2), n)
#pragma once

static inline dim3 __wb_dim3(const unsigned extents[3]) {
    return dim3(extents[0], extents[1], extents[2]);
}

static inline int __wb_wait() {
    cudaError_t status = cudaGetLastError();
    return status != cudaSuccess ? status : cudaDeviceSynchronize();
}

extern "C" int device_allocate(void **memory, size_t bytes) {
    return cudaMalloc(memory, bytes);
}

extern "C" int device_free(void *memory) {
    return cudaFree(memory);
}

// In either direction.
extern "C" int device_copy(void *to, const void *from, size_t bytes) {
    return cudaMemcpy(to, from, bytes, cudaMemcpyDefault);
}

extern "C" const char *device_error_text(int status) {
    return cudaGetErrorString((cudaError_t)status);
}
