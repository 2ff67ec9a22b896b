// Code in the user's own words: with its comments, layout and macros.
#pragma once

#include "export/project.h"

// The item as it was typed, with the comments above it and beside it. Where that text would now mean
// something else, since a macro has changed or the item was cut out of a longer declaration: its tokens.
char *wording_of_item(Project *project, const Item *item);

// The `#define` line, likewise.
char *wording_of_macro(Project *project, const Macro *macro);

// As it was typed, unless its macros have changed.
const char *wording_of_phrase(Project *project, const Phrase *phrase);

// clean_spaces, but continued lines stay as they are.
char *clean_lines(const char *text, size_t length);

// Appends the text's lines, with `depth` levels of indent before each.
void append_indented(GString *out, const char *text, int depth);
