// Device code that a program has registered, and the host addresses that stand for its kernels and variables.
// Text is parsed at its first use, and a device gets a module's variables when it first needs them.
#pragma once

#include "sim/cudart/work.h"

typedef struct Module Module;

// What cudaFuncSetAttribute sets.
typedef struct {
    bool has_shared_limit, has_carveout;
    int dynamic_shared_limit, carveout;
} FunctionSettings;

struct Symbol {
    Module *module;
    char *name;
    const void *address;
    Symbol *hidden; // an earlier registration of the same address
    bool is_kernel;
    void **managed_pointer; // where the host keeps a __managed__ variable's address
    SimKernel *kernel;      // once found
    int registers;          // the assembler's count, or 0
    FunctionSettings settings[SIM_MAX_DEVICES];
};

Module *module_new(const void *image);
// Its symbols go at once; the rest lasts while work refers to it.
void module_unregister(Module *module);
Module *module_ref(Module *module);
void module_unref(Module *module);
// A NULL `address` makes the symbol stand for itself.
Symbol *module_add_symbol(Module *module, const void *address, const char *name, bool is_kernel);
cudaError_t module_parse(Module *module, SimModule **parsed);
cudaError_t module_instance(Module *module, const Device *device, SimInstance **instance);
// Returns every module's variables on the device to their first values.
void modules_reset(const Device *device);

// The latest registration of the address, or NULL.
Symbol *symbol_at(const void *address);
// Fills in its `kernel`.
cudaError_t function_find(const void *address, Symbol **function);
// On the current device.
cudaError_t variable_find(const void *symbol, void **address, size_t *bytes);
