#include "runner/modules.h"

#include "runner/variables.h"

enum { MAX_MODULES = 256, FATBIN_WRAPPER_MAGIC = 0x466243b1, WARP_SIZE = 32, MAX_BLOCK = 1024 };

// What nvcc's own start-up code calls. The runtime takes a bare cubin, and the simulator PTX, in the wrapper.
void **__cudaRegisterFatBinary(void *wrapper);
void __cudaRegisterFatBinaryEnd(void **module);
void __cudaUnregisterFatBinary(void **module);
void __cudaRegisterVar(void **module, char *shadow, char *address, const char *name, int is_extern,
                       size_t bytes, int is_constant, int is_global);

typedef struct {
    struct {
        int magic, version;
        const void *image, *reserved;
    } wrapper;
    void **registration;
    GHashTable *handles; // the set of its symbols; the address of each string serves as its handle
    char *path;
} Module;

typedef struct {
    char *identity;
    const void *handle;
} Home;

static GQueue modules;        // the most recently used first
static GHashTable *symbols;   // handle -> interned mangled name
static GHashTable *homes;     // a variable's name -> Home
static GHashTable *initially; // handle -> GBytes; NULL where they are zeros

static void home_free(gpointer data) {
    g_free(((Home *)data)->identity);
    g_free(data);
}

__attribute__((constructor)) static void make_tables(void) {
    symbols = g_hash_table_new(NULL, NULL);
    homes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, home_free);
    initially = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_bytes_unref);
}

EXPORTED void __cudaRegisterFunction(void **module, const char *stub, char *address, const char *name,
                                     int limit, void *thread, void *block, void *block_size, void *grid_size,
                                     int *warp_size) {
    g_hash_table_insert(symbols, (gpointer)stub, (gpointer)g_intern_string(name));
    REAL(__cudaRegisterFunction)
    (module, stub, address, name, limit, thread, block, block_size, grid_size, warp_size);
}

const char *modules_symbol(const void *handle) {
    return g_hash_table_lookup(symbols, handle);
}

static gint compare_path(gconstpointer module, gconstpointer path) {
    return strcmp(((const Module *)module)->path, path);
}

const void *modules_handle(const char *path, const char *symbol) {
    GList *link = g_queue_find_custom(&modules, path, compare_path);
    return link ? g_hash_table_lookup(((Module *)link->data)->handles, symbol) : NULL;
}

static char *add_handle(Module *module, const json_t *described) {
    char *symbol = g_strdup(json_get_text(described, "symbol"));
    g_hash_table_add(module->handles, symbol);
    return symbol;
}

static Module *register_module(json_t *description) {
    char *image;
    if (!g_file_get_contents(json_get_text(description, "path"), &image, NULL, NULL))
        return NULL;
    Module *module = g_new(Module, 1);
    *module = (Module){.wrapper = {FATBIN_WRAPPER_MAGIC, 1, image, NULL},
                       .handles = g_hash_table_new(g_str_hash, g_str_equal),
                       .path = g_strdup(json_get_text(description, "path"))};
    module->registration = __cudaRegisterFatBinary(&module->wrapper);
    size_t index;
    json_t *each;
    json_array_foreach(json_object_get(description, "kernels"), index, each) {
        char *handle = add_handle(module, each);
        __cudaRegisterFunction(module->registration, handle, handle, handle, -1, NULL, NULL, NULL, NULL,
                               NULL);
        if (simulator && json_get_integer(each, "registers"))
            simulator->set_registers(handle, (int)json_get_integer(each, "registers"));
    }
    json_array_foreach(json_object_get(description, "variables"), index, each) {
        char *handle = add_handle(module, each);
        __cudaRegisterVar(module->registration, handle, handle, handle, 0,
                          (size_t)json_get_integer(each, "bytes"), json_get_flag(each, "constant"), 0);
    }
    __cudaRegisterFatBinaryEnd(module->registration);
    return module;
}

static gboolean lives_in(gpointer name, gpointer home, gpointer handle) {
    return ((Home *)home)->handle == handle;
}

// The handles are not freed: old cells' stubs may still hold them, and must then find no kernel.
static bool unregister_unless_home(Module *module) {
    g_autoptr(GList) handles = g_hash_table_get_keys(module->handles);
    for (GList *each = handles; each; each = each->next)
        if (g_hash_table_find(homes, lives_in, each->data))
            return false;
    __cudaUnregisterFatBinary(module->registration);
    for (GList *each = handles; each; each = each->next)
        g_hash_table_remove(initially, each->data);
    g_hash_table_unref(module->handles);
    g_free((void *)module->wrapper.image);
    g_free(module->path);
    g_free(module);
    return true;
}

bool modules_use(json_t *description) {
    GList *link = g_queue_find_custom(&modules, json_get_text(description, "path"), compare_path);
    Module *module = link ? link->data : register_module(description);
    if (!module)
        return false;
    if (link)
        g_queue_delete_link(&modules, link);
    if (modules.length >= MAX_MODULES) {
        Module *oldest = g_queue_pop_tail(&modules);
        if (!unregister_unless_home(oldest))
            g_queue_push_head(&modules, oldest);
    }
    g_queue_push_head(&modules, module);
    size_t index;
    json_t *each;
    json_array_foreach(json_object_get(description, "variables"), index, each) {
        if (json_get_text(each, "identity"))
            modules_move_variable(json_get_text(each, "name"), json_get_text(each, "identity"),
                                  g_hash_table_lookup(module->handles, json_get_text(each, "symbol")));
    }
    return true;
}

static void remember_initial_value(const void *handle, const void *address, size_t bytes) {
    g_autofree char *copy = g_malloc(bytes);
    REAL(cudaMemcpy)(copy, address, bytes, cudaMemcpyDeviceToHost);
    bool is_zeros = !copy[0] && !memcmp(copy, copy + 1, bytes - 1);
    g_hash_table_insert(initially, (gpointer)handle,
                        is_zeros ? NULL : g_bytes_new_take(g_steal_pointer(&copy), bytes));
}

static void restore_initial_value(const void *handle, void *address, size_t bytes) {
    GBytes *initial = g_hash_table_lookup(initially, handle);
    if (initial)
        REAL(cudaMemcpy)(address, g_bytes_get_data(initial, NULL), bytes, cudaMemcpyHostToDevice);
    else
        cudaMemset(address, 0, bytes);
}

void modules_move_variable(const char *name, const char *identity, const void *handle) {
    const Home *home = g_hash_table_lookup(homes, name);
    bool is_unchanged = home && !strcmp(home->identity, identity);
    void *address, *earlier;
    size_t bytes;
    if ((is_unchanged && home->handle == handle) || REAL(cudaGetSymbolAddress)(&address, handle) ||
        REAL(cudaGetSymbolSize)(&bytes, handle) || !bytes)
        return;
    bool is_untouched = !g_hash_table_contains(initially, handle);
    if (is_untouched)
        remember_initial_value(handle, address, bytes);
    if (is_unchanged && REAL(cudaGetSymbolAddress)(&earlier, home->handle) == cudaSuccess)
        REAL(cudaMemcpy)(address, earlier, bytes, cudaMemcpyDeviceToDevice);
    else if (!is_untouched)
        restore_initial_value(handle, address, bytes);
    cudaDeviceSynchronize();
    g_hash_table_insert(homes, g_strdup(name), g_memdup2(&(Home){g_strdup(identity), handle}, sizeof(Home)));
}

void variables_each(void (*visit)(void *address, size_t bytes, void *data), void *data) {
    g_autoptr(GList) all = g_hash_table_get_values(homes);
    for (GList *each = all; each; each = each->next) {
        const Home *home = each->data;
        void *address;
        size_t bytes;
        if (!REAL(cudaGetSymbolAddress)(&address, home->handle) &&
            !REAL(cudaGetSymbolSize)(&bytes, home->handle))
            visit(address, bytes, data);
    }
}

void modules_after_reset(void) {
    g_hash_table_remove_all(homes);
    g_hash_table_remove_all(initially);
}

json_t *modules_attributes(const void *handle) {
    struct cudaFuncAttributes found;
    if (REAL(cudaFuncGetAttributes)(&found, handle))
        return NULL;
    return json_pack("{s:i, s:I, s:I, s:I, s:i, s:i}", "registers", found.numRegs, "shared_bytes",
                     (json_int_t)found.sharedSizeBytes, "local_bytes", (json_int_t)found.localSizeBytes,
                     "constant_bytes", (json_int_t)found.constSizeBytes, "max_threads_per_block",
                     found.maxThreadsPerBlock, "max_dynamic_shared_bytes", found.maxDynamicSharedSizeBytes);
}

json_t *modules_describe_kernel(json_t *request, int *descriptor) {
    json_t *module = json_object_get(request, "module");
    own_calls_begin();
    const void *handle = modules_use(module)
                             ? modules_handle(json_get_text(module, "path"), json_get_text(request, "symbol"))
                             : NULL;
    json_t *reply = handle ? modules_attributes(handle) : NULL, *fitting = json_array();
    for (int block = WARP_SIZE; reply && block <= MAX_BLOCK; block += WARP_SIZE) {
        int blocks = 0;
        REAL(cudaOccupancyMaxActiveBlocksPerMultiprocessor)
        (&blocks, handle, block, (size_t)json_get_integer(request, "shared_bytes"));
        json_array_append_new(fitting, json_integer(blocks));
    }
    own_calls_end();
    reply = reply ? reply : problem("the kernel could not be loaded on this device");
    json_object_set_new(reply, "blocks_per_sm", fitting);
    return reply;
}
