// What the stages of a link share: link.c decides what the module holds, output.c writes its declarations,
// and rewrite.c its instructions.
#pragma once

#include "linker/link.h"

#define FUNCTIONS_SYMBOL "__warpbook_functions"
#define REFUSAL_SYMBOL "__warpbook_unknown_function"

typedef struct {
    Link *link;
    PtxUnit *own;
    const Exports *exports;
    LinkFileName file_name;
    GPtrArray *contents;   // of PtxDeclaration: all that has a name, the module's own first
    GHashTable *symbols;   // such a declaration -> its name in the linked module
    GHashTable *variables; // a declaration -> its LinkVariable, if it has one
    bool redirects_constants;

    GString *declarations, *code, *files;
    GHashTable *declared;     // the names in `declarations`
    GHashTable *file_numbers; // "unit number" -> the file's number in the linked module, or 0
    guint last_file;
} Plan;

static inline const char *plan_table_space(const Plan *plan) {
    return plan->link->has_constant_table ? "const" : "global";
}

char *write_module(Plan *plan);
// As they were spaced, with their symbols' names in the linked module.
void write_words(const Plan *plan, GString *text, const PtxWord *begin, const PtxWord *end);
// The number for a `.loc` in a function from another unit, or 0 if the line should be left out.
guint imported_file_number(Plan *plan, const PtxUnit *unit, const char *number);

void rewrite_body(Plan *plan, const PtxDeclaration *function);
