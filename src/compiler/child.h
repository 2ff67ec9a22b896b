// A compiler's process, with limits, in a process group of its own. It inherits no descriptor but those
// given.
#pragma once

#include <glib.h>
#include <stdbool.h>

enum { COMPILE_LIMIT_SECONDS = 300, COMPILE_LIMIT_GIB = 4 };

typedef struct {
    GPid pid;     // 0 when there is none
    int lifeline; // reports POLLERR once the whole group has ended; closing it kills the group
    int status;   // from waitpid, once it has ended
} Child;

typedef struct {
    char **argv;
    char **environment; // "NAME=value", added to ours
    const char *folder; // or NULL, for ours
    int output;         // becomes its standard output and error
    bool is_background; // it gets a low priority
    // It is not killed with us, but gets `socket` as its input, and ends by itself when that closes.
    bool is_server;
    int socket;
} ChildOptions;

bool child_start(Child *child, const ChildOptions *options, GError **error);
// Never blocks.
bool child_has_ended(Child *child);
// Kills the group, if there is one.
void child_stop(Child *child);
