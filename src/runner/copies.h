// A copy of a region of memory, on the host or on the device, that can be put back.
#pragma once

#include "runner/region.h"
#include "runner/runner.h"

typedef struct {
    Region region;
    void *bytes; // a copy of device memory is on the device too, if there was room
    bool is_on_device;
    void *written; // on the simulator, which of the bytes had been written
} Copy;

// NULL if there is no room, or the memory can't be read.
Copy *copy_new(const Region *region);
void copy_free(Copy *copy);

// The device may still be at work on it.
cudaError_t copy_restore(const Copy *copy);

// Whether the region holds something else by now.
bool copy_differs(const Copy *copy);

// A checksum of what a region holds.
guint64 region_checksum(const Region *region);

// Moves every copy to the host.
void copies_before_reset(void);
