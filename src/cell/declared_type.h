// A cell knows an earlier cell's variable through a reference. Only decltype can tell the difference, so this
// rewrites it to give the type that the variable was declared with.
#pragma once

#include "cell/variable.h"

// The variable that a name stands for, if that is through such a reference; else NULL.
typedef const Variable *BoundVariable(void *data, const char *name);

Tokens *rewrite_decltype(const Tokens *tokens, BoundVariable *bound, void *data);
