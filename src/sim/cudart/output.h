// The buffer behind device printf. None of these needs the runtime's lock.
#pragma once

#include "sim/cudart/runtime.h"

// When the device's buffer is full, the oldest text is dropped.
void output_add(const Device *device, const char *text, size_t length);
// Writes the buffer to stdout.
void output_flush(const Device *device);
// Whether a kernel has printed since the device was reset.
bool output_was_used(const Device *device);
void output_reset(const Device *device);
