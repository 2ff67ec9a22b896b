#include "session/unused.h"

#include "cell/lexer.h"
#include "cell/origin.h"
#include "cell/view.h"

// A cell with a barrier runs in parts, and the use may lie in another.
static bool is_one_of_several_parts(const Run *run) {
    g_autoptr(Tokens) whole = lex_source(run->reading.cell, run->offset, true);
    return !run->reading.is_program && whole->len != run->reading.input->len;
}

// A magic's line may use a name that its code does not.
static bool is_in_a_magic(const Run *run, const char *name) {
    for (guint index = 0; index < run->calls->len; index++) {
        g_autoptr(Tokens) tokens = lex_text(((MagicCall *)run->calls->pdata[index])->arguments, NULL);
        if (tokens_contain(tokens_begin(tokens), tokens_end(tokens), name))
            return true;
    }
    return false;
}

static bool uses_variable(const Run *run, const char *name) {
    const GPtrArray *statements = run->reading.statements;
    for (guint index = (guint)run->options->parameter_count; index < statements->len; index++)
        if (g_ptr_array_find(item_view(statements->pdata[index], VIEW_WHOLE)->mentions, name, NULL))
            return true;
    return is_in_a_magic(run, name);
}

bool run_uses_macro(const Run *run, const Closure *used, const char *name) {
    return g_ptr_array_find(run->reading.consulted, name, NULL) || is_in_a_magic(run, name) ||
           origins_use_macro(run->reading.draft, used->reached, name);
}

// The cell's own `int block = 256;` would make every repeat the same.
static bool refuse_hidden_parameters(const Run *run, const GPtrArray *items, guint first, GError **error) {
    for (guint index = first; !run->reading.is_program && index < items->len; index++) {
        const Item *item = items->pdata[index];
        bool is_number = item->kind == ITEM_VARIABLE || (item->kind == ITEM_CONSTANT && !*item->path);
        for (size_t at = 0; is_number && item->name && at < run->options->parameter_count; at++)
            if (!strcmp(item->name, run->options->parameters[at].name))
                return fail_at(
                    error, ERROR_USAGE, item_position(item), run->reading.cell,
                    "%s is a parameter of this cell, and this declares it again.\nRemove the declaration.",
                    item->name);
    }
    return true;
}

bool refuse_unused_parameters(const Run *run, const Closure *used, GError **error) {
    const RunOptions *options = run->options;
    bool has_any = options->parameter_count || (options->defines && *options->defines);
    if (!refuse_hidden_parameters(run, run->reading.statements, (guint)options->parameter_count, error) ||
        !refuse_hidden_parameters(run, run->reading.definitions[SIDE_HOST], 0, error))
        return false;
    if (!has_any || options->is_quiet || is_one_of_several_parts(run))
        return true;
    for (size_t index = 0; index < options->parameter_count; index++) {
        const char *name = g_intern_string(options->parameters[index].name);
        if (run->reading.is_program)
            return fail(
                error, ERROR_USAGE,
                "a whole program can't see the parameter %s.\nUse --define, or take the code out of main.",
                name);
        if (!uses_variable(run, name))
            return fail(error, ERROR_USAGE,
                        "the cell never uses the parameter %s.\nEarlier cells are not run again, so it would "
                        "change nothing.",
                        name);
    }
    for (char **define = options->defines; define && *define; define++) {
        g_autofree char *name = g_strndup(*define, strcspn(*define, " "));
        if (!run_uses_macro(run, used, g_intern_string(name)))
            return fail(
                error, ERROR_USAGE,
                "neither the cell nor the code that it calls uses a macro %s.\n--define changes a "
                "macro, which is made with `#define %s ...`; it can't change a constant or a variable.",
                name, name);
    }
    return true;
}
