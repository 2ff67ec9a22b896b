// Found first by NVRTC alone, for which the real header declares uint64_t again, as `unsigned long long`.
#pragma once

#define uint64_t __wb_wide_t
#define uintptr_t __wb_address_t
#include_next <cuda_awbarrier_primitives.h>
#undef uint64_t
#undef uintptr_t
