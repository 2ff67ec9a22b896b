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
#include <functional>
#include <iostream>
#include <limits>
#include <map>
#include <new>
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

// As at the end of a cell: all work finishes, and a call that failed is reported.
inline void finish() {
    cudaError_t status = cudaGetLastError();
    require(cudaDeviceSynchronize());
    if (status != cudaSuccess)
        fprintf(stderr, "CUDA error: %s\n", cudaGetErrorString(status));
}

// <unistd.h> would take names such as `sync`, `read` and `pipe`, which cells are free to use.
extern "C" int dup(int) noexcept;
extern "C" int dup2(int, int) noexcept;

inline FILE *shown_output;

// What is printed from here until show_output() goes nowhere.
inline void hide_output() {
    std::cout.flush();
    fflush(stdout);
    shown_output = fdopen(dup(fileno(stdout)), "w");
    FILE *nowhere = fopen("/dev/null", "w");
    dup2(fileno(nowhere), fileno(stdout));
    fclose(nowhere);
}

inline void show_output() {
    std::cout.flush();
    fflush(stdout);
    dup2(fileno(shown_output), fileno(stdout));
    fclose(shown_output);
}

// A global that main constructs, at the point where its cell declared it.
template <class T> class Room {
  public:
    using Type = T;
    ~Room() {
        place();
    }
    T &value() {
        return *reinterpret_cast<T *>(bytes);
    }
    // Destroys what is there, and gives the address for the next.
    void *place() {
        if (std::exchange(is_taken, true))
            reinterpret_cast<Box *>(bytes)->~Box();
        return bytes;
    }

  private:
    struct Box {
        T value;
    };
    alignas(T) char bytes[sizeof(T)] = {};
    bool is_taken = false;
};

// The size of each piece of device memory that is known.
inline std::map<void *, size_t> &allocations() {
    static auto *sizes = new std::map<void *, size_t>; // destructors may still free memory
    return *sizes;
}

template <class T>
cudaError_t track(bool is_managed, T **memory, size_t bytes, unsigned flags = cudaMemAttachGlobal) {
    cudaError_t status = is_managed ? cudaMallocManaged(memory, bytes, flags) : cudaMalloc(memory, bytes);
    if (status == cudaSuccess && bytes > 0)
        allocations()[(void *)*memory] = bytes;
    return status;
}

inline cudaError_t release(void *memory) {
    allocations().erase(memory);
    return cudaFree(memory);
}

// Copies of memory, from which code can start again.
class Snapshot {
  public:
    void add_allocations() {
        require(cudaDeviceSynchronize());
        for (const auto &allocation : allocations()) {
            void *memory = allocation.first;
            std::vector<char> bytes(allocation.second);
            require(cudaMemcpy(bytes.data(), memory, bytes.size(), cudaMemcpyDefault));
            restorers.push_back([memory, bytes = std::move(bytes)] {
                if (allocations().count(memory) && allocations()[memory] == bytes.size())
                    require(cudaMemcpy(memory, bytes.data(), bytes.size(), cudaMemcpyDefault));
            });
        }
    }

    // A __device__, __constant__ or __managed__ variable.
    template <class T> void add_symbol(T &symbol) {
        if constexpr (!std::is_const<T>::value) {
            std::vector<char> bytes(sizeof(T));
            require(cudaMemcpyFromSymbol(bytes.data(), symbol, bytes.size()));
            restorers.push_back(
                [&symbol, bytes] { require(cudaMemcpyToSymbol(symbol, bytes.data(), bytes.size())); });
        }
    }

    // A host variable.
    template <class T> void add_variable(T &variable) {
        if constexpr (std::is_trivially_copyable<T>::value && !std::is_const<T>::value) {
            std::vector<char> bytes((const char *)&variable, (const char *)&variable + sizeof(T));
            restorers.push_back(
                [&variable, bytes] { memcpy((void *)&variable, bytes.data(), bytes.size()); });
        } else if constexpr (std::is_array<T>::value) {
            for (auto &element : variable)
                add_variable(element);
        } else if constexpr (std::is_copy_constructible<T>::value && std::is_copy_assignable<T>::value) {
            restorers.push_back([&variable, copy = variable] { variable = copy; });
        } else if constexpr (!std::is_const<T>::value) {
            restorers.push_back(
                [] { fprintf(stderr, "A variable that can't be copied is not put back.\n"); });
        }
    }

    // A host variable that may hold pointers to device memory. If those are swapped, they are swapped back.
    template <class T> void add_pointers(T &variable) {
        if constexpr (std::is_pointer<T>::value && !std::is_const<T>::value) {
            pointers.emplace((void *)&variable, (void *)variable);
        } else if constexpr (std::is_array<T>::value) {
            for (auto &element : variable)
                add_pointers(element);
        }
    }

    void restore() const {
        undo_swaps();
        // Backwards, so that the earliest copy of a thing wins.
        for (auto restorer = restorers.rbegin(); restorer != restorers.rend(); ++restorer)
            (*restorer)();
        require(cudaDeviceSynchronize());
    }

  private:
    void undo_swaps() const {
        std::map<void *, void *> changes; // from a first value to the present one
        for (auto [address, first] : pointers) {
            void *now;
            memcpy(&now, address, sizeof now);
            if (now != first && allocations().count(first))
                changes[first] = now;
        }
        for (auto [address, first] : pointers) {
            void *now;
            memcpy(&now, address, sizeof now);
            auto took_it = [first = first](auto change) { return change.second == first; };
            if (changes.count(now) && std::any_of(changes.begin(), changes.end(), took_it))
                memcpy(address, &first, sizeof first);
        }
    }

    std::vector<std::function<void()>> restorers;
    std::map<void *, void *> pointers; // from a pointer's address to its first value
};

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
    require(track(is_unified, &made, bytes));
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

// Puts `fresh` in the place of `old`. With the same extents, the address stays.
template <class T> void renew(T *&old, T *fresh) {
    if (shape_of(old) == shape_of(fresh)) {
        require(cudaMemcpy(old, fresh, count(old) * sizeof(T), cudaMemcpyDefault));
        require(cudaDeviceSynchronize());
        require(release(fresh));
        return;
    }
    if (allocations().count(old)) // code may have pointed the name elsewhere
        require(release(old));
    old = fresh;
}

// A pointer into the middle of a buffer stands for the rest of it.
template <class T> Shape shape_from(const T *pointer) {
    auto after = allocations().upper_bound((void *)pointer);
    if (after == allocations().begin() || std::prev(after)->first == pointer)
        return shape_of(pointer);
    ptrdiff_t bytes = (char *)std::prev(after)->first + std::prev(after)->second - (const char *)pointer;
    return {std::max<ptrdiff_t>(bytes, 0) / sizeof(T), 1, 1};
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

// array[index], wherever the array lies.
template <class T> std::remove_cv_t<T> fetch(const T *array, const char *, long long index) {
    std::remove_cv_t<T> value;
    require(cudaMemcpy(&value, array + index, sizeof value, cudaMemcpyDefault));
    return value;
}

// A device variable, with its value copied to the host.
template <class T> T &refreshed(T &symbol) {
    if constexpr (!std::is_const<T>::value)
        require(cudaMemcpyFromSymbol((void *)&symbol, symbol, sizeof symbol));
    return symbol;
}

} // namespace __wb

template <class T> int extent(const T *buffer, int which = 0) {
    return (int)__wb::shape_from(buffer).at(which);
}

template <class T> auto host(const T *buffer) {
    auto [rows, columns, channels] = __wb::shape_from(buffer);
    std::vector<std::conditional_t<std::is_same<T, bool>::value, char, T>> copy(rows * columns * channels);
    __wb::require(cudaDeviceSynchronize());
    __wb::require(cudaMemcpy(copy.data(), buffer, copy.size() * sizeof(T), cudaMemcpyDeviceToHost));
    return copy;
}
