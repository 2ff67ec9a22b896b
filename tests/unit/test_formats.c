// Damage to files. tests/test_files.py compares whole ones with NumPy.
#include "base/error.h"
#include "formats/array_file.h"

#include <glib/gstdio.h>
#include <string.h>

static const uint8_t elements[2][3] = {{0, 1, 2}, {128, 254, 255}};
static const Array sample = {"a", "unsigned char", NUMBER_U8, 1, 1, 2, {2, 3}, .data = elements};

static LoadedArray *read_bytes(const char *path, const char *bytes, size_t length) {
    g_assert_true(
        g_file_set_contents_full(path, bytes, (gssize)length, G_FILE_SET_CONTENTS_CONSISTENT, 0600, NULL));
    g_autoptr(GError) error = NULL;
    LoadedArray *loaded = array_file_read(path, &error);
    g_assert_true(loaded ? !error : error_kind(error) == ERROR_USAGE && strstr(error->message, path));
    return loaded;
}

static void test_damage(const void *name) {
    g_autofree char *folder = g_dir_make_tmp(NULL, NULL), *path = g_build_filename(folder, name, NULL);
    g_autofree char *bytes = NULL;
    gsize length = 0;
    g_assert_true(array_file_write(path, &sample, NULL));
    g_assert_true(g_file_get_contents(path, &bytes, &length, NULL));
    g_autoptr(LoadedArray) whole = read_bytes(path, bytes, length);
    g_assert_cmpmem(whole->elements, array_length(&whole->array), elements, sizeof elements);
    for (size_t at = 0; at < length; at++) {
        g_assert_null(read_bytes(path, bytes, at));
        // A changed byte may go unnoticed, in padding or in the data, but must never change the size.
        bytes[at] ^= 0x55;
        g_autoptr(LoadedArray) changed = read_bytes(path, bytes, length);
        g_assert_true(!changed || array_length(&changed->array) == sizeof elements);
        bytes[at] ^= 0x55;
    }
    g_unlink(path);
    g_rmdir(folder);
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_data_func("/formats/damaged-npy", "a.npy", test_damage);
    g_test_add_data_func("/formats/damaged-png", "a.png", test_damage);
    return g_test_run();
}
