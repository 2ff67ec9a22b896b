#include "compiler/product.h"

#include "compiler/demangle.h"
#include "compiler/diagnostics.h"
#include "compiler/elf_symbols.h"
#include "compiler/files.h"
#include "compiler/folder.h"

#include <glib/gstdio.h>
#include <string.h>

enum { MAX_LOG_BYTES = 1 << 20 };
enum { CUBIN_ENTRY = 0x10, CUBIN_MANAGED = 0x04 }; // in st_other

static void symbol_free(void *data) {
    Symbol *symbol = data;
    g_free(symbol->symbol);
    g_free(symbol->name);
    g_free(symbol->signature);
    g_free(symbol);
}

static Symbol *add_symbol(GPtrArray *symbols, const char *mangled) {
    Symbol *symbol = g_new(Symbol, 1);
    *symbol = (Symbol){g_strdup(mangled), demangle_name(mangled), demangle(mangled)};
    g_ptr_array_add(symbols, symbol);
    return symbol;
}

static void product_clear(void *data) {
    Product *product = data;
    g_ptr_array_unref(product->diagnostics);
    g_free(product->log);
    g_free(product->path);
    g_free(product->ptx_path);
    g_ptr_array_unref(product->kernels);
    g_ptr_array_unref(product->variables);
    g_hash_table_unref(product->lowered);
    g_ptr_array_unref(product->imports);
}

Product *product_ref(Product *product) {
    return g_rc_box_acquire(product);
}

void product_unref(Product *product) {
    if (product)
        g_rc_box_release_full(product, product_clear);
}

static char *read_log(const char *folder) {
    g_autofree char *path = g_build_filename(folder, FILE_LOG, NULL);
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, NULL);
    size_t length = file ? MIN(g_mapped_file_get_length(file), MAX_LOG_BYTES) : 0;
    return length ? g_utf8_make_valid(g_mapped_file_get_contents(file), (gssize)length) : g_strdup("");
}

static Product *product_new(const char *folder) {
    Product *product = g_rc_box_new0(Product);
    product->log = read_log(folder);
    product->diagnostics = diagnostics_parse(product->log);
    product->kernels = g_ptr_array_new_with_free_func(symbol_free);
    product->variables = g_ptr_array_new_with_free_func(symbol_free);
    product->lowered = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    product->imports = g_ptr_array_new_with_free_func(g_free);
    return product;
}

static unsigned number_before(const char *text, const char *unit) {
    const char *start = strstr(text, unit);
    if (!start)
        return 0;
    while (start > text && g_ascii_isdigit(start[-1]))
        start--;
    return (unsigned)g_ascii_strtoull(start, NULL, 10);
}

static void read_resources(Symbol *kernel, const char *log) {
    g_autofree char *heading = g_strdup_printf("Function properties for %s\n", kernel->symbol);
    const char *figures = strstr(log, heading);
    if (!figures)
        return;
    kernel->stack_bytes = number_before(figures, " bytes stack frame");
    kernel->spill_bytes = number_before(figures, " bytes spill stores");
    kernel->registers = number_before(figures, " registers");
}

// The others are string literals, the libraries' constants, virtual tables and the static locals of
// functions.
static bool is_users_variable(const char *name) {
    static const char *const OTHERS[] = {"$", "__", "_ZZ", "_ZSt", "_ZNSt", "_ZT", "_ZG"};
    for (size_t i = 0; i < G_N_ELEMENTS(OTHERS); i++)
        if (g_str_has_prefix(name, OTHERS[i]))
            return false;
    return true;
}

static void visit_device_symbol(const Elf64_Sym *entry, const char *name, const char *section, void *data) {
    Product *product = data;
    bool is_constant = strcmp(section, ".nv.constant3") == 0;
    if (ELF64_ST_TYPE(entry->st_info) == STT_FUNC && entry->st_other & CUBIN_ENTRY) {
        read_resources(add_symbol(product->kernels, name), product->log);
    } else if (ELF64_ST_TYPE(entry->st_info) != STT_SECTION && is_users_variable(name) &&
               (is_constant || g_str_has_prefix(section, ".nv.global"))) {
        Symbol *variable = add_symbol(product->variables, name);
        variable->bytes = entry->st_size;
        variable->is_constant = is_constant;
        variable->is_managed = entry->st_other & CUBIN_MANAGED;
    }
}

// A static local is mangled as _ZZ, its function, E, and its own name.
static void visit_marker(const Elf64_Sym *entry, const char *name, const char *section, void *data) {
    const char *end = g_str_has_prefix(name, "_ZZ") ? g_strrstr(name, "E11__wb_marker") : NULL;
    if (!end)
        return;
    const char *start = name + strlen("_ZZ");
    g_autofree char *function = g_strdup_printf("_Z%.*s", (int)(end - start), start);
    g_autofree char *plain = demangle(function);
    bool is_extern_c = !strchr(plain, '(');
    add_symbol(((Product *)data)->kernels, is_extern_c ? plain : function)->offset = entry->st_value;
}

static void visit_stub(const Elf64_Sym *entry, const char *name, const char *section, void *data) {
    Symbol *kernel = entry->st_shndx != SHN_UNDEF ? g_hash_table_lookup(data, name) : NULL;
    if (kernel)
        kernel->function_offset = entry->st_value;
}

// A weak import may stay undefined.
static void visit_import(const Elf64_Sym *entry, const char *name, const char *section, void *data) {
    if (entry->st_shndx == SHN_UNDEF && ELF64_ST_BIND(entry->st_info) == STB_GLOBAL)
        g_ptr_array_add(((Product *)data)->imports, g_strdup(name));
}

static bool read_device(Product *product, const char *folder) {
    g_autofree char *lowered = folder_read(folder, FILE_LOWERED, NULL);
    g_auto(GStrv) lines = g_strsplit(lowered ? lowered : "", "\n", -1);
    for (char **pair = lines; pair[0] && pair[1]; pair += 2)
        g_hash_table_insert(product->lowered, g_strdup(pair[0]), g_strdup(pair[1]));
    GStatBuf status;
    return g_stat(product->ptx_path, &status) == 0 && status.st_size > 0 &&
           elf_visit_symbols(product->path, SHT_SYMTAB, visit_device_symbol, product);
}

static bool read_shared_object(Product *product) {
    elf_visit_symbols(product->path, SHT_SYMTAB, visit_marker, product);
    g_autoptr(GHashTable) by_symbol = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < product->kernels->len; i++)
        g_hash_table_insert(by_symbol, ((Symbol *)product->kernels->pdata[i])->symbol,
                            product->kernels->pdata[i]);
    elf_visit_symbols(product->path, SHT_SYMTAB, visit_stub, by_symbol);
    return elf_visit_symbols(product->path, SHT_DYNSYM, visit_import, product);
}

Product *product_read(const char *folder, UnitKind kind) {
    if (!folder_has(folder, FILE_OUTPUT))
        return NULL;
    g_autoptr(Product) product = product_new(folder);
    product->path = g_build_filename(folder, FILE_OUTPUT, NULL);
    product->ptx_path = g_build_filename(folder, FILE_PTX, NULL);
    if (kind == UNIT_MACROS)
        product->succeeded = product->log[0] != '\0';
    else if (kind == UNIT_DEVICE || kind == UNIT_PTX)
        product->succeeded = read_device(product, folder);
    else
        product->succeeded = read_shared_object(product);
    return product->succeeded ? g_steal_pointer(&product) : NULL;
}

Product *product_read_failure(const char *folder) {
    enum { QUOTED_CHARACTERS = 2000 };
    Product *product = product_new(folder);
    for (guint i = 0; i < product->diagnostics->len; i++)
        if (((Diagnostic *)product->diagnostics->pdata[i])->is_error)
            return product;
    Diagnostic *unknown = g_new(Diagnostic, 1);
    *unknown = (Diagnostic){.is_error = true, .message = g_strdup("the compiler failed")};
    if (*product->log)
        unknown->details = g_strstrip(
            g_utf8_substring(product->log, 0, MIN(g_utf8_strlen(product->log, -1), QUOTED_CHARACTERS)));
    g_ptr_array_add(product->diagnostics, unknown);
    return product;
}
