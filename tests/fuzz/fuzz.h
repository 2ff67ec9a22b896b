// What libFuzzer, or replay.c, calls with each input. See scripts/fuzz.
#pragma once

#include <stddef.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
