// The host compiler's precompiled headers. They are built in the background, by one process at a time
// across all kernels, and nobody waits for them.
#pragma once

#include "compiler/cache.h"
#include "compiler/child.h"

typedef struct {
    GHashTable *builders; // a header's folder -> the Child that builds it, or that has tried
} Headers;

void headers_init(Headers *headers);
// Ends the builders.
void headers_clear(Headers *headers);

// The text of a prelude: warpbook/host.h, then those of `includes` that exist. An entry that starts with `#`
// is a line as it stands.
char *headers_prelude(char **includes);

// The path to -include for `prelude`, if it is precompiled for `command`. If not, it returns NULL, and
// starts the build unless that is under way. `version` stands for the compiler and the files that it reads.
char *headers_find(Headers *headers, Cache *cache, const char *version, char **command, const char *prelude);

// Whether this kernel is building one.
bool headers_are_building(Headers *headers);
