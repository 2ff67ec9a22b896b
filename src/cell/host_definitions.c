// Writes a definition into the host's unit, so that all cells share its state.
#include "cell/host.h"
#include "cell/view.h"

static bool holds_state(const Item *item) {
    if (item->kind == ITEM_GLOBAL)
        return true;
    if (item->is_device || !item->body_index)
        return false;
    for (const Token *token = item_token(item, item->body_index); token->kind; token++) {
        Specifiers specifiers;
        Declarator declarator;
        if (token_is(token, "static") && parse_declaration(token, NULL, &specifiers, &declarator) &&
            !declarator.body && !tokens_contain(token, specifiers.end, "const constexpr __shared__"))
            return true;
    }
    return false;
}

static bool name_holds_state(Host *host, const char *name) {
    gpointer known;
    if (g_hash_table_lookup_extended(host->stateful, name, NULL, &known))
        return known != NULL;
    const GPtrArray *items = scope_items(host->scope, SIDE_HOST, name);
    bool holds = false;
    for (guint index = 0; index < items->len && !holds; index++)
        holds = holds_state(items->pdata[index]);
    g_hash_table_insert(host->stateful, (gpointer)name, GINT_TO_POINTER(holds));
    return holds;
}

// The loader gives all objects one copy of an inline function's statics and of an inline variable. A
// namespace named by their text's hash makes that one copy for each version.
static void write_stateful(Host *host, const Item *item, const Tokens *tokens) {
    g_autoptr(Tokens) changed = tokens_new();
    const Token *first = tokens_begin(tokens), *start = skip_template_headers(first);
    const Token *name = first + item->name_index;
    start += token_is(start, "extern") && start[1].kind == TOKEN_LITERAL ? 2 : 0;
    tokens_append(changed, first, start);
    if (item->kind != ITEM_TYPE && !item->is_prototype)
        tokens_add(changed, start, TOKEN_NAME, "inline");
    for (const Token *token = start; token->kind; token++)
        if (token >= name || !token_in(token, "static inline"))
            tokens_append(changed, token, token + 1);
    g_autofree char *hash = graph_hash(host->unit->graph, item->names->pdata[0]);
    g_autofree char *opening =
        g_strdup_printf("inline namespace __wb_%s __attribute__((visibility(\"default\"))) {", hash);
    bool is_wrapped = !item->is_attached && !item->is_special; // those belong to what they complete
    write_host_tokens(host, changed, item, is_wrapped ? opening : "", is_wrapped ? "}" : "");
}

void write_host_definition(Host *host, Item *item) {
    const View *view = item_view(item, host->view);
    const Item *twin = host->view == VIEW_WHOLE ? scope_twin(host->scope, SIDE_DEVICE, item) : NULL;
    twin = twin && !items_read_alike(twin, item) ? twin : NULL;
    write_slots(host, item, view->mentions);
    if (twin) {
        write_line(host->writer, "#ifdef __CUDA_ARCH__");
        write_host_tokens(host, twin->tokens, twin, "", "");
        write_line(host->writer, "#else");
    }
    if (host->reading->is_program && item->name && !strcmp(item->name, "main"))
        write_host_tokens(host, view->tokens, item, "__attribute__((visibility(\"default\")))", "");
    else if (!host->reading->is_program && !item->is_device && item->names->len &&
             name_holds_state(host, item->names->pdata[0]))
        write_stateful(host, item, view->tokens);
    else
        write_host_tokens(host, view->tokens, item, "", "");
    if (twin)
        write_line(host->writer, "#endif");
    if (item_is_symbol(item))
        g_ptr_array_add(host->unit->symbols, item);
}
