// One load or store in each kernel, by eight warps. record.sh has Nsight Compute count them on a GPU.
#include <cuda_runtime.h>

#define LANE (threadIdx.x % 32)
#define WARP (threadIdx.x / 32)

// The data are zeros, so the store that keeps a load alive never runs.
__device__ bool is_set(float4 value) { return value.x + value.y + value.z + value.w != 0; }
template <typename T> __device__ bool is_set(T value) { return value != 0; }

#define GLOBAL_LOAD(name, T, active, index) \
    extern "C" __global__ void name(char *data) { \
        if ((active) && is_set(((T *)data)[WARP * 1024 + (index)])) *data = 1; \
    }
#define GLOBAL_STORE(name, T, active, index) \
    extern "C" __global__ void name(char *data) { \
        if (active) ((T *)data)[WARP * 1024 + (index)] = T{}; \
    }
#define GLOBAL_ATOMIC(name, T, active, index) \
    extern "C" __global__ void name(char *data) { \
        if (active) atomicMin((T *)data + WARP * 1024 + (index), threadIdx.x); \
    }
// What is loaded was never written, so it may be anything.
#define SHARED_LOAD(name, T, active, index) \
    extern "C" __global__ void name(char *data) { \
        extern __shared__ float4 space[]; \
        if ((active) && is_set(((T *)space)[index])) __nanosleep(1); \
    }
#define SHARED_STORE(name, T, active, index) \
    extern "C" __global__ void name(char *data) { \
        extern __shared__ float4 space[]; \
        if (active) ((T *)space)[index] = T{}; \
    }
#define SHARED_ATOMIC(name, T, active, index) \
    extern "C" __global__ void name(char *data) { \
        extern __shared__ float4 space[]; \
        if (active) atomicMin((T *)space + (index), threadIdx.x); \
    }

#define PATTERNS(X) \
    X(GLOBAL_LOAD, load_adjacent, float, true, LANE) \
    X(GLOBAL_LOAD, load_offset, float, true, LANE + 1) \
    X(GLOBAL_LOAD, load_reversed, float, true, 31 - LANE) \
    X(GLOBAL_LOAD, load_stride_2, float, true, LANE * 2) \
    X(GLOBAL_LOAD, load_stride_3, float, true, LANE * 3) \
    X(GLOBAL_LOAD, load_stride_32, float, true, LANE * 32) \
    X(GLOBAL_LOAD, load_same, float, true, 5) \
    X(GLOBAL_LOAD, load_two_rows, float, true, LANE / 16 * 100 + LANE % 16) \
    X(GLOBAL_LOAD, load_scattered, float, true, LANE * LANE * 7 % 211) \
    X(GLOBAL_LOAD, load_ten_lanes, float, LANE < 10, LANE) \
    X(GLOBAL_LOAD, load_bytes, char, true, LANE) \
    X(GLOBAL_LOAD, load_doubles, double, true, LANE) \
    X(GLOBAL_LOAD, load_float4, float4, true, LANE) \
    X(GLOBAL_STORE, store_adjacent, float, true, LANE) \
    X(GLOBAL_STORE, store_offset, float, true, LANE + 3) \
    X(GLOBAL_STORE, store_stride_8, float, true, LANE * 8) \
    X(GLOBAL_STORE, store_float4, float4, true, LANE) \
    X(GLOBAL_ATOMIC, atomic_adjacent, unsigned, true, LANE) \
    X(GLOBAL_ATOMIC, atomic_four_words, unsigned, true, LANE % 4) \
    X(SHARED_LOAD, bank_adjacent, float, true, LANE) \
    X(SHARED_LOAD, bank_same, float, true, WARP) \
    X(SHARED_LOAD, bank_stride_2, float, true, LANE * 2) \
    X(SHARED_LOAD, bank_stride_12, float, true, LANE * 12) \
    X(SHARED_LOAD, bank_column, float, true, LANE * 32) \
    X(SHARED_LOAD, bank_padded_column, float, true, LANE * 33) \
    X(SHARED_LOAD, bank_scattered, float, true, LANE * LANE * 7 % 211) \
    X(SHARED_LOAD, bank_ten_lanes, float, LANE < 10, LANE * 32) \
    X(SHARED_LOAD, bank_bytes, char, true, LANE) \
    X(SHARED_LOAD, bank_doubles, double, true, LANE) \
    X(SHARED_LOAD, bank_doubles_stride_2, double, true, LANE * 2) \
    X(SHARED_LOAD, bank_doubles_in_pairs, double, true, LANE / 2) \
    X(SHARED_LOAD, bank_doubles_repeated, double, true, LANE % 16) \
    X(SHARED_LOAD, bank_float4, float4, true, LANE) \
    X(SHARED_LOAD, bank_float4_same, float4, true, WARP) \
    X(SHARED_LOAD, bank_float4_stride_2, float4, true, LANE * 2) \
    X(SHARED_LOAD, bank_float4_eight_lanes, float4, LANE < 8, LANE) \
    X(SHARED_STORE, bank_store_adjacent, float, true, LANE) \
    X(SHARED_STORE, bank_store_column, float, true, LANE * 32) \
    X(SHARED_STORE, bank_store_doubles_in_pairs, double, true, LANE / 2) \
    X(SHARED_STORE, bank_store_float4, float4, true, LANE) \
    X(SHARED_ATOMIC, bank_atomic_adjacent, unsigned, true, LANE) \
    X(SHARED_ATOMIC, bank_atomic_four_words, unsigned, true, LANE % 4)

#define DEFINE(shape, name, T, active, index) shape(name, T, active, index)
PATTERNS(DEFINE)

int main() {
    char *data;
    cudaMalloc(&data, 1 << 20);
    cudaMemset(data, 0, 1 << 20);
#define LAUNCH(shape, name, T, active, index) name<<<1, 256, 8192>>>(data);
    PATTERNS(LAUNCH)
    return cudaFree(data);
}
