// Cuts PTX into tokens. After the first error every token is PTX_TOKEN_END, so parsing loops need no other
// way out.
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef enum {
    PTX_TOKEN_END,
    PTX_TOKEN_NAME,      // with its dotted suffixes: ld.shared::cta.f32, %tid.x
    PTX_TOKEN_DIRECTIVE, // .reg
    PTX_TOKEN_NUMBER,
    PTX_TOKEN_STRING,
    PTX_TOKEN_PUNCTUATION,
} PtxTokenKind;

typedef struct {
    PtxTokenKind kind;
    const char *text;
    size_t length;
    int line;
} PtxToken;

typedef struct {
    const char *at, *end;
    int line;
    PtxToken token; // the next one to be used
    GError *error;
} PtxLexer;

void ptx_lexer_init(PtxLexer *lexer, const char *text, size_t length);
// Returns the current token, and moves on.
PtxToken ptx_next(PtxLexer *lexer);
bool ptx_is(const PtxLexer *lexer, const char *text);
bool ptx_accept(PtxLexer *lexer, const char *text);
void ptx_expect(PtxLexer *lexer, const char *text);
PtxToken ptx_expect_kind(PtxLexer *lexer, PtxTokenKind kind, const char *what);
void ptx_skip_past(PtxLexer *lexer, const char *text);
void ptx_fail_at(PtxLexer *lexer, int line, const char *format, ...) G_GNUC_PRINTF(3, 4);
void ptx_fail_expecting(PtxLexer *lexer, const char *what);

#define ptx_fail(lexer, ...) ptx_fail_at(lexer, (lexer)->token.line, __VA_ARGS__)
