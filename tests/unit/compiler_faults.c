// Interrupts, stuck compilers and killed processes. Including a named pipe holds a compiler for as long as we
// like.
#include "base/deadline.h"
#include "base/error.h"
#include "compiler/folder.h"
#include "compiler_fixture.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define KERNEL DEVICE_START CELL "__global__ void k() {}\n"

// Its preprocessing doubles forty times.
static char *endless_text(void) {
    GString *text = g_string_new(DEVICE_START CELL "#define M0 ;\n");
    for (int i = 1; i <= 40; i++)
        g_string_append_printf(text, "#define M%d M%d M%d\n", i, i - 1, i - 1);
    g_string_append(text, "M40\n");
    return g_string_free(text, false);
}

// The test's only child.
static pid_t server_pid(void) {
    g_autoptr(GDir) processes = g_dir_open("/proc", 0, NULL);
    g_autofree char *parent = g_strdup_printf("PPid:\t%d\n", getpid());
    for (const char *name; (name = g_dir_read_name(processes));) {
        g_autofree char *folder = g_build_filename("/proc", name, NULL);
        g_autofree char *status = g_ascii_isdigit(name[0]) ? folder_read(folder, "status", NULL) : NULL;
        if (status && strstr(status, parent))
            return (pid_t)g_ascii_strtoll(name, NULL, 10);
    }
    return 0;
}

static void kill_server(void) {
    pid_t pid = server_pid();
    g_assert_cmpint(pid, >, 0);
    kill(pid, SIGKILL);
    waitid(P_PID, pid, &(siginfo_t){0}, WEXITED | WNOWAIT);
}

static Job *start_device(Fixture *fixture, const char *text) {
    return compiler_start(fixture->compiler, &(Unit){UNIT_DEVICE, text, .architecture = ARCHITECTURE});
}

static void test_killed_server_is_replaced(Fixture *fixture, const void *data) {
    g_autoptr(Job) job = start_device(fixture, KERNEL);
    kill_server();
    g_autoptr(Product) product = job_finish(job, &fixture->frontend, NULL);
    g_assert_true(product->succeeded);
    kill_server();
    product_unref(compile_well(fixture, (Unit){UNIT_DEVICE, KERNEL "// while it was idle"}));
    compiler_release(fixture->compiler);
    g_assert_cmpint(server_pid(), ==, 0);
}

static WaitResult kill_and_wait(Frontend *self, struct pollfd *descriptors, size_t count, int timeout_ms) {
    kill_server();
    return WAIT_READY;
}

static void test_second_crash_is_an_error(Fixture *fixture, const void *data) {
    g_autofree char *text = endless_text();
    g_autoptr(Job) job = start_device(fixture, text);
    Frontend killer = fixture->frontend;
    killer.wait = kill_and_wait;
    g_autoptr(GError) error = NULL;
    g_assert_null(job_finish(job, &killer, &error));
    assert_holds(error->message, "crashed");
    product_unref(compile_well(fixture, (Unit){UNIT_DEVICE, KERNEL}));
}

static WaitResult interrupt_soon(Frontend *self, struct pollfd *descriptors, size_t count, int timeout_ms) {
    poll(descriptors, count, timeout_ms);
    return WAIT_INTERRUPTED;
}

static void test_endless_device_compile(Fixture *fixture, const void *data) {
    product_unref(compile_well(fixture, (Unit){UNIT_DEVICE, KERNEL}));
    g_autofree char *text = endless_text();
    g_autoptr(Job) job = start_device(fixture, text);
    Frontend impatient = fixture->frontend;
    impatient.wait = interrupt_soon;
    g_autoptr(GError) error = NULL;
    g_assert_null(job_finish(job, &impatient, &error));
    g_assert_error(error, CELL_ERROR, ERROR_INTERRUPT);
    product_unref(compile_well(fixture, (Unit){UNIT_DEVICE, KERNEL "// the next cell"}));
}

static char *make_pipe(void) {
    char *path = g_build_filename(g_get_home_dir(), "pipe.h", NULL);
    g_assert_cmpint(mkfifo(path, 0600), ==, 0);
    return path;
}

static Job *start_stuck_host(Fixture *fixture, const char *pipe_path) {
    g_autofree char *text = g_strdup_printf("#include \"%s\"\n", pipe_path);
    return compiler_start(fixture->compiler, &(Unit){UNIT_HOST, text});
}

static void assert_reader_ends(int writer) {
    struct pollfd item = {writer};
    g_assert_cmpint(poll(&item, 1, PATIENCE_MS), ==, 1);
    g_assert_true(item.revents & POLLERR);
    close(writer);
}

static void test_interrupt_ends_the_host_compiler(Fixture *fixture, const void *data) {
    g_autofree char *pipe_path = make_pipe();
    g_autoptr(Job) job = start_stuck_host(fixture, pipe_path);
    int writer = open(pipe_path, O_WRONLY | O_CLOEXEC);
    g_autoptr(GError) error = NULL;
    fixture->interrupts = true;
    g_assert_null(job_finish(job, &fixture->frontend, &error));
    g_assert_error(error, CELL_ERROR, ERROR_INTERRUPT);
    assert_reader_ends(writer);
}

// With no usable cache, a product's path gives away the scratch folder.
static G_NORETURN void act_as_kernel(Fixture *fixture, const char *pipe_path) {
    g_autoptr(Product) product = compile_well(fixture, (Unit){UNIT_DEVICE, KERNEL});
    g_autofree char *scratch = g_canonicalize_filename("../../..", product->path);
    g_free(fixture_file(fixture, "scratch", scratch));
    start_stuck_host(fixture, pipe_path);
    for (;;)
        pause();
}

static void test_killed_kernel_leaves_nothing(Fixture *fixture, const void *data) {
    g_mkdir_with_parents(g_get_user_cache_dir(), 0700);
    g_assert_true(folder_write_text(g_get_user_cache_dir(), "warpbook", "", NULL));
    g_autofree char *pipe_path = make_pipe();
    pid_t kernel = fork();
    if (kernel == 0)
        act_as_kernel(fixture, pipe_path);
    int writer = open(pipe_path, O_WRONLY | O_CLOEXEC);
    g_autofree char *scratch = folder_read(g_get_home_dir(), "scratch", NULL);
    g_autofree char *headers = g_build_filename(scratch, "nvrtc", NULL);
    g_assert_true(g_file_test(headers, G_FILE_TEST_IS_DIR));
    kill(kernel, SIGKILL);
    waitpid(kernel, NULL, 0);
    assert_reader_ends(writer);
    for (Deadline deadline = deadline_in(PATIENCE_MS); g_file_test(headers, G_FILE_TEST_EXISTS);
         g_usleep(10000))
        g_assert_false(deadline_passed(deadline));
}

int main(int argc, char **argv) {
    fixture_init_tests(&argc, &argv);
    fixture_add("/server/killed", test_killed_server_is_replaced);
    fixture_add("/server/crashes-twice", test_second_crash_is_an_error);
    fixture_add("/server/endless", test_endless_device_compile);
    fixture_add("/host/interrupt", test_interrupt_ends_the_host_compiler);
    fixture_add("/kernel/killed", test_killed_kernel_leaves_nothing);
    return g_test_run();
}
