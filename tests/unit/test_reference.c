#include "reference/reference.h"

#include <string.h>

static const char *text_of(json_t *bundle, const char *mime) {
    return json_string_value(json_object_get(bundle, mime));
}

static void test_every_name_is_explained_once(void) {
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    reference_complete("", names);
    g_assert_cmpuint(names->len, >=, 200);
    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        json_auto_t *bundle = reference_bundle(name);
        const char *plain = text_of(bundle, "text/plain");
        g_assert_true(g_hash_table_add(seen, names->pdata[i]));
        g_assert_nonnull(g_strstr_len(plain, strstr(plain, "\n\n") - plain, name));
        g_assert_null(strpbrk(plain, "$`"));
        g_assert_true(g_str_has_suffix(plain, "."));
    }
}

static void test_a_family_shows_the_name_asked_for(void) {
    json_auto_t *bundle = reference_bundle("atomicXor");
    g_assert_true(g_str_has_prefix(text_of(bundle, "text/markdown"), "```cpp\nint atomicXor(int *address"));
}

static void test_only_whole_names_are_found(void) {
    g_assert_null(reference_bundle(""));
    g_assert_null(reference_bundle("atomic"));
    g_assert_null(reference_bundle("min max"));
}

static void test_completion_appends(void) {
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    reference_complete("threadI", names);
    reference_complete("no_such_name", names);
    reference_complete("gridD", names);
    g_assert_cmpuint(names->len, ==, 2);
    g_assert_cmpstr(names->pdata[0], ==, "threadIdx");
    g_assert_cmpstr(names->pdata[1], ==, "gridDim");
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/reference/every-name", test_every_name_is_explained_once);
    g_test_add_func("/reference/family", test_a_family_shows_the_name_asked_for);
    g_test_add_func("/reference/whole-names", test_only_whole_names_are_found);
    g_test_add_func("/reference/completion", test_completion_appends);
    return g_test_run();
}
