#include "sim/texture/texture.h"

#include <glib.h>

static GRWLock lock;
static GHashTable *objects;
// Handles are never reused, so a destroyed object is always noticed.
static uint64_t last_handle;

uint64_t texture_create(const Texture *texture) {
    g_rw_lock_writer_lock(&lock);
    if (!objects)
        objects = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    uint64_t handle = ++last_handle;
    g_hash_table_insert(objects, GSIZE_TO_POINTER(handle), g_memdup2(texture, sizeof *texture));
    g_rw_lock_writer_unlock(&lock);
    return handle;
}

bool texture_destroy(uint64_t handle) {
    g_rw_lock_writer_lock(&lock);
    bool existed = objects && g_hash_table_remove(objects, GSIZE_TO_POINTER(handle));
    g_rw_lock_writer_unlock(&lock);
    return existed;
}

bool texture_find(uint64_t handle, Texture *texture) {
    g_rw_lock_reader_lock(&lock);
    const Texture *found = objects ? g_hash_table_lookup(objects, GSIZE_TO_POINTER(handle)) : NULL;
    if (found)
        *texture = *found;
    g_rw_lock_reader_unlock(&lock);
    return found != NULL;
}
