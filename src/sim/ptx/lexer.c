#include "sim/ptx/lexer.h"

#include "base/error.h"

#include <string.h>

void ptx_fail_at(PtxLexer *lexer, int line, const char *format, ...) {
    if (!lexer->error) {
        va_list arguments;
        va_start(arguments, format);
        g_autofree char *message = g_strdup_vprintf(format, arguments);
        va_end(arguments);
        g_autofree char *valid = g_utf8_make_valid(message, -1);
        fail(&lexer->error, ERROR_COMPILE, "PTX line %d: %.300s", line, valid);
    }
    lexer->at = lexer->end;
    lexer->token = (PtxToken){PTX_TOKEN_END, "", 0, line};
}

void ptx_fail_expecting(PtxLexer *lexer, const char *what) {
    if (lexer->token.kind == PTX_TOKEN_END)
        ptx_fail(lexer, "expected %s, but the text ends", what);
    else
        ptx_fail(lexer, "expected %s, not `%.*s`", what, (int)MIN(lexer->token.length, 60),
                 lexer->token.text);
}

static char peek(const PtxLexer *lexer, size_t ahead) {
    return (size_t)(lexer->end - lexer->at) > ahead ? lexer->at[ahead] : '\0';
}

static bool is_name_part(char c) {
    return g_ascii_isalnum(c) || c == '_' || c == '$';
}

static void skip_block_comment(PtxLexer *lexer) {
    const char *close = memmem(lexer->at + 2, lexer->end - lexer->at - 2, "*/", 2);
    if (!close) {
        ptx_fail_at(lexer, lexer->line, "a comment is not closed");
        return;
    }
    for (; lexer->at < close + 2; lexer->at++)
        lexer->line += *lexer->at == '\n';
}

static void skip_blanks(PtxLexer *lexer) {
    for (;;) {
        char c = peek(lexer, 0);
        if (g_ascii_isspace(c)) {
            lexer->line += c == '\n';
            lexer->at++;
        } else if (c == '/' && peek(lexer, 1) == '/') {
            const char *newline = memchr(lexer->at, '\n', lexer->end - lexer->at);
            lexer->at = newline ? newline : lexer->end;
        } else if (c == '/' && peek(lexer, 1) == '*') {
            skip_block_comment(lexer);
        } else {
            return;
        }
    }
}

static void scan_name(PtxLexer *lexer, bool with_suffixes) {
    for (lexer->at++;; lexer->at++) {
        char c = peek(lexer, 0);
        if (c == ':' && peek(lexer, 1) == ':')
            lexer->at++;
        else if (!is_name_part(c) && !(with_suffixes && c == '.' && is_name_part(peek(lexer, 1))))
            return;
    }
}

static void scan_number(PtxLexer *lexer) {
    bool decimal = peek(lexer, 0) != '0' || !g_ascii_isalpha(peek(lexer, 1));
    for (lexer->at++;; lexer->at++) {
        char c = peek(lexer, 0);
        bool exponent_sign = decimal && (c == '-' || c == '+') && g_ascii_tolower(lexer->at[-1]) == 'e';
        if (!g_ascii_isalnum(c) && c != '.' && !exponent_sign)
            return;
    }
}

static void scan_string(PtxLexer *lexer) {
    for (lexer->at++; peek(lexer, 0) != '"'; lexer->at++) {
        if (peek(lexer, 0) == '\\' && peek(lexer, 1)) {
            lexer->at++;
        } else if (!peek(lexer, 0) || peek(lexer, 0) == '\n') {
            ptx_fail_at(lexer, lexer->line, "a string is not closed");
            return;
        }
    }
    lexer->at++;
}

static PtxTokenKind scan(PtxLexer *lexer) {
    char c = peek(lexer, 0), next = peek(lexer, 1);
    if (!c)
        return PTX_TOKEN_END;
    if (g_ascii_isdigit(c) || (c == '.' && g_ascii_isdigit(next))) {
        scan_number(lexer);
        return PTX_TOKEN_NUMBER;
    }
    if (is_name_part(c) || ((c == '%' || c == '.') && is_name_part(next))) {
        scan_name(lexer, c != '.');
        return c == '.' ? PTX_TOKEN_DIRECTIVE : PTX_TOKEN_NAME;
    }
    if (c == '"') {
        scan_string(lexer);
        return PTX_TOKEN_STRING;
    }
    if (!g_ascii_ispunct(c)) {
        ptx_fail_at(lexer, lexer->line, "stray byte 0x%02x", (unsigned char)c);
        return PTX_TOKEN_END;
    }
    bool doubled = (next == c && strchr("<>&|=", c)) || (next == '=' && strchr("<>!", c));
    lexer->at += doubled ? 2 : 1;
    return PTX_TOKEN_PUNCTUATION;
}

PtxToken ptx_next(PtxLexer *lexer) {
    PtxToken current = lexer->token;
    skip_blanks(lexer);
    const char *start = lexer->at;
    PtxTokenKind kind = scan(lexer);
    if (!lexer->error)
        lexer->token = (PtxToken){kind, start, lexer->at - start, lexer->line};
    return current;
}

void ptx_lexer_init(PtxLexer *lexer, const char *text, size_t length) {
    *lexer = (PtxLexer){.at = text, .end = text + length, .line = 1};
    ptx_next(lexer);
}

bool ptx_is(const PtxLexer *lexer, const char *text) {
    const PtxToken *token = &lexer->token;
    return token->length && token->text[0] == text[0] && strlen(text) == token->length &&
           memcmp(token->text, text, token->length) == 0;
}

bool ptx_accept(PtxLexer *lexer, const char *text) {
    if (!ptx_is(lexer, text))
        return false;
    ptx_next(lexer);
    return true;
}

void ptx_expect(PtxLexer *lexer, const char *text) {
    if (!ptx_accept(lexer, text)) {
        g_autofree char *quoted = g_strdup_printf("`%s`", text);
        ptx_fail_expecting(lexer, quoted);
    }
}

PtxToken ptx_expect_kind(PtxLexer *lexer, PtxTokenKind kind, const char *what) {
    if (lexer->token.kind != kind)
        ptx_fail_expecting(lexer, what);
    return ptx_next(lexer);
}

void ptx_skip_past(PtxLexer *lexer, const char *text) {
    while (lexer->token.kind != PTX_TOKEN_END && !ptx_is(lexer, text))
        ptx_next(lexer);
    ptx_expect(lexer, text);
}
