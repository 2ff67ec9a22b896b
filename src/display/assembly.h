// Assembly beside the source that it came from, for %ptx and %sass.
#pragma once

#include "display/page.h"

// Instructions that follow one another and come from one line.
typedef struct {
    int line;          // 0 if unknown
    char *source;      // that line; NULL if unknown
    GString *assembly; // lines, each ended by a newline
} AssemblyRun;

// `runs` holds AssemblyRun. Past 3,000 lines the rest is counted and left out.
void page_assembly(Page *page, const char *language, const GArray *runs);
