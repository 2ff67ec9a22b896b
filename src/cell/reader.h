// Reads a cell into a copy of the scope: preprocesses and splits it once for each side.
#pragma once

#include "cell/preprocessor.h"
#include "cell/scope.h"

typedef struct Reading Reading;
struct Reading {
    // Given:
    Source *cell;
    Tokens *input;
    const Scope *before;
    const Surroundings *surroundings;
    bool is_program;
    const char *prologue; // declarations of parameters, or NULL
    // Gives the code that stands for a magic or a last expression: NULL on failure. `draft` is as of that
    // line.
    char *(*expand)(Reading *reading, const Item *item, GError **error);
    void *data;

    // Found:
    Scope *draft;
    GPtrArray *statements;              // of Item: statements and variables, in order
    GPtrArray *declared;                // of Variable, in order
    GPtrArray *definitions[SIDE_COUNT]; // of Item
    GPtrArray *dropped;                 // the names of the variables whose type the cell changed
    Tokens *includes;                   // the system headers that it names
    Tokens *warnings;                   // its #warning lines, as each side met them
    GPtrArray *consulted;               // the interned names of the macros that it used
    bool is_split;
};

// `draft` may be set beforehand, to a changed copy of `before`.
bool reading_run(Reading *reading, GError **error);
// As if a cell with this one ITEM_OTHER had been read after `scope`.
void reading_init_with(Reading *reading, const Scope *scope, Item *definition);
void reading_clear(Reading *reading);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Reading, reading_clear)

// The variable that a statement of the reading declares under this name.
Variable *reading_declared(const Reading *reading, const Item *statement, const char *name);
