// Counts the user's allocations against WARPBOOK_DEVICE_MEMORY. The kernel counts the buffers.
#pragma once

// Before it is freed. `memory` is a device pointer or a CUDA array.
void allocations_forget(const void *memory);
void allocations_after_reset(void);
