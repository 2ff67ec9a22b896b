// One pass of some code: read it, build it, make its definitions the session's, and run it.
#pragma once

#include "session/build.h"
#include "session/magic.h"

struct Run {
    Session *session;
    const RunOptions *options;
    size_t offset;     // in the cell, of what follows the cell magics
    RunReport *report; // or NULL
    GPtrArray *flags;  // words
    Reading reading;
    Build build;
    GPtrArray *calls;   // of MagicCall, by their index
    GPtrArray *buffers; // the interned names of those that it mentions
    const char *stale;  // a definition that it uses, and that a failed cell meant to replace; or NULL
    json_t *forgotten;  // the names of the variables that its definitions replace
    Runner *runner;
    json_t *fault, *unsupported; // the simulator's first report of each kind, or NULL
    json_t *findings;            // all of them
    json_int_t lost_lines;
    guint last_confirmed; // among the declared variables: where to look for the next
    char *progress_id;
};

bool run_code(const Continuation *rest, Tokens *input, bool is_program, GError **error);

// The definition of a kernel, given by its demangled name; NULL if it is unknown, or one of several.
const Item *run_kernel_item(const Run *run, const char *name);

// Where a report of the simulator's points, and where the runner's row of a launch does.
Position run_report_position(const Run *run, const json_t *report);
Position run_launch_position(const Run *run, const json_t *launch);
// The cell's own statement that led to a launch.
Position run_caller_position(const Run *run, const json_t *launch);
// The statement that was running last.
Position run_statement_position(const Run *run);
