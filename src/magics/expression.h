// An EXPR of %buffer or %check: device code that is run once for each element. It becomes a template kernel,
// whose parameters are the variables and arrays that it names.
#pragma once

#include "session/run/journal.h"

// The tokens, with the user's macros expanded. NULL on a mistake in them.
Tokens *expression_tokens(const MagicCall *call, const char *text, GError **error);

// The UsageError for a list of values in its place. Returns false.
bool expression_refuse_list(GError **error);

// Whether it differs from element to element, or calls device code. If not, the host can work it out.
bool expression_needs_device(const MagicCall *call, const Tokens *tokens);

// Appends the kernel's definition to the call's code. Returns the statement that launches it, which expects
// `__wb_out`, a pointer to the elements, and `__wb_space`; or NULL.
char *expression_compile(MagicCall *call, const Tokens *tokens, GError **error);

// The same EXPR in plain C++, for %export: sets the recipe's fill and inputs. Returns whether it is random.
bool expression_describe(MagicCall *call, const char *text, Recipe *recipe);

// What uniform() and normal() start from.
unsigned long long expression_seed(const char *name, unsigned long long seed);

// Whether it names `i`, `row`, `col` or `chan`, and the user has nothing of that name.
bool expression_uses_an_index(const MagicCall *call, const Tokens *tokens);
