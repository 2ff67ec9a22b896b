// What a kernel takes of a multiprocessor. Each is for a function that function_find has given.
#pragma once

#include "sim/cudart/module.h"

#define NO_CLUSTERS "Thread block clusters need compute capability 9.0, and the simulator has 8.0."

// The most threads in a block that its registers allow.
int function_register_limit(const Symbol *function);
// The most dynamic shared memory that a block may ask for on the current device.
size_t function_shared_limit(const Symbol *function);
int function_blocks_per_multiprocessor(const Symbol *function, int block_threads,
                                       size_t dynamic_shared_bytes);
