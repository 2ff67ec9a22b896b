// Prints each call beside its result, so that a program's output is a record of the runtime's behaviour.
#pragma once

#include <cuda_runtime.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <string>

#define SHOW(...) show(#__VA_ARGS__, (__VA_ARGS__))
#define LAUNCH(...) ((__VA_ARGS__), show(#__VA_ARGS__, cudaGetLastError()))
#define VALUE(...) printf("%s = %.10g\n", #__VA_ARGS__, (double)(__VA_ARGS__))
// For set-up that must succeed: silent unless it fails.
#define OK(...) expect_success(#__VA_ARGS__, (__VA_ARGS__))

constexpr cudaMemcpyKind H2D = cudaMemcpyHostToDevice, D2H = cudaMemcpyDeviceToHost,
                         D2D = cudaMemcpyDeviceToDevice, H2H = cudaMemcpyHostToHost;

inline void show(const char *call, cudaError_t error) {
    printf("%s -> %s\n", call, cudaGetErrorName(error));
    cudaGetLastError();
}

inline void expect_success(const char *call, cudaError_t error) {
    if (error != cudaSuccess)
        show(call, error);
}

template <class T> T fetch(const T *device) {
    T value{};
    OK(cudaMemcpy(&value, device, sizeof value, D2H));
    return value;
}

// Appends a decimal digit, so the result spells out the order in which launches ran.
__global__ void append(int *number, int digit) {
    *number = *number * 10 + digit;
}

// Keeps its stream busy until the host sets a flag in mapped memory.
__global__ void hold(volatile int *released) {
    while (!*released) {
    }
}

// A module whose kernel `store(int n)` sets its variable `stored` to n + addend.
inline std::string storing_ptx(int addend) {
    return ".version 7.0\n.target sm_80\n.address_size 64\n.visible .global .align 4 .u32 stored;\n"
           ".visible .entry store(.param .u32 n) {\n.reg .b32 %r<2>;\nld.param.u32 %r0, [n];\n"
           "add.s32 %r1, %r0, " +
           std::to_string(addend) + ";\nst.global.u32 [stored], %r1;\nret;\n}\n";
}
