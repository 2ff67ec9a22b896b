// Which library functions are known to leave nothing behind in the runner that it can't see for itself.
#pragma once

#include <glib.h>
#include <stdbool.h>

// `imports` are an object's undefined symbols. Any that is not known may leave state.
bool imports_are_stateless(const GPtrArray *imports);
