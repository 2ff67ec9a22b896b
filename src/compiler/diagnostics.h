// What NVRTC, nvcc, the assembler, the host compiler and the linker say, in one shape.
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    bool is_error; // else a warning
    char *message; // one line, with no position, and with no names of our own (scopes named __wb_*)
    // The innermost position outside the toolkit's, the system's and our own headers: for an error inside a
    // template, the user's line that led to it. NULL and 0 if there is none. `column` counts from 1, or is 0.
    char *file;
    int line, column;
    char *details; // a few further lines that help, such as the candidates of a call; or NULL
    char *subject; // the name that was undeclared, or undefined at link time (demangled); or NULL
} Diagnostic;

void diagnostic_free(Diagnostic *diagnostic);

// Returns Diagnostics, in order, with repeats merged.
GPtrArray *diagnostics_parse(const char *log);
// NULL if there are only warnings.
const Diagnostic *diagnostics_first_error(const GPtrArray *diagnostics);

// One line of advice for a mistake that beginners make, or NULL. `source_line` may be NULL.
const char *diagnostic_advice(const Diagnostic *diagnostic, const char *source_line);
