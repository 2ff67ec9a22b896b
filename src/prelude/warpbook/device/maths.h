// <cmath>: NVRTC has the functions for float and double, but not in std, and not for integers or a mixture.
#pragma once

#include <warpbook/device/maths_names.h>
#include <warpbook/device/traits.h>

template <class _T, class _U, class _V = _T>
using __wb_if_mixed =
    std::enable_if_t<std::is_arithmetic_v<_T> && std::is_arithmetic_v<_U> && std::is_arithmetic_v<_V>,
                     double>;

#define __WB_IN_STD(...)                                                                                     \
    namespace std {                                                                                          \
    using __VA_ARGS__;                                                                                       \
    }
#define __WB_UNARY(name)                                                                                     \
    template <class _T, std::enable_if_t<std::is_integral_v<_T>, int> = 0> __device__ auto name(_T __x) {    \
        return name(static_cast<double>(__x));                                                               \
    }                                                                                                        \
    __WB_IN_STD(::name, ::name##f)
#define __WB_MIXED(name)                                                                                     \
    template <class _T, class _U> __device__ __wb_if_mixed<_T, _U> name(_T __x, _U __y) {                    \
        return name(static_cast<double>(__x), static_cast<double>(__y));                                     \
    }
#define __WB_BINARY(name) __WB_MIXED(name) __WB_IN_STD(::name, ::name##f)
#define __WB_TERNARY(name)                                                                                   \
    template <class _T, class _U, class _V>                                                                  \
    __device__ __wb_if_mixed<_T, _U, _V> name(_T __x, _U __y, _V __z) {                                      \
        return name(static_cast<double>(__x), static_cast<double>(__y), static_cast<double>(__z));           \
    }                                                                                                        \
    __WB_IN_STD(::name, ::name##f)
#define __WB_SCALING(name)                                                                                   \
    template <class _T, class _U, std::enable_if_t<std::is_integral_v<_T>, int> = 0>                         \
    __device__ double name(_T __x, _U __exponent) {                                                          \
        return name(static_cast<double>(__x), __exponent);                                                   \
    }                                                                                                        \
    __WB_IN_STD(::name, ::name##f)
// NVRTC's give an int, which need not be 1.
#define __WB_TEST(name)                                                                                      \
    __device__ inline bool __wb_std_##name(float __x) {                                                      \
        return name(__x);                                                                                    \
    }                                                                                                        \
    __device__ inline bool __wb_std_##name(double __x) {                                                     \
        return name(__x);                                                                                    \
    }                                                                                                        \
    template <class _T, std::enable_if_t<std::is_integral_v<_T>, int> = 0>                                   \
    __device__ bool __wb_std_##name(_T __x) {                                                                \
        return name(static_cast<double>(__x));                                                               \
    }                                                                                                        \
    __WB_IN_STD(::__wb_std_##name)

// NVRTC has C++98's pow(float, int), which gives a float. Since C++11 that call is worked out in double.
__device__ inline float __wb_std_pow(float __x, float __y) {
    return powf(__x, __y);
}
__device__ inline double __wb_std_pow(double __x, double __y) {
    return pow(__x, __y);
}

// clang-format off
__WB_UNARY_MATHS(__WB_UNARY)
__WB_BINARY_MATHS(__WB_BINARY)
__WB_TERNARY_MATHS(__WB_TERNARY)
__WB_SCALING_MATHS(__WB_SCALING)
__WB_TEST(isnan) __WB_TEST(isinf) __WB_TEST(isfinite) __WB_TEST(signbit)
__WB_MIXED(__wb_std_pow)

__WB_IN_STD(::__wb_std_pow, ::powf, ::abs, ::labs, ::llabs, ::modf, ::modff, ::remquo, ::remquof, ::nan, ::nanf)
__WB_IN_STD(::printf, ::malloc, ::free, ::memcpy, ::memset, ::clock, ::clock_t)
// clang-format on

#define pow __wb_std_pow
#define isnan __wb_std_isnan
#define isinf __wb_std_isinf
#define isfinite __wb_std_isfinite
#define signbit __wb_std_signbit

#undef __WB_IN_STD
#undef __WB_UNARY
#undef __WB_MIXED
#undef __WB_BINARY
#undef __WB_TERNARY
#undef __WB_SCALING
#undef __WB_TEST
