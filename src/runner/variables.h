// The homes of device variables.
#pragma once

#include "runner/runner.h"

// Visits the memory of each __device__, __constant__, __managed__ and static device variable.
void variables_each(void (*visit)(void *address, size_t bytes, void *data), void *data);
