#include "session/state/process.h"

#include "base/error.h"
#include "base/signals.h"

#include <fcntl.h>
#include <glib-unix.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { INPUT_CHECK_MS = 50, PIPE_BYTES = 1 << 20, READ_BYTES = 64 << 10, MAX_DESCRIPTORS = 4 };
enum { LIFELINE_DESCRIPTOR = 99 }; // above those that shell scripts redirect

static GSList *stopped, *spared_lifelines;

static void detach(gpointer unused) {
    setsid(); // an interrupt is for the kernel, which decides what it means
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    signals_kill_group_on_hangup(LIFELINE_DESCRIPTOR);
    signal(SIGPIPE, SIG_DFL);
}

bool process_start(Process *process, char **argv, char **environment, const int *descriptors, size_t count,
                   GError **error) {
    int sources[MAX_DESCRIPTORS + 1], ends[2];
    const int targets[MAX_DESCRIPTORS + 1] = {LIFELINE_DESCRIPTOR, 3, 4, 5, 6};
    *process = (Process){.input = -1, .outputs = {-1, -1}, .lifeline = -1};
    if (!g_unix_open_pipe(ends, FD_CLOEXEC, error))
        return false;
    process->lifeline = ends[1];
    for (size_t index = 0; index <= count; index++)
        sources[index] = index ? descriptors[index - 1] : ends[0];
    bool has_started =
        g_spawn_async_with_pipes_and_fds(NULL, (const char *const *)argv, (const char *const *)environment,
                                         G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_CLOEXEC_PIPES, detach, NULL, -1,
                                         -1, -1, sources, targets, count + 1, &process->pid, &process->input,
                                         &process->outputs[STREAM_OUT], &process->outputs[STREAM_ERR], error);
    close(ends[0]);
    if (!has_started)
        return false;
    fcntl(process->input, F_SETPIPE_SZ, PIPE_BYTES);
    const int ours[] = {process->input, process->outputs[0], process->outputs[1]};
    for (size_t index = 0; index < G_N_ELEMENTS(ours); index++)
        fcntl(ours[index], F_SETFL, O_NONBLOCK);
    return true;
}

static void close_and_forget(int *descriptor) {
    if (*descriptor >= 0)
        close(*descriptor);
    *descriptor = -1;
}

// One read empties a pipe, so this forwards all that was written before it.
static void forward_output(Process *process, Frontend *frontend) {
    for (StreamName name = STREAM_OUT; name <= STREAM_ERR; name++) {
        char bytes[READ_BYTES];
        ssize_t length = process->outputs[name] < 0 ? -1 : read(process->outputs[name], bytes, sizeof bytes);
        if (length == 0)
            close_and_forget(&process->outputs[name]);
        for (ssize_t at = 0; at < length && name == STREAM_OUT; at++)
            process->line_count += bytes[at] == '\n';
        process->has_printed |= length > 0;
        if (length > 0 && !process->is_muted)
            frontend->stream(frontend, name, bytes, (size_t)length);
    }
}

static char *task_file(GPid pid, const char *task, const char *name) {
    g_autofree char *path = g_strdup_printf("/proc/%d/task/%s/%s", pid, task, name);
    char *text = NULL;
    return g_file_get_contents(path, &text, NULL, NULL) ? text : g_strdup("");
}

// Whether the process, or one below it, stands in read() on the pipe. Asking the system catches scanf, cin
// and any other program alike.
static bool is_reading(GPid pid, ino_t pipe) {
    g_autofree char *folder = g_strdup_printf("/proc/%d/task", pid);
    g_autoptr(GDir) tasks = g_dir_open(folder, 0, NULL);
    for (const char *task; tasks && (task = g_dir_read_name(tasks));) {
        g_autofree char *call = task_file(pid, task, "syscall"), *children = task_file(pid, task, "children");
        char *rest;
        struct stat file;
        if (g_ascii_strtoll(call, &rest, 10) == SYS_read && rest > call) {
            g_autofree char *path =
                g_strdup_printf("/proc/%d/fd/%d", pid, (int)g_ascii_strtoll(rest, NULL, 16));
            if (stat(path, &file) == 0 && file.st_ino == pipe)
                return true;
        }
        rest = children;
        for (GPid child; (child = (GPid)g_ascii_strtoll(rest, &rest, 10));)
            if (is_reading(child, pipe))
                return true;
    }
    return false;
}

static bool ask_for_input(const Process *process, Frontend *frontend, GError **error) {
    struct stat pipe;
    if (fstat(process->input, &pipe) || !is_reading(process->pid, pipe.st_ino) ||
        frontend->request_input(frontend, ""))
        return true;
    return fail(error, ERROR_USAGE,
                "the code is waiting for input, and this client can't give any.\n"
                "Run it in JupyterLab, or put the values in the code.");
}

static void give_input(Process *process, Frontend *frontend) {
    g_autofree char *line = frontend->take_input(frontend);
    process->has_read_input = true;
    if (!line || dprintf(process->input, "%s\n", line) < 0)
        close_and_forget(&process->input);
}

static bool has_ended(Process *process) {
    if (process->pid && waitpid(process->pid, &process->status, WNOHANG) != 0)
        process->pid = 0;
    return !process->pid;
}

bool process_wait(Process *process, int descriptor, Frontend *frontend, GError **error) {
    for (;;) {
        struct pollfd watched[] = {
            {process->outputs[0], POLLIN}, {process->outputs[1], POLLIN}, {descriptor, POLLIN}};
        bool is_ending = descriptor < 0 && process->outputs[0] < 0 && process->outputs[1] < 0;
        WaitResult result =
            frontend->wait(frontend, watched, G_N_ELEMENTS(watched), is_ending ? 1 : INPUT_CHECK_MS);
        bool is_done = descriptor < 0 ? has_ended(process) : result == WAIT_READY && watched[2].revents;
        forward_output(process, frontend);
        if (result == WAIT_INTERRUPTED)
            return fail(error, ERROR_INTERRUPT, "the cell was interrupted.");
        if (is_done)
            return true;
        if (result == WAIT_INPUT)
            give_input(process, frontend);
        if (result == WAIT_TIMEOUT && !ask_for_input(process, frontend, error))
            return false;
    }
}

void process_spare_group(Process *process) {
    spared_lifelines = g_slist_prepend(spared_lifelines, GINT_TO_POINTER(process->lifeline));
    process->lifeline = -1;
    for (GSList *each = spared_lifelines, *next; each; each = next) {
        next = each->next;
        if (poll(&(struct pollfd){GPOINTER_TO_INT(each->data)}, 1, 0) > 0) { // nobody holds the other end
            close(GPOINTER_TO_INT(each->data));
            spared_lifelines = g_slist_delete_link(spared_lifelines, each);
        }
    }
}

void process_stop(Process *process) {
    if (process->pid) {
        kill(-process->pid, SIGKILL);
        stopped = g_slist_prepend(stopped, GINT_TO_POINTER(process->pid));
    }
    process->pid = 0;
    close_and_forget(&process->lifeline);
    close_and_forget(&process->input);
    close_and_forget(&process->outputs[0]);
    close_and_forget(&process->outputs[1]);
}

bool processes_reap(bool should_wait) {
    for (GSList *each = stopped, *next; each; each = next) {
        next = each->next;
        if (waitpid(GPOINTER_TO_INT(each->data), NULL, should_wait ? 0 : WNOHANG) != 0)
            stopped = g_slist_delete_link(stopped, each);
    }
    return stopped != NULL;
}
