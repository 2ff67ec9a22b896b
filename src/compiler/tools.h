// The command lines of NVRTC, the host compiler and nvcc. Lists are those of words.h.
#pragma once

#include "compiler/compiler.h"
#include "compiler/flags.h"
#include "compiler/toolkit.h"

typedef struct {
    char *include_dir; // the preludes
    const Toolkit *toolkit;
    char *version;   // a digest of what every result depends on: Warpbook, the preludes and the toolkit
    char **host;     // the host compiler's command, or NULL until it is found
    char *host_file; // its real path, size and date
    bool host_is_clang;
} Tools;

// Each finds its tools once. The error says how to install what is missing.
bool tools_find(Tools *tools, GError **error);
bool tools_find_host(Tools *tools, GError **error);
void tools_clear(Tools *tools);

void tools_add_device_options(const Tools *tools, const Unit *unit, const Flags *flags, GPtrArray *options);

// The start of the host compiler's command, with all that a precompiled header has to share with its users.
void tools_add_host_command(const Tools *tools, const Unit *unit, const Flags *flags, GPtrArray *command);
// The options that may differ.
void tools_add_host_options(const Tools *tools, const Flags *flags, GPtrArray *command);
// What follows the source file.
bool tools_add_host_linking(const Tools *tools, const Unit *unit, const Flags *flags, GPtrArray *command,
                            GError **error);

// All of it but the unit's own source and output.
bool tools_add_nvcc_command(const Tools *tools, const Unit *unit, const Flags *flags, GPtrArray *command,
                            GError **error);

// nvcc asks the linker for libcudart.so, which wheels lack, so the job's folder gets one.
bool tools_link_runtime(const Tools *tools, const char *folder, GPtrArray *command, GError **error);

// Reads one name of a make rule, undoing its escapes, and moves past it.
char *tools_next_dependency(const char **text);
// The user's files among those that a make rule lists, as absolute paths.
void tools_add_dependencies(const Tools *tools, const char *rules, const char *ours, GPtrArray *paths);
