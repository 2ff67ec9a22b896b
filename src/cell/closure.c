#include "cell/closure.h"

#include "cell/cycles.h"
#include "cell/mentions.h"
#include "cell/view.h"

enum { HASH_DIGITS = 16 };

Closure *closure_new(const Scope *scope, Side side, ViewKind view) {
    Closure *closure = g_new(Closure, 1);
    *closure = (Closure){scope,
                         side,
                         view,
                         g_ptr_array_new(),
                         g_hash_table_new(NULL, NULL),
                         g_hash_table_new(NULL, NULL),
                         g_hash_table_new(NULL, NULL)};
    closure_add_name(closure, g_intern_static_string(""));
    return closure;
}

void closure_free(Closure *closure) {
    if (!closure)
        return;
    g_ptr_array_unref(closure->items);
    g_hash_table_unref(closure->reached);
    g_hash_table_unref(closure->names);
    g_hash_table_unref(closure->cycles);
    g_free(closure);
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
static bool may_follow(Closure *closure, Item *needed, const GPtrArray *siblings, Item *user) {
    if (needed->cell == user->cell && needed->serial > user->serial)
        return true;
    if (needed->name == user->name && !needed->is_attached && !user->is_attached)
        return user->is_prototype || needed->is_special ||
               (!needed->is_prototype && needed->serial > user->serial && !user->is_special);
    return (needed->is_attached || has_prototype(siblings, needed)) &&
           cycle_of(closure, needed) == cycle_of(closure, user);
}

// The search keeps its own stack of these, since a chain of calls may be as long as a cell.
typedef struct {
    enum { LOOK_UP, CONSIDER, WRITE } verb;
    const char *name; // that `user` mentions, and that leads to `item`
    Item *item, *user;
} Step;

static void push(GArray *steps, Step step) {
    g_array_append_val(steps, step);
}

static void push_names(GArray *steps, const GPtrArray *names, Item *user) {
    for (guint index = names->len; index-- > 0;)
        push(steps, (Step){LOOK_UP, names->pdata[index], .user = user});
}

static void look_up(Closure *closure, GArray *steps, const char *name, Item *user) {
    const GPtrArray *items = scope_items(closure->scope, closure->side, name);
    for (guint index = items->len; index-- > 0;)
        if (!g_hash_table_contains(closure->reached, items->pdata[index]))
            push(steps, (Step){CONSIDER, name, items->pdata[index], user});
    if (!g_hash_table_add(closure->names, (gpointer)name))
        return;
    g_autoptr(GPtrArray) needs = g_ptr_array_new();
    add_variable_needs(closure, name, needs);
    push_names(steps, needs, user);
}

static void enter(Closure *closure, GArray *steps, Item *item) {
    const View *view = item_view(item, closure->view);
    if (!g_hash_table_add(closure->reached, item) || !view->tokens->len)
        return;
    push(steps, (Step){WRITE, .item = item});
    push_names(steps, view->mentions, item);
}

static void take_step(Closure *closure, GArray *steps, Step step, GPtrArray *later) {
    if (step.verb == LOOK_UP)
        look_up(closure, steps, step.name, step.user);
    else if (step.verb == WRITE)
        g_ptr_array_add(closure->items, step.item);
    else if (g_hash_table_contains(closure->reached, step.item))
        return;
    else if (!step.user ||
             may_follow(closure, step.item, scope_items(closure->scope, closure->side, step.name), step.user))
        g_ptr_array_add(later, step.item);
    else
        enter(closure, steps, step.item);
}

static void search(Closure *closure, Step first) {
    g_autoptr(GArray) steps = g_array_new(FALSE, FALSE, sizeof(Step));
    g_autoptr(GPtrArray) later = g_ptr_array_new();
    push(steps, first);
    for (guint next = 0; steps->len || next < later->len;) {
        if (steps->len)
            take_step(closure, steps, g_array_index(steps, Step, --steps->len), later);
        else
            enter(closure, steps, later->pdata[next++]);
    }
}

void closure_add_item(Closure *closure, Item *item) {
    search(closure, (Step){CONSIDER, .item = item});
}

void closure_add_name(Closure *closure, const char *name) {
    search(closure, (Step){LOOK_UP, name});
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
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    mentions_collect(tokens_begin(type), tokens_end(type), names);
    for (guint index = 0; index < names->len; index++) {
        const Item *item = scope_item(scope, SIDE_HOST, names->pdata[index]);
        if (!g_hash_table_add(seen, names->pdata[index]) || !item ||
            (item->kind != ITEM_TYPE && item->kind != ITEM_CONSTANT) ||
            scope_kind_of(scope, SIDE_HOST, names->pdata[index]) == NAME_UNKNOWN)
            continue;
        g_autoptr(Tokens) layout = item_layout(item);
        hash_tokens(checksum, layout);
        GPtrArray *inner = g_ptr_array_new();
        mentions_collect(tokens_begin(layout), tokens_end(layout), inner);
        g_ptr_array_extend_and_steal(names, inner);
        has_types = true;
    }
    return has_types ? g_strndup(g_checksum_get_string(checksum), HASH_DIGITS) : NULL;
}
