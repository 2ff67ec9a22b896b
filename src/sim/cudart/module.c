#include "sim/cudart/module.h"

#include "sim/cudart/image.h"
#include "sim/cudart/report.h"

#include <stdlib.h>

#define WRAPPER_MAGIC 0x466243b1
#define UNUSED_TEXTS_KEPT 16

// Modules with the same text share one of these.
typedef struct {
    GBytes *text;
    SimModule *module;
    unsigned users;
} Parsed;

struct Module {
    GBytes *text;
    const char *why_no_text;
    Parsed *parsed;
    SimInstance *instances[SIM_MAX_DEVICES];
    GPtrArray *symbols;
    bool has_managed;
    int managed_device;
};

static GHashTable *symbols; // by address
static GSList *modules;
static GQueue parsed_texts; // the latest used first

static Parsed *parsed_acquire(GBytes *text, GError **error) {
    Parsed *parsed = NULL;
    for (GList *link = parsed_texts.head; link && !parsed; link = link->next)
        if (g_bytes_equal(((Parsed *)link->data)->text, text))
            parsed = link->data;
    if (!parsed) {
        SimModule *module = sim_module_new(g_bytes_get_data(text, NULL), g_bytes_get_size(text), error);
        if (!module)
            return NULL;
        parsed = g_new(Parsed, 1);
        *parsed = (Parsed){g_bytes_ref(text), module};
    }
    g_queue_remove(&parsed_texts, parsed);
    g_queue_push_head(&parsed_texts, parsed);
    parsed->users++;
    return parsed;
}

static void parsed_release(Parsed *released) {
    released->users--;
    unsigned unused = 0;
    for (GList *link = parsed_texts.head; link; link = link->next) {
        Parsed *parsed = link->data;
        if (parsed->users || ++unused <= UNUSED_TEXTS_KEPT)
            continue;
        sim_module_free(parsed->module);
        g_bytes_unref(parsed->text);
        g_free(parsed);
        g_queue_delete_link(&parsed_texts, link);
        return;
    }
}

static void symbol_free(void *symbol) {
    g_free(((Symbol *)symbol)->name);
    g_free(symbol);
}

Module *module_new(const void *image) {
    Module *module = g_rc_box_new0(Module);
    module->text = image_ptx(image, &module->why_no_text);
    module->symbols = g_ptr_array_new_with_free_func(symbol_free);
    modules = g_slist_prepend(modules, module);
    return module;
}

Module *module_ref(Module *module) {
    return g_rc_box_acquire(module);
}

static void module_clear(void *box) {
    Module *module = box;
    modules = g_slist_remove(modules, module);
    for (int i = 0; i < runtime.device_count; i++)
        g_clear_pointer(&module->instances[i], sim_instance_free);
    g_clear_pointer(&module->parsed, parsed_release);
    g_clear_pointer(&module->text, g_bytes_unref);
    g_ptr_array_unref(module->symbols);
}

void module_unref(Module *module) {
    g_rc_box_release_full(module, module_clear);
}

Symbol *symbol_at(const void *address) {
    return symbols ? g_hash_table_lookup(symbols, address) : NULL;
}

Symbol *module_add_symbol(Module *module, const void *address, const char *name, bool is_kernel) {
    if (!symbols)
        symbols = g_hash_table_new(NULL, NULL);
    Symbol *symbol = g_new(Symbol, 1);
    *symbol = (Symbol){module, g_strdup(name), address ? address : symbol, symbol_at(address), is_kernel};
    g_hash_table_insert(symbols, (void *)symbol->address, symbol);
    g_ptr_array_add(module->symbols, symbol);
    return symbol;
}

static void withdraw(Symbol *symbol) {
    Symbol *latest = symbol_at(symbol->address), **link = &latest;
    while (*link != symbol)
        link = &(*link)->hidden;
    *link = symbol->hidden;
    symbol->managed_pointer = NULL;
    if (latest)
        g_hash_table_insert(symbols, (void *)symbol->address, latest);
    else
        g_hash_table_remove(symbols, symbol->address);
}

void module_unregister(Module *module) {
    for (guint i = 0; i < module->symbols->len; i++)
        withdraw(module->symbols->pdata[i]);
    module_unref(module);
}

cudaError_t module_parse(Module *module, SimModule **parsed) {
    if (!module->text)
        return needs_gpu("%s", module->why_no_text);
    g_autoptr(GError) error = NULL;
    if (!module->parsed && !(module->parsed = parsed_acquire(module->text, &error))) {
        needs_gpu("The simulator can't read this PTX: %s", error->message);
        return fail(cudaErrorInvalidPtx);
    }
    *parsed = module->parsed->module;
    return cudaSuccess;
}

static void point_at_managed(const Symbol *symbol, const SimInstance *instance) {
    uint64_t address;
    size_t bytes;
    if (symbol->managed_pointer && symbol_at(symbol->address) == symbol &&
        sim_instance_find_variable(instance, symbol->name, &address, &bytes))
        *symbol->managed_pointer = (void *)address;
}

cudaError_t module_instance(Module *module, const Device *device, SimInstance **instance) {
    if (module->has_managed && module->managed_device != device->number)
        return needs_gpu(
            "The simulator can't share __managed__ variables between devices. Use cudaMallocManaged.");
    SimInstance **own = &module->instances[device->number];
    if (!*own) {
        SimModule *parsed;
        TRY(module_parse(module, &parsed));
        REQUIRE(*own = sim_instance_new(parsed, device->number), cudaErrorMemoryAllocation);
        for (guint i = 0; i < module->symbols->len; i++)
            point_at_managed(module->symbols->pdata[i], *own);
    }
    *instance = *own;
    return cudaSuccess;
}

void modules_reset(const Device *device) {
    for (GSList *link = modules; link; link = link->next) {
        Module *module = link->data;
        bool was_loaded = module->instances[device->number];
        g_clear_pointer(&module->instances[device->number], sim_instance_free);
        for (guint i = 0; i < module->symbols->len; i++)
            ((Symbol *)module->symbols->pdata[i])->settings[device->number] = (FunctionSettings){0};
        // The host reaches managed variables with no call that could load them again.
        if (was_loaded && module->has_managed)
            module_instance(module, device, &(SimInstance *){NULL});
    }
}

cudaError_t function_find(const void *address, Symbol **function) {
    REQUIRE(address, cudaErrorInvalidDeviceFunction);
    Symbol *symbol = *function = symbol_at(address);
    REQUIRE(symbol && symbol->is_kernel, cudaErrorInvalidResourceHandle);
    if (symbol->kernel)
        return cudaSuccess;
    SimModule *parsed;
    TRY(module_parse(symbol->module, &parsed));
    REQUIRE(symbol->kernel = sim_module_find_kernel(parsed, symbol->name), cudaErrorSymbolNotFound);
    return cudaSuccess;
}

cudaError_t variable_find(const void *symbol, void **address, size_t *bytes) {
    const Symbol *variable = symbol_at(symbol);
    SimAllocation managed;
    // To host code, a __managed__ variable's name means the variable itself.
    if (!variable && sim_memory_find((uintptr_t)symbol, &managed) && managed.kind == SIM_MEMORY_MANAGED &&
        managed.base == (uintptr_t)symbol) {
        *address = managed.host;
        *bytes = managed.bytes;
        return cudaSuccess;
    }
    REQUIRE(variable && !variable->is_kernel, cudaErrorInvalidSymbol);
    SimInstance *instance;
    TRY(module_instance(variable->module, current_device(), &instance));
    REQUIRE(sim_instance_find_variable(instance, variable->name, (uint64_t *)address, bytes),
            cudaErrorInvalidSymbol);
    return cudaSuccess;
}

cudaError_t cudaGetSymbolAddress(void **devPtr, const void *symbol) {
    DEVICE_CALL();
    VALID(devPtr);
    return variable_find(symbol, devPtr, &(size_t){0});
}

cudaError_t cudaGetSymbolSize(size_t *size, const void *symbol) {
    DEVICE_CALL();
    VALID(size);
    return variable_find(symbol, &(void *){NULL}, size);
}

// The calls that nvcc's generated code makes, as crt/host_runtime.h declares them.

EXPORT void **__cudaRegisterFatBinary(void *fatCubin) {
    LOCKED();
    const struct {
        int magic, version;
        const void *data;
    } *wrapper = fatCubin;
    return (void **)module_new(wrapper && wrapper->magic == WRAPPER_MAGIC ? wrapper->data : NULL);
}

EXPORT void __cudaRegisterFatBinaryEnd(void **handle) {}

EXPORT void __cudaUnregisterFatBinary(void **handle) {
    LOCKED();
    if (g_slist_find(modules, handle))
        module_unregister((Module *)handle);
}

EXPORT void __cudaRegisterFunction(void **handle, const char *hostFun, char *deviceFun,
                                   const char *deviceName, int thread_limit, uint3 *tid, uint3 *bid,
                                   dim3 *bDim, dim3 *gDim, int *wSize) {
    LOCKED();
    module_add_symbol((Module *)handle, hostFun, deviceName, true);
}

EXPORT void __cudaRegisterVar(void **handle, char *hostVar, char *deviceAddress, const char *deviceName,
                              int ext, size_t size, int constant, int global) {
    LOCKED();
    module_add_symbol((Module *)handle, hostVar, deviceName, false);
}

EXPORT void __cudaRegisterManagedVar(void **handle, void **hostVarPtrAddress, char *deviceAddress,
                                     const char *deviceName, int ext, size_t size, int constant, int global) {
    LOCKED();
    Module *module = (Module *)handle;
    Symbol *symbol = module_add_symbol(module, hostVarPtrAddress, deviceName, false);
    symbol->managed_pointer = hostVarPtrAddress;
    module->has_managed = true;
    module->managed_device = this_thread.device;
    SimInstance *instance;
    cudaError_t last_error = this_thread.last_error;
    if (module_instance(module, current_device(), &instance) == cudaSuccess)
        point_at_managed(symbol, instance);
    this_thread.last_error = last_error;
}

// Host code calls this before it first touches a managed variable, and takes no notice of a failure. The
// variables were placed as they were registered, or the reason why not has been reported.
EXPORT char __cudaInitModule(void **handle) {
    LOCKED();
    const Module *module = (Module *)handle;
    if (module->has_managed && !module->instances[module->managed_device])
        exit(EXIT_FAILURE);
    return true;
}

// Its result is an address, so it can't take the generated refusal.
EXPORT void *__cudaGetProcAddress(const char *name) {
    LOCKED();
    call_unsupported();
    return NULL;
}
