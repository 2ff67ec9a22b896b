// Cuts preprocessed tokens into items.
#pragma once

#include "cell/item.h"
#include "cell/syntax.h"

typedef struct {
    Source *cell;
    bool is_program; // then the top level is a namespace, not the body of a function
    Names names;     // must know each item as soon as it has been taken
    bool (*take)(void *data, Item *item, GError **error);
    void *data;
} Splitter;

bool split(const Splitter *splitter, const Tokens *tokens, GError **error);

// Whether the tokens define `main` at the top level.
bool defines_main(const Tokens *tokens);
// At the `main` of `main() {`, as old C wrote it.
bool is_main_without_type(const Tokens *tokens, const Token *token);
