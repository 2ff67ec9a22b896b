// Preprocesses the user's own text: conditions, macros and local headers. System headers are only listed.
#pragma once

#include "cell/macros.h"

// What the preprocessor must know of the world outside the cell.
typedef struct {
    GPtrArray *include_folders; // of char *; headers found here are the user's own
    // The macros that system headers define, given the `#include` names (with brackets) seen so far.
    Macros *(*system_macros)(void *data, GPtrArray *includes);
    bool (*has_system_header)(void *data, const char *name);
    void *data;
    const char *folder; // where the cell's own #include "..." look first; NULL for the working directory
} Surroundings;

typedef struct {
    Tokens *tokens;
    Tokens *includes;      // one token for each system header: `<vector>`
    GHashTable *consulted; // the macros that it used, and the names that its conditions tested
} Preprocessed;

// Preprocesses `input`, the tokens of `cell`, and updates `macros`. Macros of cells later than this one win
// over its own, so that an earlier cell can be read again after one of its macros was redefined.
bool preprocess(Source *cell, const Tokens *input, Macros *macros, const Surroundings *surroundings,
                Preprocessed *result, GError **error);

void preprocessed_clear(Preprocessed *result);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Preprocessed, preprocessed_clear)

// Refuses stray characters, and brackets that don't match: later stages rely on them, and the compilers' own
// messages for these mistakes are poor. `preprocess` calls it.
bool check_tokens(const Source *cell, const Tokens *tokens, GError **error);
