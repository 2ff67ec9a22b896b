// Compares an array or a number with what is wanted, and words the verdict. It does no I/O.
#pragma once

#include "base/number.h"

#include <glib.h>

typedef struct {
    const char *relation; // "==", "<"...
    double tolerance;     // negative for the type's own
    bool is_absolute;
    const char *member; // that the arrays were taken from structs by, or NULL
} Comparison;

// `want` has as many elements as `got`, or one for all. Returns NULL if the comparison holds; else how many
// elements differ, and the first few. `*summary` becomes a few words on what was compared.
char *compare_arrays(const Array *got, const Array *want, const Comparison *comparison, char **summary);
