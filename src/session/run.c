#include "session/run.h"

#include "cell/mentions.h"
#include "cell/stale.h"
#include "cell/view.h"
#include "compiler/flags.h"
#include "compiler/words.h"
#include "session/buffers.h"
#include "session/devices.h"
#include "session/execution.h"
#include "session/journal.h"
#include "session/operands.h"
#include "session/surroundings.h"
#include "session/unused.h"

static char *expand_magic(Reading *reading, const Item *item, GError **error) {
    Run *run = reading->data;
    const Token *first = item_token(item, 0);
    // A last expression is the operand of the magic "=", which no line can name.
    MagicCall *call =
        magic_call_new(run->session, item->kind == ITEM_MAGIC ? first->text : "=", first->position, error);
    if (!call)
        return NULL;
    if (item->kind == ITEM_EXPRESSION) {
        g_free(call->arguments);
        call->arguments = tokens_text(first, tokens_end(item->tokens));
    }
    call->index = (int)run->calls->len;
    call->offset = first->offset;
    call->scope = reading->draft;
    call->follows_code = reading->statements->len > run->calls->len;
    g_ptr_array_add(run->calls, call);
    if (call->magic->prepare && !call->magic->prepare(call, error)) {
        magic_place_error(call, error);
        return NULL;
    }
    return call->code->len ? g_strdup(call->code->str) : operands_code(call);
}

static char *parameter_declarations(const RunOptions *options) {
    GString *code = g_string_new(NULL);
    for (size_t index = 0; index < options->parameter_count; index++) {
        const Parameter *parameter = &options->parameters[index];
        g_autofree char *choices = parameter->choices ? g_strjoinv(", ", parameter->choices) : NULL;
        if (choices)
            g_string_append_printf(code, "auto %s = wb::choose(%zu, %s);", parameter->name, index, choices);
        else
            g_string_append_printf(code, "%s %s = warpbook_parameter(%zu);", parameter->type, parameter->name,
                                   index);
    }
    return g_string_free(code, FALSE);
}

static bool has_statements(const Run *run) {
    for (guint index = 0; index < run->calls->len; index++) {
        const MagicCall *call = run->calls->pdata[index];
        for (guint at = 0; at < call->operands->len; at++)
            if (((Operand *)call->operands->pdata[at])->code)
                return true;
        if (call->code->len)
            return true;
    }
    return run->reading.is_program || run->reading.statements->len > run->calls->len;
}

static bool has_host_definitions(const Reading *reading) {
    for (guint index = 0; index < reading->definitions[SIDE_HOST]->len; index++) {
        const Item *item = reading->definitions[SIDE_HOST]->pdata[index];
        if (item->is_host && item->kind != ITEM_DEVICE_VARIABLE)
            return true;
    }
    return false;
}

// `// flags: -O3` on a cell's first line.
static bool add_first_line_flags(GPtrArray *flags, const char *text, GError **error) {
    static GRegex *pattern;
    pattern = pattern ? pattern : g_regex_new("\\A\\s*// *flags:(.*)", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    g_autofree char *line = g_regex_match(pattern, text, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
    g_auto(GStrv) words = NULL;
    if (line && *g_strstrip(line) == '-' && !g_shell_parse_argv(line, NULL, &words, error))
        return false;
    words_extend(flags, words);
    return true;
}

static bool gather_flags(Run *run, const Continuation *rest, GError **error) {
    g_autoptr(GPtrArray) own = words_new();
    words_extend(own, run->options->flags);
    if (!add_first_line_flags(own, rest->cell->text + rest->offset, error) ||
        !compiler_check_flags(words_of(own), error))
        return false;
    g_autofree char *other =
        compiler_flags_other_architecture(words_of(own), devices_architecture(run->session));
    if (other && !run->options->is_quiet)
        session_note(run->session, NOTE_INFO,
                     "The flags ask for %s, but this device is sm_%d, so the code is built for that.", other,
                     devices_architecture(run->session));
    words_extend(run->flags, words_of(run->session->flags));
    words_extend(run->flags, words_of(own));
    apply_flag_macros(run->reading.draft, words_of(run->reading.is_program ? run->flags : own), false);
    for (char **define = run->options->defines; define && *define; define++)
        scope_define_macro(run->reading.draft, *define, true);
    return true;
}

static bool refuse_missing_headers(const Run *run, GError **error) {
    for (const Token *header = tokens_begin(run->reading.includes); header->kind; header++) {
        g_autofree char *name = g_strndup(header->text + 1, strlen(header->text) - 2);
        if (!is_precompiled(header->text) &&
            !compiler_has_header(run->session->compiler, name, run->session->frontend))
            return fail_at(
                error, ERROR_COMPILE, header->position, run->reading.cell,
                "the header %s was not found.\nPut it beside the notebook (%%%%writefile can), or name its "
                "folder: %%flags -I DIR.",
                name);
    }
    return true;
}

// All that the statements lead to, on either side.
static Closure *used_definitions(const Run *run) {
    const Reading *reading = &run->reading;
    Closure *used = closure_new(reading->draft, SIDE_HOST, VIEW_WHOLE);
    for (guint index = 0; index < reading->statements->len; index++)
        closure_add_names(used, item_view(reading->statements->pdata[index], VIEW_WHOLE)->mentions);
    if (reading->is_program)
        closure_add_name(used, g_intern_static_string("main"));
    return used;
}

static bool refuse_todo(const Run *run, const GPtrArray *items, GError **error) {
    for (guint index = 0; index < items->len; index++) {
        const Item *item = items->pdata[index];
        const Token *todo = item_find_todo(item);
        if (todo)
            return fail_at(
                error, ERROR_NOT_ATTEMPTED, todo->position, run->reading.cell,
                "%s still has a TODO().\nReplace it with your code, run that cell, and then this one.",
                item->name ? item->name : "this cell");
    }
    return true;
}

static void note_what_is_used(Run *run, const Closure *used) {
    const Scope *draft = run->reading.draft;
    GHashTableIter each;
    gpointer name;
    for (g_hash_table_iter_init(&each, used->names); g_hash_table_iter_next(&each, &name, NULL);) {
        const Variable *variable = scope_variable(draft, name);
        if (variable && variable->is_buffer)
            names_add(run->buffers, name);
    }
    for (g_hash_table_iter_init(&each, draft->stale); g_hash_table_iter_next(&each, &name, NULL);) {
        const Variable *variable = scope_variable(draft, name);
        bool is_used =
            g_hash_table_contains(draft->sides[SIDE_HOST].macros, name) && run_uses_macro(run, used, name);
        if (!is_used && (!g_hash_table_contains(used->names, name) || (variable && variable->is_parameter)))
            continue;
        run->stale = name;
        if (!run->options->is_quiet)
            session_note(run->session, NOTE_WARNING,
                         "This uses the old `%s`: the cell that meant to replace it did not compile.",
                         run->stale);
    }
}

static void unpin_macros(const Run *run, Scope *next) {
    for (char **define = run->options->defines; define && *define; define++) {
        g_autofree char *name = g_strndup(*define, strcspn(*define, " "));
        const Macro *old =
            g_hash_table_lookup(run->session->scope->sides[SIDE_HOST].macros, g_intern_string(name));
        scope_define_macro(next, old ? old->text : *define, false);
    }
}

// The definitions count from now on. Each variable counts once its declaration has run.
static void commit(Run *run) {
    Session *session = run->session;
    const Reading *reading = &run->reading;
    Scope *next = scope_copy(reading->draft);
    for (guint index = 0; index < reading->declared->len; index++) {
        const Variable *declared = reading->declared->pdata[index];
        Variable *old = scope_variable(session->scope, declared->name);
        if (scope_variable(next, declared->name) == declared && old)
            g_hash_table_insert(next->variables, (gpointer)old->name, variable_ref(old));
        else if (scope_variable(next, declared->name) == declared)
            g_hash_table_remove(next->variables, declared->name);
    }
    for (guint index = 0; index < reading->definitions[SIDE_HOST]->len; index++) {
        const Item *item = reading->definitions[SIDE_HOST]->pdata[index];
        if (item_is_internal(item) && item->kind == ITEM_KERNEL)
            for (Side side = 0; side < SIDE_COUNT; side++)
                scope_undefine(next, side, scope_item(next, side, item->name));
        else if (item->name && scope_variable(session->scope, item->name) &&
                 !scope_variable(next, item->name))
            json_array_append_new(run->forgotten, json_string(item->name));
    }
    for (guint index = 0; index < reading->dropped->len; index++) {
        const char *name = reading->dropped->pdata[index];
        json_array_append_new(run->forgotten, json_string(name));
        session_note(session, NOTE_INFO, "`%s` is dropped, since its type has been redefined.", name);
    }
    unpin_macros(run, next);
    scope_free(session->scope);
    session->scope = next;
    run->reading.before = NULL;
}

static bool compile_program(Run *run, GError **error) {
    g_autoptr(GError) ours = NULL;
    bool is_read = reading_run(&run->reading, &ours);
    if (is_read && !refuse_missing_headers(run, error))
        return false;
    if (is_read && build_run(&run->build, &ours))
        return true;
    // A message from before any compiler ran is more to the point than nvcc's would be.
    bool keeps_ours = !is_read || !run->build.files;
    if (error_kind(ours) == ERROR_COMPILE && run->build.unit.kind != UNIT_NVCC) {
        if (build_with_nvcc_alone(&run->build, error))
            return true;
        // Ours has the common headers unasked, so it got further.
        keeps_ours |= strstr((*error)->message, "namespace \"std\" has no member") != NULL;
        if (!keeps_ours || error_kind(*error) != ERROR_COMPILE)
            return false;
        g_clear_error(error);
    }
    g_propagate_error(error, g_steal_pointer(&ours));
    return false;
}

static bool compile_cell(Run *run, GError **error) {
    if (!reading_run(&run->reading, error) || !refuse_missing_headers(run, error))
        return false;
    run->build.needs_host = has_statements(run) || has_host_definitions(&run->reading);
    if (!run->build.needs_host && !run->reading.definitions[SIDE_DEVICE]->len)
        return true;
    return devices_choose(run->session, error) && build_run(&run->build, error);
}

static bool run_as_program(Run *run, GError **error) {
    if (!devices_choose(run->session, error) || !compile_program(run, error))
        return false;
    if (run->reading.is_split) {
        g_autoptr(Closure) used = used_definitions(run);
        if (!refuse_unused_parameters(run, used, error) || !refuse_todo(run, used->items, error))
            return false;
    }
    if (!run->options->is_quiet)
        build_show_warnings(&run->build);
    journal_add(run, true);
    g_autoptr(Runner) runner = run->runner = session_fresh_runner(run->session, error);
    return runner && execution_load(run, error) && execution_finish(run, error);
}

static bool run_as_cell(Run *run, GError **error) {
    Session *session = run->session;
    if (!compile_cell(run, error)) {
        if (error_kind(*error) == ERROR_COMPILE)
            stale_mark(&run->reading, session->scope);
        return false;
    }
    g_autoptr(Closure) used = used_definitions(run);
    if (!refuse_unused_parameters(run, used, error))
        return false;
    if (!run->options->is_quiet)
        build_show_warnings(&run->build);
    bool is_attempted =
        refuse_todo(run, run->reading.statements, error) && refuse_todo(run, used->items, error);
    bool runs_code = is_attempted && has_statements(run);
    if (runs_code) {
        note_what_is_used(run, used);
        if (!(run->runner = session_runner(session, error)) || !execution_load(run, error))
            return false;
    }
    commit(run);
    bool has_succeeded =
        is_attempted && (runs_code ? execution_finish(run, error) : execution_of_magics(run, error));
    buffers_sweep(session);
    journal_add(run, has_succeeded);
    return has_succeeded;
}

// A runner that died while idle must be found out now: that changes what the cell can use.
static bool prepare_device(Session *session, GError **error) {
    g_autoptr(GError) refusal = NULL;
    bool is_ready = devices_choose(session, &refusal) &&
                    (!session->runner || !session->runner->is_used || session_runner(session, &refusal));
    if (is_ready || error_kind(refusal) != ERROR_INTERRUPT)
        return true; // what needs the device will ask again
    g_propagate_error(error, g_steal_pointer(&refusal));
    return false;
}

static void run_clear(Run *run) {
    g_ptr_array_unref(run->calls);
    build_clear(&run->build);
    reading_clear(&run->reading);
    g_ptr_array_unref(run->flags);
    g_ptr_array_unref(run->buffers);
    json_decref(run->forgotten);
    json_decref(run->fault);
    json_decref(run->unsupported);
    json_decref(run->findings);
    g_free(run->progress_id);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Run, run_clear)

bool run_code(const Continuation *rest, Tokens *input, bool is_program, GError **error) {
    Session *session = rest->session;
    if (!prepare_device(session, error))
        return false;
    g_autoptr(Scope) empty = is_program ? scope_new() : NULL;
    if (empty)
        devices_define_macros(session, empty);
    g_autofree char *prologue =
        is_program || !tokens_begin(input)->kind ? NULL : parameter_declarations(&rest->options);
    g_auto(Surroundings) surroundings = {0};
    g_auto(Run) run = {.session = session,
                       .options = &rest->options,
                       .offset = rest->offset,
                       .report = rest->report,
                       .flags = words_new(),
                       .reading = {.cell = rest->cell,
                                   .input = input,
                                   .before = empty ? empty : session->scope,
                                   .surroundings = &surroundings,
                                   .is_program = is_program,
                                   .prologue = prologue,
                                   .expand = expand_magic,
                                   .data = &run},
                       .calls = g_ptr_array_new_with_free_func((GDestroyNotify)magic_call_free),
                       .buffers = g_ptr_array_new(),
                       .forgotten = json_array(),
                       .findings = json_array()};
    run.reading.draft = scope_copy(run.reading.before);
    if (!gather_flags(&run, rest, error))
        return false;
    surroundings_init(&surroundings, session, words_of(run.flags));
    run.build = (Build){
        session, &run.reading, words_of(run.flags), rest->options.sources, rest->options.defines, is_program};
    return is_program ? run_as_program(&run, error) : run_as_cell(&run, error);
}

const Item *run_kernel_item(const Run *run, const char *name) {
    const GPtrArray *items = scope_items(run->reading.draft, SIDE_HOST, plain_name(name));
    const Item *found = NULL;
    for (guint index = 0; index < items->len; index++) {
        const Item *item = items->pdata[index];
        if (item->kind != ITEM_KERNEL || !item->body_index)
            continue;
        if (found)
            return NULL;
        found = item;
    }
    return found;
}

static Position statement_position(const Run *run, json_int_t index) {
    const GPtrArray *statements = run->reading.statements;
    return statements && index >= 0 && index < statements->len
               ? item_token(statements->pdata[index], 0)->position
               : (Position){0};
}

Position run_statement_position(const Run *run) {
    return statement_position(run, run->runner ? run->runner->board->statement : -1);
}

Position run_caller_position(const Run *run, const json_t *launch) {
    return statement_position(run, launch ? json_get_integer(launch, "statement") : -1);
}

Position run_launch_position(const Run *run, const json_t *launch) {
    const GArray *sites = run->build.unit.kind == UNIT_HOST ? run->build.host.sites : NULL;
    json_int_t site = json_get_integer(launch, "site");
    return launch && sites && site >= 0 && site < sites->len ? g_array_index(sites, Position, site)
                                                             : run_caller_position(run, launch);
}

Position run_report_position(const Run *run, const json_t *report) {
    if (json_get_text(report, "file"))
        return build_device_position(&run->build, json_get_text(report, "kernel"),
                                     json_get_text(report, "file"), (int)json_get_integer(report, "line"));
    uint64_t offsets[BOARD_FRAMES];
    size_t count = MIN(json_array_size(json_object_get(report, "offsets")), BOARD_FRAMES);
    for (size_t index = 0; index < count; index++)
        offsets[index] =
            (uint64_t)json_integer_value(json_array_get(json_object_get(report, "offsets"), index));
    return build_host_position(&run->build, offsets, count);
}
