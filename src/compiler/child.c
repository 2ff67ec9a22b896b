#include "compiler/child.h"

#include "base/signals.h"

#include <errno.h>
#include <fcntl.h>
#include <glib-unix.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>

enum { BACKGROUND_NICENESS = 10 };

static void lower_limit(int resource, rlim_t value) {
    struct rlimit limit;
    if (getrlimit(resource, &limit) == 0 && value < limit.rlim_cur) {
        limit.rlim_cur = value;
        setrlimit(resource, &limit);
    }
}

// Runs between fork and exec.
static void prepare(void *data) {
    const ChildOptions *options = data;
    setpgid(0, 0);
    lower_limit(RLIMIT_DATA, (rlim_t)COMPILE_LIMIT_GIB << 30);
    lower_limit(RLIMIT_CORE, 0);
    if (options->is_background)
        setpriority(PRIO_PROCESS, 0, BACKGROUND_NICENESS);
    if (options->is_server)
        return;
    lower_limit(RLIMIT_CPU, 2 * COMPILE_LIMIT_SECONDS);
    signals_kill_group_on_hangup(STDIN_FILENO);
}

static char **environment_with(char **additions) {
    char **environment = g_environ_setenv(g_get_environ(), "LC_ALL", "C", true); // messages that we can parse
    for (; additions && *additions; additions++) {
        g_auto(GStrv) parts = g_strsplit(*additions, "=", 2);
        environment = g_environ_setenv(environment, parts[0], parts[1], true);
    }
    return environment;
}

bool child_start(Child *child, const ChildOptions *options, GError **error) {
    int ends[2];
    if (!g_unix_open_pipe(ends, FD_CLOEXEC, error))
        return false;
    g_auto(GStrv) environment = environment_with(options->environment);
    GPid pid = 0;
    bool started = g_spawn_async_with_fds(
        options->folder, options->argv, environment, G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_SEARCH_PATH, prepare,
        (void *)options, &pid, options->is_server ? options->socket : ends[0], options->output,
        options->output, error);
    close(ends[0]);
    if (started)
        *child = (Child){pid, ends[1]};
    else
        close(ends[1]);
    return started;
}

static void forget(Child *child) {
    close(child->lifeline);
    child->pid = 0;
}

bool child_has_ended(Child *child) {
    if (child->pid && waitpid(child->pid, &child->status, WNOHANG) != 0)
        forget(child);
    return !child->pid;
}

void child_stop(Child *child) {
    if (!child->pid)
        return;
    kill(-child->pid, SIGKILL);
    while (waitpid(child->pid, &child->status, 0) < 0 && errno == EINTR)
        continue;
    forget(child);
}
