#include "session/run/journal.h"

#include "cell/lexer.h"
#include "cell/mentions.h"
#include "cell/view.h"
#include "compiler/words.h"
#include "session/run/effects.h"
#include "session/run/operands.h"
#include "session/run/run.h"
#include "session/state/buffer_names.h"
#include "session/state/stateless.h"

enum { MAX_ENTRIES = 2000, MAX_CONTENT_BYTES = 256 << 20 };

static Phrase phrase_new(const Scope *scope, const char *typed) {
    g_autoptr(Tokens) tokens = lex_text(typed, NULL), expanded = tokens_new();
    macros_expand(&(Expander){.macros = scope->sides[SIDE_HOST].macros}, tokens_begin(tokens),
                  tokens_end(tokens), expanded, NULL);
    return (Phrase){g_strdup(typed), tokens_text(tokens_begin(expanded), tokens_end(expanded))};
}

Recipe *recipe_new(const Scope *scope, const char *name, const char *type, const char *extents,
                   bool is_unified) {
    Recipe recipe = {g_intern_string(name), phrase_new(scope, type),     phrase_new(scope, extents),
                     .inputs = words_new(), .input_values = words_new(), .is_unified = is_unified};
    return g_memdup2(&recipe, sizeof recipe);
}

void recipe_free(Recipe *recipe) {
    if (!recipe)
        return;
    char *texts[] = {
        recipe->type.typed, recipe->type.expanded, recipe->extents.typed, recipe->extents.expanded,
        recipe->fill.typed, recipe->fill.expanded, recipe->seed,          recipe->file};
    for (size_t index = 0; index < G_N_ELEMENTS(texts); index++)
        g_free(texts[index]);
    g_bytes_unref(recipe->content);
    g_ptr_array_unref(recipe->inputs);
    g_ptr_array_unref(recipe->input_values);
    g_free(recipe);
}

void recipe_set_file(Recipe *recipe, Session *session, const char *path, const void *elements, size_t bytes) {
    recipe->file = g_canonicalize_filename(path, NULL);
    recipe->read_at_us = g_get_real_time();
    g_autoptr(GBytes) content = g_bytes_new_static(elements, bytes);
    g_autoptr(GHashTable) held = g_hash_table_new(NULL, NULL);
    size_t total = bytes;
    const GPtrArray *entries = journal_of(session)->entries;
    for (guint index = 0; index < entries->len; index++) {
        const GPtrArray *steps = ((Entry *)entries->pdata[index])->steps;
        for (guint at = 0; at < steps->len; at++) {
            const Recipe *earlier = ((Step *)steps->pdata[at])->recipe;
            if (!earlier || !earlier->content || !g_hash_table_add(held, earlier->content))
                continue;
            if (g_bytes_equal(earlier->content, content)) {
                recipe->content = g_bytes_ref(earlier->content);
                return;
            }
            total += g_bytes_get_size(earlier->content);
        }
    }
    if (total <= MAX_CONTENT_BYTES)
        recipe->content = g_bytes_new(elements, bytes);
}

static void step_free(gpointer data) {
    Step *step = data;
    g_clear_pointer(&step->item, item_unref);
    g_free(step->text);
    recipe_free(step->recipe);
    g_ptr_array_unref(step->declares);
    g_ptr_array_unref(step->mentions);
    g_free(step);
}

static void version_free(gpointer data) {
    g_free(((Version *)data)->hash);
    g_free(data);
}

static void entry_free(gpointer data) {
    Entry *entry = data;
    g_ptr_array_unref(entry->steps);
    g_ptr_array_unref(entry->reads);
    g_ptr_array_unref(entry->constants);
    g_ptr_array_unref(entry->resets);
    g_hash_table_unref(entry->versions);
    source_unref(entry->cell);
    g_free(entry->cell_id);
    g_free(entry);
}

static void program_free(Program *program) {
    source_unref(program->cell);
    g_free(program->text);
    g_strfreev(program->flags);
    g_strfreev(program->sources);
    g_strfreev(program->arguments);
    g_strfreev(program->defines);
    g_hash_table_unref(program->files);
    g_free(program);
}

static void journal_free(gpointer data) {
    Journal *journal = data;
    g_ptr_array_unref(journal->entries);
    g_ptr_array_unref(journal->links);
    g_array_unref(journal->program_cells);
    g_array_unref(journal->shell_cells);
    g_clear_pointer(&journal->program, program_free);
    g_free(journal);
}

Journal *journal_of(Session *session) {
    Journal *journal = g_datalist_get_data(&session->attachments, "journal");
    if (!journal) {
        journal = g_new(Journal, 1);
        *journal =
            (Journal){g_ptr_array_new_with_free_func(entry_free),
                      .program_cells = g_array_new(FALSE, FALSE, sizeof(int)),
                      .shell_cells = g_array_new(FALSE, FALSE, sizeof(int)), .links = g_ptr_array_new()};
        g_datalist_set_data_full(&session->attachments, "journal", journal, journal_free);
    }
    return journal;
}

static Step *add_step(Entry *entry) {
    Step step = {.declares = g_ptr_array_new(), .mentions = g_ptr_array_new()};
    g_ptr_array_add(entry->steps, g_memdup2(&step, sizeof step));
    return entry->steps->pdata[entry->steps->len - 1];
}

static void add_parameters(Entry *entry, const RunOptions *options) {
    for (size_t index = 0; index < options->parameter_count; index++) {
        const Parameter *parameter = &options->parameters[index];
        char number[G_ASCII_DTOSTR_BUF_SIZE];
        Step *step = add_step(entry);
        const char *value = parameter->choices ? parameter->choices[(int)parameter->value]
                                               : g_ascii_dtostr(number, sizeof number, parameter->value);
        step->text = g_strdup_printf("%s %s = %s;", parameter->choices ? "auto" : parameter->type,
                                     parameter->name, value);
        step->value = g_intern_string(value);
        names_add(step->declares, g_intern_string(parameter->name));
    }
}

static void add_mentions_of_text(Step *step, const char *text) {
    g_autoptr(Tokens) tokens = lex_text(text ? text : "", NULL);
    for (const Token *token = tokens_begin(tokens); token->kind; token++)
        if (token_is_identifier(token))
            names_add(step->mentions, token->text);
}

// Whether evaluating the tokens could do more than give a value. A library's function could only where the
// run imports one that keeps state.
static bool may_have_effects(const Entry *entry, const Scope *scope, const Tokens *tokens) {
    for (const Token *token = tokens_begin(tokens); token->kind; token++) {
        // An option, such as --bins, is no decrement.
        bool is_option = token_is(token, "--") && (token->spaced || token->starts_line) && !token[1].spaced;
        if (token_in(token, "++ -- += -= *= /= %= &= |= ^=") && !is_option)
            return true;
        if (!token_is_identifier(token) || !token_in(token + 1, "( <"))
            continue;
        const Item *item = scope_item(scope, SIDE_HOST, token->text);
        bool is_call = token_is(token + 1, "(");
        if (item && item->kind == ITEM_FUNCTION && item->is_host && !item->is_device && !item->is_constexpr)
            return true;
        if (is_call && (scope_variable(scope, token->text) || entry->changes_libraries))
            return true;
    }
    return false;
}

// A last expression is shown, not printed, so it is kept only for what it may do.
static bool add_last_expression(Step *step, const MagicCall *call, const Scope *scope) {
    g_autoptr(Tokens) tokens = lex_text(call->arguments, NULL);
    const Token *begin = tokens_begin(tokens), *end = tokens_end(tokens);
    bool has_shift = false;
    for (const Token *token = begin; token < end; token++)
        has_shift |= token->joined;
    if (final_range(begin, end) ||
        (!has_shift && !tokens_contain(begin, end, "( { = ++ -- += -= *= /= %= &= |= ^=")))
        return false;
    MagicCall in_scope = *call;
    in_scope.scope = scope;
    g_autofree char *code = host_expression(&in_scope, begin, end);
    step->text = g_strconcat(strstr(code, "__wb::") ? g_strstrip(code) : call->arguments, ";", NULL);
    add_mentions_of_text(step, call->arguments);
    return true;
}

static void add_magic(Entry *entry, MagicCall *call, const Scope *scope) {
    Step *step = add_step(entry);
    const char *name = call->magic->name;
    if (*name == '=' && add_last_expression(step, call, scope))
        return;
    step->is_magic = true;
    step->text = g_strconcat(*name == '=' ? "" : name, *name == '%' ? " " : "", call->arguments, NULL);
    if (!call->recipe && (call->operands->len || call->code->len)) {
        Phrase operands = phrase_new(scope, call->arguments);
        g_autoptr(Tokens) tokens = lex_text(operands.expanded, NULL);
        step->hides_code = may_have_effects(entry, scope, tokens);
        g_free(operands.typed);
        g_free(operands.expanded);
    }
    step->recipe = g_steal_pointer(&call->recipe);
    if (!step->recipe)
        return;
    names_add(step->declares, step->recipe->name);
    add_mentions_of_text(step, step->recipe->type.expanded);
    add_mentions_of_text(step, step->recipe->extents.expanded);
    add_mentions_of_text(step, step->recipe->fill.expanded);
    if (g_ptr_array_find(step->mentions, step->recipe->name, NULL))
        names_add(entry->reads, step->recipe->name);
}

static void add_statement(Entry *entry, const Reading *reading, Item *item) {
    Step *step = add_step(entry);
    step->item = item_ref(item);
    g_ptr_array_extend(step->mentions, item_view(item, VIEW_WHOLE)->mentions, NULL, NULL);
    if (item->kind != ITEM_VARIABLE)
        return;
    g_ptr_array_extend(step->declares, item->names, NULL, NULL);
    const Variable *variable = item->name ? reading_declared(reading, item, item->name) : NULL;
    g_autofree char *type = variable && variable->type ? variable_type_text(variable) : NULL;
    step->type = g_intern_string(type);
    bool is_simple = variable && variable->type && (variable->is_plain || variable_is_pointer(variable));
    step->may_have_destructor = entry->has_destructors && !is_simple;
}

static bool is_statement_kept(const Run *run, int index) {
    const Item *item = run->reading.statements->pdata[index];
    if (run->ending.kind == ENDING_ORDERLY)
        return index <= run->ending.last_statement;
    if (run->ending.kind == ENDING_CUT_SHORT)
        return index < run->ending.last_statement;
    // Later cells may use the numbers that have outlived the runner.
    const Variable *kept =
        item->kind == ITEM_VARIABLE ? scope_variable(run->session->scope, item->name) : NULL;
    return kept && kept->declaration == item;
}

// `index` is that of the first of the statements that stand for it.
static bool is_magic_kept(const Run *run, const MagicCall *call, int index) {
    if (run->ending.kind == ENDING_NOT_RUN)
        return call->has_run;
    if (!call->recipe)
        return run->ending.kind != ENDING_UNKNOWN && is_statement_kept(run, index);
    return call->has_run && index < run->ending.last_statement &&
           scope_variable(run->session->scope, call->recipe->name);
}

// `exit(0);` by itself does nothing but end the cell.
static bool is_bare_exit(const Item *item) {
    const Token *name = item_token(item, token_is(item_token(item, 0), "std") ? 2 : 0);
    return token_is(name, "exit") && tokens_end(item->tokens) - name == 5;
}

static bool is_partial(const Run *run) {
    const GPtrArray *statements = run->reading.statements;
    int last = run->ending.last_statement;
    if (run->ending.kind == ENDING_CUT_SHORT && last >= 0 && last < (int)statements->len)
        return !is_bare_exit(statements->pdata[last]);
    return run->ending.kind == ENDING_CUT_SHORT || run->ending.kind == ENDING_UNKNOWN;
}

static void add_steps(Entry *entry, Run *run) {
    const GPtrArray *statements = run->reading.statements;
    guint next_call = 0;
    MagicCall *call = NULL;
    for (int index = 0; index < (int)statements->len; index++) {
        Item *item = statements->pdata[index];
        const Token *first = item_token(item, 0);
        bool is_generated = first->offset == tokens_end(item->tokens)[-1].offset;
        MagicCall *coming = next_call < run->calls->len ? run->calls->pdata[next_call] : NULL;
        if (is_generated && coming && coming->offset == first->offset) {
            call = coming;
            next_call++;
            if (is_magic_kept(run, call, index))
                add_magic(entry, call, run->reading.draft);
        } else if (!(is_generated && call && call->offset == first->offset) && first->end_offset &&
                   is_statement_kept(run, index)) {
            add_statement(entry, &run->reading, item);
        }
    }
}

static bool is_parameter(const Entry *entry, const char *name) {
    for (guint index = 0; index < entry->steps->len; index++) {
        const Step *step = entry->steps->pdata[index];
        if (!step->value) // they come first
            break;
        if (step->declares->pdata[0] == name)
            return true;
    }
    return false;
}

static void note_definitions(Entry *entry, const Scope *scope) {
    g_autoptr(Closure) constants = closure_new(scope, SIDE_HOST, VIEW_WHOLE);
    g_autoptr(Graph) graph = graph_new(scope, SIDE_HOST, VIEW_WHOLE, false);
    for (guint index = 0; index < entry->steps->len; index++) {
        const GPtrArray *mentions = ((Step *)entry->steps->pdata[index])->mentions;
        for (guint at = 0; at < mentions->len; at++) {
            const char *name = mentions->pdata[at];
            const Item *item = is_parameter(entry, name) ? NULL : scope_item(scope, SIDE_HOST, name);
            bool is_constant = item && item->kind == ITEM_CONSTANT && !*item->path;
            if (is_constant)
                closure_add_name(constants, name);
            if (!item || is_constant || g_hash_table_contains(entry->versions, name))
                continue;
            Version version = {graph_hash(graph, name), graph_changed_at(graph, name)};
            g_hash_table_insert(entry->versions, (gpointer)name, g_memdup2(&version, sizeof version));
        }
    }
    for (guint index = 0; index < constants->items->len; index++) {
        Item *item = constants->items->pdata[index];
        if (item->kind == ITEM_CONSTANT && !*item->path)
            g_ptr_array_add(entry->constants, item_ref(item));
    }
}

// Whether its initializer calls something, or names anything of the user's but a constant.
static bool is_computed(const Scope *scope, const Item *global) {
    const Token *name = item_token(global, global->name_index);
    for (const Token *token = item_token(global, 0); token->kind; token++) {
        if (token == name || !token_is_identifier(token) || token_is(token + 1, "::"))
            continue;
        const Item *item = scope_item(scope, SIDE_HOST, token->text);
        if (token_is(token + 1, "(") || scope_variable(scope, token->text) ||
            (item && item->kind != ITEM_CONSTANT))
            return true;
    }
    return false;
}

static void note_variables_defined(Entry *entry, const Reading *reading) {
    for (guint index = 0; index < reading->definitions[SIDE_HOST]->len; index++) {
        Item *item = reading->definitions[SIDE_HOST]->pdata[index];
        bool is_global = item->kind == ITEM_GLOBAL && item->name && !item->is_template && !item->is_prototype;
        if ((item_is_symbol(item) && item->has_initializer) || is_global)
            g_ptr_array_add(entry->resets, item_ref(item));
        if (is_global && is_computed(reading->draft, item))
            entry->computed_global = item->name;
    }
}

static void note_effects(Journal *journal, Entry *entry, const Run *run) {
    if (run->ending.kind == ENDING_NOT_RUN)
        return;
    const GPtrArray *bound = run->build.host.closure ? run->build.host.bound : NULL;
    for (guint index = 0; bound && index < bound->len; index++) {
        const Variable *variable = bound->pdata[index];
        names_add(entry->reads, variable->name);
        entry->reads_objects |= !variable->is_plain && !variable->is_buffer;
    }
    for (guint index = 0; index < run->buffers->len; index++) {
        const Buffer *buffer = buffers_find(run->session, run->buffers->pdata[index]);
        g_autofree char *remark = buffer ? buffer_name_remark(buffer) : NULL;
        if (remark)
            entry->moved_name = run->buffers->pdata[index];
    }
    g_autoptr(Closure) used = run_used_definitions(run);
    const GPtrArray *imports = run->build.object->imports;
    entry->has_state = definitions_have_state(used);
    entry->has_destructors = definitions_have_destructor(used);
    entry->changes_libraries = !imports_are_stateless(imports);
    entry->uses_streams = imports_use_streams(imports);
    entry->uses_files = imports_use_files(imports);
    // What nvcc builds may be a library, such as Thrust, that calls cudaMalloc from its own headers.
    journal->allocates_otherwise |= imports_allocate_otherwise(imports) || run->build.unit.kind == UNIT_NVCC;
}

const char *journal_flags(char **flags) {
    g_autoptr(GString) kept = g_string_new(NULL);
    for (char **flag = flags; *flag; flag++) {
        if (!g_regex_match_simple("^-[DUIlL]", *flag, G_REGEX_RAW, 0))
            g_string_append_printf(kept, "%s%s", kept->len ? " " : "", *flag);
        else if (strlen(*flag) == 2 && flag[1])
            flag++;
    }
    return g_intern_string(kept->str);
}

bool entry_has_code(const Entry *entry) {
    for (guint index = 0; index < entry->steps->len; index++) {
        const Step *step = entry->steps->pdata[index];
        if (!step->is_magic || step->recipe)
            return true;
    }
    return false;
}

// Each move of a slider undoes the last, so it takes its place, unless other code has run between them.
static void forget_last_move(Journal *journal, const Entry *entry) {
    for (guint index = journal->entries->len; index-- > 0;) {
        const Entry *earlier = journal->entries->pdata[index];
        bool is_own = earlier->move.id == entry->move.id;
        if (is_own && earlier->move.number != entry->move.number)
            g_ptr_array_remove_index(journal->entries, index);
        else if (is_own || entry_has_code(earlier))
            return;
    }
}

static void add_entry(Journal *journal, Run *run, bool has_succeeded) {
    const Rollback *rollback = run->options->rollback;
    const Reading *reading = &run->reading;
    Frontend *frontend = run->session->frontend;
    Entry *entry = g_new(Entry, 1);
    *entry = (Entry){.cell = source_ref(reading->cell),
                     .cell_id = g_strdup(frontend->cell_id ? frontend->cell_id(frontend) : NULL),
                     .offset = tokens_begin(reading->input)->offset,
                     .steps = g_ptr_array_new_with_free_func(step_free),
                     .reads = g_ptr_array_new(),
                     .constants = items_new(),
                     .resets = items_new(),
                     .versions = g_hash_table_new_full(NULL, NULL, NULL, version_free),
                     .flags = journal_flags(words_of(run->flags)),
                     .ending = run->ending,
                     .snapshot = run->options->snapshot,
                     .repeat = run->options->repeat,
                     .host_run = rollback_current_run(rollback, ROLLBACK_HOST),
                     .move = rollback_current_run(rollback, ROLLBACK_LASTING),
                     .was_refused =
                         !has_succeeded && run->report && json_object_get(run->report->outcome, "refused"),
                     .follows_obstacle = rollback && rollback_obstacle(rollback),
                     .is_partial = is_partial(run)};
    note_effects(journal, entry, run);
    add_parameters(entry, run->options);
    add_steps(entry, run);
    note_definitions(entry, reading->draft);
    note_variables_defined(entry, reading);
    if (entry->move.id)
        forget_last_move(journal, entry);
    g_ptr_array_add(journal->entries, entry);
    if (journal->entries->len > MAX_ENTRIES) {
        g_ptr_array_remove_index(journal->entries, 0);
        journal->is_incomplete = true;
    }
}

// The cell's text, with each magic's line made a comment.
static char *program_text(const Run *run) {
    Source *cell = run->reading.cell;
    g_autoptr(Tokens) all = lex_source(cell, 0, !cell->path);
    GString *text = g_string_new(cell->text);
    for (const Token *token = tokens_end(all); token-- > tokens_begin(all);)
        if (token->kind == TOKEN_MAGIC)
            g_string_insert(text, token->offset, "// ");
    return g_string_free(text, FALSE);
}

static void add_count(GArray *counts, int count) {
    if (counts->len && g_array_index(counts, int, counts->len - 1) == count)
        return;
    if (counts->len == MAX_ENTRIES)
        g_array_remove_index(counts, 0);
    g_array_append_val(counts, count);
}

static void keep_file(GHashTable *files, Source *source) {
    if (source->path)
        g_hash_table_insert(files, g_canonicalize_filename(source->path, NULL), source_ref(source));
    for (guint index = 0; index < source->headers->len; index++)
        keep_file(files, source->headers->pdata[index]);
}

static void set_program(Journal *journal, const Run *run) {
    Source *cell = run->reading.cell;
    if (journal->program && !strcmp(journal->program->cell->text, cell->text))
        g_array_set_size(journal->program_cells, journal->program_cells->len - 1);
    add_count(journal->program_cells, run->session->cell ? run->session->cell->count : cell->count);
    g_clear_pointer(&journal->program, program_free);
    Program *program = journal->program = g_new(Program, 1);
    *program = (Program){source_ref(cell),
                         program_text(run),
                         g_strdupv(words_of(run->flags)),
                         g_strdupv(run->options->sources),
                         g_strdupv(run->options->arguments),
                         g_strdupv(run->options->defines),
                         run->build.unit.kind != UNIT_NVCC,
                         g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)source_unref),
                         g_get_real_time()};
    keep_file(program->files, cell);
    for (char **path = program->sources; path && *path; path++) {
        g_autoptr(Source) source = source_load(*path, NULL);
        if (source)
            keep_file(program->files, source);
    }
}

void journal_add_shell_command(Session *session) {
    if (session->cell)
        add_count(journal_of(session)->shell_cells, session->cell->count);
}

void journal_add(Run *run, bool has_succeeded) {
    if (run->options->is_quiet)
        return;
    Journal *journal = journal_of(run->session);
    for (guint index = 0; run->build.links && index < run->build.links->len; index++)
        names_add(journal->links, g_intern_string(run->build.links->pdata[index]));
    journal->is_relocatable |= run->build.unit.relocatable;
    if (run->reading.is_program)
        set_program(journal, run);
    else
        add_entry(journal, run, has_succeeded);
}
