// Stands in for libFuzzer in other builds: gives a harness each file of a folder, once.
#include "fuzz.h"

#include <glib.h>

int main(int argc, char **argv) {
    g_autoptr(GDir) folder = g_dir_open(argv[1], 0, NULL);
    g_assert_nonnull(folder);
    for (const char *name; (name = g_dir_read_name(folder));) {
        g_autofree char *path = g_build_filename(argv[1], name, NULL), *text = NULL;
        gsize size;
        g_assert_true(g_file_get_contents(path, &text, &size, NULL));
        g_printerr("%s\n", path);
        g_autofree uint8_t *exact = g_memdup2(text, size); // with no NUL after it to hide an overrun
        LLVMFuzzerTestOneInput(exact, size);
    }
    return 0;
}
