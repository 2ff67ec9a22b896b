// The interpreter of cells, as a front end sees it.
#pragma once

#include "base/frontend.h"

Interpreter *cuda_interpreter_new(void);
