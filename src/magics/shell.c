// !command: runs a shell command, with nvcc and its programs set up for the device in use.
#include "compiler/toolkit.h"
#include "magics/table.h"

#include <sys/wait.h>

static char **extend(char **environment, const char *name, const char *separator, const char *addition) {
    const char *earlier = g_environ_getenv(environment, name);
    g_autofree char *value =
        g_strconcat(earlier ? earlier : "", earlier && *earlier ? separator : "", addition, NULL);
    return g_environ_setenv(environment, name, value, TRUE);
}

static char **shell_environment(const Session *session) {
    const Toolkit *toolkit = toolkit_find(NULL);
    if (!toolkit)
        return g_get_environ();
    g_autofree char *programs = g_build_filename(toolkit->home, "bin", NULL);
    char **environment = extend(device_environment(session->is_simulated, NULL), "PATH", ":", programs);
    // The simulator stands in for the shared runtime, and reads only PTX that is not compressed.
    return session->is_simulated
               ? extend(environment, "NVCC_APPEND_FLAGS", " ", "-cudart shared --no-compress")
               : environment;
}

static bool run(MagicCall *call, GError **error) {
    g_auto(GStrv) environment = shell_environment(call->session);
    Process shell;
    char *command[] = {"/bin/bash", "-c", call->arguments, NULL};
    bool has_ended = process_start(&shell, command, environment, NULL, 0, error) &&
                     process_wait(&shell, -1, call->session->frontend, error);
    process_stop(&shell);
    if (has_ended && WIFSIGNALED(shell.status))
        return fail(error, ERROR_EXIT_STATUS, "the command was ended by a signal: %s.",
                    g_strsignal(WTERMSIG(shell.status)));
    return has_ended && (!WEXITSTATUS(shell.status) ||
                         fail(error, ERROR_EXIT_STATUS,
                              "the command ended with status %d.\nIts own output, above, may say why.",
                              WEXITSTATUS(shell.status)));
}

const Magic SHELL_MAGIC = {
    .name = "!",
    .usage = "!COMMAND",
    .summary = "Run a shell command. What nvcc builds there runs on the simulator too.",
    .run = run,
    .keeps_comments = true,
};
