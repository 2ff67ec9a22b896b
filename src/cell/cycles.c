// The path-based search for strongly connected components. It keeps its own stack, since a chain of calls may
// be as long as a cell.
#include "cell/cycles.h"

#include "cell/view.h"

typedef struct {
    Closure *closure;
    GPtrArray *pending; // of Item, still to be tried; a NULL ends those that the last of `path` mentions
    GPtrArray *path;    // of Item
    GPtrArray *open;    // of Item: met, and in no finished cycle
    GHashTable *places; // Item -> its index in `open`
    GArray *starts;     // of guint: where in `open` each unfinished cycle starts
} Search;

void add_variable_needs(const Closure *closure, const char *name, GPtrArray *names) {
    const Variable *variable = closure->view != VIEW_DEVICE ? scope_variable(closure->scope, name) : NULL;
    if (!variable)
        return;
    g_autoptr(GPtrArray) mentions = g_ptr_array_new();
    variable_mentions(variable, mentions);
    for (guint index = 0; index < mentions->len; index++)
        if (!scope_variable(closure->scope, mentions->pdata[index]))
            g_ptr_array_add(names, mentions->pdata[index]);
}

static guint last_start(const Search *search) {
    return g_array_index(search->starts, guint, search->starts->len - 1);
}

static void enter(Search *search, Item *item) {
    const Closure *closure = search->closure;
    g_hash_table_insert(search->places, item, GUINT_TO_POINTER(search->open->len));
    g_array_append_val(search->starts, search->open->len);
    g_ptr_array_add(search->open, item);
    g_ptr_array_add(search->path, item);
    g_ptr_array_add(search->pending, NULL);
    g_autoptr(GPtrArray) names = g_ptr_array_copy(item_view(item, closure->view)->mentions, NULL, NULL);
    for (guint index = 0; index < names->len; index++) {
        const char *name = names->pdata[index];
        add_variable_needs(closure, name, names);
        g_ptr_array_extend(search->pending, (GPtrArray *)scope_items(closure->scope, closure->side, name),
                           NULL, NULL);
    }
}

static void leave(Search *search) {
    Item *item = g_ptr_array_steal_index(search->path, search->path->len - 1);
    guint start = last_start(search);
    if (search->open->pdata[start] != item)
        return;
    for (guint index = start; index < search->open->len; index++)
        g_hash_table_insert(search->closure->cycles, search->open->pdata[index], item);
    g_ptr_array_set_size(search->open, (gint)start);
    search->starts->len--;
}

static void meet(Search *search, Item *item) {
    gpointer place;
    if (!g_hash_table_lookup_extended(search->places, item, NULL, &place))
        enter(search, item);
    else
        while (last_start(search) > GPOINTER_TO_UINT(place))
            search->starts->len--;
}

const Item *cycle_of(Closure *closure, Item *item) {
    g_autoptr(GPtrArray) pending = g_ptr_array_new(), path = g_ptr_array_new(), open = g_ptr_array_new();
    g_autoptr(GHashTable) places = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) starts = g_array_new(FALSE, FALSE, sizeof(guint));
    Search search = {closure, pending, path, open, places, starts};
    for (g_ptr_array_add(pending, item); pending->len;) {
        Item *next = g_ptr_array_steal_index(pending, pending->len - 1);
        if (!next)
            leave(&search);
        else if (!g_hash_table_contains(closure->cycles, next))
            meet(&search, next);
    }
    return g_hash_table_lookup(closure->cycles, item);
}
