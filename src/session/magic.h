// What a magic is, and what it is given. A new one is a Magic, and a row in magics/table.c.
//
// A line magic has two steps. `prepare` runs before the cell is compiled: it reads the arguments, and names
// the operands whose values it wants. `run` runs when the cell reaches its line, with all streams idle. A
// cell magic has `wrap`, which runs the rest of the cell as often as it likes. An error with no position of
// its own gets the magic's line.
#pragma once

#include "session/session.h"

typedef struct MagicCall MagicCall;
typedef struct Run Run;

// A host variable that is local to a repeated cell. Changing `value` compiles nothing.
typedef struct {
    const char *name;
    const char *type; // of a number: "int", "double"
    char **choices;   // or else C++ expressions of one type, and `value` is an index among them
    double value;
} Parameter;

// How the code of a cell is to be run. All zeros is the usual way. Everything is borrowed.
typedef struct {
    const Parameter *parameters;
    size_t parameter_count;
    char **defines;              // "TILE 16": macros that win over the cell's own
    char **flags;                // beside those of %flags
    char **sources, **arguments; // of a whole program
    bool is_quiet;               // a rehearsal: nothing is shown, and only magics with `runs_quietly` run
    bool hides_timings, wants_occupancy;
    bool traces;
    bool profiles;       // on the simulator
    guint snapshot;      // see snapshots.h; or 0
    GHashTable *backups; // the same; or NULL
    guint repeat;        // new for each pass over the cell, since a buffer is restored once in each
} RunOptions;

// What a run measured. It is filled in after a failure too, as far as it got.
typedef struct {
    double ms;
    double kernel_ms, copy_ms; // if it was traced
    size_t buffer_bytes;       // of those that the cell mentions
    bool was_timed;            // a magic has shown better times than these
    json_t *outcome;           // the runner's reply (runner/execution.h), or NULL
} RunReport;

// Adds up the times, and keeps the later outcome, with the launches and counts of both.
void run_report_add(RunReport *report, const RunReport *later);
void run_report_clear(RunReport *report);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RunReport, run_report_clear)

// The cell below a cell magic. To keep one for later, copy it and what it borrows, and hold its source.
typedef struct {
    Session *session;
    Source *cell;
    size_t offset;
    RunOptions options; // as the magics above have set them: change a copy
    RunReport *report;  // or NULL
} Continuation;

bool continuation_run(const Continuation *rest, GError **error);

struct Magic {
    const char *name; // "%show", "%%time"
    const char *usage, *summary;
    const char *help; // a few further lines, or NULL
    // Whether the code below must be compiled only after this line has run. May be NULL.
    bool (*is_barrier)(const char *arguments);
    bool (*prepare)(MagicCall *call, GError **error); // may be NULL
    bool (*run)(MagicCall *call, GError **error);
    bool runs_quietly;
    bool keeps_comments; // a `//` in its arguments is not a comment
    bool (*wrap)(MagicCall *call, const Continuation *rest, GError **error);
};

struct MagicCall {
    const Magic *magic;
    Session *session;
    Position position;
    char *arguments; // stripped, without a comment
    void *state;     // the magic's own, from `prepare` to `run`
    GDestroyNotify free_state;

    // In `prepare`:
    int index;
    const Scope *scope;  // as of this line
    bool follows_code;   // statements come before it in the cell
    GPtrArray *operands; // see operands.h
    // For a magic that writes its own C++, which must call wb::magic(index, values...) once.
    GString *code;
    int offset;            // in the cell
    struct Recipe *recipe; // for a magic that makes a buffer: see journal.h
    bool has_run;

    // In `run`:
    Run *run;       // NULL if the cell has no code
    json_t *values; // see runner/values.h
};

// `text` is the whole line. An unknown name is a UsageError that offers the nearest.
MagicCall *magic_call_new(Session *session, const char *text, Position position, GError **error);
void magic_call_free(MagicCall *call);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(MagicCall, magic_call_free)

const Magic *magic_find(const Session *session, const char *name);

// Puts the magic's line into an error that has none. Returns false.
bool magic_place_error(const MagicCall *call, GError **error);

// A UsageError: the message, then the magic's usage. Returns false.
bool magic_misuse(const MagicCall *call, GError **error, const char *format, ...) G_GNUC_PRINTF(3, 4);

// The one of `candidates` (which ends with NULL) that `word` is most like.
const char *nearest_word(const char *word, const char *const *candidates);
