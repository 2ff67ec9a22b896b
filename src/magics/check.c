// %check: compares an array or a number with what it should be.
#include "cell/lexer.h"
#include "magics/comparison.h"
#include "magics/expression.h"
#include "magics/fields.h"
#include "magics/table.h"
#include "session/run/operands.h"
#include "session/run/run.h"

typedef struct {
    char *got, *want, *hint;
    Comparison comparison;
    bool is_on_device;
    bool wants_element_i; // B has no range of its own, so it is counted as A is
    GPtrArray *names;     // that it mentions
} Check;

static void check_free(gpointer data) {
    Check *check = data;
    g_free(check->got);
    g_free(check->want);
    g_free(check->hint);
    g_ptr_array_unref(check->names);
    g_free(check);
}

// The first comparison outside brackets, shifts and template arguments; an equality wins over an ordering.
static const Token *find_relation(const Token *begin, const Token *end) {
    const Token *ordering = NULL;
    for (const Token *token = begin; token < end; token = token_skip(token)) {
        const Token *after = token->kind == TOKEN_NAME && token_is(token + 1, "<") && !token[1].spaced
                                 ? token_skip_angles(token + 1)
                                 : NULL;
        if (after && after < end && token_in(after, "( :: {"))
            token = after - 1;
        else if (token_in(token, "== !=") && !(ordering && tokens_contain(ordering, token, "?")))
            return token;
        else if (!ordering && token_in(token, "< > <= >=") && !token->joined && !token[1].joined)
            ordering = token;
    }
    return ordering;
}

static bool refuse_tolerance(const MagicCall *call, const Check *check, GError **error) {
    return check->comparison.tolerance >= 0 ||
           magic_misuse(call, error, "the tolerance is %g, and must be 0 or more.",
                        check->comparison.tolerance);
}

// Takes `within TOL [abs] "hint"` off the end.
static bool parse_tail(MagicCall *call, Check *check, const Token *begin, const Token **end, GError **error) {
    if (*end > begin && (*end)[-1].text[0] == '"' && (*end)[-1].kind == TOKEN_LITERAL) {
        g_autofree char *quoted = g_strndup((*end)[-1].text + 1, strlen((*end)[-1].text) - 2);
        check->hint = g_strcompress(quoted);
        --*end;
        *end -= *end > begin && token_is(*end - 1, ",");
    }
    const Token *within = token_find(begin, "within");
    if (!within->kind || within >= *end)
        return true;
    check->comparison.is_absolute = token_is(*end - 1, "abs");
    g_autofree char *tolerance = tokens_text(within + 1, *end - check->comparison.is_absolute);
    *end = within;
    char *rest;
    check->comparison.tolerance = g_ascii_strtod(tolerance, &rest);
    if (rest > tolerance && (!*rest || !strcmp(rest, "f")))
        return refuse_tolerance(call, check, error);
    return *tolerance ? operands_add(call, tolerance, error)
                      : magic_misuse(call, error, "`within` needs a tolerance, such as 1e-4.");
}

static bool looks_like_array(const MagicCall *call, const Token *begin, const Token *end) {
    const Variable *variable = scope_variable(call->scope, begin->text);
    const Item *symbol = device_variable_at(call, begin);
    if (end - begin == 1)
        return variable ? variable_is_array(variable)
                        : symbol && token_is(item_token(symbol, symbol->name_index + 1), "[");
    return final_range(begin, end) || (token_is(begin, "host") && token_skip(begin + 1) == end);
}

static bool write_device_check(MagicCall *call, const Check *check, const Tokens *want, GError **error) {
    g_autofree char *got = operand_expression(call, check->got, error),
                    *title = g_strescape(check->got, NULL);
    g_autofree char *launch = got ? expression_compile(call, want, error) : NULL;
    const char *tolerance = call->operands->len ? ((Operand *)call->operands->pdata[0])->code : NULL;
    if (launch)
        g_string_append_printf(
            call->code,
            "{ __wb::Paused __wb_paused; auto &&__wb_held = %s; WbValue __wb_got = __wb::value(__wb_held);"
            "if (!__wb_got.rank) warpbook_refuse(\"the left side is one number, so it has no i, row, col or "
            "chan.\\n"
            "Put an array there.\");"
            "__wb::Space __wb_space = __wb::space(__wb_got, \"%s\", %lluull);"
            "using __wb_W = __wb::Wanted<__wb::ElementOf<std::remove_reference_t<decltype(__wb_held)>>>;"
            "WbValue __wb_want = __wb::scratch_like<__wb_W>(__wb_got); auto __wb_out = (__wb_W "
            "*)__wb_want.data; %s"
            "__wb::magic(%d, %s%s__wb_got, __wb_want); }",
            got, title, expression_seed(check->got, 0), launch, call->index, tolerance ? tolerance : "",
            tolerance ? ", " : "");
    return launch != NULL;
}

// `x >= 0 && x < 9` would be read as `x >= (0 && x < 9)`, and `0 <= x < 9` as `0 <= (x < 9)`; both would
// pass.
static bool refuse_two_comparisons(const MagicCall *call, const Token *begin, const Token *relation,
                                   const Token *end, GError **error) {
    if (token_find(begin, "?") < end)
        return true;
    const Token *joint = token_find(begin, "&& || and or"), *second = find_relation(relation + 1, end);
    if (joint < end)
        return magic_misuse(
            call, error,
            "a check makes one comparison, and %s joins two.\nGive each a %%check of its own, "
            "or put the %s in brackets.",
            joint->text, joint->text);
    return !second || token_in(relation, "== !=") != token_in(second, "== !=") ||
           magic_misuse(
               call, error,
               "a check makes one comparison, and here are two: %s and %s.\nGive each a %%check of its own.",
               relation->text, second->text);
}

static bool is_bare_array(const MagicCall *call, const Token *token, const Token *begin) {
    const Variable *variable = token_is_identifier(token) ? scope_variable(call->scope, token->text) : NULL;
    return variable && variable_is_array(variable) && !variable_is_pointer(variable) &&
           !token_in(token + 1, "[ . -> (") &&
           (token == begin || !(token_in(token - 1, ". -> :: sizeof") || is_dereference(token - 1, begin)));
}

// The left side is host code, where `fabsf(x - y) < 1` would compare two addresses.
static bool refuse_arithmetic_on_arrays(const MagicCall *call, const Token *begin, const Token *end,
                                        GError **error) {
    for (const Token *token = begin; token < end; token++) {
        if (!is_bare_array(call, token, begin))
            continue;
        bool is_added =
            token_in(token + 1, "+ -") && (token == begin || is_bare_array(call, token + 2, begin));
        if (is_added || token_in(token + 1, "* / %") || (token > begin && token_in(token - 1, "* /")))
            return fail(error, ERROR_USAGE,
                        "the left side does arithmetic on the array %s; only the right side is worked out "
                        "element by element.\nPut the array alone on the left, as in `%s == y - 1`, or "
                        "`%s == y within 0.01 abs`.",
                        token->text, token->text, token->text);
    }
    return true;
}

static bool prepare(MagicCall *call, GError **error) {
    Check *check = call->state =
        g_memdup2(&(Check){.comparison.tolerance = -1, .names = g_ptr_array_new()}, sizeof(Check));
    call->free_state = check_free;
    g_autoptr(Tokens) tokens = magic_tokens(call, error);
    if (!tokens)
        return false;
    const Token *begin = tokens_begin(tokens), *end = tokens_end(tokens);
    if (!parse_tail(call, check, begin, &end, error))
        return false;
    const Token *relation = find_relation(begin, end);
    if (!relation || relation == begin || relation + 1 == end)
        return magic_misuse(call, error, "it needs two sides, with one of == != < <= > >= between them.");
    if (!refuse_two_comparisons(call, begin, relation, end, error) ||
        !refuse_arithmetic_on_arrays(call, begin, relation, error))
        return false;
    for (const Token *token = begin; token < end; token++)
        g_ptr_array_add(check->names, (gpointer)token->text);
    check->comparison.relation = relation->text;
    check->got = tokens_text(begin, relation);
    check->want = tokens_text(relation + 1, end);
    g_autoptr(Tokens) want = expression_tokens(call, check->want, error);
    if (!want)
        return false;
    check->is_on_device = expression_uses_an_index(call, want) ||
                          (looks_like_array(call, begin, relation) && expression_needs_device(call, want));
    check->wants_element_i = !check->is_on_device && !final_range(relation + 1, end);
    if (check->is_on_device)
        return write_device_check(call, check, want, error);
    if (token_is(relation + 1, "{"))
        return expression_refuse_list(error);
    return operands_add(call, check->got, error) && operands_add(call, check->want, error);
}

static bool refuse_stale_code(const MagicCall *call, const Check *check, GError **error) {
    const char *stale = call->run ? call->run->stale : NULL;
    for (guint index = 0; !stale && index < check->names->len; index++) {
        const Variable *variable = scope_variable(call->scope, check->names->pdata[index]);
        if (variable && variable->is_buffer && g_hash_table_contains(call->scope->stale, variable->name))
            stale = variable->name;
        else if (variable && variable->stale_code && !(call->run && call->follows_code))
            stale = variable->stale_code;
    }
    return !stale ||
           fail(error, ERROR_CHECK_FAILED,
                "this would check the old %s, not yours: the cell that meant to replace it did not compile.\n"
                "Fix that cell and run it; then run again the cells that use it, and this one.",
                stale);
}

static bool skip_to_range(const Array *got, Array *want, GError **error) {
    size_t first = got->first_index, length = array_length(want);
    if (!want->rank || !first)
        return true;
    if (length < first + array_length(got))
        return fail(
            error, ERROR_CHECK_FAILED,
            "%s is compared with the same elements of %s, which has only %zu.\nTo start from the first "
            "of those, give a range: %s[0:].",
            got->name, want->name, length, want->name);
    want->data = (const char *)want->data + first * want->element_bytes;
    want->rank = 1;
    want->shape[0] = length - first;
    return true;
}

static bool refuse_mismatch(const Array *got, const Array *want, const char *relation, GError **error) {
    if (want->rank && !got->rank)
        return fail(error, ERROR_USAGE, "%s is one number, and %s is an array.\nPut the array on the left.",
                    got->name, want->name);
    if (!array_length(got))
        return fail(error, ERROR_CHECK_FAILED,
                    "%s has no elements, so nothing was checked.\nLook at its length, or at its range.",
                    got->name);
    if (want->rank && array_length(got) > array_length(want))
        return fail(error, ERROR_CHECK_FAILED, "%s has %zu elements, but %s has only %zu.", got->name,
                    array_length(got), want->name, array_length(want));
    bool has_struct = got->type == NUMBER_OPAQUE || want->type == NUMBER_OPAQUE;
    if (has_struct ? got->type_name != want->type_name || !strchr("=!", *relation)
                   : want->lanes != 1 && want->lanes != got->lanes)
        return fail(error, ERROR_USAGE,
                    "a %s can't be compared with a %s by %s.\nCompare numbers, or vectors of them.",
                    got->type_name, want->type_name, relation);
    return true;
}

static bool is_string(const MagicCall *call, const char *name) {
    const Variable *variable = scope_variable(call->scope, g_intern_string(name));
    return variable && variable->type && !variable_is_array(variable) &&
           tokens_contain(tokens_begin(variable->type), tokens_end(variable->type), "string basic_string");
}

// An array may equal the start of a longer one, but a string is one value.
static bool refuse_shorter_string(const MagicCall *call, const Array *got, const Array *want,
                                  GError **error) {
    const Check *check = call->state;
    return *check->comparison.relation != '=' || array_length(got) == array_length(want) ||
           !is_string(call, got->name) || !is_string(call, want->name) ||
           fail(error, ERROR_CHECK_FAILED, "%s has %zu characters, but %s has %zu.", got->name,
                array_length(got), want->name, array_length(want));
}

static Elements *read_side(const MagicCall *call, const Check *check, bool is_want, GError **error) {
    if (!check->is_on_device)
        return operands_read(call, call->operands->len - 2 + is_want, false, error);
    return value_read(call->session, json_array_get(call->values, call->operands->len + is_want),
                      is_want ? check->want : check->got, false, error);
}

// Structs are equal member by member, whatever their padding holds.
static char *compare(const MagicCall *call, const Array *got, const Array *want, char **summary) {
    Comparison comparison = ((const Check *)call->state)->comparison;
    g_autoptr(GArray) fields = *comparison.relation == '=' ? fields_of(call->session->scope, got) : NULL;
    char *failure = fields ? NULL : compare_arrays(got, want, &comparison, summary);
    for (guint index = 0; fields && index < fields->len && !failure; index++) {
        const Field *field = &g_array_index(fields, Field, index);
        Array got_field = field_array(got, field), want_field = field_array(want, field);
        comparison.member = field->name;
        g_clear_pointer(summary, g_free);
        failure = compare_arrays(&got_field, &want_field, &comparison, summary);
        g_free((void *)got_field.data);
        g_free((void *)want_field.data);
    }
    return failure;
}

static bool run(MagicCall *call, GError **error) {
    Check *check = call->state;
    bool has_tolerance_operand = call->operands->len % 2;
    if (!refuse_stale_code(call, check, error) ||
        (has_tolerance_operand && !(operands_number(call, 0, 0, &check->comparison.tolerance, error) &&
                                    refuse_tolerance(call, check, error))))
        return false;
    g_autoptr(Elements) got = read_side(call, check, false, error),
                        want = got ? read_side(call, check, true, error) : NULL;
    if (!want || (check->wants_element_i && !skip_to_range(&got->array, &want->array, error)) ||
        !refuse_shorter_string(call, &got->array, &want->array, error) ||
        !refuse_mismatch(&got->array, &want->array, check->comparison.relation, error))
        return false;
    g_autofree char *summary = NULL, *failure = compare(call, &got->array, &want->array, &summary);
    if (failure)
        return fail(error, ERROR_CHECK_FAILED, "%s%s%s", failure, check->hint ? "\nHint: " : "",
                    check->hint ? check->hint : "");
    bool is_shorter = want->array.rank && array_length(&want->array) > array_length(&got->array) &&
                      !g_str_has_suffix(check->got, "]");
    session_note(call->session, NOTE_PASS, "Check passed: `%s %s %s` (%s%s)", check->got,
                 check->comparison.relation, check->want, summary,
                 is_shorter ? "; the right side has more" : "");
    return true;
}

const Magic CHECK_MAGIC = {
    .name = "%check",
    .usage = "%check A OP B [within TOL [abs]] [\"hint\"]",
    .summary = "Compare an array, element by element, or a number with what it should be.",
    .help =
        "OP is ==, !=, <, <=, > or >=. If A is an array, B is an EXPR as in %buffer, where a bare array "
        "means its element i.\n"
        "Floating point is equal when |got - want| <= TOL * (|want| + the mean |want|); with abs, when it is "
        "<= TOL.\n"
        "TOL is 1e-5 for float, 1e-12 for double, 1e-3 for half and 1e-2 for bfloat16. NaN never passes.\n"
        "  %check c == a + b\n"
        "  %check total[0] == n within 1e-4 \"Did every block add its sum?\"",
    .prepare = prepare,
    .run = run,
    .must_be_reached = true,
};
