// The types and macros of the C library. Most kernels need no more of the prelude than this.
#pragma once

#include <warpbook/device/constants.h>

// NVRTC's is an int, too narrow for printf's %p.
#undef NULL
#define NULL 0L

// What the C library's assert expands to. The preprocessor expands it where the condition holds a user's
// macro.
#define __extension__
#define __assert_fail(text, file, line, function) __assertfail(text, file, line, function, sizeof(char))

typedef signed char int8_t;
typedef unsigned char uint8_t;
typedef short int16_t;
typedef unsigned short uint16_t;
typedef int int32_t;
typedef unsigned int uint32_t;
// As on the host. Under NVRTC the toolkit would make them `long long`, which the headers in nvrtc/ prevent.
typedef long int64_t, intptr_t, intmax_t, int_fast16_t, int_fast32_t;
typedef unsigned long uint64_t, uintptr_t, uintmax_t, uint_fast16_t, uint_fast32_t;
typedef long ssize_t;
typedef int8_t int_least8_t, int_fast8_t;
typedef uint8_t uint_least8_t, uint_fast8_t, u_char, u_int8_t;
typedef int16_t int_least16_t;
typedef uint16_t uint_least16_t, ushort, u_short, u_int16_t;
typedef int32_t int_least32_t;
typedef uint32_t uint_least32_t, uint, u_int, u_int32_t;
typedef int64_t int_least64_t, int_fast64_t;
typedef uint64_t uint_least64_t, uint_fast64_t, u_int64_t;
typedef unsigned long ulong, u_long;
