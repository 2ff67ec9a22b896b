// Modules, their kernels, and their variables on a device.
#include "sim/exec/program.h"
#include "sim/memory/memory.h"

#include <string.h>

static void kernel_free(void *kernel) {
    kernel_clear(kernel);
    g_free(kernel);
}

SimModule *sim_module_new(const char *text, size_t length, GError **error) {
    PtxModule *ptx = ptx_module_parse(text, length, error);
    if (!ptx)
        return NULL;
    SimModule *module = g_new(SimModule, 1);
    *module = (SimModule){ptx, g_ptr_array_new_with_free_func(kernel_free)};
    for (guint i = 0; i < ptx->functions->len; i++) {
        SimKernel kernel = {module, ptx->functions->pdata[i]};
        if (kernel.entry->is_entry && kernel.entry->defined)
            g_ptr_array_add(module->kernels, g_memdup2(&kernel, sizeof kernel));
    }
    return module;
}

void sim_module_free(SimModule *module) {
    if (!module)
        return;
    g_ptr_array_unref(module->kernels);
    ptx_module_free(module->ptx);
    g_free(module);
}

size_t sim_module_kernel_count(const SimModule *module) {
    return module->kernels->len;
}

SimKernel *sim_module_kernel_at(const SimModule *module, size_t index) {
    return module->kernels->pdata[index];
}

SimKernel *sim_module_find_kernel(const SimModule *module, const char *mangled_name) {
    for (guint i = 0; i < module->kernels->len; i++)
        if (strcmp(sim_kernel_name(module->kernels->pdata[i]), mangled_name) == 0)
            return module->kernels->pdata[i];
    return NULL;
}

const char *sim_kernel_name(const SimKernel *kernel) {
    return kernel->entry->name;
}

const SimKernelInfo *sim_kernel_info(SimKernel *kernel) {
    if (g_once_init_enter(&kernel->decoded)) {
        kernel_decode(kernel);
        g_once_init_leave(&kernel->decoded, true);
    }
    return &kernel->info;
}

// It depends on the name alone, so a pointer that one module stored means the same function in the next.
uint64_t function_address(const PtxFunction *function) {
    return FUNCTION_WINDOW | (uint64_t)g_quark_from_string(function->name) << 4;
}

// The last part of a mangled name is its length and its text, perhaps followed by `E` or by `_0`.
const char *variable_source_name(const char *mangled) {
    for (const char *at = mangled; g_str_has_prefix(mangled, "_Z") && *at; at++) {
        if (!g_ascii_isdigit(*at))
            continue;
        char *text;
        uint64_t length = g_ascii_strtoull(at, &text, 10);
        if (length == 0 || length > strlen(text))
            continue;
        const char *rest = text + length;
        if (strcmp(rest, "E") == 0 || rest[strspn(rest, "_0123456789")] == '\0') {
            g_autofree char *name = g_strndup(text, length);
            return g_intern_string(name);
        }
        at = rest - 1;
    }
    return g_intern_string(mangled);
}

static void initialise(const SimInstance *instance, const PtxVariable *variable) {
    SimAllocation allocation;
    if (!variable->initial || !variable->initial->len ||
        !sim_memory_find(instance->addresses[variable->index], &allocation))
        return;
    memcpy(allocation.host, variable->initial->data, variable->initial->len);
    for (guint i = 0; i < variable->relocations->len; i++) {
        const PtxRelocation *item = &g_array_index(variable->relocations, PtxRelocation, i);
        uint64_t address = item->target.kind == PTX_FUNCTION
                               ? function_address(item->target.function)
                               : instance->addresses[item->target.variable->index];
        uint64_t bits = (address + item->target.addend) >> item->shift;
        memcpy(allocation.host + item->offset, &bits, item->bytes);
    }
}

SimInstance *sim_instance_new(SimModule *module, int device) {
    const GPtrArray *variables = module->ptx->variables;
    SimInstance *instance = g_malloc0(sizeof *instance + variables->len * sizeof(uint64_t));
    instance->module = module;
    for (guint i = 0; i < variables->len; i++) {
        const PtxVariable *variable = variables->pdata[i];
        if (variable->space != SIM_GLOBAL && variable->space != SIM_CONST)
            continue;
        SimMemoryKind kind = variable->space == SIM_CONST ? SIM_MEMORY_CONSTANT
                             : variable->managed          ? SIM_MEMORY_MANAGED
                                                          : SIM_MEMORY_VARIABLE;
        SimAllocation made;
        if (!sim_memory_allocate(device, kind, MAX(variable->bytes, 1), variable_source_name(variable->name),
                                 &made)) {
            sim_instance_free(instance);
            return NULL;
        }
        instance->addresses[i] = made.base;
    }
    for (guint i = 0; i < variables->len; i++)
        initialise(instance, variables->pdata[i]);
    return instance;
}

void sim_instance_free(SimInstance *instance) {
    for (guint i = 0; instance && i < instance->module->ptx->variables->len; i++)
        if (instance->addresses[i])
            sim_memory_free(instance->addresses[i]);
    g_free(instance);
}

bool sim_instance_find_variable(const SimInstance *instance, const char *mangled_name, uint64_t *address,
                                size_t *bytes) {
    const GPtrArray *variables = instance->module->ptx->variables;
    for (guint i = variables->len; i-- > 0;) {
        const PtxVariable *variable = variables->pdata[i];
        if (instance->addresses[i] && strcmp(variable->name, mangled_name) == 0) {
            *address = instance->addresses[i];
            *bytes = variable->bytes;
            return true;
        }
    }
    return false;
}
