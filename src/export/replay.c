// main.cu: the cells' statements in the order that they ran, without the runs that later ones have replaced.
#include "cell/lexer.h"
#include "cell/mentions.h"
#include "compiler/words.h"
#include "export/wording.h"
#include "formats/array_file.h"

// How much of an entry is kept.
typedef enum {
    KEEP_NOTHING,
    KEEP_EFFECTS, // later code depends on it, but its output is no longer on the page
    KEEP_ALL,
} Keeping;

typedef struct {
    Project *project;
    GString *kernels, *body; // those that fill buffers; the body of main
    int depth;
    GHashTable *in_block;    // the names declared in the innermost block
    GHashTable *meanings;    // a name that main has declared -> its Step, or NULL for a constant
    GHashTable *constants;   // the name of such a constant -> its Item
    GHashTable *fill_counts; // a buffer's name -> how many kernels fill it
    const Entry *entry;
} Replay;

static bool is_outdated(const Project *project, const Entry *entry, const Step *step) {
    for (guint index = 0; index < step->mentions->len; index++) {
        const char *then = g_hash_table_lookup(entry->versions, step->mentions->pdata[index]);
        g_autofree char *now =
            then ? closure_hash(project->scope, step->mentions->pdata[index], VIEW_WHOLE) : NULL;
        if (g_strcmp0(then, now) != 0)
            return true;
    }
    return false;
}

static bool has_outdated_step(const Project *project, const Entry *entry) {
    for (guint index = 0; index < entry->steps->len; index++)
        if (is_outdated(project, entry, entry->steps->pdata[index]))
            return true;
    return false;
}

static bool was_run_again(const GPtrArray *entries, guint index) {
    const Entry *entry = entries->pdata[index];
    while (++index < entries->len) {
        const Entry *later = entries->pdata[index];
        if (later->cell != entry->cell && (entry->cell_id ? !g_strcmp0(entry->cell_id, later->cell_id)
                                                          : !strcmp(entry->cell->text, later->cell->text)))
            return true;
    }
    return false;
}

static bool holds_any(GHashTable *names, const GPtrArray *candidates) {
    for (guint index = 0; index < candidates->len; index++)
        if (g_hash_table_contains(names, candidates->pdata[index]))
            return true;
    return false;
}

// `needed` has the variables whose state, as this entry leaves it, matters later. It is stepped back.
static Keeping judge(Project *project, guint index, GHashTable *needed) {
    const Entry *entry = project->journal->entries->pdata[index];
    g_autoptr(GPtrArray) declares = g_ptr_array_new();
    bool has_code = false;
    for (guint at = 0; at < entry->steps->len; at++) {
        const Step *step = entry->steps->pdata[at];
        g_ptr_array_extend(declares, step->declares, NULL, NULL);
        has_code |= !step->is_magic || step->recipe;
    }
    bool is_source = holds_any(needed, declares);
    bool has_effects = is_source || entry->has_state || holds_any(needed, entry->reads);
    bool is_old = has_outdated_step(project, entry);
    if (is_old && has_effects)
        words_printf(
            project->notes,
            "Cell [%d] used a definition that has since changed, so its work is not repeated exactly. "
            "To be sure of the same results, restart and run all before exporting.",
            entry->cell->count);
    bool is_replaced = is_old || was_run_again(project->journal->entries, index);
    if (!has_code || (is_replaced && !(is_old ? is_source : has_effects)))
        return KEEP_NOTHING;
    for (guint at = 0; at < declares->len; at++)
        g_hash_table_remove(needed, declares->pdata[at]);
    for (guint at = 0; at < entry->reads->len; at++)
        g_hash_table_add(needed, entry->reads->pdata[at]);
    return is_replaced ? KEEP_EFFECTS : KEEP_ALL;
}

static void write_line(Replay *replay, const char *format, ...) G_GNUC_PRINTF(2, 3);

static void write_line(Replay *replay, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    append_indented(replay->body, text, replay->depth);
}

// A notebook may declare a name again. C++ needs a new block for that.
static void declare(Replay *replay, const char *name, gconstpointer meaning) {
    if (g_hash_table_contains(replay->in_block, name)) {
        write_line(replay, "{ // %s is declared again", name);
        replay->depth++;
        g_hash_table_remove_all(replay->in_block);
    }
    g_hash_table_add(replay->in_block, (gpointer)name);
    g_hash_table_remove(replay->constants, name);
    g_hash_table_insert(replay->meanings, (gpointer)name, (gpointer)meaning);
}

// The constants as the entry knew them.
static void write_constants(Replay *replay, const Entry *entry) {
    bool has_changed = false;
    for (guint index = 0; index < entry->constants->len; index++) {
        const Item *then = entry->constants->pdata[index];
        const Item *local = g_hash_table_lookup(replay->constants, then->name);
        const Item *now = g_hash_table_contains(replay->meanings, then->name)
                              ? local
                              : scope_item(replay->project->scope, SIDE_HOST, then->name);
        has_changed |= !now || !items_read_alike(then, now);
        if (!has_changed)
            continue;
        g_autofree char *text = wording_of_item(replay->project, then);
        declare(replay, then->name, NULL);
        g_hash_table_insert(replay->constants, (gpointer)then->name, (gpointer)then);
        write_line(replay, "%s", text);
    }
}

// A fill's kernel stands outside main, so it needs its own copy of the constants that main hides.
static void write_fill_constants(Replay *replay, const Recipe *recipe) {
    const GPtrArray *constants = replay->entry->constants;
    g_autoptr(Tokens) fill = lex_text(recipe->fill.expanded, NULL);
    guint count = constants->len;
    while (count &&
           !tokens_contain(tokens_begin(fill), tokens_end(fill), ((Item *)constants->pdata[count - 1])->name))
        count--;
    for (guint index = 0; index < count; index++) {
        const Item *constant = constants->pdata[index];
        g_autofree char *text = wording_of_item(replay->project, constant);
        if (g_hash_table_contains(replay->constants, constant->name))
            append_indented(replay->kernels, text, 1);
    }
}

static char *write_fill_kernel(Replay *replay, const Step *step) {
    const Recipe *recipe = step->recipe;
    guint count = GPOINTER_TO_UINT(g_hash_table_lookup(replay->fill_counts, recipe->name)) + 1;
    g_hash_table_insert(replay->fill_counts, (gpointer)recipe->name, GUINT_TO_POINTER(count));
    char *name = g_strdup_printf(count > 1 ? "__wb_fill_%s_%u" : "__wb_fill_%s", recipe->name, count);
    GString *out = replay->kernels;
    const char *type = wording_of_phrase(replay->project, &recipe->type);
    g_string_append_printf(out, "\n// %s\n", step->text);
    for (guint index = 0; index < recipe->inputs->len; index++)
        g_string_append_printf(out, "%sclass __wb_T%u%s", index ? ", " : "template <", index,
                               index + 1 == recipe->inputs->len ? ">\n" : "");
    g_string_append_printf(out, "__global__ void %s(%s *__wb_out, __wb::Space __wb_space", name, type);
    for (guint index = 0; index < recipe->inputs->len; index++)
        g_string_append_printf(out, ", __wb_T%u %s", index, words_of(recipe->inputs)[index]);
    g_string_append(out, ") {\n    const int i = blockIdx.x * blockDim.x + threadIdx.x;\n");
    static const char *const INDICES[][2] = {{"row", "i / __wb_space.channels / __wb_space.columns"},
                                             {"col", "i / __wb_space.channels % __wb_space.columns"},
                                             {"chan", "i % __wb_space.channels"}};
    for (size_t index = 0; index < G_N_ELEMENTS(INDICES); index++)
        if (g_ptr_array_find(step->mentions, g_intern_static_string(INDICES[index][0]), NULL))
            g_string_append_printf(out, "    const int %s = %s;\n", INDICES[index][0], INDICES[index][1]);
    write_fill_constants(replay, recipe);
    if (recipe->seed)
        g_string_append(out, "    __wb::Random __wb_random(__wb_space.seed, i);\n");
    g_string_append(out, "    if (i < __wb_space.count)\n        __wb_out[i] = ");
    const char *fill = wording_of_phrase(replay->project, &recipe->fill);
    g_string_append_printf(out, *fill == '{' ? "%s%s;\n}\n" : "static_cast<%s>(%s);\n}\n", type, fill);
    return name;
}

static void write_fill(Replay *replay, const Step *step) {
    const Recipe *recipe = step->recipe;
    g_autofree char *kernel = write_fill_kernel(replay, step);
    g_autofree char *inputs = g_strjoinv(", ", words_of(recipe->input_values));
    write_line(replay, "%1$s<<<__wb::blocks(%2$s), 256>>>(%2$s, __wb::space(%2$s%3$s%4$s)%5$s%6$s);", kernel,
               recipe->name, recipe->seed ? ", " : "", recipe->seed ? recipe->seed : "", *inputs ? ", " : "",
               inputs);
    write_line(replay, "__wb::finish();");
}

static bool write_load(Replay *replay, const Step *step, GError **error) {
    const Recipe *recipe = step->recipe;
    LoadedArray *loaded = array_file_read(recipe->file, error);
    if (!loaded)
        return false;
    g_autoptr(GBytes) content = g_bytes_new_with_free_func(
        loaded->elements, array_length(&loaded->array) * loaded->array.element_bytes,
        (GDestroyNotify)loaded_array_free, loaded);
    g_autofree char *name = project_add_data(replay->project, recipe->name, content);
    write_line(replay, "__wb::load(%s, \"%s\"); // %s", recipe->name, name, step->text);
    return true;
}

// Whether the buffer is one that host functions use, and has the type that it has now.
static bool is_global(const Project *project, const Step *step) {
    const Recipe *latest = NULL;
    for (guint index = 0; index < project->journal->entries->len; index++) {
        const GPtrArray *steps = ((Entry *)project->journal->entries->pdata[index])->steps;
        for (guint at = 0; at < steps->len; at++) {
            const Step *each = steps->pdata[at];
            latest = g_ptr_array_find(each->declares, step->recipe->name, NULL) ? each->recipe : latest;
        }
    }
    return latest && g_ptr_array_find(project->globals, latest->name, NULL) &&
           !strcmp(latest->type.expanded, step->recipe->type.expanded);
}

static bool write_buffer(Replay *replay, const Step *step, GError **error) {
    const Recipe *recipe = step->recipe;
    const Step *earlier = g_hash_table_lookup(replay->meanings, recipe->name);
    const char *type = wording_of_phrase(replay->project, &recipe->type);
    g_autofree char *made = g_strdup_printf("__wb::%sbuffer<%s>(%s)", recipe->is_unified ? "unified_" : "",
                                            type, wording_of_phrase(replay->project, &recipe->extents));
    if (earlier && earlier->recipe && !strcmp(earlier->recipe->type.expanded, recipe->type.expanded) &&
        earlier->recipe->is_unified == recipe->is_unified) {
        write_line(replay, "__wb::renew(%s, %s, %s);", recipe->name, made,
                   recipe->fill.typed ? "true" : "false");
    } else if (is_global(replay->project, step)) {
        g_hash_table_insert(replay->meanings, (gpointer)recipe->name, (gpointer)step);
        write_line(replay, "::%s = %s;", recipe->name, made);
    } else {
        declare(replay, recipe->name, step);
        write_line(replay, "%s *%s = %s;", type, recipe->name, made);
    }
    if (recipe->fill.typed)
        write_fill(replay, step);
    return !recipe->file || write_load(replay, step, error);
}

// Printing alone leaves nothing for later code.
static bool only_prints(const Step *step) {
    return step->item && step->item->kind == ITEM_STATEMENT &&
           token_in(item_token(step->item, token_is(item_token(step->item, 0), "std") ? 2 : 0),
                    "printf puts putchar cout cerr");
}

// A variable that host functions use is declared in notebook.cuh, so here it is only set.
static void write_declaration(Replay *replay, const Step *step) {
    Project *project = replay->project;
    const Variable *global = g_ptr_array_find(project->globals, step->item->name, NULL)
                                 ? scope_variable(project->scope, step->item->name)
                                 : NULL;
    const Token *name = item_token(step->item, step->item->name_index);
    if (global && !global->is_buffer && export_is_assigned(global) && token_in(name + 1, "= ;")) {
        g_autofree char *text = tokens_text(name, tokens_end(step->item->tokens));
        if (token_is(name + 1, "="))
            write_line(replay, "%s", text);
    } else if (!global || global->is_buffer) {
        for (guint index = 0; index < step->declares->len; index++)
            declare(replay, step->declares->pdata[index], step);
        g_autofree char *text = wording_of_item(project, step->item);
        write_line(replay, "%s", text);
    }
}

static bool write_step(Replay *replay, const Step *step, GError **error) {
    if (step->recipe)
        return write_buffer(replay, step, error);
    if (step->item && step->item->kind == ITEM_VARIABLE) {
        write_declaration(replay, step);
        return true;
    }
    if (step->declares->len)
        declare(replay, step->declares->pdata[0], step);
    g_autofree char *text = step->item ? wording_of_item(replay->project, step->item) : g_strdup(step->text);
    write_line(replay, "%s%s", step->is_magic ? "// " : "",
               step->is_magic ? g_strdelimit(text, "\n\\", ' ') : text);
    return true;
}

static bool write_entry(Replay *replay, const Entry *entry, Keeping keeping, GError **error) {
    bool is_same_cell = replay->entry && replay->entry->cell == entry->cell;
    replay->entry = entry;
    if (!is_same_cell)
        write_line(replay, "\n// Cell [%d]%s", entry->cell->count,
                   keeping == KEEP_ALL ? "" : ", as far as later cells need it");
    write_constants(replay, entry);
    bool is_busy = false;
    for (guint index = 0; index < entry->steps->len; index++) {
        const Step *step = entry->steps->pdata[index];
        if (step->item && token_is(item_token(step->item, 0), "return")) // it ends the cell, not the notebook
            break;
        bool is_dropped = keeping == KEEP_EFFECTS && !step->declares->len &&
                          (step->is_magic || only_prints(step) || is_outdated(replay->project, entry, step));
        if (is_dropped)
            continue;
        if (is_busy && step->is_magic) // a magic waits for all streams
            write_line(replay, "__wb::finish();");
        is_busy = !step->is_magic &&
                  (is_busy || !step->item ||
                   tokens_contain(item_token(step->item, 0), tokens_end(step->item->tokens), "("));
        if (!write_step(replay, step, error))
            return false;
    }
    if (is_busy)
        write_line(replay, "__wb::finish();");
    return true;
}

bool export_replay(Project *project, GError **error) {
    const GPtrArray *entries = project->journal->entries;
    g_autoptr(GHashTable) needed = g_hash_table_new(NULL, NULL);
    g_autoptr(GList) variables = g_hash_table_get_keys(project->scope->variables);
    for (GList *each = variables; each; each = each->next)
        g_hash_table_add(needed, each->data);
    g_autofree Keeping *keeping = g_new(Keeping, entries->len);
    for (guint index = entries->len; index-- > 0;)
        keeping[index] = judge(project, index, needed);

    g_autoptr(GString) kernels = g_string_new("#include \"notebook.cuh\"\n"), body = g_string_new(NULL);
    g_autoptr(GHashTable) in_block = g_hash_table_new(NULL, NULL), meanings = g_hash_table_new(NULL, NULL),
                          constants = g_hash_table_new(NULL, NULL),
                          fill_counts = g_hash_table_new(NULL, NULL);
    Replay replay = {project, kernels, body, 1, in_block, meanings, constants, fill_counts};
    for (guint index = 0; index < entries->len; index++)
        if (keeping[index] && !write_entry(&replay, entries->pdata[index], keeping[index], error))
            return false;
    while (--replay.depth)
        write_line(&replay, "}");
    g_string_append_printf(kernels, "\nint main() {%s}\n", body->str);
    project_add_text(project, "main.cu", "//", kernels->str);
    project_add_target(project, project->name, "main.cu", words_of(project->session->flags));
    return true;
}
