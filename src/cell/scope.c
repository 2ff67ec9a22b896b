#include "cell/scope.h"

#include "cell/origin.h"

typedef gpointer (*Hold)(gpointer value);

static GHashTable *table_copy(GHashTable *table, Hold hold, GDestroyNotify release) {
    GHashTable *copy = g_hash_table_new_full(NULL, NULL, NULL, release);
    GHashTableIter each;
    gpointer key, value;
    if (table)
        for (g_hash_table_iter_init(&each, table); g_hash_table_iter_next(&each, &key, &value);)
            g_hash_table_insert(copy, key, hold ? hold(value) : value);
    return copy;
}

Scope *scope_copy(const Scope *scope) {
    Scope *copy = g_new0(Scope, 1);
    for (int index = 0; index < SIDE_COUNT; index++) {
        const ScopeSide *side = &scope->sides[index];
        copy->sides[index] = (ScopeSide){
            table_copy(side->definitions, (Hold)g_ptr_array_ref, (GDestroyNotify)g_ptr_array_unref),
            side->macros ? macros_copy(side->macros) : macros_new(), origins_copy(side->origins)};
    }
    copy->variables = table_copy(scope->variables, (Hold)variable_ref, (GDestroyNotify)variable_unref);
    copy->includes = scope->includes ? g_ptr_array_copy(scope->includes, NULL, NULL) : g_ptr_array_new();
    copy->stale = table_copy(scope->stale, NULL, NULL);
    copy->gone = table_copy(scope->gone, NULL, NULL);
    return copy;
}

Scope *scope_new(void) {
    return scope_copy(&(Scope){0});
}

void scope_free(Scope *scope) {
    if (!scope)
        return;
    for (int index = 0; index < SIDE_COUNT; index++) {
        g_hash_table_unref(scope->sides[index].definitions);
        g_hash_table_unref(scope->sides[index].macros);
        g_ptr_array_unref(scope->sides[index].origins);
    }
    g_hash_table_unref(scope->variables);
    g_ptr_array_unref(scope->includes);
    g_hash_table_unref(scope->stale);
    g_hash_table_unref(scope->gone);
    g_free(scope);
}

const GPtrArray *scope_items(const Scope *scope, Side side, const char *name) {
    static const GPtrArray none;
    const GPtrArray *items = g_hash_table_lookup(scope->sides[side].definitions, name);
    return items ? items : &none;
}

Item *scope_item(const Scope *scope, Side side, const char *name) {
    const GPtrArray *items = scope_items(scope, side, name);
    Item *found = NULL;
    for (guint index = 0; index < items->len; index++) {
        Item *item = items->pdata[index];
        if (!item->is_attached && (!found || found->is_prototype || !item->is_prototype))
            found = item;
    }
    return found;
}

Variable *scope_variable(const Scope *scope, const char *name) {
    return g_hash_table_lookup(scope->variables, name);
}

// For one of the item's own names. It looks only outside the braces, which may hold thousands.
static bool is_enumerator(const Item *item, const char *name) {
    const Token *first = item_token(item, 0), *body = item_token(item, item->body_index);
    if (!tokens_contain(first, body, "enum") || tokens_contain(first, body, name))
        return false;
    const Token *last = tokens_end(item->tokens) - 1;
    while (last > body && !token_is(last, "}") && last->text != name)
        last--;
    return last->text != name;
}

NameKind scope_kind_of(const Scope *scope, Side side, const char *name) {
    const Item *item = scope_item(scope, side, name);
    if (scope_variable(scope, name))
        return NAME_VALUE;
    if (!item)
        return NAME_UNKNOWN;
    if (item->kind != ITEM_TYPE)
        return item->kind == ITEM_CONSTANT || item->is_constexpr ? NAME_CONSTANT : NAME_VALUE;
    const Token *first = item_token(item, 0);
    if (token_in(first, "using namespace") &&
        !tokens_contain(first, tokens_end(item->tokens), "=") == token_is(first, "using"))
        return NAME_UNKNOWN; // `using std::cout;`, or another name for a namespace
    return is_enumerator(item, name) ? NAME_CONSTANT : NAME_TYPE;
}

static guint name_count(const Item *item) {
    return MAX(item->names->len, 1);
}

static const char *name_at(const Item *item, guint index) {
    return item->names->len ? item->names->pdata[index] : g_intern_static_string("");
}

bool scope_holds(const Scope *scope, Side side, const Item *item) {
    return g_ptr_array_find((GPtrArray *)scope_items(scope, side, name_at(item, 0)), item, NULL);
}

static void change_list(Scope *scope, Side side, const char *name, const Item *removed, Item *added) {
    const GPtrArray *old = scope_items(scope, side, name);
    g_autoptr(GPtrArray) items = items_new();
    for (guint index = 0; index < old->len; index++)
        if (old->pdata[index] != removed)
            g_ptr_array_add(items, item_ref(old->pdata[index]));
    if (added)
        g_ptr_array_add(items, item_ref(added));
    if (items->len)
        g_hash_table_insert(scope->sides[side].definitions, (gpointer)name, g_steal_pointer(&items));
    else
        g_hash_table_remove(scope->sides[side].definitions, name);
}

void scope_undefine(Scope *scope, Side side, const Item *item) {
    g_autoptr(Item) held = item_ref((Item *)item);
    for (guint index = 0; index < name_count(held); index++)
        change_list(scope, side, name_at(held, index), held, NULL);
}

// Whether a class still leaves this member to be defined outside it.
static bool declares_member(const Item *type, const Item *member) {
    const char *name = item_token(member, member->name_index)->text;
    const Token *body = item_token(type, type->body_index);
    for (const Token *token = body + 1, *next; token->kind && !token_closes(token); token = next) {
        next = MAX(member_end(token), token + 1);
        if (token_is(next - 1, ";") && tokens_contain(token, next, name))
            return true;
    }
    return false;
}

static bool has_defaults(const Item *item) {
    const Token *parameters = item_token(item, item->parameters_index);
    return item->parameters_index && tokens_contain(parameters, token_skip(parameters), "=");
}

static bool replaces(const Item *new, const Item *old) {
    if (old->is_attached && new->kind == ITEM_TYPE &&new->body_index && !new->is_special)
        return old->name_index && token_is(item_token(old, old->name_index - 1), "::") &&
               !declares_member(new, old);
    bool is_same = new->key == old->key;
    if (is_same && new->kind == old->kind &&new->is_prototype != old->is_prototype)
        return new->head != old->head || new->is_template != old->is_template ||
               (has_defaults(new) && has_defaults(old));
    bool overloads = new->kind == ITEM_FUNCTION && old->kind == ITEM_FUNCTION;
    if (overloads || new->is_attached || old->is_attached || new->is_special || !new->names->len)
        return is_same;
    return new->path == old->path;
}

static void forget_absence(Scope *scope, const char *name) {
    g_hash_table_remove(scope->stale, name);
    g_hash_table_remove(scope->gone, name);
}

void scope_define(Scope *scope, Side side, Item *item, guint batch) {
    for (guint index = 0; index < name_count(item); index++) {
        const char *name = name_at(item, index);
        for (guint at = scope_items(scope, side, name)->len; at-- > 0;) {
            const Item *old = scope_items(scope, side, name)->pdata[at];
            if (old->serial < batch && replaces(item, old))
                scope_undefine(scope, side, old);
        }
        change_list(scope, side, name, NULL, item);
        if (side == SIDE_HOST && !item->is_attached && !*item->path)
            g_hash_table_remove(scope->variables, name);
        if (!item->is_prototype)
            forget_absence(scope, name);
    }
}

void scope_declare(Scope *scope, Variable *variable) {
    for (Side side = 0; side < SIDE_COUNT; side++)
        for (guint at = scope_items(scope, side, variable->name)->len; at-- > 0;) {
            const Item *old = scope_items(scope, side, variable->name)->pdata[at];
            if (!*old->path)
                scope_undefine(scope, side, old);
        }
    g_hash_table_insert(scope->variables, (gpointer)variable->name, variable_ref(variable));
    forget_absence(scope, variable->name);
}

void scope_drop_variable(Scope *scope, const char *name, const char *reason) {
    g_hash_table_remove(scope->variables, name);
    g_hash_table_insert(scope->gone, (gpointer)name, (gpointer)g_intern_string(reason));
}

void scope_define_macro(Scope *scope, const char *text, bool is_pinned) {
    for (Side side = 0; side < SIDE_COUNT; side++) {
        Macro *macro = macros_define_text(scope->sides[side].macros, text);
        if (macro)
            macro->is_pinned = is_pinned;
    }
}

void scope_undefine_macro(Scope *scope, const char *name) {
    for (Side side = 0; side < SIDE_COUNT; side++)
        g_hash_table_remove(scope->sides[side].macros, g_intern_string(name));
}
