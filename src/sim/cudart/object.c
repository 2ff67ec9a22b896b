// The set of live handles.
#include "sim/cudart/runtime.h"

static GHashTable *objects;

void *object_new(Object header, size_t bytes) {
    if (!objects)
        objects = g_hash_table_new(NULL, NULL);
    Object *object = g_malloc0(bytes);
    *object = header;
    g_hash_table_add(objects, object);
    return object;
}

bool object_is(const void *handle, ObjectType type) {
    return objects && g_hash_table_contains(objects, handle) && ((const Object *)handle)->type == type;
}

void object_destroy(void *handle) {
    Object *object = handle;
    g_hash_table_remove(objects, object);
    if (object->clear)
        object->clear(object);
    g_free(object);
}

void objects_destroy_on(int device) {
    g_autoptr(GList) all = g_hash_table_get_keys(objects);
    // Destroying one may destroy others.
    for (GList *link = all; link; link = link->next)
        if (g_hash_table_contains(objects, link->data) && ((Object *)link->data)->device == device)
            object_destroy(link->data);
}
