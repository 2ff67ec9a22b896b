// A notebook whose cells are read and written out as units, but never compiled. It touches no file and starts
// no process: every local header holds the text of the first cell.
#pragma once

#include "cell/reader.h"

#include <stdint.h>

typedef char *(*Expand)(Reading *reading, const Item *item, GError **error);

// Reads the tokens of `cell` into `*scope`, which a failure leaves as it was.
bool notebook_read(Scope **scope, Source *cell, Tokens *tokens, Expand expand, void *data);

// Calls `visit` with each cell. Lines of four dashes part them.
void notebook_visit(const uint8_t *text, size_t size, void (*visit)(Source *cell, void *data), void *data);
