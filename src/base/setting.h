// Settings from the environment. One that is unset or blank leaves `*value` as it is.
#pragma once

#include <glib.h>
#include <stdbool.h>

// With no spaces around it, or NULL. The caller frees it.
char *setting_text(const char *name);

bool setting_count(const char *name, guint64 least, guint64 most, guint64 *value, GError **error);
// 512M, 1.5 GiB and the like.
bool setting_size(const char *name, guint64 *value, GError **error);
// `*value` becomes the index of one of the `choices`, which end with NULL.
bool setting_choice(const char *name, const char *const *choices, guint *value, GError **error);
