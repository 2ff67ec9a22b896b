// A notebook as a project that nvcc builds. All files are made in memory, and then saved together.
#pragma once

#include "cell/closure.h"
#include "session/build/surroundings.h"
#include "session/run/journal.h"

typedef struct {
    char *name;
    GPtrArray *sources, *flags, *libraries; // words; the flags are nvcc's
    bool is_library;
} Target;

typedef struct {
    Session *session;
    const Scope *scope;
    const Journal *journal;
    char *name;           // a C identifier
    GTree *files;         // relative path -> GBytes
    GHashTable *comments; // the path of a text -> how a comment starts there
    GPtrArray *targets;
    GPtrArray *notes; // words: what the user should know
    bool has_data;

    Surroundings surroundings;
    GHashTable *lexed;  // Source -> its Tokens, as typed
    GPtrArray *globals; // the interned names of the variables that host functions use
} Project;

void project_init(Project *project, Session *session, const char *folder);
void project_clear(Project *project);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Project, project_clear)

// When saved, the text gets a first line, a comment after `comment`, with a checksum by which a later export
// knows whether the file has been edited.
void project_add_text(Project *project, const char *path, const char *comment, const char *text);
// Adds a file to data/, and returns its name there, which holds its checksum.
char *project_add_data(Project *project, const char *stem, GBytes *content);
// Copies a file of lib/warpbook.
bool project_add_installed(Project *project, const char *path, const char *installed, GError **error);
// Whether the header is one of ours, such as helper_cuda.h; and a copy of it, with those that it needs.
bool project_supplies(const char *header);
bool project_add_supplied(Project *project, const char *folder, const char *header, GError **error);
// `flags` are the user's; the libraries that the code has used are added.
Target *project_add_target(Project *project, const char *name, const char *source, char **flags);

// Spells our reserved names, such as `__wb::buffer`, as `wb::buffer`, unless the user has such names too.
void project_shorten_names(Project *project);

// It refuses, before it writes anything, to replace a file that is not as an export wrote it.
bool project_save(const Project *project, const char *folder, GError **error);

Closure *export_all_definitions(const Scope *scope, Side side);
// Of one of the globals: whether main sets it. If not, its whole declaration moves to notebook.cuh.
bool export_is_assigned(const Variable *variable);

// The parts, in the order to call them. Each adds its files and its target.
void export_find_globals(Project *project);
bool export_replay(Project *project, GError **error);      // main.cu
bool export_library(Project *project, GError **error);     // library.cu
bool export_definitions(Project *project, GError **error); // notebook.cuh, with what those two need
bool export_program(Project *project, GError **error);

// `system` is "cmake", "meson" or "xmake".
void export_build_file(Project *project, const char *system);
// The command that builds a target, in the project's folder.
char *export_nvcc_command(const Project *project, const Target *target);
