// The device functions whose address any module has taken.
//
// A function's true address means nothing outside its module, so in a notebook a function pointer holds a
// number that lasts. A module that calls through pointers gets a copy of each of these functions, and a table
// from the numbers to its copies.
#pragma once

#include "linker/unit.h"

// Pointers are spaced like the entries of that table. They are even, as pointers to members require.
#define FIRST_FUNCTION_POINTER G_GUINT64_CONSTANT(0x5742000000000000)
enum { FUNCTION_POINTER_STEP = 8, MAX_FUNCTION_POINTERS = 1 << 24 };

typedef struct {
    GPtrArray *functions; // of PtxDeclaration, whose units are held: the latest definition of each
    GHashTable *numbers;  // lasting name -> its index there
    guint generation;     // changes with either
} Exports;

Exports *exports_new(void);
void exports_free(Exports *exports);

// Adds the unit's, in place of earlier ones of the same names.
void exports_add(Exports *exports, PtxUnit *unit);
// The value of a pointer to a function that has been added.
guint64 exports_pointer(const Exports *exports, const PtxDeclaration *function);

// The same for a symbol in every module, though compilers give one with internal linkage a new name each
// time.
char *lasting_symbol(const char *symbol);
