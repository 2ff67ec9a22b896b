#include "base/paths.h"

#include <glib.h>

char *installed_path(const char *relative) {
    g_autoptr(GError) error = NULL;
    g_autofree char *program = g_file_read_link("/proc/self/exe", &error);
    if (!program)
        g_error("can't find this program: %s", error->message);
    g_autofree char *path = g_build_filename(program, "..", "..", relative, NULL);
    return g_canonicalize_filename(path, NULL);
}
