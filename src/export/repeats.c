#include "export/repeats.h"

#include "cell/view.h"

struct Repeats {
    Replay *replay;
    GHashTable *resets;      // of Item: the definitions of variables that set them back
    GHashTable *last_passes; // a snapshot -> the last pass that starts from it
    GHashTable *passes;      // a snapshot that main has taken -> the pass that it has come to
    GHashTable
        *parameters; // those of the current cell: name -> the Step of the variable that it hides, or NULL
};

static char *first_value_name(const Item *variable) {
    return g_strcanon(g_strconcat("__wb_initial_", variable->path, variable->name, NULL),
                      G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS, '_');
}

// Only the definition that the project has can be run again there, and it matters only after a use.
static void find_resets(Repeats *repeats, const Entry *entry, GHashTable *defined, GHashTable *saved) {
    for (guint index = 0; index < entry->resets->len; index++) {
        Item *then = entry->resets->pdata[index];
        Item *now = scope_twin(repeats->replay->project->scope, SIDE_HOST, then);
        if (!now || !items_read_alike(then, now) || g_hash_table_add(defined, now))
            continue;
        g_hash_table_add(repeats->resets, then);
        g_autofree char *name = first_value_name(now);
        if (g_hash_table_add(saved, now))
            replay_write(repeats->replay, "\n__wb::Snapshot %1$s;\n%1$s.%2$s(%3$s%4$s);", name,
                         item_is_symbol(now) ? "add_symbol" : "add_variable", now->path, now->name);
    }
}

Repeats *repeats_new(Replay *replay, const Keeping *keeping) {
    Repeats *repeats = g_new(Repeats, 1);
    *repeats = (Repeats){replay, g_hash_table_new(NULL, NULL), g_hash_table_new(NULL, NULL),
                         g_hash_table_new(NULL, NULL), g_hash_table_new(NULL, NULL)};
    g_autoptr(GHashTable) defined = g_hash_table_new(NULL, NULL), saved = g_hash_table_new(NULL, NULL);
    const GPtrArray *entries = replay->project->journal->entries;
    for (guint index = 0; index < entries->len; index++) {
        const Entry *entry = entries->pdata[index];
        find_resets(repeats, entry, defined, saved);
        if (keeping[index] && entry->snapshot)
            g_hash_table_insert(repeats->last_passes, GUINT_TO_POINTER(entry->snapshot),
                                GUINT_TO_POINTER(entry->repeat));
    }
    return repeats;
}

void repeats_free(Repeats *repeats) {
    g_hash_table_unref(repeats->resets);
    g_hash_table_unref(repeats->last_passes);
    g_hash_table_unref(repeats->passes);
    g_hash_table_unref(repeats->parameters);
    g_free(repeats);
}

bool repeats_has_resets(const Repeats *repeats, const Entry *entry) {
    for (guint index = 0; index < entry->resets->len; index++)
        if (g_hash_table_contains(repeats->resets, entry->resets->pdata[index]))
            return true;
    return false;
}

static void write_snapshot(Replay *replay, const Entry *entry) {
    Project *project = replay->project;
    replay_write(replay, "__wb::Snapshot __wb_start_%1$u;\n__wb_start_%1$u.add_allocations();",
                 entry->snapshot);
    g_autoptr(Closure) all = export_all_definitions(project->scope, SIDE_HOST);
    for (guint index = 0; entry->has_state && index < all->items->len; index++) {
        const Item *item = all->items->pdata[index];
        if (item_is_symbol(item))
            replay_write(replay, "__wb_start_%u.add_symbol(::%s%s);", entry->snapshot, item->path,
                         item->name);
    }
    project->tracks_allocations |= entry->reads_objects || entry->has_state;
    if (entry->reads_objects && project->journal->allocates_otherwise)
        project_warn(
            project, entry->cell->count,
            "ran several times. Between the runs the project puts back buffers, device variables and the "
            "memory of your own cudaMalloc calls, but not memory from other calls or from libraries.");
}

static void write_pass_start(Repeats *repeats, const Entry *entry) {
    gpointer snapshot = GUINT_TO_POINTER(entry->snapshot), pass = GUINT_TO_POINTER(entry->repeat);
    gpointer previous = g_hash_table_lookup(repeats->passes, snapshot);
    if (previous && previous != pass)
        replay_write(repeats->replay, "\n__wb_start_%u.restore();", entry->snapshot);
    else if (!previous && g_hash_table_lookup(repeats->last_passes, snapshot) != pass)
        write_snapshot(repeats->replay, entry);
    g_hash_table_insert(repeats->passes, snapshot, pass);
}

static void write_parameter(Repeats *repeats, const Step *step) {
    Replay *replay = repeats->replay;
    const char *name = step->declares->pdata[0];
    const Step *hidden = g_hash_table_lookup(replay->meanings, name);
    bool is_new = !g_hash_table_contains(repeats->parameters, name);
    if (!is_new && hidden && hidden->value) {
        replay_write(replay, "%s = %s;", name, step->value);
        return;
    }
    if (is_new)
        g_hash_table_insert(repeats->parameters, (gpointer)name, (gpointer)hidden);
    if (is_new && hidden && !hidden->value) {
        g_autofree char *alias = g_strconcat("__wb_hidden_", name, NULL);
        replay_declare(replay, g_intern_string(alias), hidden);
        replay_write(replay, "auto &%s = %s;", alias, name);
    }
    replay_declare(replay, name, step);
    replay_write(replay, "%s", step->text);
}

void repeats_begin_entry(Repeats *repeats, const Entry *entry) {
    if (entry->snapshot)
        write_pass_start(repeats, entry);
    for (guint index = 0; index < entry->resets->len; index++) {
        g_autofree char *name = first_value_name(entry->resets->pdata[index]);
        if (g_hash_table_contains(repeats->resets, entry->resets->pdata[index]))
            replay_write(repeats->replay, "%s.restore();", name);
    }
    for (guint index = 0; index < entry->steps->len; index++)
        if (((Step *)entry->steps->pdata[index])->value)
            write_parameter(repeats, entry->steps->pdata[index]);
}

void repeats_end_cell(Repeats *repeats) {
    Replay *replay = repeats->replay;
    g_autoptr(GList) names = g_list_sort(g_hash_table_get_keys(repeats->parameters), (GCompareFunc)strcmp);
    for (GList *each = names; each; each = each->next) {
        const char *name = each->data;
        const Step *hidden = g_hash_table_lookup(repeats->parameters, name);
        const Step *meaning = g_hash_table_lookup(replay->meanings, name);
        if (!hidden || hidden->value || !meaning || !meaning->value)
            continue;
        replay_declare(replay, name, hidden);
        replay_write(replay, "auto &%1$s = __wb_hidden_%1$s;", name);
    }
    g_hash_table_remove_all(repeats->parameters);
}
