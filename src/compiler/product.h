// Makes Products from the files that a job left (files.h).
#pragma once

#include "compiler/compiler.h"

// The host compiler's -dM -E -v, which is cached like any unit.
#define UNIT_MACROS ((UnitKind)(UNIT_NVCC + 1))

// NULL if the files are missing or damaged.
Product *product_read(const char *folder, UnitKind kind);
// It has at least one error, and no files.
Product *product_read_failure(const char *folder);
