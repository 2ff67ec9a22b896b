// Tells which definitions lead to each other, by the names that they mention.
#pragma once

#include "cell/closure.h"

// The same item for all that lead to each other. The closure remembers, so all calls together are linear.
const Item *cycle_of(Closure *closure, Item *item);

// Adds the names that a unit must define in order to use `name`, if that is a variable.
void add_variable_needs(const Closure *closure, const char *name, GPtrArray *names);
