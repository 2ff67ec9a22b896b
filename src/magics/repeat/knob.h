// Reads the values of one parameter.
#pragma once

#include "magics/repeat/plan.h"

Knob *knob_new(const char *name, bool is_macro, guint group);
void knob_free(Knob *knob);

// Adds one value, or all those of a range such as `32:1024:32` or `1:1024:*2`.
bool knob_add(Knob *knob, const MagicCall *call, const Continuation *rest, const Token *begin,
              const Token *end, GError **error);
