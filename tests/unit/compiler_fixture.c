#include "compiler_fixture.h"

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>
#endif

static WaitResult wait_in_poll(Frontend *self, struct pollfd *descriptors, size_t count, int timeout_ms) {
    Fixture *fixture = (Fixture *)self;
    if (fixture->interrupts) {
        fixture->interrupts = false;
        return WAIT_INTERRUPTED;
    }
    return poll(descriptors, count, timeout_ms) > 0 ? WAIT_READY : WAIT_TIMEOUT;
}

static void show_nothing(Frontend *self, json_t *bundle, const char *id) {}

char *fixture_file(const Fixture *fixture, const char *name, const char *text) {
    char *path = g_build_filename(g_get_home_dir(), name, NULL);
    g_autofree char *folder = g_path_get_dirname(path);
    g_mkdir_with_parents(folder, 0700);
    g_assert_true(g_file_set_contents(path, text, -1, NULL));
    return path;
}

// Not a link: GLib's removal of the test's folder follows links to folders.
static void copy_into(const Fixture *fixture, const char *folder, const char *source) {
    g_autofree char *path = g_build_filename(fixture->private_dir, folder, NULL);
    int status = -1;
    g_spawn_sync(NULL, LIST("cp", "-R", (char *)source, path), NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, NULL,
                 NULL, &status, NULL);
    g_assert_cmpint(status, ==, 0);
}

// Between tests, GLib leaks the names of the isolated folders.
static void watch_for_leaks(bool should_watch) {
#ifdef __SANITIZE_ADDRESS__
    (should_watch ? __lsan_enable : __lsan_disable)();
#endif
}

static void set_up(Fixture *fixture, const void *data) {
    watch_for_leaks(true);
    *fixture = (Fixture){{.wait = wait_in_poll, .display = show_nothing, .update = show_nothing}};
    fixture->private_dir = g_build_filename(g_get_home_dir(), "lib/warpbook", NULL);
    g_free(fixture_file(fixture, "lib/warpbook/include/warpbook/host.h",
                        "#pragma once\n#include <stdio.h>\n#define FROM_THE_PRELUDE 7\n"));
    copy_into(fixture, ".", g_getenv("WARPBOOK_TEST_COMPILER") ?: NVRTC_SERVER);
    copy_into(fixture, "include/warpbook", PRELUDE_DIR "/device.h");
    copy_into(fixture, "include/warpbook", PRELUDE_DIR "/device");
    fixture->compiler = compiler_new_at(fixture->private_dir);
}

static void tear_down(Fixture *fixture, const void *data) {
    compiler_free(fixture->compiler);
    g_free(fixture->private_dir);
    watch_for_leaks(false);
}

void fixture_init_tests(int *argc, char ***argv) {
    watch_for_leaks(false);
    g_test_init(argc, argv, G_TEST_OPTION_ISOLATE_DIRS, NULL);
}

void fixture_add(const char *path, FixtureTest *test) {
    g_test_add(path, Fixture, NULL, set_up, test, tear_down);
}

void fixture_restart(Fixture *fixture) {
    compiler_free(fixture->compiler);
    fixture->compiler = compiler_new_at(fixture->private_dir);
}

Product *try_compile(Fixture *fixture, Unit unit, GError **error) {
    unit.architecture = unit.architecture ? unit.architecture : ARCHITECTURE;
    g_autoptr(Job) job = compiler_start(fixture->compiler, &unit);
    return job_finish(job, &fixture->frontend, error);
}

Product *compile(Fixture *fixture, Unit unit) {
    g_autoptr(GError) error = NULL;
    Product *product = try_compile(fixture, unit, &error);
    g_assert_no_error(error);
    return product;
}

Product *compile_well(Fixture *fixture, Unit unit) {
    Product *product = compile(fixture, unit);
    if (!product->succeeded)
        g_error("%s", product->log);
    return product;
}
