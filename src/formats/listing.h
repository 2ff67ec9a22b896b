// One kernel's assembly, cut where its source line changes.
#pragma once

#include <glib.h>

// Instructions that follow one another and come from one line.
typedef struct {
    int line;          // 0 if unknown
    char *source;      // that line; NULL if unknown
    GString *assembly; // lines, each ended by a newline
} AssemblyRun;

// `find` returns a line's text, newly allocated, or NULL if the file is not the user's. Code inlined from
// such a file counts as the line that called it.
typedef struct {
    char *(*find)(void *context, const char *file, int line);
    void *context;
} SourceFinder;

// Each returns an array of AssemblyRun, which is empty if the text has no such kernel. The functions that the
// kernel calls come after it.
GArray *listing_from_ptx(const char *ptx, const char *symbol, SourceFinder sources);
// `sass` is the output of nvdisasm -c -gi.
GArray *listing_from_sass(const char *sass, const char *symbol, SourceFinder sources);
