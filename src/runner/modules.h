// The compiled device halves that are registered with the runtime, and their variables' values.
#pragma once

#include "runner/runner.h"

// {path, kernels: [{symbol, registers}], variables: [{symbol, name, bytes, constant, identity}]}.
// Registers the module, unless it is there already. False if its file can't be read.
bool modules_use(json_t *description);

// The address under which a kernel or a variable is registered, or NULL.
const void *modules_handle(const char *path, const char *symbol);

// Makes `handle` the home of a device variable. With an unchanged identity it keeps its value, wherever that
// was; with a new one it has its initial value.
void modules_move_variable(const char *name, const char *identity, const void *handle);

// The mangled name of a registered kernel, or NULL.
const char *modules_symbol(const void *handle);

// {registers, shared_bytes, ...}, or NULL.
json_t *modules_attributes(const void *handle);

// {module, symbol, shared_bytes} -> its attributes, and `blocks_per_sm` for blocks of 1 to 32 warps.
Handler modules_describe_kernel;

void modules_after_reset(void);
