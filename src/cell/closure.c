#include "cell/closure.h"

#include "cell/mentions.h"
#include "cell/view.h"

enum { HASH_DIGITS = 16 };

Closure *closure_new(const Scope *scope, Side side, ViewKind view) {
    Closure *closure = g_new(Closure, 1);
    *closure = (Closure){
        scope, side, view, g_ptr_array_new(), g_hash_table_new(NULL, NULL), g_hash_table_new(NULL, NULL)};
    closure_add_name(closure, g_intern_static_string(""));
    return closure;
}

void closure_free(Closure *closure) {
    if (!closure)
        return;
    g_ptr_array_unref(closure->items);
    g_hash_table_unref(closure->reached);
    g_hash_table_unref(closure->names);
    g_free(closure);
}

static bool leads_to(const Closure *closure, Item *from, const Item *target, GHashTable *seen) {
    if (from == target)
        return true;
    if (!g_hash_table_add(seen, from))
        return false;
    const GPtrArray *mentions = item_view(from, closure->view)->mentions;
    for (guint index = 0; index < mentions->len; index++) {
        const GPtrArray *items = scope_items(closure->scope, closure->side, mentions->pdata[index]);
        for (guint at = 0; at < items->len; at++)
            if (leads_to(closure, items->pdata[at], target, seen))
                return true;
    }
    return false;
}

static bool has_prototype(const GPtrArray *siblings, const Item *item) {
    for (guint index = 0; index < siblings->len; index++) {
        const Item *sibling = siblings->pdata[index];
        if (sibling != item && sibling->is_prototype && sibling->name == item->name && !item->is_prototype)
            return true;
    }
    return false;
}

// Within a cell the user's order holds. Across cells what is needed comes first, unless it needs its user in
// turn and a declaration of it will do.
static bool may_follow(const Closure *closure, Item *needed, const GPtrArray *siblings, const Item *user) {
    if (needed->cell == user->cell && needed->serial > user->serial)
        return true;
    if (needed->name == user->name && !needed->is_attached && !user->is_attached)
        return user->is_prototype || needed->is_special ||
               (!needed->is_prototype && needed->serial > user->serial && !user->is_special);
    if (!needed->is_attached && !has_prototype(siblings, needed))
        return false;
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    return leads_to(closure, needed, user, seen);
}

static void visit(Closure *closure, Item *item, GPtrArray *later);

static void visit_name(Closure *closure, const char *name, const Item *user, GPtrArray *later) {
    bool is_new = g_hash_table_add(closure->names, (gpointer)name);
    const Variable *variable = closure->view != VIEW_DEVICE ? scope_variable(closure->scope, name) : NULL;
    if (variable && is_new) {
        g_autoptr(GPtrArray) mentions = g_ptr_array_new();
        variable_mentions(variable, mentions);
        for (guint index = 0; index < mentions->len; index++)
            if (!scope_variable(closure->scope, mentions->pdata[index]))
                visit_name(closure, mentions->pdata[index], user, later);
    }
    const GPtrArray *items = scope_items(closure->scope, closure->side, name);
    for (guint index = 0; index < items->len; index++) {
        Item *needed = items->pdata[index];
        if (g_hash_table_contains(closure->reached, needed))
            continue;
        if (!user || may_follow(closure, needed, items, user))
            g_ptr_array_add(later, needed);
        else
            visit(closure, needed, later);
    }
}

static void visit(Closure *closure, Item *item, GPtrArray *later) {
    const View *view = item_view(item, closure->view);
    if (!g_hash_table_add(closure->reached, item) || !view->tokens->len)
        return;
    for (guint index = 0; index < view->mentions->len; index++)
        visit_name(closure, view->mentions->pdata[index], item, later);
    g_ptr_array_add(closure->items, item);
}

static void visit_all(Closure *closure, GPtrArray *later) {
    for (guint index = 0; index < later->len; index++)
        visit(closure, later->pdata[index], later);
}

void closure_add_item(Closure *closure, Item *item) {
    g_autoptr(GPtrArray) later = g_ptr_array_new();
    g_ptr_array_add(later, item);
    visit_all(closure, later);
}

void closure_add_name(Closure *closure, const char *name) {
    g_autoptr(GPtrArray) later = g_ptr_array_new();
    visit_name(closure, name, NULL, later);
    visit_all(closure, later);
}

void closure_add_names(Closure *closure, const GPtrArray *names) {
    for (guint index = 0; index < names->len; index++)
        closure_add_name(closure, names->pdata[index]);
}

bool is_device_only_type(const Scope *scope, Item *item) {
    if (item->kind != ITEM_TYPE || token_is(item_token(item, 0), "namespace"))
        return false;
    g_autoptr(Closure) closure = closure_new(scope, SIDE_HOST, VIEW_HOST);
    guint ambient_count = closure->items->len;
    closure_add_item(closure, item);
    for (guint index = ambient_count; index < closure->items->len; index++) {
        const Tokens *tokens = item_view(closure->items->pdata[index], VIEW_HOST)->tokens;
        for (const Token *token = tokens_begin(tokens); token->kind; token++)
            if (token_in(token, "wmma cooperative_groups") ||
                (token_is(token, "cub") && token[1].kind && token[2].kind &&
                 !g_str_has_prefix(token[2].text, "Device")))
                return true;
    }
    return false;
}

static void hash_tokens(GChecksum *checksum, const Tokens *tokens) {
    for (const Token *token = tokens_begin(tokens); token->kind; token++)
        g_checksum_update(checksum, (const guchar *)token->text, (gssize)strlen(token->text) + 1);
}

char *closure_hash(const Scope *scope, const char *name, ViewKind view) {
    g_autoptr(Closure) closure = closure_new(scope, SIDE_HOST, view);
    guint ambient_count = closure->items->len;
    closure_add_name(closure, name);
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_MD5);
    for (guint index = ambient_count; index < closure->items->len; index++)
        hash_tokens(checksum, item_view(closure->items->pdata[index], view)->tokens);
    return g_strndup(g_checksum_get_string(checksum), HASH_DIGITS);
}

char *layout_hash(const Scope *scope, const Tokens *type) {
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_MD5);
    bool has_types = false;
    mentions_collect(tokens_begin(type), tokens_end(type), names);
    for (guint index = 0; index < names->len; index++) {
        const Item *item = scope_item(scope, SIDE_HOST, names->pdata[index]);
        if (!item || (item->kind != ITEM_TYPE && item->kind != ITEM_CONSTANT) ||
            scope_kind_of(scope, SIDE_HOST, names->pdata[index]) == NAME_UNKNOWN)
            continue;
        g_autoptr(Tokens) layout = item_layout(item);
        hash_tokens(checksum, layout);
        mentions_collect(tokens_begin(layout), tokens_end(layout), names);
        has_types = true;
    }
    return has_types ? g_strndup(g_checksum_get_string(checksum), HASH_DIGITS) : NULL;
}
