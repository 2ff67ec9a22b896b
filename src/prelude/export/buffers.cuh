// What a notebook's cells have without asking: the common headers, and buffers.
#pragma once

#include <algorithm>
#include <array>
#include <cassert>
#include <cfloat>
#include <chrono>
#include <climits>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <cuda_runtime.h>
#include <iostream>
#include <limits>
#include <map>
#include <numeric>
#include <sstream>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "elements.cuh"

#ifndef DATA_FOLDER
#define DATA_FOLDER "data"
#endif

namespace __wb {

inline void require(cudaError_t status) {
    if (status == cudaSuccess)
        return;
    fprintf(stderr, "CUDA error: %s\n", cudaGetErrorString(status));
    exit(EXIT_FAILURE);
}

// As at the end of a cell: all work finishes, and a launch that failed is reported.
inline void finish() {
    require(cudaGetLastError());
    require(cudaDeviceSynchronize());
}

using Shape = std::array<size_t, 3>;

inline Shape &shape_of(const void *buffer) {
    static std::map<const void *, Shape> shapes;
    return shapes[buffer];
}

inline size_t count(const void *buffer) {
    const Shape &shape = shape_of(buffer);
    return shape[0] * shape[1] * shape[2];
}

template <class T> T *allocate(Shape shape, bool is_unified) {
    T *made = nullptr;
    size_t bytes = std::max<size_t>(shape[0] * shape[1] * shape[2], 1) * sizeof(T);
    require(is_unified ? cudaMallocManaged(&made, bytes) : cudaMalloc(&made, bytes));
    require(cudaMemset(made, 0, bytes));
    require(cudaDeviceSynchronize());
    shape_of(made) = shape;
    return made;
}

// Device memory that holds zeros.
template <class T> T *buffer(size_t rows, size_t columns = 1, size_t channels = 1) {
    return allocate<T>({rows, columns, channels}, false);
}

template <class T> T *unified_buffer(size_t rows, size_t columns = 1, size_t channels = 1) {
    return allocate<T>({rows, columns, channels}, true);
}

// Puts `fresh` in the place of `old`. With the same extents, the address stays; and so do the values, if a
// fill is to follow.
template <class T> void renew(T *&old, T *fresh, bool keeps_values) {
    bool is_alike = shape_of(old) == shape_of(fresh);
    if (is_alike && !keeps_values)
        require(cudaMemset(old, 0, count(old) * sizeof(T)));
    require(cudaDeviceSynchronize());
    require(cudaFree(is_alike ? fresh : old));
    old = is_alike ? old : fresh;
}

template <class T> void load(T *buffer, const std::string &name) {
    std::vector<char> bytes(count(buffer) * sizeof(T));
    std::string path = DATA_FOLDER "/" + name;
    FILE *file = fopen(path.c_str(), "rb");
    if (!file || fread(bytes.data(), 1, bytes.size(), file) != bytes.size()) {
        fprintf(stderr, "%s can't be read.\n", path.c_str());
        exit(EXIT_FAILURE);
    }
    fclose(file);
    require(cudaMemcpy(buffer, bytes.data(), bytes.size(), cudaMemcpyHostToDevice));
}

// For the kernels that fill buffers: one thread for each element.
inline unsigned blocks(const void *buffer) {
    return (unsigned)(count(buffer) / 256 + 1);
}

inline Space space(const void *buffer, unsigned long long seed = 0) {
    return {(int)count(buffer), 0, (int)shape_of(buffer)[1], (int)shape_of(buffer)[2], seed};
}

template <class T> T *copy_to_device(const T *first, size_t length) {
    auto *copy = buffer<std::remove_cv_t<T>>(length);
    require(cudaMemcpy(copy, first, length * sizeof(T), cudaMemcpyDefault));
    return copy;
}

// What a fill is given of the host's: a number or a pointer as it is, and a copy of an array or a vector.
template <class T> auto input(const T &value, int) -> decltype(copy_to_device(std::data(value), 0)) {
    return copy_to_device(std::data(value), std::size(value));
}
template <class T> T input(const T &value, long) {
    return value;
}
template <class T> auto input(const T &value) {
    return input(value, 0);
}

// p[from:to]
template <class T> auto range(T &&array, const char *, size_t from, size_t to, bool has_end) {
    auto *first = input(array);
    return has_end ? copy_to_device(first + from, to - from) : first + from;
}

template <class T> long long length(T extent) {
    return (long long)extent;
}

// p[k], wherever p points.
template <class T> T fetch(const T *element) {
    std::remove_cv_t<T> value;
    require(cudaMemcpy(&value, element, sizeof value, cudaMemcpyDefault));
    return value;
}

} // namespace __wb

inline int extent(const void *buffer, int which = 0) {
    return (int)__wb::shape_of(buffer).at(which);
}

template <class T> auto host(const T *buffer) {
    std::vector<std::conditional_t<std::is_same<T, bool>::value, char, T>> copy(__wb::count(buffer));
    __wb::require(cudaDeviceSynchronize());
    __wb::require(cudaMemcpy(copy.data(), buffer, copy.size() * sizeof(T), cudaMemcpyDeviceToHost));
    return copy;
}
