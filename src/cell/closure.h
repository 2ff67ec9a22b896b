// What a unit must hold: the definitions that some names lead to, each after those that it needs.
#pragma once

#include "cell/scope.h"

typedef struct {
    const Scope *scope;
    Side side;
    ViewKind view;
    GPtrArray *items;    // of Item, borrowed, in the order to write them
    GHashTable *reached; // of Item
    GHashTable *names;   // every name that was looked up
    GHashTable *cycles;  // see cycles.h
} Closure;

// It starts with the definitions that every unit has.
Closure *closure_new(const Scope *scope, Side side, ViewKind view);
void closure_free(Closure *closure);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Closure, closure_free)

void closure_add_item(Closure *closure, Item *item);
void closure_add_name(Closure *closure, const char *name);
void closure_add_names(Closure *closure, const GPtrArray *names);

// Whether the item is a type made from one that only device code has, such as a wmma fragment.
bool is_device_only_type(const Scope *scope, Item *item);

// A hash of the text of all that the name leads to. Newly allocated.
char *closure_hash(const Scope *scope, const char *name, ViewKind view);

// A hash of how the user's types in these tokens lie in memory, or NULL if there are none.
char *layout_hash(const Scope *scope, const Tokens *type);
