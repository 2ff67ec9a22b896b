// Compiles translation units: device halves with NVRTC in a process of its own, host halves with the host
// compiler, and with nvcc what those two can't serve. Results are cached by content, across restarts.
// It runs in the kernel process, knows nothing of cells, and blocks only in Frontend.wait.
#pragma once

#include "base/frontend.h"

#include <stdint.h>

typedef struct Compiler Compiler;
typedef struct Job Job;

// Starts no process, and touches no file.
Compiler *compiler_new(void);
// The same, for helpers and preludes that are not in this installation's lib/warpbook.
Compiler *compiler_new_at(const char *private_dir);
void compiler_free(Compiler *compiler);
// Starts NVRTC's process and the host's precompiled header in the background, where they are not ready.
void compiler_warm_up(Compiler *compiler, int architecture);
// Builds the host's precompiled headers and waits for them: for set-up, since a short run ends before they
// do.
bool compiler_prepare(Compiler *compiler, Frontend *frontend, GError **error);
// Ends the helper processes; the next job starts them again.
void compiler_release(Compiler *compiler);

typedef enum {
    UNIT_DEVICE, // NVRTC, with -default-device and line information. It includes its prelude itself.
    UNIT_PTX,    // a cubin from PTX text; its product is like UNIT_DEVICE's
    UNIT_HOST,   // a shared object, with warpbook/host.h included first, precompiled
    UNIT_NVCC,   // a shared object from nvcc, whose PTX is left as text for the simulator
} UnitKind;

// Strings and lists are copied. A list ends with NULL, and may be NULL.
typedef struct {
    UnitKind kind;
    const char *text;
    const char *identity;    // what the cache knows the text by, if not by the text itself
    char **flags;            // the user's, spelt as for nvcc; each tool gets those that it understands
    int architecture;        // 90 for sm_90
    char **name_expressions; // UNIT_DEVICE: instantiations to make, such as "sum<float, 256>"
    char **precompiled;      // UNIT_HOST: further headers to include first: see headers_prelude
    bool optimize;           // UNIT_HOST: -O2 unless the flags say otherwise; else -O0
    char **libraries;        // to link, such as "cublas"
    char **sources;          // UNIT_NVCC: further files, by path
    const char *folder;      // UNIT_NVCC: where its #include "..." look first
    bool relocatable;        // UNIT_NVCC and UNIT_PTX: -rdc=true, with the device runtime
    char **command;          // for preprocess.c: the tool and its options, without the source and the output
} Unit;

typedef struct {
    char *symbol;             // mangled; the other two have no namespaces of ours or of NVRTC's (demangle.h)
    char *name;               // demangled, with no return type and no parameters: "ns::sum<float, 256>"
    char *signature;          // demangled in full
    uint64_t offset;          // UNIT_HOST and UNIT_NVCC: from the object's base
    uint64_t function_offset; // UNIT_HOST: the same, of the stub that holds the marker
    uint64_t bytes;           // of a variable
    bool is_constant;         // a __constant__ variable
    bool is_managed;          // a __managed__ variable
    unsigned registers, spill_bytes, stack_bytes; // of a kernel, from the assembler's log
} Symbol;

typedef struct {
    bool succeeded;
    bool was_cached;
    GPtrArray *diagnostics; // of Diagnostic (diagnostics.h); warnings come from the cache too
    char *log;              // all that the tool wrote
    char *path;             // the cubin, or the shared object: in the cache, and never changed
    char *ptx_path;         // all but UNIT_HOST
    // UNIT_DEVICE: the entries. UNIT_HOST: one for each static local named __wb_marker, which gives the
    // marker's offset, and the names of the function that holds it.
    GPtrArray *kernels;
    GPtrArray *variables; // UNIT_DEVICE: Symbols of the __device__ and __constant__ variables
    GHashTable *lowered;  // UNIT_DEVICE: name expression -> mangled name
    GPtrArray *imports;   // of a shared object: the names of its undefined symbols
} Product;

// Products are reference counted, and recent ones are kept in memory, so a repeated unit costs one hash.
Product *product_ref(Product *product);
void product_unref(Product *product);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Product, product_unref)

// Jobs run side by side, and are freed before their compiler. Freeing one that has not ended cancels it.
Job *compiler_start(Compiler *compiler, const Unit *unit);
void job_free(Job *job);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Job, job_free)

// Code that does not compile gives a Product that has not succeeded. NULL is for all else: an interrupt, a
// missing tool (with the command that installs it), a wrong flag, a limit on time or memory.
// A job that takes more than a second or two shows a note of progress, and removes it at its end.
Product *job_finish(Job *job, Frontend *frontend, GError **error);

// A UsageError for a flag that nvcc would not know.
bool compiler_check_flags(char **flags, GError **error);
// Whether the flags ask for something that only nvcc can do, such as -rdc=true.
bool compiler_flags_need_nvcc(char **flags);
// The first -arch or -gencode target, such as "sm_70", if none of them is `architecture`; else NULL.
// Such flags are ignored. flags.h has more: the macros and include folders, and which flags take a value.
char *compiler_flags_other_architecture(char **flags, int architecture);

// Whether #include <name> would be found, in the toolkit or the system.
bool compiler_has_header(Compiler *compiler, const char *name, Frontend *frontend);
