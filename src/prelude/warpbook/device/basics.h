// The types and macros of the C library. Most kernels need no more of the prelude than this.
#pragma once

#include <warpbook/device/constants.h>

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
// `long` on the host, but the toolkit's headers declare them again as `long long`.
typedef long long int64_t;
typedef unsigned long long uint64_t;
typedef long long intptr_t;
typedef unsigned long long uintptr_t;
typedef long long intmax_t;
typedef unsigned long long uintmax_t;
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
