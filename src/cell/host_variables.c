// How a unit reaches the variables of earlier cells.
#include "cell/host.h"
#include "cell/mentions.h"

static void write_type(Host *host, const Variable *variable, const char *alias);

static void write_reference(Host *host, const char *name, const char *alias) {
    write_code(host->writer, "%s &%s = *(%s *)warpbook_variable(\"%s\");", alias, name, alias, name);
}

// The declaration is compiled again, beside variables of the same types, and never run. nvcc would spell out
// a template's argument, and can't for a type with no name; so no template helps.
static void write_replay(Host *host, const Variable *variable, const char *alias) {
    write_code(host->writer, "auto %s_replay = [] {", alias);
    for (guint index = 0; index < variable->captures->len && host->replay_count <= MAX_REPLAYED_CAPTURES;
         index++) {
        const Variable *captured = variable->captures->pdata[index];
        g_autofree char *inner = g_strdup_printf("__wb_captured_%d", host->replay_count++);
        if (!captured->type)
            continue;
        write_type(host, captured, inner);
        write_reference(host, captured->name, inner);
    }
    write_code(host->writer, "{");
    write_host_tokens(host, variable->declaration->tokens, NULL, NULL, NULL);
    write_code(host->writer, "return (__typeof__(%s) *)0; } }; typedef __typeof__(*%s_replay()) %s;",
               variable->name, alias, alias);
}

// Before its declaration has run, a variable's type is that of the declaration without its initializer.
static void write_declared_type(Host *host, const Item *item, const char *alias) {
    Specifiers specifiers;
    Declarator declarator;
    parse_declaration(item_token(item, 0), NULL, &specifiers, &declarator);
    write_code(host->writer, "typedef");
    for (const Token *token = specifiers.begin; token < declarator.name; token++)
        if (!token_in(token, "static constexpr thread_local"))
            write_tokens(host->writer, token, token + 1);
    write_code(host->writer, "%s", alias);
    const Token *end = declarator.parameters ? declarator.parameters : declarator.initializer;
    write_tokens(host->writer, declarator.name + 1, end ? end : declarator.end);
    write_code(host->writer, ";");
}

static void write_type(Host *host, const Variable *variable, const char *alias) {
    if (!variable->type) {
        write_declared_type(host, variable->declaration, alias);
    } else if (variable_needs_replay(variable)) {
        write_replay(host, variable, alias);
    } else {
        write_code(host->writer, "using %s =", alias);
        write_tokens(host->writer, tokens_begin(variable->type), tokens_end(variable->type));
        write_code(host->writer, ";");
    }
}

static bool opens_std(const Scope *scope) {
    const GPtrArray *items = scope_items(scope, SIDE_HOST, g_intern_static_string(""));
    for (guint index = 0; index < items->len; index++)
        if (((Item *)items->pdata[index])->kind == ITEM_DIRECTIVE &&
            token_is(item_token(items->pdata[index], 2), "std"))
            return true;
    return false;
}

static bool may_have_slot(const Host *host, const Variable *variable) {
    const Item *declaration = variable->declaration;
    bool has_type =
        variable->type ||
        !tokens_contain(item_token(declaration, 0), item_token(declaration, declaration->name_index), "auto");
    return has_type && !variable->is_parameter && !word_in(variable->name, "half warpSize") &&
           !(is_standard_type_or_object(variable->name) && opens_std(host->scope));
}

// A host function reaches a top-level variable through a reference that the cell sets before it is called.
void write_slots(Host *host, const Item *item, const GPtrArray *mentions) {
    for (guint index = 0; index < mentions->len && item->kind != ITEM_CONSTANT && !item->is_device; index++) {
        const Variable *variable = scope_variable(host->scope, mentions->pdata[index]);
        if (!variable || g_hash_table_contains(host->slots, variable->name) || !may_have_slot(host, variable))
            continue;
        guint slot = g_hash_table_size(host->slots);
        g_autofree char *alias = g_strdup_printf("__wb_slot_type_%u", slot);
        write_type(host, variable, alias);
        bool is_renamed = clashes_with_library(variable->name) && !is_standard_type_or_object(variable->name);
        write_code(host->writer,
                   "const volatile void *__wb_slot_%u; extern %s &%s%s __asm__(\"__wb_slot_%u\");", slot,
                   alias, is_renamed ? "__wb_c_" : "", variable->name, slot);
        g_hash_table_insert(host->slots, (gpointer)variable->name, GUINT_TO_POINTER(slot));
        if (is_renamed)
            names_add(host->writer->renamed, variable->name);
    }
}

void write_slot_update(Host *host, const char *name) {
    gpointer slot;
    if (g_hash_table_lookup_extended(host->slots, name, NULL, &slot))
        write_code(host->writer, "__wb_slot_%u = __builtin_addressof(%s);", GPOINTER_TO_UINT(slot), name);
}

void write_bindings(Host *host) {
    for (guint index = 0; index < host->unit->bound->len; index++) {
        const Variable *variable = host->unit->bound->pdata[index];
        g_autofree char *alias = g_strdup_printf("__wb_type_%u", index);
        write_type(host, variable, alias);
        if (variable->is_buffer)
            write_code(host->writer, "%s &%s = *(%s *)warpbook_buffer(\"%s\");", alias, variable->name, alias,
                       variable->name);
        else
            write_reference(host, variable->name, alias);
        if (scope_variable(host->scope, variable->name) == variable)
            write_slot_update(host, variable->name);
    }
}
