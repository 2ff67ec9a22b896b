// For both halves: TODO(), and what the kernels behind %buffer and %check use.
#pragma once

#ifdef __CUDA_ARCH__
#define __wb_unreachable() (__trap(), __builtin_unreachable())
#else
#define __wb_unreachable() __builtin_trap()
#endif
#define TODO() __wb_unreachable()

namespace __wb {

// The elements that an EXPR is run for.
struct Space {
    int count, first_index, columns, channels;
    unsigned long long seed;
};

#ifdef __CUDACC__

// A bare array means its element `index`; a bare number means itself.
template <class T> __device__ T at(T number, int) {
    return number;
}
template <class T> __device__ T at(T *array, int index) {
    return array[index];
}
template <class T, size_t N> __device__ auto at(T (*rows)[N], int index) {
    return at((T *)rows, index);
}

// A counter and a mixing function (SplitMix64's), so that no element depends on another.
struct Random {
    unsigned long long state;

    __device__ static unsigned long long mix(unsigned long long bits) {
        bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9ull;
        bits = (bits ^ bits >> 27) * 0x94D049BB133111EBull;
        return bits ^ bits >> 31;
    }

    __device__ Random(unsigned long long seed, int index)
        : state(mix(seed + index * 0xD1342543DE82EF95ull)) {}

    __device__ float uniform() {
        return (unsigned)(mix(state += 0x9E3779B97F4A7C15ull) >> 40) * 0x1p-24f;
    }

    __device__ float normal() {
        float radius = sqrtf(-2 * logf(1 - uniform()));
        return radius * cospif(2 * uniform());
    }
};

#endif

} // namespace __wb
