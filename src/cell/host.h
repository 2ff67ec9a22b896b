// Shared by the files that write the host's unit.
#pragma once

#include "cell/unit.h"

// A lambda that uses two earlier ones doubles the count.
enum { MAX_REPLAYED_CAPTURES = 2000 };

typedef struct {
    HostUnit *unit;
    Writer *writer;
    const Reading *reading;
    const Scope *scope;
    ViewKind view;
    GHashTable *slots;    // the name of a variable that definitions use -> its number
    GHashTable *stateful; // a name -> whether it holds state
    GHashTable *bound;    // the same as the unit's
    int replay_count;
} Host;

// host_unit.c. With a `definition`, the tokens go inside its namespaces, between `before` and `after`.
void write_host_tokens(Host *host, const Tokens *tokens, const Item *definition, const char *before,
                       const char *after);

// host_definitions.c
void write_host_definition(Host *host, Item *item);

// host_variables.c
void write_slots(Host *host, const Item *item, const GPtrArray *mentions);
void write_slot_update(Host *host, const char *name);
void write_bindings(Host *host);

// host_statements.c
void write_statements(Host *host);
