// A parameter or a --define that the cell never uses would change nothing, and is a UsageError.
#pragma once

#include "session/run.h"

// `used` holds all that the statements lead to.
bool refuse_unused_parameters(const Run *run, const Closure *used, GError **error);

// Whether the cell, or a definition that it uses, expands a macro of this interned name.
bool run_uses_macro(const Run *run, const Closure *used, const char *name);
