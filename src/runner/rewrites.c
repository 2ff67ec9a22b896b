#include "runner/rewrites.h"

#include <glib.h>
#include <stdbool.h>

static GMutex lock;
static GHashTable *was_read_first; // during a run: a canonical path -> whether its first use was a read
static const char *rewritten;

void rewrites_begin(void) {
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&lock);
    g_clear_pointer(&was_read_first, g_hash_table_unref);
    was_read_first = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    rewritten = NULL;
}

const char *rewrites_end(void) {
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&lock);
    g_clear_pointer(&was_read_first, g_hash_table_unref);
    return rewritten;
}

void rewrites_note(const char *path, const char *mode) {
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&lock);
    if (!was_read_first)
        return;
    g_autofree char *key = g_canonicalize_filename(path, NULL);
    if (!g_hash_table_contains(was_read_first, key))
        g_hash_table_insert(was_read_first, g_strdup(key), GINT_TO_POINTER(*mode == 'r'));
    bool may_write = *mode == 'w' || strchr(mode, '+');
    if (may_write && g_hash_table_lookup(was_read_first, key))
        rewritten = g_intern_string(path);
}
