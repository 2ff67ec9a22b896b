#include "cell/condition.h"

enum { MAX_DEPTH = 256 };

typedef struct {
    const Token *token;
    int depth;
    bool failed;
} Reader;

static gint64 read_conditional(Reader *reader);

static bool accept(Reader *reader, const char *words) {
    bool matches = token_in(reader->token, words);
    reader->token += matches;
    return matches;
}

static gint64 read_unary(Reader *reader);

static gint64 read_operand(Reader *reader) {
    if (accept(reader, "! not"))
        return !read_unary(reader);
    if (accept(reader, "-"))
        return (gint64)(0 - (guint64)read_unary(reader));
    if (accept(reader, "+"))
        return read_unary(reader);
    if (accept(reader, "~"))
        return ~read_unary(reader);
    if (accept(reader, "(")) {
        gint64 value = read_conditional(reader);
        reader->failed |= !accept(reader, ")");
        return value;
    }
    const Token *token = reader->token;
    reader->failed |= !token->kind || token->kind == TOKEN_PUNCT;
    if (reader->failed)
        return 0;
    // An unknown name is 0, and so is a question such as __has_feature(x).
    reader->token = token->kind == TOKEN_NAME && token_is(token + 1, "(") ? token_skip(token + 1) : token + 1;
    if (token->kind == TOKEN_LITERAL)
        return token->text[1];
    return token->kind == TOKEN_NUMBER ? (gint64)g_ascii_strtoull(token->text, NULL, 0)
                                       : token_is(token, "true");
}

static gint64 read_unary(Reader *reader) {
    reader->failed |= ++reader->depth > MAX_DEPTH;
    gint64 value = reader->failed ? 0 : read_operand(reader);
    reader->depth--;
    return value;
}

static gint64 apply(const char *name, gint64 left, gint64 right) {
    bool divides = right != 0 && right != -1;
    const struct {
        const char *names;
        gint64 value;
    } results[] = {
        {"|| or", left || right},
        {"&& and", left && right},
        {"|", left | right},
        {"^", left ^ right},
        {"&", left & right},
        {"==", left == right},
        {"!=", left != right},
        {"<", left < right},
        {">", left > right},
        {"<=", left <= right},
        {">=", left >= right},
        {"<<", (gint64)((guint64)left << (right & 63))},
        {">>", left >> (right & 63)},
        {"+", (gint64)((guint64)left + (guint64)right)},
        {"-", (gint64)((guint64)left - (guint64)right)},
        {"*", (gint64)((guint64)left * (guint64)right)},
        {"/", divides ? left / right : (gint64)((guint64)left * (guint64)right)},
        {"%", divides ? left % right : 0},
    };
    for (size_t index = 0; index < G_N_ELEMENTS(results); index++)
        if (word_in(name, results[index].names))
            return results[index].value;
    return 0;
}

static gint64 read_binary(Reader *reader, size_t level) {
    static const char *const levels[] = {"|| or", "&& and",    "|",     "^",   "&",
                                         "== !=", "< > <= >=", "<< >>", "+ -", "* / %"};
    if (level == G_N_ELEMENTS(levels))
        return read_unary(reader);
    gint64 value = read_binary(reader, level + 1);
    while (reader->token->kind && !reader->failed) {
        bool shifts = reader->token[1].joined;
        const char *name = !shifts ? reader->token->text : token_is(reader->token, "<") ? "<<" : ">>";
        if (!word_in(name, levels[level]))
            break;
        reader->token += 1 + shifts;
        value = apply(name, value, read_binary(reader, level + 1));
    }
    return value;
}

static gint64 read_conditional(Reader *reader) {
    gint64 value = read_binary(reader, 0);
    if (reader->failed || !accept(reader, "?"))
        return value;
    reader->depth++;
    gint64 then = read_conditional(reader);
    reader->failed |= !accept(reader, ":");
    gint64 otherwise = read_conditional(reader);
    reader->depth--;
    return value ? then : otherwise;
}

bool condition_evaluate(const Tokens *tokens, gint64 *value) {
    Reader reader = {.token = tokens_begin(tokens)};
    *value = read_conditional(&reader);
    return !reader.failed && !reader.token->kind;
}
