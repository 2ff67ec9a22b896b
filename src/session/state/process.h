// A process that runs the user's code: a runner or a shell command. Its output goes to the front end, and
// when it waits for input, the front end is asked for a line.
#pragma once

#include "base/frontend.h"

typedef struct {
    GPid pid; // 0 once it has been waited for; it leads a group of its own
    int input, outputs[2];
    int lifeline; // when this closes, as it does if the kernel is killed, the whole group is killed
    int status;
    bool is_muted;
    bool has_printed, has_read_input; // since the owner cleared them
    guint64 line_count;               // of its standard output
} Process;

// `descriptors` become its 3, 4, and so on.
bool process_start(Process *process, char **argv, char **environment, const int *descriptors, size_t count,
                   GError **error);

// Forwards output until `descriptor` is readable; or, if that is -1, until the process has ended. It fails on
// an interrupt, and on a wait for input that the client can't give.
bool process_wait(Process *process, int descriptor, Frontend *frontend, GError **error);

// For one that has ended: what it left running in the background may outlive process_stop, but not the
// kernel.
void process_spare_group(Process *process);
// Kills its group, and does not wait: a process with a CUDA context is slow to end.
void process_stop(Process *process);
// Collects those that were stopped. Returns whether any is left.
bool processes_reap(bool should_wait);
