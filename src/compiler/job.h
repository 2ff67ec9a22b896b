// What compiler.c, job_start.c and job_finish.c share.
//
// A job's life: find it in the cache, or start its tool in a folder of its own; wait; store the folder.
// Tools write to files, not pipes, so they run on while the kernel waits for another job.
#pragma once

#include "compiler/headers.h"
#include "compiler/nvrtc_client.h"
#include "compiler/product.h"
#include "compiler/tools.h"

enum { CHECK_MS = 100 }; // the longest wait before we look at a process again

struct Compiler {
    char *private_dir;
    Tools tools;
    Cache cache;
    Headers headers;
    NvrtcClient nvrtc;
    Job *warm_up;
    GQueue recent;      // of Products, the latest first
    char **system_dirs; // where the host compiler looks for <headers>
};

struct Job {
    Compiler *compiler;
    UnitKind kind;
    GError *error;
    Product *product;
    char *key;
    bool is_reusable;  // we know all the files that it depends on
    GPtrArray *inputs; // the user's files that it reads
    char *folder;      // until it is stored
    NvrtcRequest request;
    Child child;
};

// Finds the tools for this kind of unit, and opens the cache.
bool compiler_open(Compiler *compiler, UnitKind kind, GError **error);
// An entry of the cache, from memory if it was used lately. A damaged one is removed, and gives NULL.
Product *compiler_load_entry(Compiler *compiler, const char *folder, UnitKind kind);
// As headers_find.
char *compiler_find_header(Compiler *compiler, const GPtrArray *command, char **includes);
// Sets the error, and returns false.
bool compiler_interrupted(GError **error);

// The cache answers only a job that `is_reusable`.
Job *job_start(Compiler *compiler, const Unit *unit, bool is_reusable);
