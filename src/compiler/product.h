// Makes Products from the files that a job left (files.h).
#pragma once

#include "compiler/compiler.h"

// A run of Unit.command, whose output and log are cached like any unit's. It must write to its log.
#define UNIT_MACROS ((UnitKind)(UNIT_NVCC + 1))

// NULL if the files are missing or damaged.
Product *product_read(const char *folder, UnitKind kind);
// It has at least one error, and no files.
Product *product_read_failure(const char *folder);
